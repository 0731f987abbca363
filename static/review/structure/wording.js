// Relations and attributes in words: for cards, history, and what a save would leave out. No DOM here.
/** @import { Scheme } from "./scheme.js" */
/** @import { Link } from "./surroundings.js" */
/** @import { StructuredWork } from "./work.js" */
import { rangeOf, same } from "../ranges.js";
import { relationKey } from "../versions.js";
import { SIDES, spanAtEnd } from "./ends.js";
import { entry, inWords } from "./values.js";

/** Isolated, so that a right-to-left name does not turn the sentence round. @type {(words: string) => string} */
export const quoted = (words) => `“\u2068${words}\u2069”`;

/** @type {(link: Link) => string} */
export const sentenceOf = ({ head, relation, tail }) => `${quoted(head.words)} ${relation.label} ${quoted(tail.words)}`;

/** @param {StructuredWork} work @param {Relation} relation */
export function relationIn(work, relation) {
  const [head, tail] = SIDES.map((side) => {
    const words = work.wordsAt(relation, side) ?? relation[side];
    const named = typeof words === "string" ? words : relation.far?.text;
    return named === undefined ? "a span in another passage" : quoted(named);
  });
  return `${head} ${relation.label} ${tail}`;
}

/** Where one card differs from the others. @param {StructuredWork} work of that passage @param {Content} card @param {Content[]} all */
export function differences(work, card, all) {
  /** @type {(content: Content, relation: Relation) => boolean} */
  const has = ({ relations = [] }, relation) => relations.some((other) => relationKey(other) === relationKey(relation));
  const every = new Map(all.flatMap(({ relations = [] }) => relations).map((relation) => [relationKey(relation), relation]));
  const relations = [...every.values()].filter((relation) => !all.every((other) => has(other, relation)));
  const values = card.spans.flatMap((span) => {
    const twins = all.map(({ spans }) => spans.find((other) => same(rangeOf(other), rangeOf(span)) && other.label === span.label));
    /** @type {(value: [string, Value]) => boolean} */
    const isDisputed = ([name, value]) => twins.some((twin) => (twin ? entry(twin.attributes, name) : (work.scheme.attribute(name)?.default ?? false)) !== value);
    return Object.entries(span.attributes ?? {}).filter(isDisputed).map(([name, value]) => `${quoted(work.text(rangeOf(span)))} · ${inWords(name, value)}`);
  });
  return [...relations.map((relation) => `${has(card, relation) ? "Relation" : "Without"}: ${relationIn(work, relation)}`), ...values];
}

/** A revision's relations, and those of its values that are not the default. @param {StructuredWork} work of that passage @param {Content} revision */
export function summary(work, { spans, relations = [] }) {
  const values = spans.flatMap((span) => work.scheme.unusualValues(span).map(([name, value]) => `${quoted(work.text(rangeOf(span)))} · ${inWords(name, value)}`));
  return [...relations.map((relation) => relationIn(work, relation)), ...values];
}

/** What the edits so far have cost. @param {StructuredWork} work @param {Link[]} links */
export function casualties(work, links) {
  if (!work.edited) return [];
  const relations = work.relations.flatMap((relation) => {
    const fault = work.faultOf(relation);
    if (!fault) return [];
    const labels = SIDES.flatMap((side) => spanAtEnd(relation, side, work.spans)?.label ?? []);
    return `${relationIn(work, relation)} will not be saved: ${fault === "end" ? "one of its spans is gone" : `it does not fit ${labels.join(" and ")}`}.`;
  });
  const values = work.spans.flatMap((span) => {
    const kept = work.keptValues(span);
    const lost = work.scheme.unusualValues(span).filter(([name]) => entry(kept, name) === undefined);
    return lost.map(([name, value]) => `${quoted(work.text(rangeOf(span)))} will be saved without “${inWords(name, value)}”, which ${span.label} does not have.`);
  });
  const incoming = links.filter(({ owner, relation }) => owner?.work !== work && !relation.suggested).flatMap((link) => {
    const trouble = troubleWith(link, work.scheme);
    return trouble ? `${sentenceOf(link)} belongs to another passage, and ${trouble}.` : [];
  });
  return [...relations, ...values, ...incoming];
}

/** Whether it will be missing from exports, as things are. @type {(link: Link) => boolean} */
export const isLeftOut = ({ relation, owner, head, tail }) => head.label === null || tail.label === null || Boolean(owner?.work.faultOf(relation));

/** @param {Link} link @param {Scheme} scheme */
export function troubleWith(link, scheme) {
  const { relation, head, tail } = link;
  const gone = [head, tail].find(({ label }) => label === null);
  if (gone) return `exports leave it out while ${quoted(gone.words)} is not a span`;
  if (scheme.fits(relation.label, head.label, tail.label)) return "";
  return `does not fit these labels, ${isLeftOut(link) ? "so it will not be saved" : "but is kept"}`;
}
