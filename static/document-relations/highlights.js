// Marks the mentions of some entities in the document's text, again whenever a passage is drawn.
import { inside } from "../review/ranges.js";

export class Highlights {
  /** @type {Partial<Record<"head" | "tail", WholeEntity>>} */
  #ends = {};

  /** @param {HTMLElement} text */
  constructor(text) {
    this.text = text;
    new MutationObserver(() => (this.#ends.head || this.#ends.tail) && this.#draw()).observe(text, { childList: true, subtree: true });
  }

  /** @param {WholeEntity} [head] @param {WholeEntity} [tail] */
  show(head, tail) {
    if (head === this.#ends.head && tail === this.#ends.tail) return;
    this.#ends = { head, tail };
    this.#draw();
  }

  #draw() {
    for (const piece of this.text.querySelectorAll("[data-mention]")) piece.removeAttribute("data-mention");
    const ends = Object.entries(this.#ends).filter(([, entity]) => entity);
    for (const piece of ends.length ? this.text.querySelectorAll("mark [data-start]") : []) {
      const { start, end } = /** @type {HTMLElement} */ (piece).dataset;
      const [side] = ends.find(([, { mentions }]) => mentions.some((mention) => inside(mention, [Number(start), Number(end)]))) ?? [];
      if (side) piece.setAttribute("data-mention", side);
    }
  }
}
