// The mouse, pen or finger on a passage: click a word, drag over several, or drag a span's handle.
import { inside, overlap } from "./work.js";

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

  // From the drag's fixed end to the pointer. It may reach into a neighbouring passage.
  function reachOf(event) {
    const { editor, from, side } = drag;
    const place = placeAt(event.clientX, event.clientY);
    // The nearest letter of a neighbour is not enough: the pointer must be on it, or a slip would join passages.
    const meant = place && (editor.target.contains(place.piece) || document.elementFromPoint(event.clientX, event.clientY) === place.piece);
    if (meant && area.contains(place.piece)) drag.to = place.offset;
    const { focus } = editor;
    const ends = side === "start" ? [drag.to, focus.end] : side === "end" ? [focus.start, drag.to] : [from, drag.to];
    return [Math.min(...ends), Math.max(...ends)];
  }

  function rangeTo(event) {
    const { work } = drag.editor;
    const ends = reachOf(event);
    const range = [Math.max(work.range[0], ends[0]), Math.min(work.range[1], ends[1])];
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
    const reach = reachOf(event);
    drag = null;
    if (range && !side && !inside(editor.work.range, reach)) editor.page.borders.reach(reach, (joined, whole) => joined.mark(whole));
    else if (range && side) editor.moveTo(range);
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
