// The next passages, fetched ahead so that Enter never waits.
import { call, persist } from "./api.js";

const AHEAD = 2;

export class Queue {
  ahead = [];
  #fetching = null;
  #fresh = true;

  // `busy()` gives the ids that the page already holds.
  constructor({ project, skipped, busy, onTrouble }) {
    Object.assign(this, { project, skipped, busy, onTrouble });
  }

  // The next passage, or null when none is left.
  async take() {
    if (!this.ahead.length && this.#fetching) await this.#fetching;
    if (!this.ahead.length) await this.#fetchOne();
    return this.ahead.shift() ?? null;
  }

  async fill() {
    while (this.ahead.length < AHEAD && (await this.#fetchOne()));
  }

  forget(id) {
    this.ahead = this.ahead.filter((view) => view.id !== id);
  }

  // A save can change what is suggested elsewhere in its document.
  async refresh(documentId) {
    for (const old of this.ahead.filter((view) => view.document_id === documentId)) {
      const { status, data } = await call("GET", `passages/${old.id}/`);
      if (status === 200) this.ahead = this.ahead.map((view) => (view.id === old.id ? data : view));
    }
  }

  #fetchOne() {
    const request = () => {
      const exclude = [...new Set([...this.busy(), ...this.ahead.map((view) => view.id)])].slice(-500);
      return call("POST", `projects/${this.project}/next/`, { exclude, skipped: this.skipped, fresh: this.#fresh });
    };
    return (this.#fetching ??= persist(request, this.onTrouble).then(({ status, data }) => {
      this.#fetching = null;
      this.#fresh = false;
      if (status === 200 && !this.busy().includes(data.id)) this.ahead.push(data);
      return status === 200;
    }));
  }
}
