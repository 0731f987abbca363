// The project's relation types and attributes, and what drafts and conflicts need to know of them. No DOM here.
/** @import { Work } from "../work.js" */
import { inside, rangeOf, same, shared } from "../ranges.js";
import { commonGround, relationKey, sameKeys } from "../versions.js";
import { SIDES, bare, isIn, placeOf, reversed } from "./ends.js";
import { SchemeNames } from "./names.js";
import { entry } from "./values.js";
import { StructuredWork } from "./work.js";

export class Scheme {
  /** @param {Config} config */
  constructor(config) {
    this.names = new SchemeNames(config);
    this.types = (config.relationTypes ?? []).filter((type) => !type.of_document);
    this.attributes = config.attributes ?? [];
    this.ids = new Set([...(config.relationTypes ?? []), ...this.attributes].map(({ id }) => id));
    this.labelIds = new Map(config.labels.map(({ name, id }) => [name, id]));
  }

  /** None, if it was declared after the page opened or deleted before. @param {string} name */
  type(name) {
    return this.types.find((type) => type.name === name);
  }

  /** @param {string} name */
  attribute(name) {
    return this.attributes.find((attribute) => attribute.name === name);
  }

  /** The names of what was declared after the page opened. A view lists all that there is. @param {View} view */
  addedSince({ relation_ids = {}, attribute_ids = {} }) {
    return [relation_ids, attribute_ids].flatMap((ids) => Object.keys(ids).filter((name) => !this.ids.has(ids[name])));
  }

  /** @param {string} name */
  isDirected(name) {
    return this.type(name)?.directed ?? true;
  }

  /** A label that is not known, as at an end in a passage that is not loaded, is taken on trust. @param {number[]} allowed @param {string | null | undefined} label */
  #allows(allowed, label) {
    const id = this.labelIds.get(label ?? "");
    return !allowed.length || id === undefined || allowed.includes(id);
  }

  /** @param {string} name of a type @param {string | null | undefined} head @param {string | null | undefined} tail */
  fits(name, head, tail) {
    const type = this.type(name);
    if (!type) return true;
    const isForward = this.#allows(type.heads, head) && this.#allows(type.tails, tail);
    return isForward || (!type.directed && this.#allows(type.heads, tail) && this.#allows(type.tails, head));
  }

  /** The types that can run from one label to another or, if none can, the other way. @param {string | null} from @param {string | null} to */
  waysBetween(from, to, types = this.types) {
    if (from === null || to === null) return { types: [], backwards: false };
    const forwards = types.filter(({ name }) => this.fits(name, from, to));
    return forwards.length ? { types: forwards, backwards: false } : { types: types.filter(({ name }) => this.fits(name, to, from)), backwards: true };
  }

  /** @param {string | null} label */
  attributesOf(label) {
    return label === null ? [] : this.attributes.filter((attribute) => this.#allows(attribute.labels, label));
  }

  /** A relation with no direction begins at its earlier span. @param {Relation} relation */
  inOrder(relation) {
    const [head, tail] = SIDES.map((side) => placeOf(relation, side));
    const isBackwards = head && tail && (head[0] - tail[0] || head[1] - tail[1]) > 0;
    return isBackwards && !this.isDirected(relation.label) ? reversed(relation) : relation;
  }

  /** Of a disputed passage, the work holds only the relations and attributes that the sides agree on. @param {View} view */
  workOn(view) {
    const sides = view.opinions ?? [];
    if (!sides.length) return new StructuredWork(view, this);
    // Someone who never looked for relations has no say in them.
    const [first = [], ...others] = sides.flatMap(({ relations }) => (relations ? [relations] : []));
    const relations = first.filter((relation) => others.every((other) => other.some((one) => relationKey(one) === relationKey(relation))));
    return new StructuredWork({ ...view, relations, spans: view.spans.map((span) => agreedOn(span, sides)) }, this);
  }

  /** One side of a conflict, with what the others agree on wherever it says nothing. @param {Choice} side @param {View} view @returns {Choice} */
  inFull(side, view) {
    const work = this.workOn(commonGround(view));
    work.overlay(side);
    return { ...work.content, relations: work.relations.filter((relation) => !work.faultOf(relation)), title: side.title };
  }

  /** The ids of all that is declared, and of any newer or older type or attribute that the work has. @param {Work} work @returns {SchemeIds} */
  idsFor({ view, parts }) {
    const types = [...(view.relations ?? []), ...(parts.relations ?? [])].map(({ label }) => label);
    const attributes = parts.spans.flatMap((span) => Object.keys(span.attributes ?? {}));
    /** @type {(ids: LabelIds, declared: {name: string}[], used: string[]) => LabelIds} */
    const among = (ids, declared, used) => {
      const wanted = new Set([...declared.map(({ name }) => name), ...used]);
      return Object.fromEntries(Object.entries(ids).filter(([name]) => wanted.has(name)));
    };
    return { relation_ids: among(this.names.types.ids, this.types, types), attribute_ids: among(this.names.attributes.ids, this.attributes, attributes) };
  }

  /** The relations and attributes that are someone's work. @param {View} view @returns {NonNullable<Lineage["base_structure"]>} */
  savedIn(view) {
    if (view.suggested) return { spans: [], relations: [] };
    const spans = view.spans.flatMap(({ start, end, label, suggested, attributes = {}, attribute_confidences }) => {
      const saved = Object.entries(attributes).filter(([name]) => entry(attribute_confidences, name) === undefined);
      return saved.length && !suggested ? { start, end, label, attributes: Object.fromEntries(saved) } : [];
    });
    return { spans, relations: (view.relations ?? []).filter(({ suggested }) => !suggested).map(bare) };
  }

  /** Whether relations or attributes have been saved that the draft's author had not seen. @param {Draft} draft @param {View} view */
  isStale({ base_structure, range }, view) {
    if (!base_structure) return false;
    const both = shared(range, rangeOf(view));
    /** An end elsewhere follows its span, which is no news here. @param {Relation} relation */
    const keyHere = (relation) => JSON.stringify([relation.label, ...SIDES.map((side) => isIn(relation, side, both) && relation[side])]);
    /** @param {typeof base_structure} saved */
    const keys = ({ spans, relations }) => [
      ...spans.filter((span) => inside(both, rangeOf(span))).flatMap((span) => this.unusualValues(span).map((value) => JSON.stringify([rangeOf(span), value]))),
      // After a join or a split, one that crosses the old border may have changed hands.
      ...relations.filter((relation) => same(range, rangeOf(view)) || SIDES.every((side) => isIn(relation, side, both))).map(keyHere),
    ];
    return !sameKeys(keys(base_structure), keys(this.savedIn(view)));
  }

  /** Each attribute's name and value, where that is not the default. @param {Span} span */
  unusualValues({ attributes = {} }) {
    return Object.entries(attributes).filter(([name, value]) => value !== (this.attribute(name)?.default ?? false));
  }
}

/** The span with the values that all sides give it. The rest are marked as disputed. @param {Span} span @param {Content[]} sides @returns {Span} */
function agreedOn(span, sides) {
  const twins = sides.flatMap(({ spans }) => spans.filter((other) => same(rangeOf(other), rangeOf(span)) && other.label === span.label));
  const given = twins.flatMap(({ attributes = {} }) => Object.entries(attributes));
  const disputed = [...new Set(given.filter(([name, value]) => given.some((other) => other[0] === name && other[1] !== value)).map(([name]) => name))];
  return { ...span, attributes: Object.fromEntries(given.filter(([name]) => !disputed.includes(name))), disputed: disputed.length ? disputed : undefined };
}
