// For the pages that htmx keeps up to date.

// Say when a background request fails, rather than seem frozen.
const notice = /** @type {HTMLElement} */ (document.getElementById("request-failed"));
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, () => (notice.hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (notice.hidden = true));

/**
 * Whether it is a field that differs from what the server sent.
 * @param {Element} element
 */
function isChanged(element) {
  if (element instanceof HTMLSelectElement) {
    const sent = [...element.options].findIndex((option) => option.defaultSelected);
    return element.selectedIndex > 0 ? element.selectedIndex !== sent : sent > 0;
  }
  if (element.matches("[type=checkbox], [type=radio]")) {
    const { checked, defaultChecked } = /** @type {HTMLInputElement} */ (element);
    return checked !== defaultChecked;
  }
  return (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.value !== element.defaultValue;
}

// htmx hears nothing until it has loaded. By then a person may have typed, or the browser may have filled a field in again.
function repeatEarlyInput() {
  for (const live of document.querySelectorAll('[hx-trigger*="input"]')) {
    const field = [live, ...live.querySelectorAll("input, select, textarea")].find(isChanged);
    for (const name of ["input", "change"]) field?.dispatchEvent(new Event(name, { bubbles: true }));
  }
}
document.addEventListener("htmx:load", repeatEarlyInput, { once: true });
