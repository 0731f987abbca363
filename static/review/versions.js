// Comparing versions of a passage: a draft with what is saved, and one annotator's opinion with another's.
import { fallsTo, overlap, rangeOf, same, shared } from "./ranges.js";

/** @type {(span: Span) => string} */
const spanKey = ({ start, end, label }) => JSON.stringify([start, end, label]);
/** @type {(pair: Pair) => string} */
const pairKey = ({ full, abbreviation }) => JSON.stringify([full, abbreviation]);
/** @type {(relation: Relation) => string} */
export const relationKey = ({ head, tail, label, head_label, tail_label }) => JSON.stringify([head, tail, label, head_label, tail_label]);
/** @type {(span: Span) => unknown[]} */
const detailsOf = ({ role, concept, in_no_graph, attributes = {} }) => [role, concept, Boolean(in_no_graph), Object.entries(attributes).sort()];
/** @type {(a: string[], b: string[]) => boolean} */
export const sameKeys = (a, b) => a.length === b.length && String([...a].sort()) === String([...b].sort());

/** @type {(all: Content[], span: Span) => boolean} */
export const allHaveSpan = (all, span) => all.every(({ spans }) => spans.some((one) => spanKey(one) === spanKey(span)));
/** @type {(all: Content[], pair: Pair) => boolean} */
export const allHavePair = (all, pair) => all.every(({ pairs }) => pairs.some((one) => pairKey(one) === pairKey(pair)));

/** A disputed passage with only what everyone agrees on. @param {View} view @returns {View} */
export function commonGround(view) {
  const { opinions } = view;
  if (!opinions?.length) return view;
  const spans = opinions[0].spans.filter((span) => allHaveSpan(opinions, span));
  return { ...view, spans, pairs: opinions[0].pairs.filter((pair) => allHavePair(opinions, pair)), suggested: false };
}

/** @param {View} view @returns {Span[]} */
export function savedSpans(view) {
  // A span that was accepted by itself is nobody's work on the passage, so it makes no draft stale.
  const saved = view.suggested ? [] : view.spans.filter((span) => !span.suggested && span.source !== "verdict");
  return saved.map(({ start, end, label }) => ({ start, end, label }));
}

/** Whether something has been saved that the draft's author had not seen. @param {Draft} draft @param {View} view */
export function isStale(draft, view) {
  // A join or a split makes revisions too, so their numbers say nothing once the borders have moved.
  if (same(draft.range, rangeOf(view)) && draft.revision !== null && draft.revision !== view.revision) return true;
  const both = shared(draft.range, rangeOf(view));
  /** @param {Span[]} spans */
  const keys = (spans) => spans.filter((span) => overlap(both, rangeOf(span))).map(spanKey);
  return draft.base ? !sameKeys(keys(draft.base), keys(savedSpans(view))) : false;
}

/** Whether saving one would store the same as saving the other. @param {Content} a @param {Content} b */
export function sayTheSame(a, b) {
  /** @param {Content} content */
  const keys = ({ spans, pairs, relations = [] }) => [
    ...spans.filter((span) => span.label !== null).map((span) => JSON.stringify([spanKey(span), ...detailsOf(span)])),
    ...pairs.map(pairKey),
    ...relations.map(relationKey),
  ];
  return sameKeys(keys(a), keys(b));
}

/** Whether an editor that is open on one view has no need of the other. @param {View} a @param {View} b */
export function areAlike(a, b) {
  /** @param {View} view */
  const standing = (view) => {
    const { start, end, revision, ruling, status, unasked, adjudicates, opinions, spans, flagged, verdicts } = view;
    const ids = [opinions, verdicts].map((all) => all?.map(({ id }) => id));
    return JSON.stringify([start, end, revision, ruling, status, unasked, adjudicates, flagged, ids, spans.length]);
  };
  return standing(a) === standing(b) && sayTheSame(a, b) && sameKeys(savedSpans(a).map(spanKey), savedSpans(b).map(spanKey));
}

/** What a draft says of the text outside a passage, which it can since a split. @param {Draft} draft @param {Offsets} range @returns {Draft[]} */
export function remainders(draft, range) {
  const [start, end] = draft.range;
  const characters = Array.from(draft.text ?? "");
  const hasText = characters.length === end - start; // the first release kept none, or only its opening
  return [[start, range[0]], [range[1], end]].flatMap((rest) => {
    const text = hasText ? characters.slice(rest[0] - start, rest[1] - start).join("") : undefined;
    if (rest[0] >= rest[1] || text?.trim() === "") return [];
    /** @template {Place} T @param {T[]} all */
    const within = (all) => all.filter((one) => overlap(rest, rangeOf(one)));
    const pairs = draft.pairs.filter((pair) => overlap(rest, pair.abbreviation));
    const mentions = draft.mentions && within(draft.mentions);
    const relations = draft.relations?.filter((relation) => fallsTo(relation, draft.range, rest));
    return { ...draft, range: rest, revision: null, follows: null, text, spans: within(draft.spans), pairs, mentions, relations };
  });
}
