// What Enter and Skip mean on a passage, and the request that they make.
/** @import { Sitting } from "./states.js" */

const IDLE_SECONDS = 300; // more than this on one passage is a break, not work

/**
 * "save" it; "pass" on without saving; or stay, until the person will "choose" a version, "settle" a dispute on purpose,
 * or "confirm" an opinion that nobody asked for. `deliberate` is Shift+Enter, its button, or having taken a side.
 * @param {Sitting} sitting @param {Status} status @param {boolean} deliberate
 * @returns {"save" | "pass" | "choose" | "settle" | "confirm"}
 */
export function verdictOn({ view, work, undecided, hasDraft }, status, deliberate) {
  if (status === "skipped") {
    // Skipping must not withdraw what is done, or take sides.
    return view.open && view.status !== "accepted" && !view.unasked && !view.opinions && !undecided ? "save" : "pass";
  }
  if (undecided) return "choose";
  if (deliberate) return "save";
  if (view.opinions) return hasDraft ? "save" : "settle";
  if (!view.unasked) return "save";
  if (view.unasked !== "settled") return hasDraft ? "confirm" : "pass";
  // The person sees the settled work, so a change to it is meant. So is taking the suggestions for a new label.
  return hasDraft || work.hasSuggestions ? "save" : "pass";
}

/**
 * @param {Sitting} sitting @param {Status} status
 * @param {{deliberate: boolean, seconds: number, labels: string[], label_ids: LabelIds}} circumstances
 * @returns {Save["body"]}
 */
export function submissionOf({ view, work }, status, { deliberate, seconds, labels, label_ids }) {
  const isBare = status === "skipped" && !work.edited && view.suggested;
  return {
    revision: view.revision,
    status,
    start: view.start,
    end: view.end,
    final: view.adjudicates,
    ruling: view.ruling,
    last_verdict: view.last_verdict ?? 0,
    if_wanted: status === "accepted" && view.open && !deliberate,
    ...(isBare ? { spans: [] } : work.submitted),
    seconds: Math.min(IDLE_SECONDS, Math.round(10 * seconds) / 10),
    reviewed_for: labels,
    label_ids,
  };
}
