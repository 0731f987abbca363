// The spans and pairs of one passage, and every edit to them. No DOM here.
import { closest, inside, nested, overlap, rangeOf, same, shared } from "./ranges.js";
import { Undoable } from "./undoable.js";

/** @type {(pair: Pair) => Offsets[]} */
export const halves = (pair) => [pair.full, pair.abbreviation];

export class Work extends Undoable {
  /** @param {View} view */
  constructor(view) {
    super();
    this.view = view;
    this.characters = Array.from(view.text);
    /** @type {Span[]} */
    this.spans = view.spans.map((span) => ({ ...span, suggested: span.suggested ?? view.suggested }));
    this.pairs = structuredClone(view.pairs);
    this.mentions = structuredClone(view.mentions);
    this.#sort();
    this.open();
  }

  /** All that an edit can change. @returns {Content} */
  get parts() {
    return { spans: this.spans, pairs: this.pairs, mentions: this.mentions };
  }

  /** What a save says. @returns {Content} */
  get submitted() {
    const typed = this.spans.filter((span) => span.label !== null);
    return {
      spans: typed.map(({ start, end, label, role, concept, in_no_graph }) => ({ start, end, label, role, concept, in_no_graph })),
      pairs: this.pairs.map(({ full, abbreviation }) => ({ full, abbreviation })),
    };
  }

  /** Whether a save would take over anything that is only suggested. */
  get hasSuggestions() {
    return this.spans.some((span) => span.suggested && span.label !== null);
  }

  /** A copy. @returns {Content} */
  get content() {
    return JSON.parse(JSON.stringify(this.parts));
  }

  /** Takes over other work, as far as that covers this passage. @param {Content} content */
  overlay(content) {
    this.edit(() => this.takeOver(content));
  }

  /** The change that `overlay` makes. @param {Content} content */
  takeOver({ range = this.range, spans, pairs, mentions }) {
    /** @type {<T>(own: T[], given: T[], place: (one: T) => Offsets) => T[]} */
    const merge = (own, given, place) => [
      ...own.filter((one) => !overlap(range, place(one))),
      ...structuredClone(given).filter((one) => inside(this.range, place(one))),
    ];
    // Someone else's split may have cut a span. Its part is shown, which is easier to mend than a loss is to notice.
    const clipped = spans.flatMap((span) => {
      const [start, end] = span.suggested ? rangeOf(span) : shared(this.range, rangeOf(span));
      return start < end ? { ...span, start, end } : [];
    });
    this.spans = merge(this.spans, clipped, rangeOf);
    this.pairs = merge(this.pairs, pairs, (pair) => pair.abbreviation);
    if (mentions) this.mentions = merge(this.mentions, mentions, rangeOf);
  }

  get range() {
    return rangeOf(this.view);
  }

  /** @param {Offsets} range */
  text([start, end]) {
    return this.characters.slice(start - this.view.start, end - this.view.start).join("");
  }

  /** @param {Offsets} range */
  spanAt(range) {
    return this.spans.find((span) => same(rangeOf(span), range));
  }

  /** @param {Offsets} range */
  pairsOf(range) {
    return this.pairs.filter((pair) => halves(pair).some((half) => same(half, range)));
  }

  /** A pair's full name, which may stand in another passage. @param {Pair} pair */
  fullName({ full }) {
    if (inside(this.range, full)) return this.text(full);
    return this.mentions.find((mention) => mention.full && same(mention.full, full))?.full_name;
  }

  /** @template T @param {() => T} action */
  edit(action) {
    return super.edit(() => {
      const result = action();
      this.#sort();
      return result;
    });
  }

