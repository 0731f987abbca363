// The list under the passage: each span with where it came from, and each pair.
/** @import { Editor } from "./editor.js" */
import { format, gettext, pgettext } from "../i18n.js";
import { button, element, listed } from "./dom.js";
import { rangeOf } from "./ranges.js";
import { ruleInWords } from "./rules.js";
import { acceptedBy, verdictRows } from "./verdicts.js";

const ROLES = { "": gettext("Role: automatic"), S: gettext("Single form"), F: gettext("Full name"), A: gettext("Abbreviation") };
/** @type {Record<string, string>} */
const SOURCES = {
  rule: gettext("Rule"),
  model: gettext("Model"),
  propagation: gettext("Labelled elsewhere"),
  glossary: gettext("Glossary"),
  import: gettext("Imported"),
  bulk: gettext("Bulk labelling"),
  suggester: gettext("Suggester"),
};

/** The project's model is stored under an English name, and the others under those that people gave them. @param {string} name */
const nameOfSuggester = (name) => (name === "Model" ? SOURCES.model : name);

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
  const origin = span.suggesters ? listed(span.suggesters.map(nameOfSuggester)) : (SOURCES[span.source ?? ""] ?? gettext("Suggested"));
  const decider = acceptedBy(editor.sitting.view, span);
  const options = Object.entries(ROLES).map(([value, name]) => element("option", { value, selected: value === (span.role ?? "") }, name));
  /** @param {{target: {value: Role | ""}}} event */
  const onchange = (event) => editor.setRole(span, event.target.value || undefined);
  const paired = work.pairsOf(rangeOf(span)).length > 0;
  const row = element(
    "li",
    { class: span === editor.focus ? "focused" : null },
    element("span", { class: "label" }, span.label ?? gettext("Untyped")),
    element(
      "span",
      { class: "name" },
      button(text, () => editor.focusOn(span), { class: "plain", dir: "auto" }),
      span.full_name && !paired && element("small", { dir: "auto" }, ` = ${span.full_name}`),
      span.concept && element("small", {}, ` · ${span.concept}`),
      span.in_no_graph && element("small", {}, " · ", gettext("in no graph")),
    ),
    element("small", { class: "source", dir: "auto" }, span.suggested ? `${origin}${percent(span.confidence)}` : decider && format(gettext("Accepted by {name}"), { name: decider })),
    ...(editor.page.structure?.fields(editor, span) ?? []),
    element("select", { "aria-label": format(gettext("Role of {text}"), { text }), onchange }, ...options),
    button(paired ? gettext("Unpair") : pgettext("verb", "Pair"), () => editor.togglePair(span)),
    button(gettext("Not an entity"), () => editor.remove(span)),
  );
  row.style.setProperty("--label", editor.page.labels.colours.get(span.label ?? "") ?? "transparent");
  return row;
}

/** @param {Editor} editor @param {Pair} pair */
function pairRow(editor, pair) {
  const { work } = editor;
  const fullName = work.fullName(pair) ?? gettext("a name in another passage");
  const rule = pair.rule ? ruleInWords(pair.rule) : [];
  return element(
    "li",
    { class: "pair" },
    element("span", { class: "muted" }, gettext("Pair")),
    element("span", { class: "name" }, element("bdi", {}, fullName), " ↔ ", element("bdi", {}, work.text(pair.abbreviation))),
    element("small", { class: "source", title: rule.join(": ") || null }, pair.rule && format(gettext("Rule: {name}"), { name: rule.at(-1) }), pair.rule && percent(pair.confidence)),
    button(gettext("Not a pair"), () => editor.change(() => work.unlink(pair))),
  );
}
