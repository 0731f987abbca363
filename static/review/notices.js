// The bar that never scrolls away: what is not saved yet, and why. Also the list of all that.
/** @import { Page } from "./page.js" */
import { reasonOf } from "./api.js";
import { button, byId, counted, element, fill } from "./dom.js";
import { overruledNotices } from "./verdicts.js";

const REFUSALS_SHOWN = 2; // more would hide the passage

/** @type {(draft: Draft) => string} */
const openingOf = ({ text = "A passage" }) => (text.length > 70 ? `${Array.from(text).slice(0, 60).join("")}…` : text);

/** @param {Page} page */
export function showNotices(page) {
  const { api, states, panels } = page;
  const { trouble } = api;
  for (const kind of ["offline", "login", "removed"]) byId(kind).hidden = trouble?.trouble !== kind;
  byId("trouble").textContent = trouble ? reasonOf(trouble) : "";

  const { sending, refused, edited } = states.counts;
  const related = states.relationDrafts.entries;
  const parts = [sending && `Saving ${sending}…`, refused && `${refused} not saved`, edited && `${counted(edited, "draft")} in this browser only`];
  parts.push(related.length && `Relations of ${counted(related.length, "document")} not saved`);
  byId("pending").textContent = parts.filter(Boolean).join(" · ") || "All saved";
  byId("pending").dataset.state = refused ? "refused" : sending || edited || related.length ? "edited" : "clean";
  byId("show-unsaved").hidden = !refused && !edited && !related.length;

  /** @param {[string, Draft]} entry */
  const actions = ([key, draft]) => [
    button("Open my draft", () => page.openDraft(key, draft)),
    " ",
    button("Discard it", () => confirm(`Discard your work on “${openingOf(draft)}”?`) && states.discard(key)),
  ];
  const refusals = states.drafts.entries.filter(([, draft]) => draft.reason).slice(0, REFUSALS_SHOWN);
  // Drawn only when they change, so that they are not announced again, and a button is not taken from under a click.
  const drawn = JSON.stringify([refusals, states.overruled.entries]);
  if (byId("refused").dataset.drawn !== drawn) {
    byId("refused").dataset.drawn = drawn;
    const notices = refusals.map((entry) => element("p", { class: "notice error" }, `“${openingOf(entry[1])}” was not saved. ${entry[1].reason} `, ...actions(entry)));
    notices.push(...overruledNotices(states, REFUSALS_SHOWN - notices.length));
    fill(byId("refused"), ...notices);
    if (notices.length) page.revealPassage();
  }
  if (panels.open !== "unsaved") return;
  const rows = states.drafts.entries.map((entry) =>
    element("li", {}, element("small", {}, entry[1].reason ?? "Edited, and not accepted."), element("p", { dir: "auto" }, openingOf(entry[1])), ...actions(entry)),
  );
  for (const [key, { document, title, reason }] of related) {
    const discard = () => confirm(`Discard your relations of “${title}”?`) && (states.relationDrafts.remove(key), states.sync());
    const link = element("a", { href: `/documents/${document}/`, dir: "auto" }, title);
    rows.push(element("li", {}, element("small", {}, reason ?? "Relations of the whole document."), element("p", {}, link), button("Discard it", discard)));
  }
  fill(byId("unsaved-list"), ...rows, !rows.length && element("li", { class: "muted" }, "There are no drafts."));
}
