// Keeps the arcs of the passages in sight up to date, and shows attributes on their spans.
/** @import { Scheme } from "./scheme.js" */
/** @import { Block, Link, Surroundings } from "./surroundings.js" */
import { percent } from "../details.js";
import { byId, element, targetOf } from "../dom.js";
import { Drawing, joinPassages, shape } from "./arcs.js";
import { briefly, entry } from "./values.js";

const MOST_ARCS = 60; // in one passage. Of more, only those of the focused span are drawn, and the list has all
const SHORT = 10; // characters in a span that is kept on one line
const DOUBTFUL = 0.8; // a suggested default is shown if it is less sure than this

/** A span shows the values that are not the default, and any that a person should look at. @param {Block} block @param {Scheme} scheme */
export function showValues({ work, marks }, scheme) {
  for (const [span, parts] of marks) {
    const unusual = new Map(scheme.unusualValues(span));
    const chips = Object.entries(work.keptValues(span)).flatMap(([name, value]) => {
      const [confidence, isDisputed] = [entry(span.attribute_confidences, name), span.disputed?.includes(name)];
      if (!unusual.has(name) && !isDisputed && (confidence ?? 1) >= DOUBTFUL) return [];
      const text = isDisputed ? `${name}?` : `${briefly(name, value)}${percent(confidence)}`;
      const cameWithSpan = span.suggested && work.view.spans.some((old) => old.start === span.start && entry(old.attributes, name) === value);
      return element("i", { class: confidence !== undefined || isDisputed || cameWithSpan ? "value suggested" : "value", "data-text": text });
    });
    parts.at(-1)?.querySelector(":scope > .tag")?.append(...chips);
  }
}

export class Picture {
  /** @type {Map<Block, Drawing>} */
  #drawings = new Map();
  /** @type {Set<Element>} */
  #near = new Set();
  #margin = shape("svg", { class: "arcs margin", "aria-hidden": "true" });
  #width = 0;
  #isDue = false;
  #watcher;

  /** @param {Surroundings} surroundings @param {Scheme} scheme @param {() => string | null} selected gives the selected link's key */
  constructor(surroundings, scheme, selected) {
    this.surroundings = surroundings;
    this.scheme = scheme;
    this.selected = selected;
    byId("text").before(this.#margin);
    byId("text").classList.add("relatable");
    this.#watcher = new IntersectionObserver(
      (changes) => {
        for (const { target, isIntersecting } of changes) this.#near[isIntersecting ? "add" : "delete"](target);
        this.redraw();
      },
      { rootMargin: "800px" },
    );
    new ResizeObserver(() => this.redrawSoon()).observe(byId("text"));
    byId("sheet").addEventListener("pointerover", (event) => this.#point(targetOf(event).closest("[data-link]")?.getAttribute("data-link")));
  }

  /** @param {Block} block */
  painted({ element: target, marks }) {
    for (const [span, [mark]] of marks) mark.classList.toggle("short", span.end - span.start <= SHORT);
    if (!target.matches(".neighbour")) this.#watcher.observe(target);
    this.redrawSoon();
  }

  redrawSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => this.#isDue && this.redraw());
  }

  redraw() {
    this.#isDue = false;
    const { surroundings } = this;
    const [{ open, drawn }, linksOf, width] = [surroundings, surroundings.links(), byId("text").clientWidth];
    if (!open || !width) return;
    const before = this.#drawings;
    this.#drawings = new Map();
    /** @type {Drawing[]} */
    const changed = [];
    for (const block of drawn.filter((one) => one === open || surroundings.showsNeighbours || this.#near.has(one.element))) {
      const [old, drawing] = [before.get(block), new Drawing(block, this.#shown(block, linksOf(block)), this.scheme)];
      const isSame = old?.marks === block.marks && old.signature === drawing.signature && width === this.#width;
      this.#drawings.set(block, isSame ? old : drawing);
      if (!isSame) changed.push(drawing);
    }
    this.#width = width;
    for (const drawing of changed) drawing.clear();
    for (const drawing of changed) drawing.measure();
    for (const drawing of changed) drawing.makeRoom();
    const traced = changed.map((drawing) => drawing.trace());
    changed.forEach((drawing, index) => drawing.show(traced[index]));
    joinPassages(this.#margin, this.#drawings, this.scheme);
    this.#stress();
  }

  /** @param {Block} block @param {Link[]} links */
  #shown(block, links) {
    const { open, page, showsNeighbours } = this.surroundings;
    if (showsNeighbours && block !== open) links = links.filter(({ head, tail }) => head.block === open || tail.block === open);
    const focus = page.editor?.focus;
    return links.length <= MOST_ARCS ? links : links.filter(({ key, head, tail }) => key === this.selected() || head.span === focus || tail.span === focus).slice(0, MOST_ARCS);
  }

  /** The selected link stands out with its two spans, and so do the focused span's links. */
  #stress() {
    const [selected, focus] = [this.selected(), this.surroundings.page.editor?.focus];
    const links = [...this.#drawings.values()].flatMap((drawing) => drawing.links);
    const ofFocus = new Set(links.filter(({ head, tail }) => head.span === focus || tail.span === focus).map(({ key }) => key));
    for (const node of byId("sheet").querySelectorAll(".arc, .arc-label")) {
      const key = node.getAttribute("data-link") ?? "";
      node.classList.toggle("chosen", key === selected);
      node.classList.toggle("stressed", ofFocus.has(key));
    }
    this.#markEnds("end", selected);
  }

  /** @param {string | null | undefined} key of the link that the pointer is on */
  #point(key) {
    for (const node of byId("sheet").querySelectorAll(".arc, .arc-label")) node.classList.toggle("pointed", node.getAttribute("data-link") === key);
    this.#markEnds("pointed", key);
  }

  /** @param {string} name of a class @param {string | null | undefined} key */
  #markEnds(name, key) {
    for (const mark of byId("text").querySelectorAll(`mark.${name}`)) mark.classList.remove(name);
    const link = key ? this.surroundings.linkWith(key) : undefined;
    for (const { block, span } of link ? [link.head, link.tail] : []) for (const mark of (span && block?.marks.get(span)) ?? []) mark.classList.add(name);
  }
}
