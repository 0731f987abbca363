// A short list beside a span or an arc, to choose from by key, by arrows or by mouse.
import { byId, element, targetOf } from "../dom.js";

/** @typedef {{text: string, key?: string, otherKeys?: string[], checked?: boolean, style?: string, run: () => void}} Item */

const SPARE_KEYS = "asdfghjklqwetyuiopzcvbnm";

export class Menu {
  /** @type {Item[]} */
  #items = [];
  #node = element("div", { id: "menu", role: "menu", hidden: true });

  constructor() {
    byId("sheet").append(this.#node);
    document.addEventListener("pointerdown", (event) => this.#node.contains(targetOf(event)) || this.close(), { capture: true });
  }

  get isOpen() {
    return !this.#node.hidden;
  }

  /** An item with no key is given a letter. @param {string} title @param {Item[]} items @param {DOMRect} beside */
  open(title, items, beside) {
    const spare = Array.from(SPARE_KEYS).filter((key) => !items.some((item) => item.key === key));
    this.#items = items.map((item) => ({ ...item, key: item.key || spare.shift() }));
    const rows = this.#items.map((item) => {
      const role = item.checked === undefined ? { role: "menuitem" } : { role: "menuitemcheckbox", "aria-checked": `${item.checked}` };
      const key = item.key && element("kbd", {}, item.key.toUpperCase());
      return element("div", { ...role, tabindex: -1, style: item.style, onclick: () => this.#take(item) }, element("bdi", {}, item.text), key);
    });
    const node = this.#node;
    node.replaceChildren(...rows);
    node.setAttribute("aria-label", title);
    node.hidden = false;
    const above = beside.top - 6 - node.offsetHeight; // where it leaves the spans under an arc in sight
    const top = above >= 0 ? above : Math.min(beside.bottom + 6, innerHeight - node.offsetHeight);
    node.style.top = `${scrollY + Math.max(0, top)}px`;
    node.style.left = `${scrollX + Math.max(0, Math.min(beside.left, document.documentElement.clientWidth - node.offsetWidth - 8))}px`;
    rows[Math.max(0, items.findIndex(({ checked }) => checked))].focus({ preventScroll: true });
  }

  close() {
    this.#node.hidden = true;
    this.#node.replaceChildren();
  }

  /** Any key that it has no use for closes it. @param {string} name */
  onKey(name) {
    const rows = /** @type {HTMLElement[]} */ ([...this.#node.children]);
    const at = rows.findIndex((row) => row === document.activeElement);
    if (name === "ArrowDown" || name === "ArrowUp") return rows.at((at + (name === "ArrowDown" ? 1 : -1)) % rows.length)?.focus();
    this.#take(name === "Enter" || name === " " ? this.#items[at] : this.#items.find(({ key, otherKeys }) => key === name || otherKeys?.includes(name)));
  }

  /** @param {Item | undefined} item */
  #take(item) {
    this.close();
    item?.run();
  }
}
