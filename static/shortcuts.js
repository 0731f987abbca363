// A letter presses the button or follows the link that names it. Each of those leaves the page, so only the first
// counts: a second would answer a question that its author has not yet seen.
import { nameOf } from "./keyboard.js";

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));

document.addEventListener("keydown", (event) => {
  if (isLeaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof Element && event.target.closest("input, textarea, select")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(nameOf(event))}"]`);
  if (control instanceof HTMLElement) {
    event.preventDefault();
    isLeaving = true;
    control.click();
  }
});
