// A passage's work with its relations and attributes, which follow every edit to its spans. No DOM here.
//
// No edit to a span removes either. A relation that has lost an end or no longer fits, and a value that its span's new
// label lacks, stay in the work and are left out of a save. So they are back as soon as the span is.
/** @import { Scheme } from "./scheme.js" */
import { closest, fallsTo, inside, rangeOf, same } from "../ranges.js";
import { relationKey } from "../versions.js";
import { Work } from "../work.js";
import { SIDES, areTwins, attach, bare, byPlace, isIn, placeOf, spanAtEnd } from "./ends.js";
import { entry } from "./values.js";

export class StructuredWork extends Work {
  /** @type {Relation[]} */
  relations;
  /** The types and labels that were saved together although they do not fit. Only an edit makes a relation a misfit. */
  #tolerated;
  /** Newest first. @type {Span[]} */
  #removed = [];

  /** @param {View} view @param {Scheme} scheme */
  constructor(view, scheme) {
    super(view);
    this.scheme = scheme;
    this.relations = (view.relations ?? []).map((relation) => ({ ...relation, suggested: (relation.suggested ?? view.suggested) || undefined }));
    this.#tolerated = new Set(this.relations.filter(({ suggested }) => !suggested).map((relation) => JSON.stringify(this.#signature(relation))));
    this.#tidy();
    this.open();
  }

  get parts() {
    return { ...super.parts, relations: this.relations };
  }

  /** @returns {Content} */
  get submitted() {
    const { spans, pairs } = super.submitted;
    const typed = this.spans.filter((span) => span.label !== null);
    return {
      spans: spans.map((span, index) => ({ ...span, attributes: this.keptValues(typed[index]) })),
      pairs,
      relations: this.relations.filter((relation) => !this.faultOf(relation)).map(bare),
      ...this.scheme.idsFor(this),
      declarations: [...this.scheme.types, ...this.scheme.attributes],
    };
  }

  get hasSuggestions() {
    return super.hasSuggestions || this.relations.some(({ suggested }) => suggested) || this.spans.some((span) => span.attribute_confidences);
  }

  /** @template T @param {() => T} action */
  edit(action) {
    return super.edit(() => {
      const ends = new Map(this.relations.map((relation) => [relation, SIDES.map((side) => spanAtEnd(relation, side, this.spans))]));
      const places = this.spans.map(rangeOf);
      const result = action();
      const fresh = this.spans.filter((span) => !places.some((place) => same(place, rangeOf(span))));
      for (const relation of this.relations) this.#follow(relation, ends.get(relation), fresh);
      this.#tidy();
      return result;
    });
  }

  /** @param {Relation} relation @param {(Span | undefined)[] | undefined} held its spans before the edit @param {Span[]} fresh those with new borders */
  #follow(relation, held, fresh) {
    if (!held) return;
    const [head, tail] = SIDES.map((side, index) => {
      const [old, place] = [held[index], placeOf(relation, side)];
      if (old && this.spans.includes(old)) return old;
      const typed = fresh.filter((span) => span.label !== null);
      return spanAtEnd(relation, side, this.spans) ?? (place && closest(typed, place)) ?? (old && this.#redrawn(old));
    });
    if (head) attach(relation, "head", head, this.spans);
    // Two spans that were made one have nothing to relate.
    if (tail && (tail !== head || held[0] === held[1])) attach(relation, "tail", tail, this.spans);
  }

  /** The span that was drawn over this one, with the same label, before this one was removed. @param {Span} old */
  #redrawn(old) {
    return closest(this.#drawn.filter((span) => span.label === old.label), rangeOf(old));
  }

