// A range is [start, end] in code points of the document, which JavaScript's own string indices are not.

/** @type {(place: Place) => Offsets} */
export const rangeOf = (place) => [place.start, place.end];
/** @type {(a: Offsets, b: Offsets) => boolean} */
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];
/** @type {(a: Offsets, b: Offsets) => boolean} */
export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
/** @type {(outer: Offsets, inner: Offsets) => boolean} */
export const inside = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
/** @type {(a: Offsets, b: Offsets) => Offsets} */
export const shared = (a, b) => [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
/** @type {(a: Offsets, b: Offsets) => boolean} */
export const nested = (a, b) => inside(a, b) || inside(b, a);

/** Of those that overlap `range`, the one that differs from it least. @template {Place} T @param {T[]} places @param {Offsets} range */
export function closest(places, range) {
  /** @param {Place} place */
  const distance = ({ start, end }) => Math.abs(start - range[0]) + Math.abs(end - range[1]);
  return places.filter((place) => overlap(rangeOf(place), range)).sort((a, b) => distance(a) - distance(b)).at(0);
}

/** Whether a relation of `whole` falls to its `part`. It goes by its head, unless only its tail is there. @param {Relation} relation @param {Offsets} whole @param {Offsets} part */
export function fallsTo({ head, tail }, whole, part) {
  const home = [head, tail].find((end) => typeof end !== "string" && overlap(whole, end));
  return typeof home === "object" && overlap(part, [home[0], home[0] + 1]);
}

/** The whole tokens that `range` touches. @param {Offsets[]} tokens @param {Offsets} range */
export function snap(tokens, range) {
  const touched = tokens.filter((token) => overlap(token, range));
  return touched.length ? [touched[0][0], touched[touched.length - 1][1]] : null;
}
