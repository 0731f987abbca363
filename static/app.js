// What every page needs.

// What is typed into an input method is its own: the Enter or Escape that ends a word must not also send or close anything.
// Safari ends the composition before it reports that key, which only its code of 229 then gives away.
addEventListener(
  "keydown",
  (event) => {
    const isInField = event.target instanceof Element && event.target.matches("input, textarea");
    if (!event.isComposing && !(isInField && event.keyCode === 229)) return;
    event.stopImmediatePropagation();
    if (event.key === "Escape" || (event.key === "Enter" && event.target instanceof HTMLInputElement)) event.preventDefault();
  },
  { capture: true },
);

// Or a closed dialog would keep the focus, and take the keys, until the next frame.
addEventListener("beforetoggle", () => /** @type {HTMLElement | null} */ (document.querySelector("dialog :focus"))?.blur(), true);

// A button that destroys something asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Another language reloads the page: at its address of now, which the editor changes, and asking before typed text is lost.
const languages = document.querySelector("form#languages");
languages?.addEventListener("submit", (event) => {
  const { dataset, next } = /** @type {HTMLFormElement} */ (languages);
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (
    document.querySelectorAll("main textarea, #comment, main [method=post] input:not([autocomplete=username])")
  );
  const isUnsent = (/** @type {HTMLInputElement} */ { type, value, defaultValue }) =>
    /^(text|textarea|file|url|number)$/.test(type) && value.trim() && (value !== defaultValue || "sentBack" in dataset);
  if ([...fields].some(isUnsent) && !confirm(dataset.loses)) event.preventDefault();
  next.value &&= location.pathname + location.search + location.hash;
});

// A box in a table's head ticks all those under it.
document.addEventListener("change", (event) => {
  const { dataset, form, checked } = /** @type {HTMLInputElement} */ (event.target);
  for (const box of dataset.ticks ? (form?.querySelectorAll("input") ?? []) : []) if (box.name === dataset.ticks) box.checked = checked;
});

// Work may have been left in this browser, by now or from another tab. A page with an editor sees to that itself.
function mentionUnsentWork() {
  const { scope } = document.body.dataset;
  if (!scope || document.getElementById("config")) return;
  if (Object.keys(localStorage).some((key) => key.startsWith(`byname:${scope}:`))) import("./review/elsewhere.js");
}
for (const name of ["pageshow", "storage"]) addEventListener(name, mentionUnsentWork);
