// The project's labels, and which one a click gives.
import { folded } from "../keyboard.js";
import { byId, element, fieldById } from "./dom.js";

const picker = () => /** @type {HTMLDialogElement} */ (byId("picker"));

export class Labels {
  /** @type {string | undefined} */
  current;
  /** @type {Label[]} */
  #matches = [];
  #chosen = 0;

  /** `onPick` hears a label's key or its typed name. @param {Label[]} labels @param {Record<"onPick" | "onButton", (name: string) => void>} hooks */
  constructor(labels, { onPick, onButton }) {
    this.all = labels;
    this.onPick = onPick;
    this.colours = new Map(labels.map(({ name, colour }) => [name, colour]));
    this.buttons = byId("labels").querySelectorAll("button");
    labels.forEach(({ name }, index) =>
      this.buttons[index].addEventListener("click", () => {
        this.show(name);
        onButton(name);
      }),
    );
    if (labels.length) this.show(labels[0].name);
    byId("label-query").addEventListener("input", () => this.#list(0));
    byId("label-query").addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Opens the list that is narrowed by typing, for projects with more labels than keys. */
  ask() {
    fieldById("label-query").value = "";
    this.#list(0);
    picker().showModal();
  }

  /** @param {number} chosen */
  #list(chosen) {
    const query = folded(fieldById("label-query").value.trim());
    /** @param {Label} label */
    const place = ({ name }) => folded(name).indexOf(query);
    this.#matches = this.all.filter((label) => place(label) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
    this.#chosen = (chosen + this.#matches.length) % this.#matches.length;
    const options = this.#matches.map(({ name, colour }, index) => {
      const attributes = { id: `option-${index}`, role: "option", "aria-selected": String(index === this.#chosen) };
      return element("li", { ...attributes, class: "label", style: `--label: ${colour}`, onclick: () => this.#take(index) }, name);
    });
    byId("label-options").replaceChildren(...options);
    byId("label-query").setAttribute("aria-activedescendant", options[this.#chosen]?.id ?? "");
    options[this.#chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (step) this.#list(this.#chosen + step);
    else this.#take(this.#chosen);
  }

  /** @param {number} index */
  #take(index) {
    if (!this.#matches[index]) return;
    picker().close();
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
    this.pick(this.#matches[index].name);
  }

  /** @param {string} key */
  withKey(key) {
    return this.all.find((label) => label.key === key)?.name;
  }

  /** @param {string} name */
  pick(name) {
    this.show(name);
    this.onPick(name);
  }

  /** @param {string} name */
  show(name) {
    this.current = name;
    const index = this.all.findIndex((label) => label.name === name);
    this.buttons.forEach((button, place) => button.setAttribute("aria-pressed", `${place === index}`));
    if (index < 0) return; // it was added or renamed after the page was loaded
    // With many labels the bar scrolls by itself, and the current one must stay in sight.
    const [bar, { offsetTop, offsetHeight }] = [byId("labels"), this.buttons[index]];
    bar.scrollTop = Math.min(offsetTop, Math.max(bar.scrollTop, offsetTop + offsetHeight - bar.clientHeight));
  }
}
