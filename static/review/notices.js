// The bar that never scrolls away: what is not saved yet, and why. Also the list of all that.
/** @import { Page } from "./page.js" */
import { format, gettext, ngettext } from "../i18n.js";
import { reasonOf, whyRefused } from "./api.js";
import { button, byId, element, figure, fill } from "./dom.js";
import { overruledNotices } from "./verdicts.js";

const REFUSALS_SHOWN = 2; // more would hide the passage

/** @type {(draft: Draft) => string} */
const openingOf = ({ text = gettext("A passage") }) => (text.length > 70 ? `${Array.from(text).slice(0, 60).join("")}…` : text);

/** @param {Page} page */
export function showNotices(page) {
  const { api, states, panels } = page;
  const { trouble } = api;
  for (const kind of ["offline", "login", "removed"]) byId(kind).hidden = trouble?.trouble !== kind;
  byId("trouble").textContent = trouble ? reasonOf(trouble) : "";

  const { sending, refused, edited } = states.counts;
  const related = states.relationDrafts.entries;
  const parts = [
    sending && format(gettext("Saving {count}…"), { count: sending }),
    refused && format(gettext("{count} not saved"), { count: refused }),
    edited && format(ngettext("{count} draft in this browser only", "{count} drafts in this browser only", edited), { count: figure(edited) }),
    related.length && format(ngettext("Relations of {count} document not saved", "Relations of {count} documents not saved", related.length), { count: related.length }),
  ];
  byId("pending").textContent = parts.filter(Boolean).join(" · ") || gettext("All saved");
  byId("pending").dataset.state = refused ? "refused" : sending || edited || related.length ? "edited" : "clean";
  byId("show-unsaved").hidden = !refused && !edited && !related.length;

  /** @param {[string, Draft]} entry */
  const actions = ([key, draft]) => [
    button(gettext("Open my draft"), () => page.openDraft(key, draft)),
    " ",
    button(gettext("Discard it"), () => confirm(format(gettext("Discard your work on “{text}”?"), { text: openingOf(draft) })) && states.discard(key)),
  ];
  const refusals = states.drafts.entries.filter(([, draft]) => draft.reason).slice(0, REFUSALS_SHOWN);
  // Drawn only when they change, so that they are not announced again, and a button is not taken from under a click.
  const drawn = JSON.stringify([refusals, states.overruled.entries]);
  if (byId("refused").dataset.drawn !== drawn) {
    byId("refused").dataset.drawn = drawn;
    const notices = refusals.map((entry) => {
      const sentence = format(gettext("“{text}” was not saved. {reason}"), { text: openingOf(entry[1]), reason: whyRefused(entry[1]) });
      return element("p", { class: "notice error" }, sentence, " ", ...actions(entry));
    });
    notices.push(...overruledNotices(states, REFUSALS_SHOWN - notices.length));
    fill(byId("refused"), ...notices);
    if (notices.length) page.revealPassage();
  }
  if (panels.open !== "unsaved") return;
  const rows = states.drafts.entries.map((entry) =>
    element("li", {}, element("small", {}, whyRefused(entry[1]) ?? gettext("Edited, and not accepted.")), element("p", { dir: "auto" }, openingOf(entry[1])), ...actions(entry)),
  );
  for (const [key, { document, title, ...refusal }] of related) {
    const discard = () => confirm(format(gettext("Discard your relations of “{title}”?"), { title })) && (states.relationDrafts.remove(key), states.sync());
    const link = element("a", { href: `/documents/${document}/`, dir: "auto" }, title);
    rows.push(element("li", {}, element("small", {}, whyRefused(refusal) ?? gettext("Relations of the whole document.")), element("p", {}, link), button(gettext("Discard it"), discard)));
  }
  fill(byId("unsaved-list"), ...rows, !rows.length && element("li", { class: "muted" }, gettext("There are no drafts.")));
}
