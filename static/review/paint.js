// Draws a passage. Each piece of text carries its offsets, so nothing is ever counted from the page.
/** @import { Work } from "./work.js" */
import { pgettext } from "../i18n.js";
import { element } from "./dom.js";
import { inside, overlap, rangeOf } from "./ranges.js";

const SVG = "http://www.w3.org/2000/svg";
const ROLE_NAMES = { S: null, F: pgettext("tag of a span", "full"), A: pgettext("tag of a span", "abbr") };

/**
 * @param {HTMLElement} target @param {Work} work
 * @param {{colours: Map<string, string>, focus?: Span | null, selection?: Offsets | null, cursor?: Offsets | null}} look
 */
export function paint(target, work, { colours, focus = null, selection = null, cursor = null }) {
  const paired = work.pairs.flatMap((pair) => [pair.full, pair.abbreviation]).filter((half) => inside(work.range, half));
  const borders = [work.range, ...work.view.tokens, ...work.spans.map(rangeOf), ...paired, selection ?? []].flat();
  const cuts = [...new Set(borders)].filter((cut) => inside(work.range, [cut, cut])).sort((a, b) => a - b);
  const root = document.createDocumentFragment();
  /** The marks around the current piece, outermost first. @type {{span: Span, mark: HTMLElement}[]} */
  const open = [];
  /** @type {Map<Span, HTMLElement>} */
  const last = new Map();
  for (let index = 1; index < cuts.length; index++) {
    const range = [cuts[index - 1], cuts[index]];
    const covering = work.spans.filter((span) => inside(rangeOf(span), range));
    let kept = 0;
    while (kept < open.length && open[kept].span === covering[kept]) kept++;
    open.length = kept; // a span that crosses another's end is drawn in two parts
    for (const span of covering.slice(kept)) {
      const mark = markOf(span, work, colours, span === focus);
      if (span === focus && !last.has(span)) mark.append(handle("start"));
      (open.at(-1)?.mark ?? root).append(mark);
      open.push({ span, mark });
      last.set(span, mark);
    }
    const states = Object.entries({ selected: selection, cursor: !selection && !focus && cursor });
    const classes = states.filter(([, place]) => place && overlap(place, range)).map(([name]) => name);
    if (paired.some((half) => inside(half, range))) classes.push("paired");
    const attributes = { "data-start": range[0], "data-end": range[1], class: classes.join(" ") || null };
    (open.at(-1)?.mark ?? root).append(element("span", attributes, work.text(range)));
  }
  for (const [span, mark] of last) {
    if (span === focus) mark.append(handle("end"));
    // The label is drawn by CSS, so that the element's text is the passage's alone.
    mark.append(element("i", { class: "tag", "data-label": span.label ?? "?", "data-role": ROLE_NAMES[span.role ?? "S"] }));
  }
  outlineAsOne([...root.querySelectorAll(".cursor")]);
  target.replaceChildren(root);
  if (target.isConnected) joinPairs(target, work);
}

/** A Chinese word is several pieces, which would each have an outline. @param {Element[]} pieces */
function outlineAsOne(pieces) {
  if (pieces.length < 2 || !pieces.slice(1).every((piece, index) => piece.previousSibling === pieces[index])) return;
  const word = element("span", { class: "cursor" });
  pieces[0].before(word);
  for (const piece of pieces) piece.classList.remove("cursor");
  word.append(...pieces);
}

/** @param {string} side */
const handle = (side) => element("i", { class: "handle", "data-side": side });

/** @param {Span} span @param {Work} work @param {Map<string, string>} colours @param {boolean} focused */
function markOf(span, work, colours, focused) {
  const within = work.spans.filter((other) => other !== span && inside(rangeOf(span), rangeOf(other)));
  const depth = Math.max(0, ...within.map((one) => within.filter((other) => inside(rangeOf(other), rangeOf(one))).length));
  const classes = [span.suggested && "suggested", span.label === null && "untyped", focused && "focused"];
  const mark = element("mark", {
    class: classes.filter(Boolean).join(" "),
    "data-span": work.spans.indexOf(span),
    title: span.full_name,
  });
  mark.style.setProperty("--depth", `${Math.min(depth, 3)}`);
  if (span.label !== null) mark.style.setProperty("--label", colours.get(span.label) ?? "#777777");
  return mark;
}

/** A line under the text from each full name to its abbreviation. @param {HTMLElement} target @param {Work} work */
export function joinPairs(target, work) {
  if (!work.pairs.length) return;
  target.querySelector(".links")?.remove();
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "links");
  svg.setAttribute("aria-hidden", "true");
  target.append(svg);
  const origin = svg.getBoundingClientRect();
  /** @param {string} selector */
  const foot = (selector) => {
    const box = target.querySelector(selector)?.getClientRects()[0];
    return box && [box.left + box.width / 2 - origin.left, box.bottom + 4 - origin.top];
  };
  for (const pair of work.pairs) {
    const [first, second] = [pair.full, pair.abbreviation].sort((a, b) => a[0] - b[0]);
    const [from, to] = [foot(`[data-end="${first[1]}"]`), foot(`[data-start="${second[0]}"]`)];
    if (!from || !to) continue;
    const path = document.createElementNS(SVG, "path");
    // Across a line break, it runs between the two lines and comes down from above.
    const end = Math.abs(to[1] - from[1]) < 8 ? to[1] : from[1] + 16;
    path.setAttribute("d", `M${from[0]} ${from[1]} v8 H${to[0]} V${end}`);
    svg.append(path);
  }
}
