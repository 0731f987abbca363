// The count of accepted passages. It runs ahead of the server, and asks again after whatever it cannot count.
/** @import { Page } from "./page.js" */
import { byId, figure } from "./dom.js";

export class Progress {
  #bar = /** @type {HTMLProgressElement} */ (byId("progress"));
  #counted = 0;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {View} view as it was before it was accepted */
  count(view) {
    if (view.accepted) return;
    this.#counted++;
    this.#show(this.#bar.value + 1);
  }

  async refresh() {
    const { api, states } = this.page;
    await states.flush();
    const before = this.#counted;
    const { status, data } = await api.call("GET", `${api.project}progress/`);
    if (status !== 200) return;
    this.#bar.max = data.passages || 1;
    byId("total").textContent = figure(data.passages);
    this.#show(data.accepted + this.#counted - before);
  }

  /** @param {number} accepted */
  #show(accepted) {
    this.#bar.value = accepted; // which never reads as more than the total
    byId("done").textContent = figure(this.#bar.value);
  }
}
