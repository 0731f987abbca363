// A long list of labels has a box that narrows it. Ticked labels stay in view, so nothing is chosen unseen.
for (const list of document.querySelectorAll(".ticks")) {
  const query = /** @type {HTMLInputElement | null} */ (list.querySelector('[type="search"]'));
  query?.addEventListener("input", () => {
    const wanted = query.value.trim().toLocaleLowerCase();
    for (const row of list.querySelectorAll("li")) {
      row.hidden = !row.querySelector(":checked") && !row.textContent?.toLocaleLowerCase().includes(wanted);
    }
  });
  // Enter would send the form.
  query?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}
