// Where each arc runs. Arcs keep to lanes in the gaps above lines of text, so none crosses a word. No DOM here.
//
//   ┌─ owns ─┐                                   Within a line, an arc goes over the words between its ends.
//  [A] word [B] word [C]                         To the next line, it leaves from below and takes the gap between the two.
//        ┌─ knows ────┘                          To a later line, it goes down the nearer margin.
//       [D]                                      To another passage, it ends at the left edge, above or below.

/**
 * @typedef {{line: number, left: number, right: number}} Foot where a span stands. Arcs of one span share one object
 * @typedef {{head: Foot | null, tail: Foot | null, labelWidth: number, goesOn?: boolean}} Arc an end in another passage is null, and `goesOn` if that is a later one
 * @typedef {{foot: Foot, below: boolean, towards: number, x: number}} Port where an arc meets a span
 * @typedef {{line: number, from: Port | number, to: Port | number, lane: number, labelWidth: number, labelX: number}} Run a level stretch above a line
 * @typedef {{runs: Run[], isBackwards: boolean}} Route from its upper end to its lower. It is backwards if that is from tail to head
 */

const PORT_SPACING = 12;
const CLEARANCE = 8; // between neighbours in a lane
const LONGEST_LEADER = 70; // from a run to a label that stands beside it
const MARGIN_LANES = [13, 9, 5]; // from the edge

/** @type {(place: Port | number) => number} */
export const xOf = (place) => (typeof place === "number" ? place : place.x);
/** @type {(foot: Foot) => number} */
const middleOf = ({ left, right }) => (left + right) / 2;
/** @type {(runs: Run[]) => Port[]} */
const portsOf = (runs) => runs.flatMap(({ from, to }) => [from, to]).filter((place) => typeof place !== "number");
/** @type {(run: Run) => number[]} */
const extentOf = ({ from, to }) => [xOf(from), xOf(to)].sort((a, b) => a - b);
/** @type {(run: Run) => number} */
const lengthOf = ({ from, to }) => Math.abs(xOf(from) - xOf(to));

/** @param {Arc[]} arcs @param {number} width of the passage, with its margins @returns {Route[]} */
export function routesOf(arcs, width) {
  const taken = { left: 0, right: 0 };
  const routes = arcs.map((arc) => sketch(arc, width, taken));
  const runs = routes.flatMap((route) => route.runs);
  spread(portsOf(runs));
  for (const line of new Set(runs.map((run) => run.line))) {
    const sharing = runs.filter((run) => run.line === line);
    separate(portsOf(sharing));
    stack(sharing, width);
    for (const run of sharing) clearLabel(run, sharing);
  }
  return routes;
}

/** @param {Arc} arc @param {number} width @param {{left: number, right: number}} taken how many arcs go down each margin @returns {Route} */
function sketch({ head, tail, labelWidth, goesOn = false }, width, taken) {
  /** @type {(foot: Foot, towards: number, below?: boolean) => Port} */
  const port = (foot, towards, below = false) => ({ foot, towards, below, x: middleOf(foot) });
  /** @type {(line: number, from: Port | number, to: Port | number, labelWidth: number) => Run} */
  const run = (line, from, to, labelWidth) => ({ line, from, to, labelWidth, lane: 0, labelX: 0 });
  if (!head || !tail) {
    const foot = /** @type {Foot} */ (head ?? tail);
    return { runs: [run(foot.line + Number(goesOn), port(foot, 0, goesOn), 0, labelWidth)], isBackwards: !head };
  }
  const isBackwards = tail.line < head.line;
  const [upper, lower] = isBackwards ? [tail, head] : [head, tail];
  const [start, end] = [middleOf(upper), middleOf(lower)];
  if (lower.line - upper.line < 2) {
    return { runs: [run(lower.line, port(upper, end, upper.line < lower.line), port(lower, start), labelWidth)], isBackwards };
  }
  const side = start + end < width ? "left" : "right";
  const inset = MARGIN_LANES[taken[side]++ % MARGIN_LANES.length];
  const margin = side === "left" ? inset : width - inset;
  const isFirstLonger = Math.abs(start - margin) > Math.abs(end - margin);
  const first = run(upper.line + 1, port(upper, margin, true), margin, isFirstLonger ? labelWidth : 0);
  return { runs: [first, run(lower.line, margin, port(lower, margin), isFirstLonger ? 0 : labelWidth)], isBackwards };
}

