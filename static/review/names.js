// A label is its id. The page goes on using the names that it opened with, whatever is renamed meanwhile.
export class LabelNames {
  /** @type {Map<number, string>} */
  #names = new Map();
  /** @type {Map<string, number>} */
  #ids = new Map();

  /**
   * `merged` leads from a label that is gone to the one in its place, and `formerNames` from old names to ids.
   * @param {Pick<Config, "merged" | "formerNames"> & {labels: {id: number, name: string}[]}} config
   */
  constructor({ labels, merged, formerNames }) {
    this.merged = new Map(Object.entries(merged));
    this.formerNames = new Map(Object.entries(formerNames));
    for (const { id, name } of labels) this.#learn(id, name);
  }

  /** @param {number} id @param {string} name */
  #learn(id, name) {
    while (this.#ids.has(name)) name += "′"; // a new label has taken a name that another had when the page opened
    this.#names.set(id, name);
    this.#ids.set(name, id);
    return name;
  }

  get ids() {
    return Object.fromEntries(this.#ids);
  }

  /** This page's name for what other work calls `name`. @param {string} name @param {LabelIds} ids those of that work */
  own(name, ids = {}) {
    const id = Object.hasOwn(ids, name) ? ids[name] : (this.#ids.get(name) ?? this.formerNames.get(name));
    if (id === undefined) return name;
    return this.#names.get(this.merged.get(`${id}`) ?? id) ?? this.#learn(id, name);
  }

  /** @param {Span[]} spans */
  idsIn(spans) {
    const used = new Set(spans.map((span) => span.label));
    return Object.fromEntries([...this.#ids].filter(([name]) => used.has(name)));
  }

  /**
   * A passage, a revision, a draft or a save, with this page's names. The first release's drafts have no ids.
   * @template {{spans: Span[], base?: Span[] | null, opinions?: Revision[], label_ids?: LabelIds}} T
   * @param {T} work @returns {T}
   */
  adopt(work) {
    /** @param {Span[]} spans */
    const renamed = (spans) => spans.map((span) => ({ ...span, label: span.label && this.own(span.label, work.label_ids) }));
    const [spans, base] = [renamed(work.spans), work.base && renamed(work.base)];
    const opinions = work.opinions && { opinions: work.opinions.map((opinion) => this.adopt(opinion)) };
    return { ...work, ...opinions, ...(base && { base }), spans, label_ids: this.idsIn([...spans, ...(base ?? [])]) };
  }
}
