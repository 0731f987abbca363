// Saves wait here, on disk, and go out in order until the server has answered each.
import { call, persist, reasonOf } from "./api.js";
import { afterPaint } from "./dom.js";
import { Store } from "./store.js";

export class Outbox {
  #sending = null;
  #stamp = 0;

  // Listeners: onChange(), onTrouble(status or null), onSaved(save), onRefused(save, reason).
  constructor(scope, listeners) {
    this.store = new Store(`${scope}:save`);
    this.listeners = listeners;
    addEventListener("beforeunload", (event) => this.store.volatile && event.preventDefault());
  }

  get saves() {
    return this.store.keys().map((key) => this.store.get(key)).filter(Boolean);
  }

  add(save) {
    this.#stamp = Math.max(this.#stamp + 1, Date.now());
    this.store.set(`${this.#stamp}-${save.passage}`, save);
    this.flush();
  }

  // Resolves when nothing is left to send, which includes what a closed tab left behind.
  flush() {
    this.listeners.onChange();
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      if (this.store.keys().length) this.flush();
    });
    return this.#sending;
  }

  async #sendAll() {
    if (this.store.keys().length) await afterPaint();
    for (let key; (key = this.store.keys()[0]); ) {
      const save = this.store.get(key);
      const send = () => call("PUT", `passages/${save.passage}/annotation/`, save.body);
      const reply = save && (await persist(send, this.listeners.onTrouble));
      // Another tab may have sent it meanwhile, and then a refusal of our copy means nothing.
      if (reply && reply.status !== 200 && this.store.get(key)) this.listeners.onRefused(save, reasonOf(reply));
      this.store.remove(key);
      if (reply?.status === 200) this.listeners.onSaved(save);
      this.listeners.onChange();
    }
  }
}
