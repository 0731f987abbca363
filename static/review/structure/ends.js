// How a relation holds on to its two spans.
import { overlap, rangeOf, same } from "../ranges.js";

/** @type {Side[]} */
export const SIDES = ["head", "tail"];

/** An end's offsets, unless it is a concept. @type {(relation: Relation, side: Side) => Offsets | null} */
export const placeOf = ({ head, tail }, side) => {
  const end = side === "head" ? head : tail;
  return typeof end === "string" ? null : end;
};

/** @param {Relation} relation @param {Side} side @param {Offsets} range */
export function isIn(relation, side, range) {
  const place = placeOf(relation, side);
  return place !== null && overlap(range, place);
}

/** @param {Relation} relation @param {Side} side @param {Span[]} spans */
export function spanAtEnd(relation, side, spans) {
  const place = placeOf(relation, side);
  const there = spans.filter((span) => place && span.label !== null && same(rangeOf(span), place));
  const label = relation[`${side}_label`];
  return label ? there.find((span) => span.label === label) : there.at(0);
}

/** Points one end at a span, which stands among `spans`. @param {Relation} relation @param {Side} side @param {Span} span @param {Span[]} spans */
export function attach(relation, side, span, spans) {
  const hasTwin = spans.some((other) => other !== span && same(rangeOf(other), rangeOf(span)));
  relation[side] = rangeOf(span);
  relation[`${side}_label`] = (hasTwin && span.label) || undefined;
}

/** @type {(relation: Relation) => Relation} */
export const reversed = (relation) => ({ ...relation, head: relation.tail, tail: relation.head, head_label: relation.tail_label, tail_label: relation.head_label });

/** As it is saved. @type {(relation: Relation) => Relation} */
export const bare = ({ head, tail, label, head_label, tail_label }) => ({ head, tail, label, head_label, tail_label });

/** Whether they are one relation, but for the borders of an end outside `range`. @param {Relation} a @param {Relation} b @param {Offsets} range */
export function areTwins(a, b, range) {
  return a.label === b.label && SIDES.every((side) => (isIn(a, side, range) ? `${a[side]}` === `${b[side]}` : isIn(b, side, placeOf(a, side) ?? [0, 0])));
}

/** For sorting into reading order. @param {Relation} a @param {Relation} b */
export function byPlace(a, b) {
  /** @type {(relation: Relation) => number[]} */
  const offsets = (relation) => SIDES.flatMap((side) => placeOf(relation, side) ?? [0, 0]);
  const [first, second] = [offsets(a), offsets(b)];
  return first.map((offset, index) => offset - second[index]).find(Boolean) ?? a.label.localeCompare(b.label);
}
