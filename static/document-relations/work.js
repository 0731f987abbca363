// What the server has of a document's relations, with this browser's draft laid over it. Nothing here touches the DOM.
/** @import { Api } from "../review/api.js" */
/** @import { Store } from "../review/store.js" */
import { reasonOf, refusalIn } from "../review/api.js";
import { keyOf, linksOf, relationOf, upToDate } from "./links.js";

const DONE = ["accepted", "finished", "settled"];

export class WholeWork {
  /** As the server last gave it. @type {WholeView | null} */
  view = null;
  /** @type {WholeLink[][]} */
  #earlier = [];
  #requests = 0;
  /** @type {Promise<void> | null} */
  #sending = null;
  onChange = () => {};

  /**
   * All tabs share one draft of a document.
   * @param {{document: number, title: string}} subject @param {Api} api @param {Store<WholeDraft>} drafts
   * @param {() => Promise<unknown>} spansSaved it waits for the passages that are on their way, whose spans the links may need
   */
  constructor(subject, api, drafts, spansSaved) {
    this.subject = subject;
    this.api = api;
    this.drafts = drafts;
    this.spansSaved = spansSaved;
    this.path = `documents/${subject.document}/relations/`;
  }

  get draft() {
    this.drafts.reread();
    return this.drafts.entries.find(([key]) => key === `${this.subject.document}`)?.[1];
  }

  /** @param {WholeDraft | undefined} draft */
  set draft(draft) {
    if (draft) this.drafts.set(`${this.subject.document}`, draft);
    else this.drafts.remove(`${this.subject.document}`);
    this.onChange();
  }

  get types() {
    return this.view?.types ?? [];
  }

  /** Those that are saved or suggested. */
  get #given() {
    return this.view ? linksOf(this.view.relations, this.view.entities, this.types) : [];
  }

  /** A type that is newer than the draft shows as the server has it. @returns {WholeLink[]} */
  get links() {
    const { draft, view } = this;
    if (!draft || !view) return this.#given;
    return upToDate([...draft.links, ...this.#given.filter((link) => !draft.types.includes(link.type))], view);
  }

  /** Whether other work was saved since the draft was begun. Accepting it would replace that unseen. */
  get isOvertaken() {
    const { draft, view } = this;
    return Boolean(draft && view && !draft.sending && (draft.revision !== view.revision || draft.ruling !== view.ruling));
  }

  /** What accepting speaks of. It leaves alone a type that needs nothing and was not edited, unless all are such. */
  get typesToAccept() {
    /** @type {(links: WholeLink[], type: WholeType) => string} */
    const said = (links, { id }) => `${links.flatMap((link) => (link.type === id ? keyOf(link, this.types) : [])).sort()}`;
    const [links, given] = [this.links, this.#given];
    const types = this.types.filter((type) => !DONE.includes(type.state) || said(links, type) !== said(given, type));
    return types.length ? types : this.types;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** Gives the reason if the server refuses. */
  async load() {
    const request = ++this.#requests;
    const reply = await this.api.persist("GET", this.path);
    if (reply.status !== 200) return reasonOf(reply);
    if (request === this.#requests) this.view = reply.data;
    this.onChange();
    return null;
  }

  /** @param {WholeLink[]} links @param {Partial<WholeDraft>} more */
  #keep(links, more = {}) {
    const { revision, ruling } = this.draft ?? /** @type {WholeView} */ (this.view);
    this.draft = { ...this.subject, revision, ruling, types: this.types.map(({ id }) => id), links, ...more };
  }

  /** Gives false, and changes nothing, while a save is on its way. @param {WholeLink[]} links */
  edit(links) {
    if (this.draft?.sending || !this.view) return false;
    this.#earlier.push(this.links);
    this.#keep(upToDate(links, this.view));
    return true;
  }

  /** @param {WholeLink} link @param {WholeLink[]} links */
  #without(link, links = this.links) {
    const key = keyOf(link, this.types);
    return links.filter((other) => keyOf(other, this.types) !== key);
  }

  /** @param {WholeLink} link */
  has(link) {
    const { links } = this;
    return this.#without(link, links).length < links.length;
  }

  /** @param {WholeLink} link */
  add(link) {
    return this.edit([...this.#without(link), link]);
  }

  /** @param {WholeLink} link */
  remove(link) {
    return this.edit(this.#without(link));
  }

  undo() {
    const links = this.draft?.sending ? undefined : this.#earlier.pop();
    if (links) this.#keep(links);
    return Boolean(links);
  }

  /** `undo` brings it back. */
  discard() {
    if (this.draft?.sending) return;
    this.#earlier.push(this.links);
    this.draft = undefined;
  }

  /** The person has chosen the draft over what was saved meanwhile. */
  keepDraft() {
    const { draft, view } = this;
    if (draft && view) this.draft = { ...draft, revision: view.revision, ruling: view.ruling, reason: undefined, refused: undefined };
  }

  /** @param {NonNullable<WholeDraft["sending"]>} sending */
  accept(sending) {
    if (this.draft?.sending || !this.view) return;
    const types = this.typesToAccept.map(({ id }) => id);
    this.#keep(this.links.filter((link) => types.includes(link.type)), { types, sending });
    return this.send();
  }

  /** A draft that was accepted, here or before the page was loaded. Sending one twice is harmless. */
  send() {
    return (this.#sending ??= this.#send().finally(() => (this.#sending = null)));
  }

  async #send() {
    const { draft } = this;
    if (!draft?.sending) return;
    await this.spansSaved();
    await this.load(); // for the entities that those spans have made
    // The server goes by the ids, so a type that is renamed meanwhile is still the same.
    /** @type {(id: number) => string} */
    const nameOf = (id) => this.types.find((type) => type.id === id)?.name ?? `#${id}`;
    const links = this.view ? upToDate(draft.links, this.view) : draft.links;
    const reply = await this.api.persist("PUT", this.path, () => ({
      revision: draft.revision,
      ruling: draft.ruling,
      relations: links.map((link) => relationOf(link, nameOf(link.type))),
      relation_ids: Object.fromEntries(draft.types.map((id) => [nameOf(id), id])),
      ...draft.sending,
    }));
    if (reply.status === 200) {
      this.#requests++; // an answer that is still on its way is older than this one
      this.view = reply.data;
    } else await this.load();
    // Another tab may have sent it too, and have begun a new draft since.
    if (JSON.stringify(this.draft) !== JSON.stringify(draft)) return this.onChange();
    this.draft = reply.status === 200 ? undefined : { ...draft, sending: undefined, ...refusalIn(reply) };
  }
}
