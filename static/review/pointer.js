// The mouse, pen or finger on a passage: click a token, double-click a word, drag over several, or drag a span's handle.
/** @import { Editor } from "./editor.js" */
import { targetOf } from "./dom.js";
import { isDoubleClick } from "./keys.js";
import { inside, same, snap } from "./ranges.js";

// A drag takes in a letter once it covers this much of it. The nearest border would drop a wide one, as in Chinese.
const COVER = 0.25;

/** The piece of text at a point, and the offset there, with a fraction inside a letter. @param {number} x @param {number} y */
function placeAt(x, y) {
  const position = document.caretPositionFromPoint?.(x, y);
  const caret = position ? null : document.caretRangeFromPoint?.(x, y);
  const [node, index] = position ? [position.offsetNode, position.offset] : [caret?.startContainer, caret?.startOffset ?? 0];
  const piece = node instanceof Text && node.parentElement?.closest("[data-start]");
  if (!(piece instanceof HTMLElement && node instanceof Text)) return null;
  const before = Array.from(node.data.slice(0, index));
  const border = Number(piece.dataset.start) + before.length;
  const after = Array.from(node.data.slice(index, index + 2))[0] ?? "";
  for (const length of [after.length, -(before.at(-1) ?? "").length]) {
    const letter = new Range();
    letter.setStart(node, Math.min(index, index + length));
    letter.setEnd(node, Math.max(index, index + length));
    const { left, right, width } = letter.getBoundingClientRect();
    // The caret is at the nearer of the letter's sides, whichever way the text runs.
    if (length && left < x && x < right) return { piece, offset: border + (Math.sign(length) * Math.min(x - left, right - x)) / width };
  }
  return { piece, offset: border };
}

/**
 * `from` is the drag's fixed end. `side` is that of the handle, if it began on one, and `under` is the piece of text.
 * @typedef {{editor: Editor, side?: string, span?: Span, under?: Offsets, from: number, to: number, x: number, y: number, moved: boolean}} Drag
 */

/** @param {HTMLElement} area @param {(node: HTMLElement) => Editor | null} editorAt gives the editor of the passage that holds the node */
export function listenToPointer(area, editorAt) {
  /** @type {Drag | null} */
  let drag = null;
  /** The last click, if it marked only a part of a word. @type {{event: PointerEvent, editor: Editor, word: Offsets, content: string} | null} */
  let firstClick = null;

  /** From the fixed end to the pointer. It may reach into a neighbouring passage. @param {Drag} drag @param {PointerEvent} event */
  function reachOf(drag, { clientX, clientY }) {
    const place = placeAt(clientX, clientY);
    // The nearest letter of a neighbour is not enough: the pointer must be on it, or a slip would join passages.
    const meant = place && (drag.editor.target.contains(place.piece) || document.elementFromPoint(clientX, clientY) === place.piece);
    if (meant && area.contains(place.piece)) drag.to = place.offset;
    const { side, from, to } = drag;
    if (side && (side === "start" ? to >= from : to <= from)) return [from, from];
    return [Math.floor(Math.min(from, to) + COVER), Math.ceil(Math.max(from, to) - COVER)];
  }

  /** @param {Drag} drag @param {PointerEvent} event */
  function rangeTo(drag, event) {
    const { work } = drag.editor;
    const ends = reachOf(drag, event);
    const range = [Math.max(work.range[0], ends[0]), Math.min(work.range[1], ends[1])];
    if (range[0] >= range[1]) return null;
    return event.altKey ? range : snap(work.view.tokens, range);
  }

  /** @param {Editor} editor @param {Offsets} token @param {PointerEvent} event */
  function markClicked(editor, token, event) {
    const [word, before] = [snap(editor.wholeWords, token), JSON.stringify(editor.work.parts)];
    editor.mark(token, event.shiftKey);
    const content = JSON.stringify(editor.work.parts);
    if (word && !same(word, token) && content !== before) firstClick = { event, editor, word, content };
  }

  /** The first click's span has moved the text, so the second goes by what that one pointed at. Both are one step of undo. @param {PointerEvent} event */
  function markDoubleClicked(event) {
    const first = firstClick;
    firstClick = null;
    if (!first || !isDoubleClick(first.event, event)) return false;
    const { editor, word, content } = first;
    if (editor !== editor.page.ready || JSON.stringify(editor.work.parts) !== content) return false;
    editor.work.undo();
    editor.mark(word, first.event.shiftKey);
    return true;
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (markDoubleClicked(event)) return event.preventDefault();
    // Read the page first: opening another passage's editor draws it anew.
    const target = targetOf(event);
    const { side } = target.dataset;
    const index = target.closest("mark")?.dataset.span;
    const piece = /** @type {HTMLElement | null} */ (target.closest("[data-start]"))?.dataset;
    const place = placeAt(event.clientX, event.clientY);
    const editor = editorAt(target);
    const span = editor?.work.spans[Number(index)];
    const from = side ? editor?.focus?.[side === "start" ? "end" : "start"] : (place?.offset ?? span?.end);
    if (!editor || from === undefined) return;
    const under = piece && [Number(piece.start), Number(piece.end)];
    const to = (side === "start" || side === "end" ? editor.focus?.[side] : undefined) ?? from;
    drag = { editor, side, span, under, from, to, x: event.clientX, y: event.clientY, moved: false };
    editor.touched = true;
    area.setPointerCapture(event.pointerId);
    event.preventDefault();
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  });

  area.addEventListener("pointermove", (event) => {
    if (!drag || drag.editor.page.borders.picking) return;
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 4;
    if (drag.moved) drag.editor.select(rangeTo(drag, event));
  });

  area.addEventListener("pointerup", (event) => {
    const ended = drag;
    drag = null;
    if (!ended || ended.editor !== ended.editor.page.ready) return;
    const { editor, side, span, under, moved } = ended;
    const { borders } = editor.page;
    const range = moved && rangeTo(ended, event);
    const reach = reachOf(ended, event);
    const token = under && snap(editor.work.view.tokens, under);
    if (borders.picking) return token && borders.split(token[0]);
    if (range && !side && !inside(editor.work.range, reach)) borders.markAcross(editor, reach);
    else if (range && side) editor.moveTo(range);
    else if (range) editor.mark(range, event.shiftKey);
    else if (span && !event.shiftKey) editor.focusOn(span);
    else if (token) markClicked(editor, token, event);
    else editor.focusOn(null);
    editor.page.revealFocus(); // the dock may have grown over it
  });

  area.addEventListener("pointercancel", () => {
    drag?.editor.select(null);
    drag = null;
  });
}
