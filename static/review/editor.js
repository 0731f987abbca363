// One open passage: its work, the focused span, the cursor and the selection.
/** @import { Page } from "./page.js" */
/** @import { Sitting } from "./states.js" */
import { format, gettext } from "../i18n.js";
import { inside, overlap, rangeOf, snap } from "./ranges.js";
import { wordsOf } from "./words.js";
import { halves } from "./work.js";

/** @type {Role[]} */
const ROLES = ["S", "F", "A"];

export class Editor {
  /** @type {Span | null} */
  focus = null;
  /** @type {Offsets | null} */
  selection = null;
  /** An offset in the word that it is on. Words change with the spans, so their numbers would not last. @type {number | null} */
  cursor = null;
  /** @type {number | null} */
  #anchor = null; // likewise, for the selection's fixed end
  /** Whether the person put the focus where it is. It also comes by itself, to a suggestion or a new span. */
  #picked = false;
  /** Whether the next span is to nest with those that it overlaps. The cursor then passes through spans, word by word. */
  #nesting = false;
  /** Whether the person has begun on this passage, which must then not change under their hands. */
  touched = false;
  /** Whether they have taken someone's side in a dispute, which need not have changed anything. */
  tookSide = false;
  opened = performance.now();

  /** @param {HTMLElement} target @param {Sitting} sitting @param {Page} page */
  constructor(target, sitting, page) {
    this.target = target;
    this.sitting = sitting;
    this.page = page;
    this.work = sitting.work;
    const { doubt } = sitting.view;
    this.focus = (doubt ? this.work.spans.find((span) => overlap(rangeOf(span), doubt)) : this.work.doubtful()[0]) ?? null;
    if (doubt && !this.focus) this.selection = doubt;
    this.#picked = Boolean(doubt);
  }

  /** None runs across the border of a span, a pair's half or the selection. */
  get wholeWords() {
    const { view, spans, pairs } = this.work;
    return wordsOf(view, [...spans.map(rangeOf), ...pairs.flatMap(halves), this.selection ?? []].flat());
  }

  /** What the keys move by. */
  get words() {
    return this.page.byCharacter ? this.work.view.tokens : this.wholeWords;
  }

