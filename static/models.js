// A job's card reloads the page when the job ends, which would lose the pasted text and its result.
document.addEventListener("htmx:configRequest", (event) => {
  const request = /** @type {CustomEvent<{path: string}>} */ (event).detail;
  const box = /** @type {HTMLTextAreaElement | null} */ (document.querySelector("#pasted textarea"));
  if (box?.value) request.path = request.path.replace("then=refresh", "then=");
});
