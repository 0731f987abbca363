// One open passage: its work, the focused span, the token cursor and the selection.
/** @import { Page } from "./page.js" */
/** @import { Sitting } from "./states.js" */
import { inside, overlap, rangeOf } from "./ranges.js";

/** @type {Role[]} */
const ROLES = ["S", "F", "A"];

export class Editor {
  /** @type {Span | null} */
  focus = null;
  /** @type {Offsets | null} */
  selection = null;
  /** A token's index. @type {number | null} */
  cursor = null;
  /** @type {number | null} */
  #anchor = null;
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

  get #tokens() {
    return this.work.view.tokens;
  }

  get #underCursor() {
    return this.cursor === null ? null : this.#tokens[this.cursor];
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
    if (this.sitting.undecided) this.page.say("Choose one of the versions first.");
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
    if (this.focus) this.cursor = Math.max(0, this.#firstAndLast(rangeOf(this.focus))[0]);
    this.focus = null;
    this.#nesting = true;
    this.select(this.selection);
    this.page.say("The next span will nest. Choose its words with ← → and Shift, and press its label’s key.");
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
    const edge = step > 0 ? this.#tokens.length - 1 : 0;
    return this.selection && this.cursor === edge ? (step > 0 ? "after" : "before") : null;
  }

  /** Selects the tokens that `range` touches, with the cursor at its end or, going back, its start. @param {Offsets} range @param {number} step */
  selectTokens(range, step) {
    const [first, last] = this.#firstAndLast(range);
    [this.#anchor, this.cursor] = step > 0 ? [first, last] : [last, first];
    this.focus = null;
    this.select([this.#tokens[first][0], this.#tokens[last][1]]);
  }

  /** @param {Offsets} range */
  #firstAndLast(range) {
    return [this.#tokens.findIndex((token) => overlap(token, range)), this.#tokens.findLastIndex((token) => overlap(token, range))];
  }

  /** The cursor leaves a focused span at its edge. With `extend`, it selects the tokens that it passes. @param {number} step @param {boolean} extend */
  moveCursor(step, extend) {
    const tokens = this.#tokens;
    if (!tokens.length) return;
    const edge = this.focus && this.#firstAndLast(rangeOf(this.focus))[Number(step > 0 !== extend)];
    const at = edge !== null && edge >= 0 ? edge : this.cursor;
    const from = at ?? (step > 0 ? 0 : tokens.length - 1);
    const cursor = at === null || (extend && this.focus) ? from : Math.max(0, Math.min(tokens.length - 1, from + step));
    const anchor = this.#anchor ?? from;
    this.cursor = cursor;
    this.#anchor = extend ? anchor : null;
    this.focus = extend || this.#nesting ? null : (this.work.spans.findLast((span) => inside(rangeOf(span), tokens[cursor])) ?? null);
    this.#picked = true;
    this.select(extend ? [tokens[Math.min(anchor, cursor)][0], tokens[Math.max(anchor, cursor)][1]] : null);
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
    if (label === undefined) this.page.say("Add a label in Settings first.");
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
    this.page.say(`The next span will be ${label}. To change a span’s label, click the span and then the label.`);
  }

  /** Moves the focused span. @param {Offsets} range */
  moveTo(range) {
    const { focus } = this;
    if (focus) this.change(() => this.work.move(focus, range));
  }

  /** Moves the focused span's start (side 0) or end (side 1) by a token. @param {number} side @param {number} step */
  moveBorder(side, step) {
    if (!this.focus) return;
    const range = rangeOf(this.focus);
    const borders = this.#tokens.map((token) => token[side]);
    const border = step > 0 ? borders.find((at) => at > range[side]) : borders.findLast((at) => at < range[side]);
    if (border !== undefined) this.moveTo(range.with(side, border));
  }

  remove(span = this.focus) {
    if (!span) return;
    this.change(() => {
      const index = this.#tokens.findIndex((token) => token[1] > span.start);
      this.cursor = index < 0 ? null : index;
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
    if (first) this.change(() => page.say(work.link(first.range, range, first.text) ? "" : "Pick the full name first, then its abbreviation."));
    else if (pair) this.change(() => work.unlink(pair));
    else {
      page.linking = { document: work.view.document_id, range, text: work.text(range) };
      page.say(`Pairing “${work.text(range)}”: pick its other name and press P again.`);
    }
  }
}
