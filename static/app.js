// What every page needs: say when a background request fails, rather than seem frozen.
const notice = document.getElementById("request-failed");
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, () => (notice.hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (notice.hidden = true));

// A button that destroys something asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
