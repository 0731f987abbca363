// Draws mentions as lines of context.
/** @import { Row } from "./deciding.js" */
import { format, gettext } from "../i18n.js";
import { element } from "./dom.js";

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}\p{Script=Adlam}]/gu;

/** By most of its letters. `dir="auto"` would go by the first, and an Arabic line may well begin with a Latin name. @param {string} text */
export function directionOf(text) {
  const letters = text.replace(/\P{L}/gu, "");
  return 2 * (letters.match(RIGHT_TO_LEFT)?.length ?? 0) > letters.length ? "rtl" : "ltr";
}

/** @type {(text: string) => string} */
const onOneLine = (text) => text.replace(/\s+/g, " ");

/** In a word: how sure the suggestion is, or what has become of it. @param {Row} row */
export function noteOn({ state, decision, line }) {
  if (state === "sending") return gettext("Sending…");
  if (state === "refused") return gettext("Not saved");
  if (!decision) return line.confidence === null ? gettext("Suggested") : format(gettext("{percent} sure"), { percent: `${Math.min(99, Math.round(100 * line.confidence))}%` });
  return decision.verdict === "rejected" ? gettext("Rejected") : decision.label === line.label ? gettext("Accepted") : gettext("Relabelled");
}

/** @type {(row: Row) => string} */
export const labelOf = ({ decision, line }) => (decision?.verdict === "accepted" ? decision.label : line.label);

/** @param {Row} row @param {{colours: Map<string, string>, isCurrent: boolean, onclick: () => void}} look */
export function lineOf(row, { colours, isCurrent, onclick }) {
  const { before, text, after } = row.line;
  const item = element(
    "li",
    { "data-state": row.state, "data-verdict": row.decision?.verdict, "aria-current": isCurrent && "true", onclick },
    element(
      "span",
      { class: "words", dir: directionOf(before + text + after) },
      element("span", { class: "before" }, element("span", {}, onOneLine(before))),
      element("mark", {}, element("bdi", {}, onOneLine(text))),
      element("span", { class: "after" }, element("span", {}, onOneLine(after))),
    ),
    element("span", { class: "label" }, element("bdi", {}, labelOf(row))),
    element("small", { class: "state" }, noteOn(row)),
    row.state === "refused" && element("small", { class: "reason" }, row.reason),
  );
  item.style.setProperty("--label", colours.get(labelOf(row)) ?? "#777777");
  return item;
}