  #sort() {
    this.spans.sort((a, b) => a.start - b.start || b.end - a.end);
  }

  /** A new span corrects the suggestions that it overlaps, unless it is to nest with them. @param {Offsets} range @param {string} label */
  add(range, label, nest = false) {
    let span = this.spanAt(range);
    if (!span) {
      const rivals = nest ? [] : this.#correctedBy(range);
      this.spans = this.spans.filter((one) => !rivals.slice(1).includes(one));
      if (rivals.length) this.move((span = rivals[0]), range);
      else this.spans.push((span = { start: range[0], end: range[1], label: null }));
    }
    this.label(span, label);
    return span;
  }

  /** The first is the one to move. Of nested suggestions that is the closest, and those inside or around it stay. @param {Offsets} range */
  #correctedBy(range) {
    const rivals = this.spans.filter((one) => one.suggested && overlap(rangeOf(one), range));
    const meant = closest(rivals, range);
    const nest = rivals.filter((one) => meant && one !== meant && nested(rangeOf(one), rangeOf(meant)));
    if (!meant || !nest.length) return rivals;
    return [meant, ...rivals.filter((one) => one !== meant && !(nest.includes(one) && nested(rangeOf(one), range)))];
  }

  /**
   * Typing half of a pair, or an untyped mention, types the other half and the mentions that agreed with it.
   * @param {Span} span @param {string} label
   */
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
    // A suggested concept was remembered for the suggested label.
    if (span.suggested && before !== null && before !== label) Object.assign(span, { concept: undefined, in_no_graph: undefined });
    Object.assign(span, { label, suggested: false });
  }

  /** Labels the span's words wherever they recur here, outside what a person has marked. Gives how many. @param {Span} span */
  repeat(span) {
    const { label, concept, in_no_graph } = span;
    const link = (concept || in_no_graph) && { concept, in_no_graph };
    return this.#placesOf(this.text(rangeOf(span))).filter((range) => label && this.#isFree(range) && Object.assign(this.add(range, label), link)).length;
  }

  /** Where these words stand as whole tokens. @param {string} words @param {(text: string) => string} fold */
  #placesOf(words, fold = (text) => text) {
    const { tokens } = this.view;
    const [ends, length] = [new Set(tokens.map((token) => token[1])), Array.from(words).length];
    return tokens.map(([start]) => [start, start + length]).filter((range) => ends.has(range[1]) && fold(this.text(range)) === fold(words));
  }

  /** @param {Offsets} range */
  #isFree(range) {
    return !this.spans.some((one) => !one.suggested && overlap(rangeOf(one), range));
  }

  /** The halves and mentions that name the same thing. @param {Offsets} range @returns {{range: Offsets, role: Role, half?: boolean}[]} */
  #relatives(range) {
    const mention = this.mentions.find((one) => same(rangeOf(one), range));
    const full = this.pairsOf(range)[0]?.full ?? mention?.full;
    // A mention from the glossary has no place where it is defined.
    const related = this.mentions.filter((one) => (full && one.full && same(one.full, full)) || one.full_name === mention?.full_name);
    const defined = (full ? this.pairsOf(full) : []).flatMap((pair) => [
      { range: pair.full, role: /** @type {Role} */ ("F"), half: true },
      { range: pair.abbreviation, role: /** @type {Role} */ ("A"), half: true },
    ]);
    const later = related.map((one) => ({ range: rangeOf(one), role: one.role }));
    /** @param {Offsets} place */
    const isGeneric = (place) => this.mentions.some((other) => !other.entity && same(rangeOf(other), place));
    return [...defined, ...later].filter((one) => inside(this.range, one.range) && !isGeneric(one.range));
  }

  /** A pair goes along with its half. Any other span is now other words, so it loses its role. @param {Span} span @param {Offsets} range */
  move(span, range) {
    const old = rangeOf(span);
    if (range[0] >= range[1] || this.spanAt(range)) return;
    Object.assign(span, { start: range[0], end: range[1], suggested: false, concept: undefined, in_no_graph: undefined });
    this.mentions = this.mentions.filter((mention) => !same(rangeOf(mention), old));
    for (const pair of this.pairsOf(old)) {
      const half = same(pair.full, old) ? "full" : "abbreviation";
      if (overlap(range, half === "full" ? pair.abbreviation : pair.full)) this.unlink(pair, span);
      else if (half === "full") pair.full = range;
      else {
        // Later uses of the old letters no longer stand for the full name.
        this.#dropRoles(this.#usesOf(pair).filter((use) => !same(use, range)), span);
        pair.abbreviation = range;
      }
    }
    for (const mention of this.mentions) if (mention.full && same(mention.full, old)) mention.full = range;
    if (!this.pairsOf(range).length) Object.assign(span, { role: undefined, full_name: undefined });
  }

  /** "Not an entity": a pair stays a pair. An untyped suggestion takes its untyped relatives along. @param {Span} span */
  remove(span) {
    const relatives = span.label === null ? this.#relatives(rangeOf(span)) : [];
    /** @param {Span} one */
    const goes = (one) => one.label === null && relatives.some(({ range }) => same(range, rangeOf(one)));
    this.spans = this.spans.filter((one) => one !== span && !goes(one));
  }

  /**
   * Pairs two names, of which the longer is the full one. `oneText` is needed if `one` is in another passage.
   * @param {Offsets} one @param {Offsets} other
   */
  link(one, other, oneText = this.text(one)) {
    const [full, abbreviation] = one[1] - one[0] >= other[1] - other[0] ? [one, other] : [other, one];
    if (overlap(full, abbreviation) || !inside(this.range, abbreviation)) return false;
    for (const old of this.pairs.filter((pair) => same(pair.abbreviation, abbreviation))) this.unlink(old, this.spanAt(abbreviation));
    const pair = { full, abbreviation };
    this.pairs.push(pair);
    const typed = [this.spanAt(full), this.spanAt(abbreviation)].find((span) => span?.label);
    this.#spread(pair, full === one ? oneText : this.text(full), Boolean(typed));
    if (typed?.label) this.label(typed, typed.label);
    return true;
  }

  /** Marks the later uses of both names, untyped, as the rules do for a pair that they find. @param {Pair} pair @param {string} fullName @param {boolean} isTyped */
  #spread({ full, abbreviation }, fullName, isTyped) {
    /** @type {[Role, Offsets[]][]} */
    const uses = [
      ["F", this.#placesOf(fullName, (text) => text.toLowerCase())],
      ["A", this.#placesOf(this.text(abbreviation))],
    ];
    /** @type {Offsets[]} */
    const taken = [full, abbreviation];
    for (const [role, places] of uses) {
      for (const range of places) {
        const isHalf = same(range, full) || same(range, abbreviation);
        const isLater = range[0] >= abbreviation[1] && !this.pairsOf(range).length && !taken.some((one) => overlap(one, range));
        if (!isHalf && !(isLater && (this.spanAt(range) || this.#isFree(range)))) continue;
        const [start, end] = range;
        taken.push(range);
        this.mentions = [...this.mentions.filter((one) => !same(rangeOf(one), range)), { start, end, role, full, full_name: fullName, entity: true }];
        if (isHalf) continue;
        if (isTyped) this.spans = this.spans.filter((one) => !(one.suggested && overlap(rangeOf(one), range)));
        if (!this.spans.some((one) => overlap(rangeOf(one), range))) this.spans.push({ start, end, label: null, role, full_name: fullName, suggested: true });
      }
    }
  }

  /** "Not a pair": typed spans stay, as single forms, and so does `kept`. @param {Pair} pair @param {Span} [kept] */
  unlink(pair, kept) {
    const isLast = this.pairsOf(pair.full).length === 1;
    const ofFullName = this.mentions.filter((mention) => mention.full && same(mention.full, pair.full)).map(rangeOf);
    const uses = [pair.abbreviation, ...this.#usesOf(pair), ...(isLast ? [pair.full, ...ofFullName, ...this.#usesOf(pair, "full")] : [])];
    this.pairs = this.pairs.filter((one) => one !== pair);
    this.#dropRoles(uses, kept);
  }

  /** Where one of a pair's names is marked as such, unless another pair accounts for that. @param {Pair} pair @param {"full" | "abbreviation"} half */
  #usesOf(pair, half = "abbreviation") {
    if (!inside(this.range, pair[half])) return [];
    const [words, role] = [this.text(pair[half]).toLowerCase(), half === "full" ? "F" : "A"];
    /** @param {Offsets} range */
    const isAnothers = (range) =>
      this.pairsOf(range).some((other) => other !== pair) ||
      this.mentions.some((mention) => same(rangeOf(mention), range) && !(mention.full && same(mention.full, pair.full)));
    const marked = [...this.spans, ...this.mentions].filter((one) => one.role === role).map(rangeOf);
    return marked.filter((range) => this.text(range).toLowerCase() === words && !isAnothers(range));
  }

  /** @param {Offsets[]} places @param {Span} [kept] */
  #dropRoles(places, kept) {
    /** @param {Place} one */
    const isThere = (one) => places.some((range) => same(range, rangeOf(one)));
    this.mentions = this.mentions.filter((mention) => !isThere(mention));
    this.spans = this.spans.filter((span) => span.label !== null || span === kept || !isThere(span));
    for (const span of this.spans.filter(isThere)) Object.assign(span, { role: "S", full_name: undefined });
  }

  /** Untyped ones first, then the least confident. */
  doubtful() {
    /** @param {Span} span */
    const certainty = (span) => (span.label === null ? -1 : (span.confidence ?? 1));
    return this.spans.filter((span) => span.suggested).sort((a, b) => certainty(a) - certainty(b));
  }
}
