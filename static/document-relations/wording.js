// What the panel says about the state of the relations, and about what accepting them would do.
/** @import { WholeWork } from "./work.js" */
import { format, gettext, ngettext } from "../i18n.js";
import { whyRefused } from "../review/api.js";

/** Of accepting, besides saving. */
export const CONSEQUENCES = {
  settle: { button: gettext("Settle as shown"), obstacle: gettext("Nothing was saved. Shift+Enter settles them as they are shown.") },
  add: { button: gettext("Add my opinion"), obstacle: gettext("Nothing was saved. Shift+Enter adds your opinion.") },
};

/** @param {WholeLink[]} links @param {number} waiting suggestions that cannot be shown yet */
export function noteUnder(links, waiting) {
  const later = ngettext(
    "{count} suggestion will show once the passages with their mentions are accepted.",
    "{count} suggestions will show once the passages with their mentions are accepted.",
    waiting,
  );
  return [!links.length && gettext("No relations."), waiting && format(later, { count: waiting })].filter(Boolean).join(" ");
}

/** @param {WholeWork} work @param {boolean} isReviewer */
export function cautionOn({ draft, typesToAccept, isOvertaken }, isReviewer) {
  const states = typesToAccept.map(({ state }) => state);
  if (draft?.reason) return format(gettext("This was not saved. {reason}"), { reason: whyRefused(draft) });
  if (isOvertaken) return gettext("These relations were saved elsewhere since your draft was made.");
  if (states.includes("conflict")) return gettext("Annotators disagree. Take someone’s relations, or edit those that they share, and settle it.");
  if (isReviewer) return "";
  if (states.includes("settled")) return gettext("A reviewer has settled these relations. Yours are kept, and do not change the gold.");
  return states.includes("finished") ? gettext("A colleague has finished these relations. Another opinion could put them into conflict.") : "";
}