  get #underCursor() {
    const { cursor } = this;
    return cursor === null ? null : (this.words.find((word) => word[1] > cursor) ?? null);
  }

  draw() {
    const { focus, selection, page } = this;
    if (page.editor !== this) return;
    page.redrawn(this); // first, since painting measures the page and would have it laid out twice
    page.paint(this.target, this.sitting, { focus, selection, cursor: this.#underCursor });
  }

  /** Its buttons outlast it while the next passage is on its way. Says why not, if there is still a version to choose. */
  mayEdit() {
    if (this.page.ready !== this) return false;
    if (this.sitting.undecided) this.page.say(gettext("Choose one of the versions first."));
    return !this.sitting.undecided;
  }

  /** Applies an edit as one step. If it gives a span, that takes the focus. @param {() => Span | void} action */
  change(action) {
    if (this.mayEdit()) this.#settle(this.work.edit(action) ?? this.focus);
    else this.select(null);
  }

  /** Puts a version or an opinion in the place of the work, as one step. @param {Content} content */
  take(content) {
    this.work.overlay(content);
    this.#settle(this.focus);
  }

  /** @param {Span | null} focus */
  #settle(focus) {
    this.focus = focus && (this.work.spans.includes(focus) ? focus : (this.work.spanAt(rangeOf(focus)) ?? null));
    this.selection = this.#anchor = null;
    this.#picked = false;
    this.#stopNesting();
    this.touched = true;
    this.sitting.remember();
    this.draw();
  }

  undo() {
    this.tookSide = false;
    if (!this.work.canUndo) return this.draw();
    this.work.undo();
    this.#settle(this.focus);
  }

  redo() {
    if (!this.work.canRedo) return;
    this.work.redo();
    this.#settle(this.focus);
  }

  /** @param {Span | null | undefined} span */
  focusOn(span) {
    this.focus = span ?? null;
    this.#anchor = this.cursor = null;
    this.#picked = true;
    this.#stopNesting();
    this.select(null);
  }

  /** Puts the cursor on the focused span's first word, or keeps the selection, for a span that corrects no suggestion. */
  startNesting() {
    if (this.focus) this.cursor = this.focus.start;
    this.focus = null;
    this.#nesting = true;
    this.select(this.selection);
    this.page.say(gettext("The next span will nest. Choose its words with ← → and Shift, and press its label’s key."));
  }

  #stopNesting() {
    if (this.#nesting) this.page.say("");
    this.#nesting = false;
  }

  /** @param {Offsets | null} range */
  select(range) {
    this.selection = range;
    this.touched = true;
    this.draw();
  }

  /** The side whose border the selection would cross with one more step, if any. @param {number} step */
  crossing(step) {
    const edge = this.words.at(step > 0 ? -1 : 0);
    if (!this.selection || !edge || this.cursor === null || !overlap(edge, [this.cursor, this.cursor + 1])) return null;
    return step > 0 ? "after" : "before";
  }

  /** Selects the tokens that `range` touches, with the cursor at its end or, going back, its start. @param {Offsets} range @param {number} step */
  selectTokens(range, step) {
    const [start, end] = snap(this.work.view.tokens, range) ?? range;
    [this.#anchor, this.cursor] = step > 0 ? [start, end - 1] : [end - 1, start];
    this.focus = null;
    this.select([start, end]);
  }

  /** The cursor leaves a focused span at its edge. With `extend`, it selects the words that it passes. @param {number} step @param {boolean} extend */
  moveCursor(step, extend) {
    const { words, focus } = this;
    if (!words.length) return;
    /** @type {(offset: number | null) => number} */
    const indexAt = (offset) => (offset === null ? -1 : words.findIndex((word) => word[1] > offset));
    /** @type {(word: Offsets) => boolean} */
    const isFocused = (word) => Boolean(focus && overlap(word, rangeOf(focus)));
    const edge = step > 0 !== extend ? words.findLastIndex(isFocused) : words.findIndex(isFocused);
    const at = edge >= 0 ? edge : indexAt(this.cursor);
    const from = at >= 0 ? at : step > 0 ? 0 : words.length - 1;
    const to = at < 0 || (extend && focus) ? from : Math.max(0, Math.min(words.length - 1, from + step));
    this.#picked = true;
    if (extend) {
      const anchor = this.#anchor === null ? from : indexAt(this.#anchor);
      return this.selectTokens([words[Math.min(anchor, to)][0], words[Math.max(anchor, to)][1]], to - anchor || from - anchor || step);
    }
    [this.cursor, this.#anchor] = [words[to][0], null];
    this.focus = this.#nesting ? null : (this.work.spans.findLast((span) => inside(rangeOf(span), words[to])) ?? null);
    this.select(null);
  }

  /** Focuses the next of `spans`, going round. @param {number} direction */
  step(direction, spans = this.work.spans) {
    const at = this.focus ? spans.indexOf(this.focus) : -1;
    this.focusOn(spans.at(at < 0 ? Math.min(0, direction) : (at + direction) % spans.length) ?? this.focus);
  }

  /** What a label key acts on when no span has the focus. */
  get pointed() {
    return this.selection ?? (this.focus ? null : this.#underCursor);
  }

  /** @param {Offsets | null} range */
  mark(range, nest = false) {
    const label = this.page.labels.current;
    if (label === undefined) this.page.say(gettext("Add a label in Settings first."));
    else if (range) this.change(() => this.work.add(range, label, nest || this.#nesting));
  }

  /** @param {string} label */
  applyLabel(label, nest = false) {
    const { pointed, focus } = this;
    if (pointed) this.change(() => this.work.add(pointed, label, nest || this.#nesting));
    else if (focus) this.change(() => this.work.label(focus, label));
  }

  /** A label's button chooses the label for the next span, unless the person has pointed at what it is for. @param {string} label */
  offerLabel(label) {
    if (this.selection || (this.focus && (this.#picked || this.focus.label === null))) return this.applyLabel(label);
    this.focusOn(null);
    this.page.say(format(gettext("The next span will be {label}. To change a span’s label, click the span and then the label."), { label }));
  }

  /** Moves the focused span. @param {Offsets} range */
  moveTo(range) {
    const { focus } = this;
    if (focus) this.change(() => this.work.move(focus, range));
  }

  /** Moves the focused span's start (side 0) or end (side 1) by a word. A span of one word shrinks by a token. @param {number} side @param {number} step */
  moveBorder(side, step) {
    if (!this.focus) return;
    const range = rangeOf(this.focus);
    const [byWord, byToken] = [this.words, this.work.view.tokens].map((units) => {
      const borders = units.map((unit) => unit[side]);
      const border = step > 0 ? borders.find((at) => at > range[side]) : borders.findLast((at) => at < range[side]);
      return border === undefined ? null : range.with(side, border);
    });
    const moved = byWord && byWord[0] < byWord[1] ? byWord : byToken;
    if (moved) this.moveTo(moved);
  }

  remove(span = this.focus) {
    if (!span) return;
    this.change(() => {
      this.cursor = span.start;
      this.work.remove(span);
      return this.work.doubtful()[0];
    });
  }

  /** Where a split would begin the second passage. */
  get place() {
    return this.selection?.[0] ?? this.focus?.start ?? this.#underCursor?.[0];
  }

  /** @param {Span} span @param {Role | undefined} role */
  setRole(span, role) {
    this.change(() => Object.assign(span, { role, suggested: false }));
  }

  cycleRole() {
    if (this.focus) this.setRole(this.focus, ROLES[(ROLES.indexOf(this.focus.role ?? "S") + 1) % ROLES.length]);
  }

  /** Unlinks a pair's half. Otherwise the first call picks one name, and the second joins it to another. */
  togglePair(span = this.focus) {
    const { page, work } = this;
    const range = span ? rangeOf(span) : this.pointed;
    if (!range || !this.mayEdit()) return;
    const first = page.linking?.document === work.view.document_id && page.linking;
    const pair = work.pairsOf(range).at(0);
    page.linking = null;
    if (first) this.change(() => page.say(work.link(first.range, range, first.text) ? "" : gettext("Pick the full name first, then its abbreviation.")));
    else if (pair) this.change(() => work.unlink(pair));
    else {
      page.linking = { document: work.view.document_id, range, text: work.text(range) };
      page.say(format(gettext("Pairing “{text}”: pick its other name and press P again."), { text: work.text(range) }));
    }
  }
}
