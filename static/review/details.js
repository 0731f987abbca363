// The list under the passage: each span with where it came from, and each pair.
/** @import { Editor } from "./editor.js" */
import { button, element } from "./dom.js";
import { rangeOf } from "./ranges.js";
import { acceptedBy, verdictRows } from "./verdicts.js";

const ROLES = { "": "Role: automatic", S: "Single form", F: "Full name", A: "Abbreviation" };
/** @type {Record<string, string>} */
const SOURCES = { rule: "Rule", model: "Model", propagation: "Labelled elsewhere", glossary: "Glossary", import: "Imported", bulk: "Bulk labelling", suggester: "Suggester" };

/** @param {number | null | undefined} confidence */
export const percent = (confidence) => (confidence == null ? "" : ` ${Math.round(100 * confidence)}%`);

/** @param {Editor} editor */
export function details(editor) {
  const { work } = editor;
  const spans = work.spans.flatMap((span) => [spanRow(editor, span), (span === editor.focus && editor.page.concepts.row(editor, span)) || []].flat());
  return [...spans, ...(editor.page.structure?.rows() ?? []), ...verdictRows(editor), ...work.pairs.map((pair) => pairRow(editor, pair))];
}

/** @param {Editor} editor @param {Span} span */
function spanRow(editor, span) {
  const { work } = editor;
  const text = work.text(rangeOf(span));
  const origin = span.suggesters?.join(", ") ?? SOURCES[span.source ?? ""] ?? "Suggested";
  const decider = acceptedBy(editor.sitting.view, span);
  const options = Object.entries(ROLES).map(([value, name]) => element("option", { value, selected: value === (span.role ?? "") }, name));
  /** @param {{target: {value: Role | ""}}} event */
  const onchange = (event) => editor.setRole(span, event.target.value || undefined);
  const paired = work.pairsOf(rangeOf(span)).length > 0;
  const row = element(
    "li",
    { class: span === editor.focus ? "focused" : null },
    element("span", { class: "label" }, span.label ?? "Untyped"),
    element(
      "span",
      { class: "name" },
      button(text, () => editor.focusOn(span), { class: "plain", dir: "auto" }),
      span.full_name && !paired && element("small", { dir: "auto" }, ` = ${span.full_name}`),
      span.concept && element("small", {}, ` · ${span.concept}`),
      span.in_no_graph && element("small", {}, " · in no graph"),
    ),
    element("small", { class: "source", dir: "auto" }, span.suggested ? `${origin}${percent(span.confidence)}` : decider && `Accepted by ${decider}`),
    ...(editor.page.structure?.fields(editor, span) ?? []),
    element("select", { "aria-label": `Role of ${text}`, onchange }, ...options),
    button(paired ? "Unpair" : "Pair", () => editor.togglePair(span)),
    button("Not an entity", () => editor.remove(span)),
  );
  row.style.setProperty("--label", editor.page.labels.colours.get(span.label ?? "") ?? "transparent");
  return row;
}

/** @param {Editor} editor @param {Pair} pair */
function pairRow(editor, pair) {
  const { work } = editor;
  const fullName = work.fullName(pair) ?? "a name in another passage";
  return element(
    "li",
    { class: "pair" },
    element("span", { class: "muted" }, "Pair"),
    element("span", { class: "name" }, element("bdi", {}, fullName), " ↔ ", element("bdi", {}, work.text(pair.abbreviation))),
    element("small", { class: "source" }, pair.rule && `${pair.rule}${percent(pair.confidence)}`),
    button("Not a pair", () => editor.change(() => work.unlink(pair))),
  );
}
