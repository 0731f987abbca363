// The one owner of work that the server does not have yet, and so of each passage's state. No DOM here.
//
//   clean ──edit──▶ edited ──Enter──▶ sending ──200──▶ saved
//                     ▲                  └──4xx──▶ refused, or in conflict if other work was saved meanwhile
//                     └────────── edit, or choose a version ──┘
//
// A page holds views only as the server gave them. `open` lays saves and drafts over one.
/** @import { Api } from "./api.js" */
/** @import { LabelNames } from "./names.js" */
/** @import { Scheme } from "./structure/scheme.js" */
import { format, gettext } from "../i18n.js";
import { refusalIn, whyRefused } from "./api.js";
import { Outbox } from "./outbox.js";
import { overlap, rangeOf, same } from "./ranges.js";
import { Store } from "./store.js";
import { commonGround, isStale, remainders, savedSpans, sayTheSame } from "./versions.js";
import { Work } from "./work.js";

/** @type {(save: Save) => boolean} */
const isBare = (save) => save.body.pairs === undefined;

export class PassageStates {
  /** @type {Map<number, [string, Save]>} */
  #confirmed = new Map(); // by passage: the last save that the server took from this tab
  /** @type {Map<string, Save>} */
  #watched = new Map(); // the saves that were waiting at the last look

  onChange = () => {};
  /** @type {(save: Save) => void} */
  onSaved = () => {};
  /** A save has gone without this tab hearing that it was taken. @type {(save: Save) => void} */
  onStale = () => {};

  /**
   * A page that shows no passage needs no `names`, and a project with no relation types or attributes has no `scheme`.
   * @param {string} scope @param {Pick<Api, "persist">} api @param {{names?: LabelNames, scheme?: Scheme, pause?: () => Promise<unknown>}} options
   */
  constructor(scope, api, { names, scheme, pause = async () => {} } = {}) {
    this.names = names;
    this.scheme = scheme;
    /** @type {Store<Draft>} */
    this.drafts = new Store(`${scope}:draft`);
    /** @type {Store<{document: number, verdicts: Verdict[]}>} */
    this.overruled = new Store(`${scope}:overruled`);
    /** The relations of whole documents that are not saved. The document view's panel writes and sends them. @type {Store<{document: number, title: string} & Refusal>} */
    this.relationDrafts = new Store(`${scope}:document-relations`);
    this.outbox = new Outbox(scope, {
      send: (save) => api.persist("PUT", `passages/${save.passage}/annotation/`, () => save.body),
      onAnswer: (key, save, reply) => this.#answered(key, save, reply),
      pause,
    });
  }

  /** How much is in each of the states that are not safe on the server. All is saved when each is 0. */
  get counts() {
    const refused = this.drafts.entries.filter(([, draft]) => draft.reason).length;
    return { sending: this.outbox.entries.length, refused, edited: this.drafts.entries.length - refused };
  }

  /** Whether closing the page would lose something. */
  get volatile() {
    return this.outbox.volatile || this.drafts.volatile || this.relationDrafts.volatile;
  }

  /** @param {View} held */
  open(held) {
    return new Sitting(this, held);
  }

  /** @param {View} view @returns {Work} */
  workOn(view) {
    return this.scheme?.workOn(view) ?? new Work(view);
  }

  flush() {
    this.sync();
    return this.outbox.flush();
  }

