// The mouse, pen or finger on a passage: click a word, drag over several, or drag a span's handle.
import { overlap } from "./work.js";

// The offset between characters that is nearest to a point, and the piece of text there.
function placeAt(x, y) {
  const position = document.caretPositionFromPoint?.(x, y);
  const range = position ? null : document.caretRangeFromPoint?.(x, y);
  const [node, offset] = position ? [position.offsetNode, position.offset] : [range?.startContainer, range?.startOffset];
  const piece = node?.nodeType === Node.TEXT_NODE && node.parentElement.closest("[data-start]");
  return piece ? { piece, offset: Number(piece.dataset.start) + Array.from(node.data.slice(0, offset)).length } : null;
}

export function snap(tokens, range) {
  const touched = tokens.filter((token) => overlap(token, range));
  return touched.length ? [touched[0][0], touched.at(-1)[1]] : null;
}

// `editorAt(node)` gives the editor of the passage that holds the node, if any.
export function listenToPointer(area, { editorAt }) {
  let drag = null;

  function rangeTo(event) {
    const { editor, from, side } = drag;
    const place = placeAt(event.clientX, event.clientY);
    if (place && area.contains(place.piece)) drag.to = place.offset;
    const { focus, work } = editor;
    const ends = side === "start" ? [drag.to, focus.end] : side === "end" ? [focus.start, drag.to] : [from, drag.to];
    const range = [Math.max(work.range[0], Math.min(...ends)), Math.min(work.range[1], Math.max(...ends))];
    if (range[0] >= range[1]) return null;
    return event.altKey ? range : snap(work.view.tokens, range);
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    // Read the page first: opening another passage's editor draws it anew.
    const { side } = event.target.dataset;
    const index = event.target.closest("mark")?.dataset.span;
    const piece = event.target.closest("[data-start]")?.dataset;
    const place = placeAt(event.clientX, event.clientY);
    const editor = editorAt(event.target);
    if (!editor || (!place && index === undefined)) return;
    const span = editor.work.spans[index];
    const from = side ? editor.focus[side] : (place?.offset ?? span.end);
    const under = piece && [Number(piece.start), Number(piece.end)];
    drag = { editor, side, span, under, from, to: from, x: event.clientX, y: event.clientY, moved: false };
    area.setPointerCapture(event.pointerId);
    event.preventDefault();
    document.activeElement?.blur();
  });

  area.addEventListener("pointermove", (event) => {
    if (!drag) return;
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 4;
    if (drag.moved) drag.editor.select(rangeTo(event));
  });

  area.addEventListener("pointerup", (event) => {
    if (!drag) return;
    const { editor, side, span, under, moved } = drag;
    const range = moved && rangeTo(event);
    drag = null;
    if (range && side) editor.moveTo(range);
    else if (range) editor.mark(range, event.shiftKey);
    else if (span && !event.shiftKey) editor.focusOn(span);
    else if (under && snap(editor.work.view.tokens, under)) editor.mark(snap(editor.work.view.tokens, under), event.shiftKey);
    else editor.focusOn(null);
  });

  area.addEventListener("pointercancel", () => {
    drag?.editor.select(null);
    drag = null;
  });
}
