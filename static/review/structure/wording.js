// Relations and attributes in words: for cards, history, and what a save would leave out. No DOM here.
/** @import { Scheme } from "./scheme.js" */
/** @import { Link } from "./surroundings.js" */
/** @import { StructuredWork } from "./work.js" */
import { format, gettext } from "../../i18n.js";
import { rangeOf, same } from "../ranges.js";
import { relationKey } from "../versions.js";
import { SIDES, spanAtEnd } from "./ends.js";
import { entry, inWords } from "./values.js";

const TROUBLES = {
  noSpan: [gettext("Exports leave it out while {text} is not a span"), gettext("{relation} belongs to another passage, and exports leave it out while {text} is not a span.")],
  leftOut: [gettext("Does not fit these labels, so it will not be saved"), gettext("{relation} belongs to another passage, and does not fit these labels, so it will not be saved.")],
  kept: [gettext("Does not fit these labels, but is kept"), gettext("{relation} belongs to another passage, and does not fit these labels, but is kept.")],
};

/** Isolated, so that a right-to-left name does not turn the sentence round. @type {(words: string) => string} */
export const quoted = (words) => `“\u2068${words}\u2069”`;

/** @type {(link: Link) => string} */
export const sentenceOf = ({ head, relation, tail }) => `${quoted(head.words)} ${relation.label} ${quoted(tail.words)}`;

/** @param {StructuredWork} work @param {Relation} relation */
export function relationIn(work, relation) {
  const [head, tail] = SIDES.map((side) => {
    const words = work.wordsAt(relation, side) ?? relation[side];
    const named = typeof words === "string" ? words : relation.far?.text;
    return named === undefined ? gettext("a span in another passage") : quoted(named);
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
  /** @param {Relation} relation */
  const noteOn = (relation) => format(has(card, relation) ? gettext("Relation: {relation}") : gettext("Without: {relation}"), { relation: relationIn(work, relation) });
  return [...relations.map(noteOn), ...values];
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
    const values = { relation: relationIn(work, relation), first: labels[0], second: labels[1] };
    if (fault === "end") return format(gettext("{relation} will not be saved: one of its spans is gone."), values);
    return format(labels.length > 1 ? gettext("{relation} will not be saved: it does not fit {first} and {second}.") : gettext("{relation} will not be saved: it does not fit {first}."), values);
  });
  const values = work.spans.flatMap((span) => {
    const kept = work.keptValues(span);
    const lost = work.scheme.unusualValues(span).filter(([name]) => entry(kept, name) === undefined);
    const message = gettext("{text} will be saved without “{value}”, which {label} does not have.");
    return lost.map(([name, value]) => format(message, { text: quoted(work.text(rangeOf(span))), value: inWords(name, value), label: span.label }));
  });
  const incoming = links.filter(({ owner, relation }) => owner?.work !== work && !relation.suggested).flatMap((link) => troubleWith(link, work.scheme)?.sentence ?? []);
  return [...relations, ...values, ...incoming];
}

/** Whether it will be missing from exports, as things are. @type {(link: Link) => boolean} */
export const isLeftOut = ({ relation, owner, head, tail }) => head.label === null || tail.label === null || Boolean(owner?.work.faultOf(relation));

/** What is wrong with a link: as a note on its row, and as a sentence for when another passage holds it. @param {Link} link @param {Scheme} scheme */
export function troubleWith(link, scheme) {
  const { relation, head, tail } = link;
  const gone = [head, tail].find(({ label }) => label === null);
  if (!gone && scheme.fits(relation.label, head.label, tail.label)) return null;
  const [note, sentence] = TROUBLES[gone ? "noSpan" : isLeftOut(link) ? "leftOut" : "kept"];
  const values = { relation: sentenceOf(link), text: gone && quoted(gone.words) };
  return { note: format(note, values), sentence: format(sentence, values) };
}
