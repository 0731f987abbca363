// A long list of labels has a box that narrows it. Ticked labels stay in view, so nothing is chosen unseen.
import { folded } from "./keyboard.js";

for (const list of document.querySelectorAll(".ticks")) {
  const query = /** @type {HTMLInputElement | null} */ (list.querySelector('[type="search"]'));
  query?.addEventListener("input", () => {
    const wanted = folded(query.value.trim());
    for (const row of list.querySelectorAll("li")) {
      row.hidden = !row.querySelector(":checked") && !folded(row.textContent ?? "").includes(wanted);
    }
  });
  // Enter would send the form.
  query?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}
