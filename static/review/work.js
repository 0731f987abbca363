// The spans and pairs of one passage, and every edit to them. No DOM here.
// A range is [start, end] in code points of the document, which JavaScript's own string indices are not.

export const rangeOf = (span) => [span.start, span.end];
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];
export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
export const inside = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
const halves = (pair) => [pair.full, pair.abbreviation];

export class Work {
  #past = [];
  #future = [];

  constructor(view, draft) {
    this.view = view;
    this.characters = Array.from(view.text);
    this.spans = view.spans.map((span) => ({ ...span, suggested: view.suggested || span.suggested === true }));
    this.pairs = structuredClone(view.pairs);
    this.mentions = structuredClone(view.mentions);
    if (draft) this.overlay(draft);
  }

  // What would be lost with this page. Its range tells it apart if the passage is joined or split meanwhile.
  get draft() {
    const { revision, document_id } = this.view;
    return { revision, document: document_id, range: this.range, spans: this.spans, pairs: this.pairs };
  }

  // Takes over other work, as far as that covers this passage.
  overlay({ range = this.range, spans, pairs }) {
    const merge = (own, given, place) => [
      ...own.filter((one) => !overlap(range, place(one))),
      ...structuredClone(given).filter((one) => inside(this.range, place(one))),
    ];
    this.edit(() => {
      this.spans = merge(this.spans, spans, rangeOf);
      this.pairs = merge(this.pairs, pairs, (pair) => pair.abbreviation);
    });
  }

  get range() {
    return rangeOf(this.view);
  }

  get edited() {
    return this.#past.length > 0;
  }

  text([start, end]) {
    return this.characters.slice(start - this.view.start, end - this.view.start).join("");
  }

  spanAt(range) {
    return this.spans.find((span) => same(rangeOf(span), range));
  }

  pairsOf(range) {
    return this.pairs.filter((pair) => halves(pair).some((half) => same(half, range)));
  }

  // Makes the changes of `action` one step of undo.
  edit(action) {
    const before = this.#snapshot();
    const result = action();
    this.spans.sort((a, b) => a.start - b.start || b.end - a.end);
    if (this.#snapshot() !== before) {
      this.#past.push(before);
      this.#future = [];
    }
    return result;
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #snapshot() {
    return JSON.stringify({ spans: this.spans, pairs: this.pairs, mentions: this.mentions });
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#snapshot());
    Object.assign(this, JSON.parse(from.pop()));
  }

  // A new span corrects the suggestions that it overlaps, unless it is to nest with them.
  add(range, label, nest = false) {
    let span = this.spanAt(range);
    if (!span) {
      const rivals = nest ? [] : this.spans.filter((one) => one.suggested && overlap(rangeOf(one), range));
      this.spans = this.spans.filter((one) => !rivals.slice(1).includes(one));
      if (rivals.length) this.move((span = rivals[0]), range);
      else this.spans.push((span = { start: range[0], end: range[1], label: null }));
    }
    this.label(span, label);
    return span;
  }

  // Typing half of a pair, or an untyped mention, types the other half and the mentions that agreed with it.
  label(span, label) {
    const before = span.label;
    const defines = this.pairsOf(rangeOf(span)).length > 0;
    for (const { range, role, half } of defines || before === null ? this.#relatives(rangeOf(span)) : []) {
      const other = this.spanAt(range);
      if (other && (half || other.label === null || other.label === before)) {
        Object.assign(other, { label, role, suggested: false });
      } else if (!other && half) {
        this.spans = this.spans.filter((one) => one === span || !(one.suggested && overlap(rangeOf(one), range)));
        this.spans.push({ start: range[0], end: range[1], label, role });
      }
    }
    Object.assign(span, { label, suggested: false });
  }

  // Labels the span's words wherever they recur here, outside what a person has marked. Gives how many.
  repeat(span) {
    const { tokens } = this.view;
    const name = this.text(rangeOf(span));
    const ends = new Set(tokens.map((token) => token[1]));
    const places = tokens.map(([start]) => [start, start + span.end - span.start]);
    const free = (range) => !this.spans.some((one) => !one.suggested && overlap(rangeOf(one), range));
    return places.filter((range) => ends.has(range[1]) && this.text(range) === name && free(range) && this.add(range, span.label)).length;
  }

  #relatives(range) {
    const mention = this.mentions.find((one) => same(rangeOf(one), range));
    const full = this.pairsOf(range)[0]?.full ?? mention?.full;
    // A mention from the glossary has no place where it is defined.
    const related = (one) => (full && one.full && same(one.full, full)) || one.full_name === mention?.full_name;
    const defined = (full ? this.pairsOf(full) : []).flatMap((pair) => [
      { range: pair.full, role: "F", half: true },
      { range: pair.abbreviation, role: "A", half: true },
    ]);
    const later = this.mentions.filter(related).map((one) => ({ range: rangeOf(one), role: one.role }));
    const generic = (one) => this.mentions.some((other) => !other.entity && same(rangeOf(other), one.range));
    return [...defined, ...later].filter((one) => inside(this.range, one.range) && !generic(one));
  }

  move(span, range) {
    const old = rangeOf(span);
    if (range[0] >= range[1] || this.spanAt(range)) return;
    for (const one of [...this.pairs, ...this.mentions]) {
      for (const key of ["full", "abbreviation"]) if (one[key] && same(one[key], old)) one[key] = range;
    }
    this.pairs = this.pairs.filter((pair) => !same(...halves(pair)));
    this.mentions = this.mentions.filter((mention) => !same(rangeOf(mention), old));
    Object.assign(span, { start: range[0], end: range[1], suggested: false, concept: undefined });
  }

  // "Not an entity": a pair stays a pair. An untyped suggestion takes its untyped relatives along.
  remove(span) {
    const relatives = span.label === null ? this.#relatives(rangeOf(span)) : [];
    const goes = (one) => one.label === null && relatives.some(({ range }) => same(range, rangeOf(one)));
    this.spans = this.spans.filter((one) => one !== span && !goes(one));
  }

  // The longer name is the full one.
  link(one, other) {
    const [full, abbreviation] = one[1] - one[0] >= other[1] - other[0] ? [one, other] : [other, one];
    if (same(full, abbreviation) || !inside(this.range, abbreviation)) return false;
    this.pairs = [...this.pairs.filter((pair) => !same(pair.abbreviation, abbreviation)), { full, abbreviation }];
    const typed = [this.spanAt(full), this.spanAt(abbreviation)].find((span) => span?.label);
    if (typed) this.label(typed, typed.label);
    return true;
  }

  // "Not a pair": typed spans stay, as single forms.
  unlink(pair) {
    const last = this.pairsOf(pair.full).length === 1;
    const short = this.text(pair.abbreviation);
    const gone = this.#relatives(pair.abbreviation).filter(({ range }) => last || this.text(range) === short);
    const affected = (one) => gone.some(({ range }) => same(range, rangeOf(one)));
    this.pairs = this.pairs.filter((one) => one !== pair);
    this.mentions = this.mentions.filter((mention) => !affected(mention));
    this.spans = this.spans.filter((span) => span.label !== null || !affected(span));
    for (const span of this.spans.filter(affected)) Object.assign(span, { role: "S", full_name: undefined });
  }

  // Untyped ones first, then the least confident.
  doubtful() {
    const certainty = (span) => (span.label === null ? -1 : (span.confidence ?? 1));
    return this.spans.filter((span) => span.suggested).sort((a, b) => certainty(a) - certainty(b));
  }
}
