// The list under the passage: each span with where it came from, and each pair.
import { button, element } from "./dom.js";
import { inside, rangeOf, same } from "./work.js";

const ROLES = { "": "Role: automatic", S: "Single form", F: "Full name", A: "Abbreviation" };
const SOURCES = { rule: "Rule", model: "Model", propagation: "Labelled elsewhere", glossary: "Glossary", import: "Imported", bulk: "Bulk labelling" };

export function details(editor) {
  const { work } = editor;
  const withConcepts = (span) => [spanRow(editor, span), (span === editor.focus && editor.page.concepts.row(editor)) || []].flat();
  return [...work.spans.flatMap(withConcepts), ...work.pairs.map((pair) => pairRow(editor, pair))];
}

function fullName(work, full) {
  if (inside(work.range, full)) return work.text(full);
  return work.mentions.find((mention) => mention.full && same(mention.full, full))?.full_name ?? "a name in another passage";
}

function spanRow(editor, span) {
  const { work } = editor;
  const text = work.text(rangeOf(span));
  const confidence = span.confidence == null ? "" : ` ${Math.round(100 * span.confidence)}%`;
  const options = Object.entries(ROLES).map(([value, name]) => element("option", { value, selected: value === (span.role ?? "") }, name));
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
    ),
    element("small", { class: "source" }, span.suggested && `${SOURCES[span.source] ?? "Suggested"}${confidence}`),
    element("select", { "aria-label": `Role of ${text}`, onchange }, ...options),
    button(paired ? "Unpair" : "Pair", () => editor.togglePair(span)),
    button("Not an entity", () => editor.remove(span)),
  );
  row.style.setProperty("--label", editor.page.labels.colours.get(span.label) ?? "transparent");
  return row;
}

function pairRow(editor, pair) {
  const { work } = editor;
  return element(
    "li",
    { class: "pair" },
    element("span", { class: "muted" }, "Pair"),
    element("span", { class: "name" }, element("bdi", {}, fullName(work, pair.full)), " ↔ ", element("bdi", {}, work.text(pair.abbreviation))),
    element("small", { class: "source" }, pair.rule && `${pair.rule} ${Math.round(100 * pair.confidence)}%`),
    button("Not a pair", () => editor.change(() => work.unlink(pair))),
  );
}
