// The passages that are drawn, and the relations within and between them.
/** @import { Page } from "../page.js" */
/** @import { Sitting } from "../states.js" */
/** @import { Scheme } from "./scheme.js" */
/** @import { StructuredWork } from "./work.js" */
import { gettext } from "../../i18n.js";
import { afterPaint, byId, element } from "../dom.js";
import { closest, inside, overlap, rangeOf, same } from "../ranges.js";
import { relationKey } from "../versions.js";
import { SIDES, attach, byPlace, isIn, placeOf, spanAtEnd } from "./ends.js";

/**
 * @typedef {{sitting: Sitting, work: StructuredWork, element: HTMLElement, marks: Map<Span, HTMLElement[]>}} Block a passage, and where it is drawn
 * @typedef {{block: Block, span: Span}} Anchor
 * @typedef {{block?: Block, span?: Span, words: string, label?: string | null}} End its label is null if its span is gone. It has no block if its passage is not drawn
 * @typedef {{key: string, relation: Relation, owner?: Block, head: End, tail: End}} Link a relation with its ends looked up, and the passage that holds it if that is drawn
 */

export class Surroundings {
  /** @type {Map<HTMLElement, Block>} */
  #drawn = new Map();
  /** The review page's neighbours. @type {Sitting[]} */
  #neighbours = [];
  /** By the passage that they are around. @type {WeakMap<View, Promise<View[]> | View[]>} */
  #around = new WeakMap();
  /** @type {View | undefined} */
  #centre;
  /** @type {WeakMap<Element, Anchor>} */
  #anchors = new WeakMap();

  /** @param {Page} page @param {Scheme} scheme @param {() => void} onLoaded */
  constructor(page, scheme, onLoaded) {
    this.page = page;
    this.scheme = scheme;
    this.onLoaded = onLoaded;
    this.showsNeighbours = scheme.types.length > 0 && document.getElementById("before") !== null;
  }

  /** Takes note of a passage that is about to be painted, perhaps after an edit. @param {HTMLElement} target @param {Sitting} sitting */
  add(target, sitting) {
    const known = this.#drawn.get(target);
    // An anchor or a link that was made before this painting still leads to the same block.
    const block = known?.sitting === sitting ? known : { sitting, work: /** @type {StructuredWork} */ (sitting.work), element: target, marks: new Map() };
    this.#drawn.set(target, block);
    return block;
  }

  /** @param {HTMLElement} target @param {Sitting} sitting */
  painted(target, sitting) {
    const block = this.add(target, sitting);
    block.marks = new Map();
    for (const mark of target.querySelectorAll("mark")) {
      const span = block.work.spans[Number(mark.dataset.span)];
      block.marks.set(span, [...(block.marks.get(span) ?? []), mark]);
      this.#anchors.set(mark, { block, span });
    }
    return block;
  }

