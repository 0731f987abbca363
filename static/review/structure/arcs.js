// Draws relations over the text. A line moves down as far as the arcs above it need, and no word changes its line.
/** @import { Foot, Port, Route } from "./routes.js" */
/** @import { Scheme } from "./scheme.js" */
/** @import { Block, End, Link } from "./surroundings.js" */
import { byId, element } from "../dom.js";
import { percent } from "../details.js";
import { joinPairs } from "../paint.js";
import { SIDES, placeOf } from "./ends.js";
import { pathThrough, routesOf, xOf } from "./routes.js";
import { isLeftOut, troubleWith } from "./wording.js";

/** @typedef {{middle: number, top: number, holder?: HTMLElement}} Line `holder` is a piece of text that lies wholly on it */

const [FIRST_LANE, LANE, HEADROOM] = [18, 19, 10]; // pixels from the text to the first lane, between lanes, and above the last
const PAIR_ROOM = 10; // for the line that joins a pair, under the text above
const LABEL = { font: '600 11.5px system-ui, -apple-system, "Segoe UI", "Noto Sans", sans-serif', padding: 12, longestName: 18 }; // untranslated: CSS
const HUES = [255, 150, 320, 65, 205, 355, 115, 290];
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} tag @param {Record<string, string>} attributes @param {Element[]} children */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {Scheme} scheme @param {string} type */
export const hueOf = (scheme, type) => `--hue: ${HUES[scheme.types.findIndex(({ name }) => name === type) % HUES.length] ?? 0}`;

/** What the line and the label of a link have in common. @param {Link} link @param {Scheme} scheme @param {string} kind */
function lookOf(link, scheme, kind) {
  const classes = [kind, link.relation.suggested && "suggested", troubleWith(link, scheme) && "faulty", isLeftOut(link) && "left-out"];
  return { class: classes.filter(Boolean).join(" "), style: hueOf(scheme, link.relation.label), "data-link": link.key };
}

/** @param {Link} link @param {Block} block @param {Scheme} scheme */
function captionOf({ relation, head, tail }, block, scheme) {
  if (block.element.matches(".neighbour")) return ""; // the open passage has it
  const name = `${relation.label}${relation.suggested ? percent(relation.confidence) : ""}`;
  const sign = scheme.isDirected(relation.label) ? "→" : "—";
  /** @param {End} end */
  const far = ({ words }) => {
    const letters = Array.from(words);
    return `\u2068${letters.length > LABEL.longestName ? `${letters.slice(0, LABEL.longestName - 1).join("")}…` : words}\u2069`;
  };
  if (head.block !== block) return `${far(head)} ${sign} ${name}`;
  return tail.block !== block ? `${name} ${sign} ${far(tail)}` : name;
}

/** Whether its far end is later in the document. @type {(link: Link, block: Block) => boolean} */
const goesOn = ({ relation }, { work }) => SIDES.some((side) => (placeOf(relation, side)?.[0] ?? 0) >= work.range[1]);

/** One passage's arcs. Drawing takes steps, so that the page is laid out twice however many passages are drawn. */
export class Drawing {
  /** For each link to another passage, how far down this one it leaves. @type {Map<string, number>} */
  exits = new Map();
  /** @type {Line[]} */
  #lines = [];
  /** @type {Map<Foot, () => DOMRect>} */
  #boxes = new Map();
  /** @type {Route[]} */
  #routes = [];
  /** @type {Map<number, number>} */
  #lifts = new Map();

  /** @param {Block} block @param {Link[]} links @param {Scheme} scheme */
  constructor(block, links, scheme) {
    this.block = block;
    this.target = block.element;
    this.scheme = scheme;
    this.marks = block.marks;
    this.links = links.filter(({ head, tail }) => [head, tail].every((end) => end.block !== block || (end.span && block.marks.has(end.span))));
    this.captions = this.links.map((link) => captionOf(link, block, scheme));
    this.signature = JSON.stringify([this.captions, this.links.map((link) => lookOf(link, scheme, ""))]);
  }

  clear() {
    for (const old of this.target.querySelectorAll(".arcs, .arc-label")) old.remove();
    for (const holder of this.target.querySelectorAll(".lifted")) holder.classList.remove("lifted");
    this.target.classList.remove("deepened");
  }

