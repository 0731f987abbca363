// Saying, beside a passage, what state it is in and what accepting it would do.
/** @import { Editor } from "./editor.js" */
/** @import { Sitting } from "./states.js" */
import { format, gettext, pgettext } from "../i18n.js";
import { byId } from "./dom.js";

/** @type {Record<Status, string>} */
export const STATUSES = { accepted: pgettext("status", "accepted"), skipped: pgettext("status", "skipped"), draft: pgettext("status", "draft") };
/** @type {Record<State, string>} */
const STATES = {
  clean: "",
  edited: gettext("Edited, not saved"),
  sending: gettext("Sending…"),
  saved: gettext("Saved"),
  refused: gettext("Not saved"),
  conflict: gettext("In conflict"),
};
/** For each reason why the person's opinion is not asked for: a note, a caution, and what is said once Enter has moved on. */
const UNASKED = {
  settled: {
    note: gettext("Settled"),
    caution: gettext("This passage is settled. Enter moves on, unless you change it."),
    passed: gettext("The last passage was left as it was: settled."),
  },
  finished: {
    note: gettext("Finished by a colleague"),
    caution: gettext("A colleague has finished this passage. Enter moves on without saving, since another opinion could put it into conflict."),
    passed: gettext("The last passage was left as it was: finished by a colleague."),
  },
  taken: {
    note: gettext("With a colleague"),
    caution: gettext("A colleague is working on this passage. Enter moves on without saving, since another opinion could put it into conflict."),
    passed: gettext("The last passage was left as it was: with a colleague."),
  },
  assigned: {
    note: gettext("Assigned to someone else"),
    caution: gettext("This passage is assigned to someone else. Enter moves on without saving, since another opinion could put it into conflict."),
    passed: gettext("The last passage was left as it was: assigned to someone else."),
  },
};

/** In a word or two. @param {Sitting} sitting */
export function noteOn({ state, view }) {
  if (state === "saved" && view.status === "skipped") return gettext("Skipped");
  return view.unasked && (state === "clean" || state === "saved") ? UNASKED[view.unasked].note : STATES[state];
}

/** For when Enter has moved on without saving. @param {Sitting} sitting */
export const whyPassed = ({ view }) => UNASKED[view.unasked ?? "settled"].passed;

/** @param {Sitting} sitting */
function cautionOn({ view, undecided, refusal, versions }) {
  if (undecided) {
    const cause = refusal ?? (versions.length > 2 ? gettext("This passage has drafts from two tabs.") : gettext("This passage was saved elsewhere since your draft was made."));
    return format(gettext("{reason} Choose the version to go on with."), { reason: cause });
  }
  if (view.opinions) return gettext("Annotators disagree here. Accepting settles it: take someone’s labels, or edit what they agree on.");
  if (view.unasked) return UNASKED[view.unasked].caution;
  return refusal ? format(gettext("This was not saved. {reason}"), { reason: refusal }) : "";
}

/** @param {Editor} editor */
export function showStanding({ sitting, target }) {
  const caution = cautionOn(sitting);
  const { unasked, opinions } = sitting.view;
  byId("state").dataset.state = target.dataset.state = sitting.state;
  byId("state").textContent = target.dataset.note = noteOn(sitting);
  byId("caution").hidden = !caution;
  byId("caution-text").textContent = caution;
  byId("insist").hidden = sitting.undecided || !(opinions || (unasked && unasked !== "settled"));
  byId("insist-text").textContent = opinions ? gettext("Settle it as shown") : gettext("Add my opinion");
}
