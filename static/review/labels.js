// The project's labels, and which one a click gives.
import { byId, element } from "./dom.js";

export class Labels {
  constructor(labels, onPick) {
    this.all = labels;
    this.onPick = onPick;
    this.colours = new Map(labels.map(({ name, colour }) => [name, colour]));
    this.buttons = [...byId("labels").querySelectorAll("[data-label]")];
    for (const button of this.buttons) button.addEventListener("click", () => this.pick(button.dataset.label));
    this.#show(labels[0]?.name);
    byId("label-query").addEventListener("input", () => this.#list(0));
    byId("label-query").addEventListener("keydown", (event) => this.#onKey(event));
  }

  // Opens the list that is narrowed by typing, for projects with more labels than keys.
  ask() {
    byId("label-query").value = "";
    this.#list(0);
    byId("picker").showModal();
  }

  #list(chosen) {
    const query = byId("label-query").value.trim().toLocaleLowerCase();
    const place = ({ name }) => name.toLocaleLowerCase().indexOf(query);
    this.matches = this.all.filter((label) => place(label) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
    this.chosen = (chosen + this.matches.length) % this.matches.length;
    const options = this.matches.map(({ name, colour }, index) => {
      const attributes = { id: `option-${index}`, role: "option", "aria-selected": String(index === this.chosen) };
      return element("li", { ...attributes, class: "label", style: `--label: ${colour}`, onclick: () => this.#take(index) }, name);
    });
    byId("label-options").replaceChildren(...options);
    byId("label-query").setAttribute("aria-activedescendant", options[this.chosen]?.id ?? "");
    options[this.chosen]?.scrollIntoView({ block: "nearest" });
  }

  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (event.isComposing || event.keyCode === 229 || step === undefined) return;
    event.preventDefault();
    if (step) this.#list(this.chosen + step);
    else this.#take(this.chosen);
  }

  #take(index) {
    if (!this.matches[index]) return;
    byId("picker").close();
    document.activeElement?.blur();
    this.pick(this.matches[index].name);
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