  /** Takes in whatever has changed, here or in another tab, and tells the page. */
  sync() {
    this.drafts.reread();
    this.outbox.reread();
    this.overruled.reread();
    this.relationDrafts.reread();
    const before = this.#watched;
    this.#watched = new Map(this.outbox.entries);
    this.onChange();
    for (const [key, save] of before) if (!this.#watched.has(key)) this.onStale(save);
  }

  /** @param {string} key */
  discard(key) {
    this.drafts.remove(key);
    this.sync();
  }

  /** Of the verdicts that a save overruled. @param {string} key */
  dismiss(key) {
    this.overruled.remove(key);
    this.sync();
  }

  /** Stores a draft beside any others. @param {number | string} passage @param {Draft} draft */
  keep(passage, draft) {
    let key = `${passage}`;
    for (let stamp = Date.now(); this.drafts.has(key); stamp++) key = `${passage}-${stamp}`;
    this.drafts.set(key, draft);
    return key;
  }

  /** By their place in the document, since passages are joined and split. @param {View} view */
  draftsOn(view) {
    return this.drafts.entries.filter(([, draft]) => draft.document === view.document_id && overlap(draft.range, rangeOf(view)));
  }

  /** The newest save from this browser that `held` does not show yet. @param {View} held */
  saveOn(held) {
    /** @param {[string, Save]} entry */
    const fits = ([, save]) => save.passage === held.id && same(rangeOf(save.body), rangeOf(held));
    const confirmed = this.#confirmed.get(held.id);
    const isNews = confirmed && fits(confirmed) && confirmed[1].body.revision >= held.revision;
    return this.outbox.entries.findLast(fits) ?? (isNews ? confirmed : undefined);
  }

  /** The view as it will be once the server has this browser's saves. @param {View} held @returns {View} */
  present(held) {
    const [follows, save] = this.saveOn(held) ?? [];
    if (!save) return held;
    const { revision, status, spans, pairs = [], relations = held.relations } = this.names?.adopt(save.body) ?? save.body;
    const content = !isBare(save) && { spans, pairs, relations, mentions: save.mentions ?? held.mentions, suggested: false };
    const standing = status === "accepted" && { accepted: true, unasked: null, opinions: undefined, doubt: undefined, verdicts: held.verdicts && [] };
    return { ...held, ...content, ...standing, status, revision: revision + 1, follows };
  }

  /** @param {string} key @param {Save} save @param {Reply} reply */
  #answered(key, save, reply) {
    this.outbox.reread();
    this.drafts.reread();
    if (reply.status === 200) {
      this.#confirmed.set(save.passage, [key, save]);
      this.#watched.delete(key);
      if (reply.data?.overruled) this.overruled.set(key, { document: save.document, verdicts: reply.data.overruled });
    } else if (this.outbox.has(key)) {
      // If it has gone, another tab has sent it, and a refusal of this copy means nothing.
      this.#turnIntoDraft(key, save, refusalIn(reply));
    }
    this.outbox.remove(key);
    this.sync();
    if (reply.status === 200) this.onSaved(save);
  }

  /**
   * Later saves and drafts took this one for granted. They name a revision that someone else's work may now have,
   * so none is sent: the newest becomes a draft on the ground that the refused one stood on.
   * @param {string} key @param {Save} refused @param {Refusal} refusal
   */
  #turnIntoDraft(key, refused, refusal) {
    const chain = new Map([[key, refused]]);
    for (const [later, save] of this.outbox.entries) {
      if (save.follows === undefined ? save.passage === refused.passage : chain.has(save.follows ?? "")) chain.set(later, save);
    }
    const ground = { revision: refused.body.revision, base: refused.base, base_structure: refused.base_structure, follows: null, ...refusal };
    const [keys, newest] = [[...chain.keys()], [...chain.values()].findLastIndex((save) => !isBare(save))];
    let isSuperseded = false;
    for (const [draftKey, draft] of this.drafts.entries) {
      const isOfFirstRelease = draft.follows === undefined && draftKey === `${refused.passage}`;
      const parent = isOfFirstRelease ? keys.length - 1 : keys.indexOf(draft.follows ?? "");
      if (parent < 0) continue;
      this.drafts.set(draftKey, { ...draft, ...ground, label_ids: { ...refused.body.label_ids, ...draft.label_ids } });
      isSuperseded ||= parent >= newest;
    }
    if (newest >= 0 && !isSuperseded) {
      const { document, text, mentions, body } = [...chain.values()][newest];
      const { spans, pairs = [], relations, label_ids, relation_ids, attribute_ids } = body;
      const ids = { label_ids, relation_ids, attribute_ids };
      this.keep(refused.passage, { ...ground, document, range: rangeOf(body), text, spans, pairs, relations, mentions, ...ids });
    }
    // The refused one last, or another tab might send what follows it.
    for (const later of keys.slice(1)) this.outbox.remove(later);
  }
}

/** One look at a passage. It changes only the drafts that it opened with, so another tab's are never overwritten. */
export class Sitting {
  #states;
  #drafts;
  /** What is saved and what is drafted, if they are rivals. @type {Choice[]} */
  versions = [];
  /** Whether one of the `versions` has yet to be chosen. */
  undecided = false;

