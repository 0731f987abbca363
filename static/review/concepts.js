// Linking the focused span to a concept of the project's knowledge graph.
/** @import { Concept } from "./concept_search.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Page } from "./page.js" */
/** @import { Work } from "./work.js" */
import { format, gettext, ngettext, pgettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { ConceptSearch, about, titleOf } from "./concept_search.js";
import { button, element, reveal } from "./dom.js";
import { rangeOf, same } from "./ranges.js";

/** @typedef {Pick<Span, "concept" | "in_no_graph">} Link */

const LONGEST = 1000; // characters of a name that the server takes

/** What an abbreviation stands for, or "". @param {Work} work @param {Span} span */
function fullNameOf(work, span) {
  const pair = work.pairs.find(({ abbreviation }) => same(abbreviation, rangeOf(span)));
  return span.full_name ?? (pair && work.fullName(pair)) ?? "";
}

/** @type {(work: Work, span: Span) => string} */
const meaningOf = (work, span) => fullNameOf(work, span) || work.text(rangeOf(span));
/** @type {(a: Link, b: Link) => boolean} */
const sameLink = (a, b) => (a.concept || "") === (b.concept || "") && !a.in_no_graph === !b.in_no_graph;
/** @type {(work: Work, span: Span) => string} */
const placeOf = (work, span) => `${work.view.document_id} ${rangeOf(span)}`;

/**
 * The passage's other mentions of the span's name, as far as they have no link of their own.
 * @param {Work} work @param {Span} span @param {Set<string>} chosen the places that were linked one by one
 */
function followersOf(work, span, chosen) {
  /** @param {Span} one */
  const nameOf = (one) => meaningOf(work, one).toLowerCase().replace(/\s+/g, " ");
  const namesakes = work.spans.filter((one) => one !== span && one.label === span.label && nameOf(one) === nameOf(span));
  return namesakes.filter((one) => !chosen.has(placeOf(work, one)) && (one.suggested || sameLink(one, span) || sameLink(one, {})));
}

export class Concepts {
  /** By query; a string says why there are none. @type {Map<string, Concept[] | string | Promise<Concept[] | string>>} */
  #found = new Map();
  /** Those that were picked in a search, by id. @type {Map<string, Concept>} */
  #picked = new Map();
  /** @type {Set<string>} */
  #chosen = new Set();
  /** The passages with a new link that is not saved yet. @type {Set<number>} */
  #unsaved = new Set();
  /** @type {ConceptSearch | undefined} */
  #search;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {Work} work @param {Span} span */
  #candidates(work, span) {
    const [text, full_name] = [work.text(rangeOf(span)), fullNameOf(work, span)].map((name) => Array.from(name).slice(0, LONGEST).join(""));
    const query = String(new URLSearchParams({ text, full_name, label: span.label ?? "" }));
    const found = this.#found.get(query) ?? this.#ask(query);
    this.#found.set(query, found);
    return found;
  }

  /** @param {string} query @returns {Promise<Concept[] | string>} */
  async #ask(query) {
    const { api } = this.page;
    const asked = this.#found;
    const reply = await api.persist("GET", `${api.project}concepts/?${query}`);
    const found = reply.status === 200 ? reply.data : reasonOf(reply);
    asked.set(query, found);
    this.page.editor?.draw();
    return found;
  }

  /** The server has learned from it, so the candidates and suggestions in hand are out of date. @param {Save} save */
  saved(save) {
    if (!this.#unsaved.delete(save.passage)) return;
    this.#found = new Map();
    this.page.editor?.draw();
    this.page.hooks.onReturn();
  }

  /** The span that a key acts on. If there is none, it says why. @param {Editor} editor */
  #target(editor) {
    if (!this.page.config.graph) return this.page.say(gettext("Attach a knowledge graph on the Models page to link names."));
    return editor.focus?.label ? editor.focus : this.page.say(gettext("Label a name first, and then link it."));
  }

  /** The first candidate; pressed again, the next; after the last, none. @param {Editor} editor */
  async confirm(editor) {
    const span = this.#target(editor);
    if (!span) return;
    const found = await this.#candidates(editor.work, span);
    // The person may have gone on while the candidates were on their way.
    if (this.page.ready !== editor || !editor.work.spans.includes(span)) return;
    if (typeof found === "string" || !found.length) return this.page.say(gettext("There is no candidate. Press / to search the graph."));
    const ids = found.map(({ id }) => id);
    // A concept that a suggestion came with is confirmed before it is passed over.
    const confirms = span.suggested && span.concept;
    this.#link(editor, span, { concept: confirms || ids[ids.indexOf(span.concept ?? "") + 1] });
  }

  /** @param {Editor} editor */
  inNoGraph(editor) {
    const span = this.#target(editor);
    if (span) this.#link(editor, span, span.in_no_graph && !span.suggested ? {} : { in_no_graph: true });
  }

  /** @param {Editor} editor */
  search(editor) {
    const span = this.#target(editor);
    if (!span || !editor.mayEdit()) return;
    this.#search ??= new ConceptSearch(this.page.api);
    editor.select(editor.selection); // they have begun, so the passage must not be replaced behind the dialog
    this.#search.open(meaningOf(editor.work, span), (concept) => {
      if (this.page.ready !== editor) return this.page.say(gettext("This passage has just changed, so nothing was linked."));
      this.#picked.set(concept.id, concept);
      this.#link(editor, span, { concept: concept.id });
    });
  }

  /** @param {Editor} editor @param {Span} span @param {Link} link */
  #link(editor, span, { concept, in_no_graph }) {
    const { work } = editor;
    editor.change(() => {
      const followers = followersOf(work, span, this.#chosen);
      for (const one of followers) Object.assign(one, { concept, in_no_graph });
      this.#chosen.add(placeOf(work, span));
      this.#unsaved.add(work.view.id);
      const count = followers.length;
      const message = ngettext("The same for {count} other mention of this name in the passage.", "The same for {count} other mentions of this name in the passage.", count);
      this.page.say(count ? format(message, { count }) : "");
      return Object.assign(span, { concept, in_no_graph, suggested: false });
    });
    reveal(document.querySelector('.concepts [aria-pressed="true"]'));
  }

  /** @param {Editor} editor @param {Span} span */
  row(editor, span) {
    if (!this.page.config.graph || !span.label) return null;
    const found = this.#candidates(editor.work, span);
    const candidates = Array.isArray(found) ? found : [];
    const picked = candidates.some(({ id }) => id === span.concept) ? undefined : this.#picked.get(span.concept ?? "");
    const choices = [picked ?? [], candidates].flat().map((concept) => {
      const isChosen = concept.id === span.concept;
      const choose = () => this.#link(editor, span, isChosen ? {} : { concept: concept.id });
      const choice = element("button", { type: "button", onclick: choose, "aria-pressed": String(isChosen) }, ...titleOf(concept));
      return element("div", { class: "candidate" }, choice, about(concept));
    });
    const note = typeof found === "string" ? found : found instanceof Promise ? gettext("Looking…") : !choices.length && gettext("No name in the graph is like it.");
    const none = button(gettext("In no graph"), () => this.#link(editor, span, span.in_no_graph ? {} : { in_no_graph: true }), { "aria-pressed": String(!!span.in_no_graph) });
    none.append(" ", element("kbd", {}, "-"));
    return element(
      "li",
      { class: "concepts" },
      element("span", { class: "muted" }, pgettext("to a concept", "Link"), " ", element("kbd", {}, "C")),
      element(
        "div",
        { class: "candidates" },
        ...choices,
        element(
          "div",
          { class: "candidate" },
          element("button", { type: "button", "data-key": "/" }, gettext("Search"), " ", element("kbd", {}, "/")),
          none,
          element("small", {}, note || (candidates[0]?.declined && gettext("People have said that this name is in no graph."))),
        ),
      ),
    );
  }
}
