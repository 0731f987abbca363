// Relation types and attributes are their ids too, so the page keeps the names that it opened with.
import { LabelNames } from "../names.js";

/** @type {(declared: {id: number, name: string}[]) => LabelNames} */
const namesOf = (declared) => new LabelNames({ labels: declared, merged: {}, formerNames: {} });

/** @template T @param {Record<string, T> | undefined} record @param {(name: string) => string} rename */
const withKeys = (record, rename) => record && Object.fromEntries(Object.entries(record).map(([name, value]) => [rename(name), value]));

export class SchemeNames extends LabelNames {
  /** @param {Config} config */
  constructor(config) {
    super(config);
    this.types = namesOf(config.relationTypes ?? []);
    this.attributes = namesOf(config.attributes ?? []);
  }

  /**
   * @template {Lineage & SchemeIds & {spans: Span[], relations?: Relation[], incoming?: Relation[], label_ids?: LabelIds}} T
   * @param {T} work @returns {T}
   */
  adopt(work) {
    /** @param {string} name */
    const type = (name) => this.types.own(name, work.relation_ids);
    /** @param {string} name */
    const attribute = (name) => this.attributes.own(name, work.attribute_ids);
    /** @template {string | null | undefined} Name @param {Name} name */
    const label = (name) => name && this.own(name, work.label_ids);
    /** @type {(span: Span) => Span} */
    const ownSpan = (span) => ({
      ...span,
      attributes: withKeys(span.attributes, attribute),
      attribute_confidences: withKeys(span.attribute_confidences, attribute),
      disputed: span.disputed?.map(attribute),
    });
    /** @type {(relation: Relation) => Relation} */
    const ownRelation = (relation) => ({
      ...relation,
      label: type(relation.label),
      head_label: label(relation.head_label),
      tail_label: label(relation.tail_label),
      far: relation.far && { ...relation.far, label: label(relation.far.label) },
    });
    const [adopted, base] = [super.adopt(work), work.base_structure];
    return {
      ...adopted,
      spans: adopted.spans.map(ownSpan),
      relations: work.relations?.map(ownRelation),
      incoming: work.incoming?.map(ownRelation),
      relation_ids: withKeys(work.relation_ids, type),
      attribute_ids: withKeys(work.attribute_ids, attribute),
      base_structure: base && { spans: base.spans.map((span) => ({ ...ownSpan(span), label: label(span.label) })), relations: base.relations.map(ownRelation) },
    };
  }
}
