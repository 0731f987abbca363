// What every page needs: say when a background request fails, rather than seem frozen.
const notice = document.getElementById("request-failed");
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, () => (notice.hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (notice.hidden = true));
