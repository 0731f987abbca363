// The project's labels, and which one a click gives.
import { byId } from "./dom.js";

export class Labels {
  constructor(labels, onPick) {
    this.all = labels;
    this.onPick = onPick;
    this.colours = new Map(labels.map(({ name, colour }) => [name, colour]));
    this.buttons = [...byId("labels").querySelectorAll("[data-label]")];
    for (const button of this.buttons) button.addEventListener("click", () => this.pick(button.dataset.label));
    this.#show(labels[0]?.name);
  }

  withKey(key) {
    return this.all.find((label) => label.key === key)?.name;
  }

  pick(name) {
    this.#show(name);
    this.onPick(name);
  }

  #show(name) {
    this.current = name;
    for (const button of this.buttons) button.setAttribute("aria-pressed", button.dataset.label === name);
  }
}