  /** The spans whose borders are not among those that the passage opened with. */
  get #drawn() {
    return this.spans.filter((span) => span.label !== null && !this.view.spans.some((old) => same(rangeOf(old), rangeOf(span))));
  }

  /** A span that was drawn over it takes its values, and so does one that is drawn there next. @param {Span} gone */
  remove(gone) {
    super.remove(gone);
    const heir = this.#redrawn(gone);
    if (heir) this.#bequeath(gone, heir);
    else this.#removed = [gone, ...this.#removed];
  }

  /** @param {Offsets} range @param {string} label */
  add(range, label, nest = false) {
    const removed = this.#removed.filter((old) => !this.spanAt(rangeOf(old))); // an undo may have brought one back
    const gone = this.spanAt(range) ? undefined : closest(removed, range);
    const span = this.#keepingValues(() => super.add(range, label, nest));
    if (gone) this.#bequeath(gone, span);
    this.#removed = removed.filter((old) => old !== gone);
    return span;
  }

  /** @param {Span} span @param {string} label */
  label(span, label) {
    this.#keepingValues(() => super.label(span, label));
  }

  /** @param {Offsets} one @param {Offsets} other */
  link(one, other, oneText = this.text(one)) {
    return this.#keepingValues(() => super.link(one, other, oneText));
  }

  /** For an edit that puts spans in the place of suggestions. @template T @param {() => T} action */
  #keepingValues(action) {
    const before = [...this.spans];
    const result = action();
    for (const gone of before.filter((span) => !this.spans.includes(span))) {
      const heir = closest(this.spans.filter((span) => !span.suggested), rangeOf(gone));
      if (heir) this.#bequeath(gone, heir);
    }
    return result;
  }

  /** @param {Span} gone @param {Span} heir */
  #bequeath(gone, heir) {
    heir.attributes = { ...heir.attributes, ...Object.fromEntries([gone, heir].flatMap((span) => this.scheme.unusualValues(span))) };
  }

  /** Gives each span a value for each of its attributes, and puts the relations in order. */
  #tidy() {
    for (const span of this.spans) {
      const defaults = this.scheme.attributesOf(span.label).map((attribute) => [attribute.name, entry(span.attributes, attribute.name) ?? attribute.default]);
      span.attributes = Object.fromEntries([...defaults, ...this.scheme.unusualValues(span), ...Object.entries(this.keptValues(span))]);
    }
    this.relations = distinct(this.relations.map((relation) => this.scheme.inOrder(relation))).sort(byPlace);
  }

  /** Whatever the content does not mention stays: a draft of the first release knows nothing of either. @param {Content & Lineage} content */
  takeOver(content) {
    const before = this.spans;
    super.takeOver(content);
    const replaced = before.filter((span) => !this.spans.includes(span));
    for (const span of this.spans.filter((one) => !before.includes(one))) {
      const isNew = !replaced.some((old) => same(rangeOf(old), rangeOf(span)));
      const sources = replaced.filter((old) => (isNew ? !this.spanAt(rangeOf(old)) : same(rangeOf(old), rangeOf(span))));
      const source = closest(sources.filter((old) => old.label === span.label), rangeOf(span)) ?? closest(sources, rangeOf(span));
      span.attributes = { ...source?.attributes, ...span.attributes };
    }
    if (content.relations) this.#takeRelations(content, structuredClone(content.relations));
  }

  /** @param {Content & Lineage} content @param {Relation[]} relations */
  #takeRelations({ range = this.range, relation_ids, base_structure }, relations) {
    const seen = base_structure && new Set(base_structure.relations.map(relationKey));
    /** @param {Relation} relation */
    const isSpokenOf = (relation) => {
      if (relation_ids && !Object.hasOwn(relation_ids, relation.label)) return false;
      const ends = SIDES.filter((side) => isIn(relation, side, this.range)).map((side) => isIn(relation, side, range));
      // After a join, one between the two halves may be the other half's.
      return ends.every(Boolean) || (ends.some(Boolean) && (seen?.has(relationKey(relation)) ?? true));
    };
    const given = relations.filter((relation) => fallsTo(relation, range, this.range));
    for (const relation of given) {
      // An end outside may have been corrected since: in the other half of a join, or in a passage of its own.
      const saved = this.view.relations?.find((other) => areTwins(relation, other, range));
      for (const side of SIDES.filter((one) => !isIn(relation, one, range))) {
        const place = placeOf(relation, side);
        const span = spanAtEnd(relation, side, this.spans) ?? (place && closest(this.#drawn, place));
        if (span) attach(relation, side, span, this.spans);
        else if (saved) Object.assign(relation, { [side]: saved[side], far: saved.far });
      }
    }
    this.relations = [...this.relations.filter((relation) => !isSpokenOf(relation)), ...given];
  }

  /** Its type, and the labels at those of its ends that are here. @param {Relation} relation @returns {[string, ...(string | null | undefined)[]]} */
  #signature(relation) {
    return [relation.label, ...SIDES.map((side) => spanAtEnd(relation, side, this.spans)?.label)];
  }

  /** Why a save would leave it out, if it would. @param {Relation} relation @returns {"end" | "fit" | null} */
  faultOf(relation) {
    if (SIDES.some((side) => isIn(relation, side, this.range) && !spanAtEnd(relation, side, this.spans))) return "end";
    const [type, head, tail] = this.#signature(relation);
    return this.scheme.fits(type, head, tail) || this.#tolerated.has(JSON.stringify([type, head, tail])) ? null : "fit";
  }

  /** The values that a save keeps: those that the span's label has, and any that it was saved with under that label. @param {Span} span */
  keptValues(span) {
    const applicable = this.scheme.attributesOf(span.label);
    /** @param {string} name */
    const wasSaved = (name) => this.view.spans.some((old) => old.label === span.label && same(rangeOf(old), rangeOf(span)) && entry(old.attributes, name) !== undefined);
    /** @param {string} name */
    const isKept = (name) => !this.scheme.attribute(name) || applicable.some((attribute) => attribute.name === name) || wasSaved(name);
    return Object.fromEntries(Object.entries(span.attributes ?? {}).filter(([name]) => isKept(name)));
  }

  /** Adds a relation, in the place of `old` and of a suggestion that says the same. @param {Relation} relation @param {Relation} [old] */
  relate(relation, old) {
    const made = { ...bare(this.scheme.inOrder(relation)), far: relation.far };
    this.relations = [...this.relations.filter((other) => other !== old && relationKey(other) !== relationKey(made)), made];
    return made;
  }

  /** @param {Relation} relation */
  unrelate(relation) {
    this.relations = this.relations.filter((other) => other !== relation);
  }

  /** @param {Span} span @param {string} name @param {Value} value */
  setValue(span, name, value) {
    const doubts = Object.entries(span.attribute_confidences ?? {}).filter(([other]) => other !== name);
    const disputed = span.disputed?.filter((other) => other !== name);
    span.attributes = { ...span.attributes, [name]: value };
    span.attribute_confidences = doubts.length ? Object.fromEntries(doubts) : undefined;
    span.disputed = disputed?.length ? disputed : undefined;
  }

  /** The repeats take those of the span's values that are not the default. @param {Span} span */
  repeat(span) {
    const marked = this.spans.filter((one) => !one.suggested);
    const count = super.repeat(span);
    const words = this.text(rangeOf(span));
    for (const repeat of this.spans.filter((one) => !one.suggested && !marked.includes(one) && this.text(rangeOf(one)) === words)) {
      for (const [name, value] of this.scheme.unusualValues(span)) this.setValue(repeat, name, value);
    }
    return count;
  }

  /** How sure the least sure suggestion about it is, from -1 for an untyped span. Undefined if nothing is suggested. @param {Span} span */
  certaintyOf(span) {
    const values = this.scheme.attributesOf(span.label).map(({ name }) => (span.disputed?.includes(name) ? 0 : entry(span.attribute_confidences, name)));
    const own = span.suggested ? (span.label === null ? -1 : (span.confidence ?? 1)) : undefined;
    const all = [own, ...values].filter((certainty) => certainty !== undefined);
    return all.length ? Math.min(...all) : undefined;
  }

  doubtful() {
    const spans = this.spans.filter((span) => this.certaintyOf(span) !== undefined);
    return spans.sort((a, b) => (this.certaintyOf(a) ?? 1) - (this.certaintyOf(b) ?? 1));
  }

  /** The words of an end that lies here. @param {Relation} relation @param {Side} side */
  wordsAt(relation, side) {
    const place = placeOf(relation, side);
    return place && inside(this.range, place) ? this.text(place) : undefined;
  }
}

/** Of two that say the same, a person's is kept before a suggestion. @param {Relation[]} relations */
function distinct(relations) {
  const suggestionsFirst = relations.toSorted((a, b) => Number(Boolean(b.suggested)) - Number(Boolean(a.suggested)));
  return [...new Map(suggestionsFirst.map((relation) => [relationKey(relation), relation])).values()];
}
