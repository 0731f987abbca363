// The dialog that searches the graph by name or id, and how a concept is shown.
/** @import { Api } from "./api.js" */
import { format, gettext, ngettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { byId, element, fieldById } from "./dom.js";

/**
 * As in annotator/shapes/concepts.py.
 * @typedef {{id: string, name: string, type: string, aliases: string[], parents: {id: string, name: string}[],
 *   in_graph: boolean, remembered: boolean, declined: boolean}} Concept
 */

const PAUSE = 120; // milliseconds without typing before it searches
const LIKE_AN_ID = /^[^\s:]+:\S+$/;
const LONGEST_ID = 200;

const dialog = () => /** @type {HTMLDialogElement} */ (byId("concept-search"));

/** @param {Concept} concept */
export const titleOf = ({ name, type }) => [element("bdi", {}, name), type && " ", type && element("small", { dir: "auto" }, type)];

/** What tells it from its namesakes. @param {Concept} concept */
export function about({ id, type, aliases, parents, in_graph, remembered }) {
  const above = parents.map(({ name }) => name).filter((name) => name !== type);
  const facts = [
    id,
    remembered && gettext("linked before"),
    !in_graph && gettext("not in the graph"),
    above.length && format(gettext("under {parents}"), { parents: above.join("; ") }),
    aliases.length && format(gettext("also {aliases}"), { aliases: aliases.join("; ") }),
  ];
  const text = facts.filter(Boolean).join(" · ");
  return element("small", { class: "about", title: text }, text);
}

export class ConceptSearch {
  /** @type {Concept[]} */
  #results = [];
  #chosen = 0;
  /** The search for what is typed now. @type {Promise<void>} */
  #latest = Promise.resolve();
  #turn = 0;
  /** @type {(concept: Concept) => void} */
  #onPick = () => {};

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    byId("concept-query").addEventListener("input", () => (this.#latest = this.#look(PAUSE)));
    byId("concept-query").addEventListener("keydown", (event) => this.#onKey(event));
    // The page's keys wait while a field has the focus.
    dialog().addEventListener("close", () => dialog().open || fieldById("concept-query").blur());
  }

  /** @param {string} name @param {(concept: Concept) => void} onPick */
  open(name, onPick) {
    const field = fieldById("concept-query");
    this.#onPick = onPick;
    this.#show([], "");
    field.value = Array.from(name).slice(0, field.maxLength).join("");
    dialog().showModal();
    field.select();
    this.#latest = this.#look(0);
  }

  /** @param {number} pause */
  async #look(pause) {
    const [turn, query] = [++this.#turn, fieldById("concept-query").value.trim()];
    await new Promise((resume) => setTimeout(resume, pause));
    if (turn !== this.#turn) return;
    if (!query) return this.#show([], "");
    const reply = await this.api.call("GET", `${this.api.project}concepts/?${new URLSearchParams({ q: query })}`);
    if (turn !== this.#turn) return;
    if (reply.status !== 200) return this.#show([], reasonOf(reply));
    /** @type {Concept[]} */
    const found = reply.data;
    // A project may also use a vocabulary that its graph lacks.
    const isNewId = LIKE_AN_ID.test(query) && query.length <= LONGEST_ID && !found.some(({ id }) => id.toLowerCase() === query.toLowerCase());
    const asTyped = { id: query, name: gettext("This id, as it is typed"), type: "", aliases: [], parents: [], in_graph: false, remembered: false, declined: false };
    const tally = format(ngettext("{count} result", "{count} results", found.length), { count: found.length });
    this.#show(isNewId ? [asTyped, ...found] : found, found.length ? tally : gettext("Nothing in the graph is like it."));
  }

  /** @param {Concept[]} results @param {string} status */
  #show(results, status) {
    this.#results = results;
    byId("concept-status").textContent = status;
    const options = results.map((concept, index) =>
      element("li", { id: `concept-${index}`, role: "option", onclick: () => this.#take(index) }, element("span", {}, ...titleOf(concept)), about(concept)),
    );
    byId("concept-options").replaceChildren(...options);
    byId("concept-options").hidden = !options.length;
    byId("concept-query").setAttribute("aria-expanded", String(options.length > 0));
    this.#point(0);
  }

  /** @param {number} chosen */
  #point(chosen) {
    const options = [...byId("concept-options").children];
    this.#chosen = options.length ? (chosen + options.length) % options.length : 0;
    options.forEach((option, index) => option.setAttribute("aria-selected", String(index === this.#chosen)));
    byId("concept-query").setAttribute("aria-activedescendant", options[this.#chosen]?.id ?? "");
    options[this.#chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (step) return this.#point(this.#chosen + step);
    const turn = this.#turn;
    await this.#latest; // or a quick Enter would take a result of what was typed before
    if (turn === this.#turn) this.#take(this.#chosen);
  }

  /** @param {number} index */
  #take(index) {
    if (!this.#results[index] || !dialog().open) return;
    dialog().close();
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
    this.#onPick(this.#results[index]);
  }
}