  /** @param {PassageStates} states @param {View} held */
  constructor(states, held) {
    this.#states = states;
    this.#drafts = states.draftsOn(held);
    this.held = held;
    this.view = states.present(held);
    this.work = states.workOn(commonGround(this.view));
    const drafts = this.#drafts.map(([, draft]) => states.names?.adopt(draft) ?? draft);
    const mine = this.#readings(drafts);
    const saved = this.#withDrafts([]);
    const isBehind = drafts.some((draft) => isStale(draft, this.view) || states.scheme?.isStale(draft, this.view)) && !sayTheSame(mine[0], saved);
    if (isBehind || mine.length > 1) {
      /** @param {number} index */
      const title = (index) => (mine.length > 1 ? format(gettext("Your draft {number}"), { number: index + 1 }) : gettext("Your draft"));
      this.versions = [{ ...saved, title: this.view.suggested ? gettext("Suggested") : gettext("Saved") }, ...mine.map((one, index) => ({ ...one, title: title(index) }))];
      this.undecided = true;
    } else if (drafts.length) this.work.overlay(mine[0]);
  }

  /** Drafts of different parts add up, and those of the same text are alternatives. @param {Draft[]} drafts */
  #readings(drafts) {
    const rivals = drafts.filter((draft) => drafts.some((other) => other !== draft && overlap(draft.range, other.range)));
    const rest = drafts.filter((draft) => !rivals.includes(draft));
    const all = rivals.length ? rivals.map((rival) => this.#withDrafts([...rest, rival])) : [this.#withDrafts(rest)];
    return all.filter((one, index) => all.findIndex((other) => sayTheSame(one, other)) === index);
  }

  /** @param {Draft[]} drafts */
  #withDrafts(drafts) {
    if (!drafts.length) return this.work.content;
    const work = this.#states.workOn(this.work.view);
    for (const draft of drafts) work.overlay(draft);
    return work.content;
  }

  /** @returns {State} */
  get state() {
    const { view } = this;
    if (this.undecided) return "conflict";
    if (this.hasDraft) return this.refusal ? "refused" : "edited";
    if (this.#states.outbox.entries.some(([key]) => key === view.follows)) return "sending";
    if (view.opinions) return "conflict";
    return view.status === "accepted" || view.status === "skipped" ? "saved" : "clean";
  }

  get hasDraft() {
    return this.#drafts.length > 0;
  }

  get refusal() {
    return this.#drafts.map(([, draft]) => whyRefused(draft)).find(Boolean);
  }

  /** Whether a refusal or another tab has changed what it rests on. The passage must then be opened again. */
  get outdated() {
    const drafts = this.#states.draftsOn(this.held);
    const isChanged = drafts.length !== this.#drafts.length || drafts.some(([, draft], index) => draft !== this.#drafts[index][1]);
    return isChanged || this.#states.saveOn(this.held)?.[0] !== this.view.follows;
  }

  /** @returns {Lineage} */
  get #lineage() {
    return { base: savedSpans(this.view), base_structure: this.#states.scheme?.savedIn(this.view), follows: this.view.follows ?? null };
  }

  /** Makes the work as it now is the passage's only draft, or leaves none if nothing has been changed. */
  remember() {
    const { view, work } = this;
    this.#replaceDrafts(() => {
      if (!work.edited) return;
      const label_ids = this.#states.names?.idsIn([...work.spans, ...view.spans]);
      const place = { document: view.document_id, range: work.range, text: view.text };
      return this.#states.keep(view.id, { ...place, revision: view.revision, ...work.content, ...this.#lineage, label_ids, ...this.#states.scheme?.idsFor(work) });
    });
  }

  discard() {
    this.#replaceDrafts(() => undefined);
  }

  /** Queues a save in the place of the drafts, which ends the sitting. @param {Save["body"]} body */
  send(body) {
    const { id, document_id, text } = this.view;
    this.#replaceDrafts(() => void this.#states.outbox.add({ passage: id, document: document_id, text, mentions: this.work.mentions, ...this.#lineage, body }));
    this.#states.outbox.flush();
  }

  /** @param {() => string | undefined} write gives the key of a draft that it has made */
  #replaceDrafts(write) {
    const states = this.#states;
    states.drafts.reread();
    const own = this.#drafts.filter(([, draft]) => states.drafts.entries.some(([, stored]) => stored === draft));
    for (const [key, draft] of own) {
      for (const rest of remainders(draft, rangeOf(this.view))) states.keep(this.view.id, rest);
      states.drafts.remove(key);
    }
    const written = write();
    this.#drafts = states.drafts.entries.filter(([key]) => key === written);
    this.undecided = false;
    states.sync();
  }
}