  measure() {
    if (!this.links.length) return;
    const origin = this.target.getBoundingClientRect();
    const left = origin.left + this.target.clientLeft;
    this.#findLines();
    /** @type {Map<Span | undefined, Foot>} */
    const feet = new Map();
    /** @param {End} end */
    const footOf = ({ block, span }) => {
      if (block !== this.block || !span) return null;
      if (!feet.has(span)) feet.set(span, this.#footOf(span, left));
      return feet.get(span) ?? null;
    };
    ruler.font = LABEL.font;
    const arcs = this.links.map((link, index) => {
      const labelWidth = this.captions[index] ? ruler.measureText(this.captions[index]).width + LABEL.padding : 0;
      return { head: footOf(link.head), tail: footOf(link.tail), labelWidth, goesOn: goesOn(link, this.block) };
    });
    this.#routes = routesOf(arcs, this.target.clientWidth);
    const halfLine = parseFloat(getComputedStyle(this.target).lineHeight) / 2;
    for (const { line, lane } of this.#routes.flatMap(({ runs }) => runs)) {
      const room = this.#lines[line] ? halfLine - (this.#lines[line].middle - this.#lines[line].top) : FIRST_LANE - HEADROOM;
      const forPairs = line > 0 && this.block.work.pairs.length ? PAIR_ROOM : 0;
      this.#lifts.set(line, Math.max(this.#lifts.get(line) ?? 0, FIRST_LANE + lane * LANE + HEADROOM + forPairs - room));
    }
  }

  #findLines() {
    /** @type {Line[]} */
    const lines = (this.#lines = []);
    for (const piece of /** @type {NodeListOf<HTMLElement>} */ (this.target.querySelectorAll("[data-start]"))) {
      const boxes = piece.textContent.trim() ? piece.getClientRects() : [];
      for (const box of boxes) {
        const middle = box.top + box.height / 2;
        if (!lines.length || middle - lines[lines.length - 1].middle > box.height / 2) lines.push({ middle, top: box.top });
        if (boxes.length === 1) lines[lines.length - 1].holder ??= piece;
      }
    }
    for (const box of [...this.block.marks.values()].flat().flatMap((mark) => [...mark.getClientRects()])) {
      const line = lines[this.#lineOf(box)];
      if (line) line.top = Math.min(line.top, box.top);
    }
  }

  /** It is -1 for a span's label that has wrapped onto a line of its own. @param {DOMRect} box */
  #lineOf(box) {
    return this.#lines.findIndex(({ middle }) => box.top < middle && middle < box.bottom);
  }

  /** The widest part of a span. Where it has others inside it, arcs keep to its label. @param {Span} span @param {number} left */
  #footOf(span, left) {
    const parts = (this.block.marks.get(span) ?? []).flatMap((mark) => Array.from(mark.getClientRects(), (box, index) => ({ mark, box, index })));
    const { mark, box, index } = parts.sort((a, b) => Number(this.#lineOf(a.box) < 0) - Number(this.#lineOf(b.box) < 0) || b.box.width - a.box.width)[0];
    const tag = mark.querySelector("mark") && mark.querySelector(":scope > .tag")?.getBoundingClientRect();
    const extent = tag && this.#lineOf(box) === this.#lineOf(new DOMRect(0, tag.top, 0, 2 * tag.height)) ? tag : box;
    const foot = { line: Math.max(0, this.#lineOf(box)), left: extent.left - left, right: extent.right - left };
    this.#boxes.set(foot, () => mark.getClientRects()[index] ?? mark.getBoundingClientRect());
    return foot;
  }

  /** A piece that is raised and then shown where it was makes its line taller, and leaves its width alone. */
  makeRoom() {
    for (const [line, lift] of this.#lifts) {
      // Below the last line there is none to raise.
      const holder = line < this.#lines.length ? this.#lines[line].holder : this.target;
      holder?.classList.add(holder === this.target ? "deepened" : "lifted");
      holder?.style.setProperty(holder === this.target ? "--depth-below" : "--lift", `${Math.ceil(lift)}px`);
    }
  }

  /** Only reads the page. @returns {Element[]} */
  trace() {
    if (!this.links.length) return [];
    const { top: origin, bottom } = this.target.getBoundingClientRect();
    this.#findLines();
    /** @type {(line: number, lane: number) => number} */
    const heightOf = (line, lane) => Math.round((this.#lines[line]?.top ?? bottom + FIRST_LANE - HEADROOM) - origin - FIRST_LANE - lane * LANE);
    /** @type {(port: Port) => number[]} */
    const pointOf = ({ foot, below, x }) => [x, (this.#boxes.get(foot)?.()[below ? "bottom" : "top"] ?? 0) - origin];
    const [lines, labels] = [shape("svg", { class: "arcs", "aria-hidden": "true" }), /** @type {HTMLElement[]} */ ([])];
    this.#routes.forEach(({ runs, isBackwards }, index) => {
      const link = this.links[index];
      const [from, to] = [runs[0].from, runs[runs.length - 1].to];
      const corners = runs.flatMap((run) => [run.from, run.to].map((place) => [xOf(place), heightOf(run.line, run.lane)]));
      const points = [typeof from === "number" ? [] : [pointOf(from)], corners, typeof to === "number" ? [] : [pointOf(to)]].flat();
      if (typeof to === "number") this.exits.set(link.key, corners[1][1]);
      if (isBackwards) points.reverse();
      const hasArrow = this.scheme.isDirected(link.relation.label) && link.tail.block === this.block;
      const arc = lines.appendChild(arcOf(link, this.scheme, points, hasArrow));
      const run = runs.find(({ labelWidth }) => labelWidth);
      if (!run) return;
      const end = Math.max(xOf(run.from), xOf(run.to));
      if (run.labelX > end) arc.append(shape("path", { class: "leader", d: `M${end} ${heightOf(run.line, run.lane)}H${run.labelX}` }));
      const look = lookOf(link, this.scheme, "arc-label");
      const style = `${look.style}; left: ${run.labelX}px; top: ${heightOf(run.line, run.lane)}px; font: ${LABEL.font}`; // untranslated: CSS
      labels.push(element("i", { ...look, style, "data-text": this.captions[index], "aria-hidden": "true" }));
    });
    return [lines, ...labels];
  }

  /** @param {Element[]} traced */
  show(traced) {
    this.target.append(...traced);
    joinPairs(this.target, this.block.work); // its lines have moved
  }
}

/** @param {Link} link @param {Scheme} scheme @param {number[][]} points from head to tail @param {boolean} hasArrow */
function arcOf(link, scheme, points, hasArrow) {
  const d = pathThrough(points);
  const [[, before], [x, y]] = points.slice(-2);
  const back = y > before ? -7 : 7;
  const arrow = hasArrow ? [shape("path", { class: "arrow", d: `M${x} ${y}l-4 ${back}h8z` })] : [];
  return shape("g", lookOf(link, scheme, "arc"), shape("path", { class: "halo", d }), shape("path", { class: "line", d }), ...arrow);
}

/** Down the margin, between the places where links leave their passages. @param {Element} margin @param {Map<Block, Drawing>} drawings @param {Scheme} scheme */
export function joinPassages(margin, drawings, scheme) {
  const leaving = [...drawings.values()].filter(({ exits }) => exits.size);
  const origin = leaving.length ? margin.getBoundingClientRect() : new DOMRect();
  const links = new Map(leaving.flatMap(({ links, exits }) => links.filter(({ key }) => exits.has(key))).map((link) => [link.key, link]));
  const stretches = [...links.values()].map((link) => {
    const exits = leaving.filter(({ exits }) => exits.has(link.key)).map(({ target, exits, block }) => {
      const { left, top } = target.getBoundingClientRect();
      return { block, x: left + target.clientLeft - origin.left, y: top - origin.top + (exits.get(link.key) ?? 0) };
    });
    const [near, far] = exits;
    // With the far end out of sight, it only points the way.
    const y = far?.y ?? near.y + (goesOn(link, near.block) ? 16 : -16);
    return { link, near, far, top: Math.min(near.y, y), bottom: Math.max(near.y, y), y, lane: 0 };
  });
  stretches.sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  const lanes = Math.floor(parseFloat(stretches.length ? getComputedStyle(byId("text")).paddingLeft : "0") / 6);
  const arcs = stretches.map((stretch, index) => {
    const { link, near, far, y } = stretch;
    const beside = stretches.slice(0, index).filter((other) => other.top <= stretch.bottom && stretch.top <= other.bottom);
    while (beside.some((other) => other.lane === stretch.lane)) stretch.lane++;
    const x = near.x - 8 - 6 * (stretch.lane % lanes);
    return arcOf(link, scheme, [[near.x, near.y], [x, near.y], [x, y], ...(far ? [[far.x, y]] : [])], false);
  });
  margin.replaceChildren(...arcs);
}
