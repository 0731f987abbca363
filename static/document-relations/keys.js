// The keys that work while the focus is in the panel. None of them reaches the editor.
/** @import { RelationsPanel } from "./panel.js" */
import { nameOf } from "../keyboard.js";
import { targetOf } from "../review/dom.js";

/** @param {RelationsPanel} panel */
export function listenToPanelKeys(panel) {
  const { root } = panel;
  /** @param {HTMLElement} from @param {number} step */
  const move = (from, step) => {
    const controls = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".choices [data-name]:not([aria-disabled])")]);
    const index = controls.indexOf(from);
    controls.at(index < 0 ? Math.min(step, 0) : (index + step) % controls.length)?.focus();
  };
  /** @param {HTMLElement} target */
  const remove = (target) => /** @type {HTMLElement | null | undefined} */ (target.closest("li")?.querySelector(".remove"))?.click();
  /** @type {Record<string, (target: HTMLElement, event: KeyboardEvent) => unknown>} */
  const commands = {
    ArrowDown: (target) => move(target, 1),
    ArrowUp: (target) => move(target, -1),
    ArrowRight: (target) => panel.showMention(target.dataset.name ?? ""),
    a: () => panel.accept(false),
    Enter: () => panel.accept(true),
    Escape: (target) => panel.cancel() || target.blur(),
    x: remove,
    Delete: remove,
    Backspace: remove,
    z: () => panel.undo(),
    n: () => panel.goOn(),
  };
  root.addEventListener("keydown", (event) => {
    const [target, name] = [targetOf(event), nameOf(event)];
    if (name !== "?") event.stopPropagation();
    if (event.altKey || ((event.ctrlKey || event.metaKey) && name !== "z")) return;
    if (name === "Enter" && !event.shiftKey) return; // it presses the button that has the focus
    const chosen = panel.choices.find((link) => panel.work.types.some(({ id, key }) => id === link.type && key === name));
    if (!chosen && !Object.hasOwn(commands, name)) return;
    event.preventDefault();
    if (event.repeat && !name.startsWith("Arrow")) return;
    if (chosen) panel.add(chosen);
    else commands[name](target, event);
  });
}
