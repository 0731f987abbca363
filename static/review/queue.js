// The next passages, fetched ahead so that Enter never waits.
/** @import { Api } from "./api.js" */
import { reasonOf } from "./api.js";

const AHEAD = 2;
const MOST_EXCLUDED = 500;
const PLAIN_QUEUES = ["", "finishing", "search", "skipped"]; // the others ask for a second look at finished work

export class Queue {
  /** @type {View[]} */
  ahead = [];
  /** Why the server gave no passage, if that was not because none is left. */
  refusal = "";
  /** @type {Promise<boolean> | null} */
  #fetching = null;
  #fresh = true;
  #after = 0;

  /** @param {Pick<Api, "call" | "persist" | "project">} api @param {Pick<Config, "queue" | "search" | "change" | "declaration">} config @param {() => number[]} busy gives the ids that the page holds */
  constructor(api, config, busy) {
    this.api = api;
    this.config = config;
    this.busy = busy;
  }

  /** Whether the server keeps its passages for this person. */
  get leases() {
    return !this.config.queue || this.config.queue === "finishing";
  }

  /** Resolves once no passage is on its way. */
  get settled() {
    return this.#fetching;
  }

  /** Resolves when so many are in hand, or no more can be had. */
  async fill(count = AHEAD) {
    while (this.ahead.length < count && (await this.#fetchOne()));
  }

  /** @param {(view: View) => boolean} isGone */
  forget(isGone) {
    this.ahead = this.ahead.filter((view) => !isGone(view));
  }

  /** The passage as it is now, with what only its queue knew of it. It is null if it has gone. @param {View} old @returns {Promise<View | null>} */
  async renewed(old) {
    const { status, data, trouble } = await this.api.call("GET", `passages/${old.id}/`);
    if (status !== 200) return status === 404 && !trouble ? null : old;
    const { queue = "" } = this.config;
    // A reviewer who holds a disputed passage is shown its opinions only by the queue of conflicts.
    const isSameDispute = queue === "conflicts" && !data.opinions && data.open && data.ruling === old.ruling && data.revision === old.revision;
    if (isSameDispute) return old;
    return PLAIN_QUEUES.includes(queue) ? data : { ...data, reason: old.reason, doubt: old.doubt, unasked: old.unasked && data.unasked };
  }

  /** Fetches again what is in hand and `isStale`. @param {(view: View) => boolean} isStale */
  async refresh(isStale) {
    for (const old of this.ahead.filter(isStale)) {
      const fresh = await this.renewed(old);
      this.ahead = this.ahead.flatMap((view) => (view.id === old.id ? (fresh ?? []) : view));
    }
  }

  get #excluded() {
    return [...new Set([...this.busy(), ...this.ahead.map((view) => view.id)])].slice(-MOST_EXCLUDED);
  }

  #fetchOne() {
    const { api } = this;
    const { queue, search, change, declaration } = this.config;
    const body = () => ({ exclude: this.#excluded, ...(this.leases ? { ...(queue && { queue }), fresh: this.#fresh } : { queue, search, change, declaration, after: this.#after }) });
    return (this.#fetching ??= api.persist("POST", `${api.project}next/`, body).then((reply) => {
      const { status, data } = reply;
      this.#fetching = null;
      this.#fresh = false;
      this.refusal = status === 200 || status === 204 ? "" : reasonOf(reply);
      if (status !== 200) return false;
      this.#after = data.id;
      if (data.model_version) this.refresh((view) => view.model_version !== data.model_version && !view.held_out);
      if (!this.#excluded.includes(data.id)) this.ahead.push(data);
      return true;
    }));
  }
}
