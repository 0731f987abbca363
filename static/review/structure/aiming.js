// Choosing a relation's far end by keyboard: each span that fits shows a key.
/** @import { Page } from "../page.js" */
/** @import { Anchor, Surroundings } from "./surroundings.js" */
import { format, gettext } from "../../i18n.js";
import { byId, element, reveal } from "../dom.js";
import { rangeOf } from "../ranges.js";
import { quoted } from "./wording.js";

const LETTERS = Array.from("asdfghjklqwertyuiopzxcvbnm");
const KEYS = [...LETTERS, ..."1234567890", ...LETTERS.map((letter) => `⇧${letter}`)];

export class Aiming {
  /** The span that it began on, and the types that it may use. @type {{span: Span, types: RelationType[]} | null} */
  #from = null;
  /** The open passage's first, and then the nearest. @type {Anchor[]} */
  #targets = [];
  /** The index of the first target that has a key, when there are more targets than keys. */
  #first = 0;
  /** The target that the arrows have reached. */
  #reached = -1;

  /** @param {Page} page @param {Surroundings} surroundings @param {(from: Anchor, to: Anchor, types: RelationType[]) => void} onChosen */
  constructor(page, surroundings, onChosen) {
    this.page = page;
    this.surroundings = surroundings;
    this.onChosen = onChosen;
  }

  get isOn() {
    return this.#from !== null;
  }

  /** @param {Span} span @param {RelationType[]} types */
  start(span, types) {
    this.#from = { span, types };
    [this.#first, this.#reached] = [0, -1];
    this.show();
  }

  stop() {
    if (!this.#from) return;
    this.#from = null;
    this.#clear();
    this.page.say("");
  }

  #clear() {
    byId("text").classList.remove("aiming");
    for (const old of byId("text").querySelectorAll(".aim")) old.remove();
    for (const mark of byId("text").querySelectorAll(".fitting")) mark.classList.remove("fitting", "reached");
  }

  /** Again whenever a passage has been painted anew, or the neighbours have come. */
  show() {
    if (!this.#from) return;
    const { span, types } = this.#from;
    const { open, drawn, scheme } = this.surroundings;
    if (!open || span !== this.page.editor?.focus) return this.stop();
    this.#clear();
    /** @param {Anchor} anchor */
    const distance = (anchor) => (anchor.block === open ? 0 : Math.abs(anchor.span.start - span.start));
    const anchors = drawn.flatMap((block) => block.work.spans.map((other) => ({ block, span: other })));
    this.#targets = anchors.filter((to) => to.span !== span && scheme.waysBetween(span.label, to.span.label, types).types.length).sort((a, b) => distance(a) - distance(b));
    byId("text").classList.add("aiming");
    this.#targets.forEach((target, index) => {
      const [marks, key] = [target.block.marks.get(target.span) ?? [], KEYS[index - this.#first]];
      for (const mark of marks) mark.classList.add("fitting", ...(index === this.#reached ? ["reached"] : []));
      if (key) marks.at(-1)?.querySelector(":scope > .tag")?.append(element("i", { class: "aim", "data-text": key.toUpperCase() }));
    });
    const values = { text: quoted(open.work.text(rangeOf(span))), type: types[0].name, advice: this.#advice };
    this.page.say(format(types.length === 1 ? this.#byOneType : this.#byAnyType, values));
  }

  get #byOneType() {
    return this.#targets.length ? gettext("Relating {text} by {type}: {advice}") : gettext("No span in sight can be related to {text} by {type}. Esc cancels.");
  }

  get #byAnyType() {
    return this.#targets.length ? gettext("Relating {text}: {advice}") : gettext("No span in sight can be related to {text}. Esc cancels.");
  }

  get #advice() {
    const reached = this.#targets[this.#reached];
    if (reached) return format(gettext("Enter takes {text}, {label}. Esc cancels."), { text: quoted(reached.block.work.text(rangeOf(reached.span))), label: reached.span.label });
    return this.#targets.length > KEYS.length
      ? gettext("press the key on the other span, click it, or use ↑ ↓ and Enter. Space gives keys to spans further off. Esc cancels.")
      : gettext("press the key on the other span, click it, or use ↑ ↓ and Enter. Esc cancels.");
  }

  /** @param {string} name @param {boolean} isShifted */
  onKey(name, isShifted) {
    const count = this.#targets.length;
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[name];
    const index = KEYS.indexOf(isShifted && LETTERS.includes(name) ? `⇧${name}` : name);
    if (name === "Escape" || !count) return this.stop();
    if (name === "Enter" || index >= 0) return this.choose(this.#targets[index >= 0 ? this.#first + index : this.#reached]);
    if (step) this.#reached = (Math.max(this.#reached, step > 0 ? -1 : 0) + step + count) % count;
    else if (name === " ") this.#first = this.#first + KEYS.length < count ? this.#first + KEYS.length : 0;
    else return;
    this.show();
    const { block, span } = this.#targets[step ? this.#reached : this.#first];
    reveal(block.marks.get(span)?.[0] ?? null);
  }

  /** @param {Anchor | undefined} to */
  choose(to) {
    const [from, { open }] = [this.#from, this.surroundings];
    if (!from || !open || !to) return;
    this.stop();
    if (to.span !== from.span) this.onChosen({ block: open, span: from.span }, to, from.types);
  }
}
