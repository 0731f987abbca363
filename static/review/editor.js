// One open passage: its work, the focused span, the token cursor and the selection.
import { paint } from "./paint.js";
import { Work, inside, overlap, rangeOf } from "./work.js";

const ROLES = ["S", "F", "A"];

export class Editor {
  focus = null;
  selection = null;
  cursor = null; // a token's index
  #anchor = null;

  // `page` has the labels, and hears of each change through `edited(editor)` and `redrawn(editor)`.
  constructor(target, view, draft, page) {
    Object.assign(this, { target, page, work: new Work(view, draft), opened: performance.now() });
    this.focus = (view.doubt && this.work.spans.find((span) => overlap(rangeOf(span), view.doubt))) ?? this.work.doubtful()[0] ?? null;
    if (view.doubt && !this.focus) this.selection = view.doubt;
  }

  get #tokens() {
    return this.work.view.tokens;
  }

  draw() {
    const { focus, selection } = this;
    this.page.redrawn(this); // first, since painting measures the page and would have it laid out twice
    paint(this.target, this.work, { colours: this.page.labels.colours, focus, selection, cursor: this.#tokens[this.cursor] });
  }

  // Applies an edit as one step. If it gives a span, that takes the focus.
  change(action) {
    const result = this.work.edit(action);
    this.#settle(result?.start === undefined ? this.focus : result);
  }

  #settle(focus) {
    this.focus = this.work.spans.includes(focus) ? focus : (focus && this.work.spanAt(rangeOf(focus))) ?? null;
    this.selection = this.#anchor = null;
    this.page.edited(this);
    this.draw();
  }

  undo() {
    this.work.undo();
    this.#settle(this.focus);
  }

  redo() {
    this.work.redo();
    this.#settle(this.focus);
  }

  focusOn(span) {
    this.focus = span ?? null;
    this.selection = this.#anchor = this.cursor = null;
    this.draw();
  }

  select(range) {
    this.selection = range;
    this.draw();
  }

  // The side whose border the selection would cross with one more step, if any.
  crossing(step) {
    const edge = step > 0 ? this.#tokens.length - 1 : 0;
    return this.selection && this.cursor === edge ? (step > 0 ? "after" : "before") : null;
  }

  // Selects the tokens that `range` touches, with the cursor at its end or, going back, its start.
  selectTokens(range, step) {
    const own = this.#indices(range);
    [this.#anchor, this.cursor] = step > 0 ? [own[0], own.at(-1)] : [own.at(-1), own[0]];
    this.focus = null;
    this.select([this.#tokens[own[0]][0], this.#tokens[own.at(-1)][1]]);
  }

  #indices(range) {
    return this.#tokens.flatMap((token, index) => (overlap(token, range) ? index : []));
  }

  // The cursor leaves a focused span at its edge. With `extend`, it selects the tokens that it passes.
  moveCursor(step, extend) {
    const tokens = this.#tokens;
    if (!tokens.length) return;
    const clamp = (index) => Math.max(0, Math.min(tokens.length - 1, index));
    if (this.focus) {
      const own = this.#indices(rangeOf(this.focus));
      this.cursor = extend ? own.at(step > 0 ? 0 : -1) : own.at(step > 0 ? -1 : 0);
    }
    const entering = this.cursor == null;
    const from = entering ? (step > 0 ? 0 : tokens.length - 1) : this.cursor;
    this.#anchor = extend ? (this.#anchor ?? from) : null;
    this.cursor = entering || (extend && this.focus) ? from : clamp(from + step);
    const [first, last] = [this.#anchor, this.cursor].sort((a, b) => a - b);
    this.selection = extend ? [tokens[first][0], tokens[last][1]] : null;
    const under = this.work.spans.findLast((span) => inside(rangeOf(span), tokens[this.cursor]));
    this.focus = extend ? null : (under ?? null);
    this.draw();
  }

  // Focuses the next of `spans`, going round.
  step(direction, spans = this.work.spans) {
    const at = spans.indexOf(this.focus);
    this.focusOn(spans.at(at < 0 ? Math.min(0, direction) : (at + direction) % spans.length) ?? this.focus);
  }

  // What a label key acts on when no span has the focus.
  get pointed() {
    return this.selection ?? (this.focus ? null : this.#tokens[this.cursor]);
  }

  mark(range, nest = false) {
    const label = this.page.labels.current;
    if (label === undefined) this.page.say("Add a label in Settings first.");
    else if (range) this.change(() => this.work.add(range, label, nest));
  }

  applyLabel(label, nest = false) {
    if (this.pointed) this.change(() => this.work.add(this.pointed, label, nest));
    else if (this.focus) this.change(() => this.work.label(this.focus, label));
  }

  moveTo(range) {
    this.change(() => this.work.move(this.focus, range));
  }

  // Moves the focused span's start (side 0) or end (side 1) by a token.
  moveBorder(side, step) {
    if (!this.focus) return;
    const range = rangeOf(this.focus);
    const borders = this.#tokens.map((token) => token[side]);
    range[side] = step > 0 ? borders.find((at) => at > range[side]) : borders.findLast((at) => at < range[side]);
    if (range[side] !== undefined) this.moveTo(range);
  }

  remove(span = this.focus) {
    if (!span) return;
    this.cursor = this.#tokens.findIndex((token) => token[1] > span.start);
    this.change(() => {
      this.work.remove(span);
      return this.work.doubtful()[0];
    });
  }

  // Where a split would begin the second passage.
  get place() {
    return this.selection?.[0] ?? this.focus?.start ?? this.#tokens[this.cursor]?.[0];
  }

  setRole(span, role) {
    this.change(() => Object.assign(span, { role, suggested: false }));
  }

  cycleRole() {
    if (this.focus) this.setRole(this.focus, ROLES[(ROLES.indexOf(this.focus.role ?? "S") + 1) % ROLES.length]);
  }

  // Unlinks a pair's half. Otherwise the first call picks one name, and the second joins it to another.
  togglePair(span = this.focus) {
    const { page, work } = this;
    const range = span ? rangeOf(span) : this.pointed;
    if (!range) return;
    const first = page.linking?.document === work.view.document_id && page.linking.range;
    const pair = work.pairsOf(range)[0];
    page.linking = null;
    if (first) this.change(() => page.say(work.link(first, range) ? "" : "Pick the full name first, then its abbreviation."));
    else if (pair) this.change(() => work.unlink(pair));
    else {
      page.linking = { document: work.view.document_id, range };
      page.say(`Pairing “${work.text(range)}”: pick its other name and press P again.`);
    }
  }
}