/** Gives each arc a place of its own on its span, with the shortest outermost, so that they do not cross there. @param {Port[]} ports */
function spread(ports) {
  for (const foot of new Set(ports.map((port) => port.foot))) {
    const middle = middleOf(foot);
    for (const below of [false, true]) {
      const sharing = ports.filter((port) => port.foot === foot && port.below === below);
      sharing.sort((a, b) => Math.sign(a.towards - middle) - Math.sign(b.towards - middle) || b.towards - a.towards);
      const spacing = Math.min(PORT_SPACING, (foot.right - foot.left) / (sharing.length + 1));
      sharing.forEach((port, index) => (port.x = middle + (index - (sharing.length - 1) / 2) * spacing));
    }
  }
}

/** An arc that comes down into a gap steps aside from any that rises there, or the two would read as one. @param {Port[]} ports */
function separate(ports) {
  for (const port of ports.filter(({ below }) => below)) {
    /** @param {number} x */
    const isClear = (x) => ports.every((other) => other === port || Math.abs(other.x - x) >= (other.below ? 4 : 6));
    const places = [0, 3, -3, 6, -6, 9, -9, 12, -12, 18, -18, 24, -24].map((step) => port.x + step);
    port.x = places.find((x) => port.foot.left + 3 < x && x < port.foot.right - 3 && isClear(x)) ?? port.x;
  }
}

/** The middle of its run. One too short for its label has that beside it, if it would hide other arcs there. @param {Run} run @param {Run[]} runs */
function labelPlace(run, runs) {
  const [[start, end], reach] = [extentOf(run), run.labelWidth / 2 + 5];
  const middle = Math.max(run.labelWidth / 2, (start + end) / 2);
  const isWithinLine = [run.from, run.to].every((place) => typeof place !== "number" && !place.below);
  if (isWithinLine || !run.labelWidth || end - start >= 2 * reach) return middle;
  const others = portsOf(runs.filter((other) => other !== run)).map(xOf);
  const places = [middle, ...[end, ...others.filter((x) => end < x && x < end + LONGEST_LEADER)].sort((a, b) => a - b).map((x) => x + reach + 1)];
  return places.find((place) => others.every((x) => Math.abs(x - place) >= reach)) ?? middle;
}

/** Each run takes the lowest lane that is free and above all the runs that it spans. @param {Run[]} runs @param {number} width */
function stack(runs, width) {
  /** @type {{run: Run, left: number, right: number}[]} */
  const placed = [];
  /** Those that hang from the line above to the margin come last, and the shortest of them highest. @param {Run} run */
  const order = (run) => (typeof run.to === "number" && typeof run.from !== "number" && run.from.below ? 2 * width - lengthOf(run) : lengthOf(run));
  for (const run of runs.toSorted((a, b) => order(a) - order(b))) {
    const [[start, end], half] = [extentOf(run), run.labelWidth / 2];
    run.labelX = Math.max(half, Math.min(width - half, labelPlace(run, runs)));
    const [left, right] = [Math.min(start, run.labelX - half), Math.max(end, run.labelX + half)];
    const near = placed.filter((other) => other.left < right + CLEARANCE && left < other.right + CLEARANCE);
    const spanned = near.filter((other) => extentOf(other.run).every((x) => start <= x && x <= end));
    run.lane = Math.max(-1, ...spanned.map((other) => other.run.lane)) + 1;
    while (near.some((other) => other.run.lane === run.lane)) run.lane++;
    placed.push({ run, left, right });
  }
}

/** Slides a label along its run to where it hides the fewest arcs that pass through its lane. @param {Run} run @param {Run[]} runs */
function clearLabel(run, runs) {
  const passing = runs.flatMap((other) => portsOf([other]).filter(({ below }) => (below ? other.lane < run.lane : other.lane > run.lane)).map(xOf));
  const [[start, end], reach] = [extentOf(run), run.labelWidth / 2 + 4];
  /** @param {number} x */
  const hidden = (x) => passing.filter((other) => Math.abs(other - x) < reach).length;
  const places = passing.flatMap((x) => [x - reach, x + reach]).filter((x) => start + reach <= x && x <= end - reach);
  run.labelX = [run.labelX, ...places].sort((a, b) => hidden(a) - hidden(b) || Math.abs(a - run.labelX) - Math.abs(b - run.labelX))[0];
}

/** An SVG path through the points, with round corners. @param {number[][]} points */
export function pathThrough(points, radius = 6) {
  const steps = points.map((point, index) => {
    if (index === 0 || index === points.length - 1) return `${index ? "L" : "M"}${point}`;
    const [before, after] = [points[index - 1], points[index + 1]].map(([x, y]) => {
      const length = Math.hypot(x - point[0], y - point[1]);
      const share = length && Math.min(radius, length / 2) / length;
      return [point[0] + (x - point[0]) * share, point[1] + (y - point[1]) * share];
    });
    return `L${before}Q${point} ${after}`;
  });
  return steps.join("");
}