  /** @param {Element | null} node */
  anchorAt(node) {
    const mark = node?.closest("mark");
    return (mark && this.#anchors.get(mark)) ?? undefined;
  }

  get open() {
    return this.page.editor ? this.#drawn.get(this.page.editor.target) : undefined;
  }

  get drawn() {
    for (const target of this.#drawn.keys()) if (!target.isConnected) this.#drawn.delete(target);
    return [...this.#drawn.values()];
  }

  get openLinks() {
    const { open } = this;
    return open ? this.links()(open) : [];
  }

  /** Of the open passage, or else of any that is drawn. @param {string} key */
  linkWith(key) {
    const linksOf = this.links();
    const ends = /** @type {unknown[]} */ (JSON.parse(key)).slice(0, 2).filter((end) => Array.isArray(end));
    const blocks = [this.open ?? [], this.drawn.filter(({ work }) => ends.some((end) => overlap(work.range, end)))].flat();
    return blocks.flatMap(linksOf).find((link) => link.key === key);
  }

  /** Every passage's links, in reading order: its own, and those that reach into it. @returns {(block: Block) => Link[]} */
  links() {
    const { drawn } = this;
    /** @type {(holder: Block, relations: Relation[]) => Link[]} */
    const linked = (holder, relations) => relations.filter((relation) => holder.work.faultOf(relation) !== "end").map((relation) => linkOf(relation, holder, drawn));
    const reaching = drawn.flatMap((holder) => linked(holder, holder.work.relations.filter((relation) => !SIDES.every((side) => isIn(relation, side, holder.work.range)))));
    return (block) => {
      const fromDrawn = reaching.filter(({ owner, relation, head, tail }) => owner !== block && (head.block === block || tail.block === block) && !owner?.work.faultOf(relation));
      // Where the passage that holds one is drawn, its work knows better than the server did.
      const fromAfar = (block.sitting.held.incoming ?? []).map((relation) => ({ ...linkOf(relation, block, drawn), owner: undefined })).filter(({ head, tail }) => !head.block || !tail.block);
      const all = [...fromAfar, ...fromDrawn, ...linked(block, block.work.relations)];
      return [...new Map(all.map((link) => [link.key, link])).values()].sort((a, b) => byPlace(a.relation, b.relation));
    };
  }

  /** Fetches a passage's neighbours before it is shown, so that nothing then moves. @param {View} held */
  prepareFor(held) {
    const { before = [], after = [], document_id, start } = held;
    if (!this.showsNeighbours || this.#around.has(held) || !(before.length || after.length)) return;
    const reply = this.page.api.call("GET", `documents/${document_id}/passages/?start=${before[0]?.start ?? start}&limit=${before.length + 1 + after.length}`);
    const views = reply.then(({ status, data }) => (status === 200 ? data : []));
    this.#around.set(held, views);
    views.then((arrived) => this.#around.set(held, arrived));
  }

  /** On the review page: draws the neighbours of a passage that has just been opened, with their spans. @param {View} held */
  async centreOn(held) {
    if (!this.showsNeighbours) return;
    const ready = this.#around.get(held);
    this.#centre = held;
    this.#drawNeighbours(Array.isArray(ready) ? ready : this.#neighbours.map((sitting) => sitting.held));
    // What was fetched ahead may be out of date by now.
    if (Array.isArray(ready)) await afterPaint().then(() => this.#around.delete(held));
    if (this.#centre !== held) return;
    this.prepareFor(held);
    const views = await this.#around.get(held);
    if (this.#centre !== held || !views?.length) return;
    this.#drawNeighbours(views);
    this.onLoaded();
  }

  /** Gives whether a draft or a save has changed a neighbour. */
  takeInStates() {
    if (!this.#neighbours.some((sitting) => sitting.outdated)) return false;
    this.#drawNeighbours(this.#neighbours.map((sitting) => sitting.held));
    return true;
  }

  /** One that is not among the views is plain text. @param {View[]} views */
  #drawNeighbours(views) {
    this.#neighbours = [];
    for (const side of /** @type {const} */ (["before", "after"])) {
      byId(side).replaceChildren();
      for (const { id, start, end, text } of this.#centre?.[side] ?? []) {
        const target = element("span", { class: "passage neighbour", dir: "auto" }, element("span", { "data-start": start, "data-end": end }, text));
        const view = views.find((one) => one.id === id && same(rangeOf(one), [start, end]));
        byId(side).append(target);
        if (!view) continue;
        this.#neighbours.push(this.page.states.open(view));
        this.page.paint(target, this.#neighbours[this.#neighbours.length - 1]);
        for (const mark of target.querySelectorAll("mark")) delete mark.dataset.span; // a click would take it for the open passage's
      }
    }
  }
}

/** @param {Relation} relation @param {Block} owner @param {Block[]} drawn @returns {Link} */
function linkOf(relation, owner, drawn) {
  const followed = { ...relation };
  const [head, tail] = SIDES.map((side) => {
    const place = placeOf(relation, side);
    const block = isIn(relation, side, owner.work.range) ? owner : drawn.find(({ work }) => place && inside(work.range, place));
    if (!place) return { words: `${relation[side]}` };
    if (!block) {
      const far = relation.far ?? owner.sitting.held.relations?.find((saved) => relationKey(saved) === relationKey(relation))?.far;
      return { words: far?.text ?? gettext("a span in another passage"), label: far?.label };
    }
    const span = spanAtEnd(relation, side, block.work.spans) ?? successorAt(place, block, relation);
    if (span) attach(followed, side, span, block.work.spans);
    return { block, span, words: block.work.text(span ? rangeOf(span) : place), label: span?.label ?? null };
  });
  return { key: relationKey(followed), relation, owner, head, tail };
}

/** The server moves a relation's end along with a span that is corrected in another passage. This shows it sooner. @param {Offsets} place @param {Block} block @param {Relation} relation */
function successorAt(place, { work, sitting }, relation) {
  /** @type {(range: Offsets) => boolean} */
  const wasThere = (range) => sitting.held.spans.some((span) => same(rangeOf(span), range));
  const isMovedAlready = !wasThere(place) && relation.far?.label !== null;
  return closest(work.spans.filter((span) => span.label !== null && (isMovedAlready || !wasThere(rangeOf(span)))), place);
}
