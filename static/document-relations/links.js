// Links between a document's entities, as values. Nothing here touches the DOM.
import { overlap, same } from "../review/ranges.js";

/** @type {(allowed: string[], entity: WholeEntity) => boolean} */
const allows = (allowed, { labels }) => labels.some((label) => !allowed.length || allowed.includes(label));
/** @type {(type: WholeType, head: WholeEntity, tail: WholeEntity) => boolean} */
const runs = (type, head, tail) => allows(type.head_labels, head) && allows(type.tail_labels, tail);

/** Each link that could join the two, those that run from the first before the others. @param {WholeType[]} types @param {WholeEntity} first @param {WholeEntity} second @returns {WholeLink[]} */
export function possibleLinks(types, first, second) {
  if (first.id === second.id) return [];
  const forward = types.filter((type) => runs(type, first, second) || (!type.directed && runs(type, second, first)));
  const backward = types.filter((type) => type.directed && !forward.includes(type) && runs(type, second, first));
  return [...forward.map(({ id }) => ({ type: id, head: first, tail: second })), ...backward.map(({ id }) => ({ type: id, head: second, tail: first }))];
}

/** Equal for links that say the same. @param {WholeLink} link @param {WholeType[]} types */
export function keyOf({ type, head, tail }, types) {
  const ends = [head.id, tail.id];
  return JSON.stringify([type, types.find(({ id }) => id === type)?.directed ? ends : ends.sort()]);
}

/** @param {EntityRelation[]} relations @param {WholeEntity[]} entities @param {WholeType[]} types @returns {WholeLink[]} */
export function linksOf(relations, entities, types) {
  const byId = new Map(entities.map((entity) => [entity.id, entity]));
  return relations.flatMap(({ label, suggested, confidence, ...ends }) => {
    const [type, head, tail] = [types.find(({ name }) => name === label), byId.get(ends.head), byId.get(ends.tail)];
    return type && head && tail ? [{ type: type.id, head, tail, suggested, confidence }] : [];
  });
}

/**
 * What an entity has become: the one with its concept, or with the first of its mentions that is left.
 * @param {WholeEntity} old @param {WholeEntity[]} entities @returns {WholeEntity}
 */
function successorOf(old, entities) {
  const named = entities.find(({ id }) => id === old.id);
  if (named && (old.concept || !old.mentions.length)) return named;
  for (const place of old.mentions) {
    const exact = entities.filter(({ mentions }) => mentions.some((mention) => same(mention, place)));
    const near = exact.length ? exact : entities.filter(({ mentions }) => mentions.some((mention) => overlap(mention, place)));
    const heir = near.find((entity) => entity === named) ?? near.find(({ labels }) => labels.includes(old.labels[0])) ?? exact[0];
    if (heir) return heir;
  }
  // The server lists an entity that has lost its mentions, if a saved relation ends in it.
  const gone = entities.find(({ id }) => old.mentions.some(([start, end]) => id === `gone-${start}-${end}`));
  return named ?? gone ?? { ...old, mentions: [] };
}

/** With the view's entities, once each, and without those whose type has been deleted. @param {WholeLink[]} links @param {WholeView} view */
export function upToDate(links, { entities, types }) {
  const live = links.filter((link) => types.some(({ id }) => id === link.type));
  const moved = live.map((link) => ({ ...link, head: successorOf(link.head, entities), tail: successorOf(link.tail, entities) }));
  return [...new Map(moved.map((link) => [keyOf(link, types), link])).values()];
}

/** An end goes as one of its mentions where it can, since an entity's id may change on the way. @param {WholeLink} link @param {string} label */
export function relationOf({ head, tail }, label) {
  /** @type {(entity: WholeEntity) => string | Offsets} */
  const endOf = ({ id, concept, mentions }) => (concept || !mentions.length ? id : mentions[0]);
  return { label, head: endOf(head), tail: endOf(tail), head_label: head.labels[0], tail_label: tail.labels[0] };
}
