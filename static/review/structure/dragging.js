// A drag from one span to another relates them. It listens ahead of pointer.js, which gets every other drag.
/** @import { Structure } from "./structure.js" */
/** @import { Anchor } from "./surroundings.js" */
import { byId, targetOf } from "../dom.js";
import { overlap, rangeOf } from "../ranges.js";
import { shape } from "./arcs.js";

const EDGE = 7; // pixels. From one span's outer edge to another's is how a span is drawn around both

/** @typedef {{from: Anchor, x: number, y: number, isByLabel: boolean, atEdge: Edges, isRelating: boolean}} Drag */
/** @typedef {{start: boolean, end: boolean}} Edges */

/** @param {Anchor} anchor @param {PointerEvent} event @returns {Edges} */
function edgesAt({ block, span }, { clientX, clientY }) {
  /** @param {string} selector @param {boolean} isStart */
  const isNear = (selector, isStart) => {
    const piece = block.element.querySelector(selector);
    const box = piece && [...piece.getClientRects()].at(isStart ? 0 : -1);
    const isRightToLeft = /[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(piece?.textContent ?? "");
    return Boolean(box && Math.abs(clientX - (isStart === isRightToLeft ? box.right : box.left)) <= EDGE && Math.abs(clientY - box.top - box.height / 2) < box.height);
  };
  return { start: isNear(`[data-start="${span.start}"]`, true), end: isNear(`[data-end="${span.end}"]`, false) };
}

/** @param {Structure} structure */
export function listenToDrags(structure) {
  const { surroundings, aiming, relating } = structure;
  const text = byId("text");
  const line = shape("path", {});
  const band = shape("svg", { id: "band", "aria-hidden": "true" }, line);
  /** @type {Drag | null} */
  let drag = null;

  /** Its passage may have been painted anew since. @param {Anchor} anchor */
  const current = ({ block, span }) => {
    const now = surroundings.drawn.find(({ element }) => element === block.element);
    const twin = now?.work.spans.find((other) => other.start === span.start && other.end === span.end && other.label === span.label);
    return now && twin && { block: now, span: twin };
  };

  /** The span under the pointer, if letting go there would relate it. @param {Drag} drag @param {PointerEvent} event */
  function targetAt({ from, isByLabel, atEdge }, event) {
    const to = surroundings.anchorAt(document.elementsFromPoint(event.clientX, event.clientY).find((node) => node.closest("mark")) ?? null);
    if (!to || to.span === current(from)?.span) return undefined;
    if (isByLabel) return to;
    const edges = edgesAt(to, event);
    const isAroundBoth = from.span.start < to.span.start ? atEdge.start && edges.end : atEdge.end && edges.start;
    return isAroundBoth || overlap(rangeOf(from.span), rangeOf(to.span)) ? undefined : to;
  }

  function end() {
    drag = null;
    band.remove();
    text.querySelector("mark.reached")?.classList.remove("reached");
  }

  /** @param {PointerEvent} event */
  function onDown(event) {
    const target = targetOf(event);
    const [from, key] = [surroundings.anchorAt(target), target.closest(".arc, .arc-label")?.getAttribute("data-link")];
    if (event.button !== 0 || !target.closest("#text, .margin") || structure.page.borders.picking) return;
    if (key || (aiming.isOn && from)) {
      event.stopPropagation();
      event.preventDefault();
      return key ? relating.offerActions(key) : aiming.choose(from);
    }
    aiming.stop();
    if (!from || from.span.label === null || event.shiftKey || event.altKey || target.matches(".handle")) return;
    const isByLabel = target.closest(".tag") !== null;
    drag = { from, x: event.pageX, y: event.pageY, isByLabel, atEdge: edgesAt(from, event), isRelating: false };
  }

  /** @param {PointerEvent} event */
  function onMove(event) {
    if (!drag || Math.hypot(event.pageX - drag.x, event.pageY - drag.y) <= 4) return;
    const to = targetAt(drag, event);
    drag.isRelating = drag.isByLabel || Boolean(to);
    text.querySelector("mark.reached")?.classList.remove("reached");
    if (!drag.isRelating) return band.remove();
    event.stopPropagation();
    if (structure.page.editor?.selection) structure.page.editor.select(null);
    const reached = to && current(to);
    reached?.block.marks.get(reached.span)?.[0].classList.add("reached");
    const [x, y] = [drag.x - scrollX, drag.y - scrollY];
    line.setAttribute("d", `M${x} ${y}Q${(x + event.clientX) / 2} ${Math.min(y, event.clientY) - 40} ${event.clientX} ${event.clientY}`);
    document.body.append(band);
  }

  /** @param {PointerEvent} event */
  function onUp(event) {
    const [ended, to] = [drag, drag && targetAt(drag, event)];
    end();
    if (!ended?.isRelating) return;
    event.stopPropagation();
    text.dispatchEvent(new PointerEvent("pointercancel"));
    const [head, tail] = [current(ended.from), to && current(to)];
    if (head && tail) relating.relate(head, tail);
  }

  document.addEventListener("pointerdown", onDown, { capture: true });
  document.addEventListener("pointermove", onMove, { capture: true });
  document.addEventListener("pointerup", onUp, { capture: true });
  document.addEventListener("click", (event) => targetOf(event).closest("button, input, select") && aiming.stop(), { capture: true });
  document.addEventListener("pointercancel", end, { capture: true });
}
