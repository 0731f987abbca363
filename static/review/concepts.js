// What the project's knowledge graph offers for the focused span.
import { call } from "./api.js";
import { button, element } from "./dom.js";
import { rangeOf } from "./work.js";

export class Concepts {
  #found = new Map(); // by query: the candidates, or a promise of them

  constructor(page) {
    this.page = page;
  }

  #candidates({ work, focus }) {
    const full = work.pairs.find((pair) => pair.abbreviation[0] === focus.start)?.full;
    const name = focus.full_name ?? (full && full[0] >= work.range[0] ? work.text(full) : "");
    const query = String(new URLSearchParams({ text: work.text(rangeOf(focus)), full_name: name }));
    if (!this.#found.has(query)) {
      const asked = call("GET", `projects/${this.page.config.project}/concepts/?${query}`).then(({ status, data }) => {
        this.#found.set(query, status === 200 ? data : []);
        this.page.editor?.draw();
        return this.#found.get(query);
      });
      this.#found.set(query, asked);
    }
    return this.#found.get(query);
  }

  // The first candidate; pressed again, the next; after the last, none.
  async confirm(editor) {
    const span = editor.focus;
    if (!this.page.config.graph) return this.page.say("Attach a knowledge graph on the Models page to link names.");
    if (!span?.label) return;
    const ids = (await this.#candidates(editor)).map(({ id }) => id);
    this.#link(editor, span, ids[ids.indexOf(span.concept) + 1]);
  }

  #link(editor, span, concept) {
    editor.change(() => Object.assign(span, { concept, suggested: false }));
  }

  row(editor) {
    const span = editor.focus;
    const found = this.page.config.graph && span?.label && this.#candidates(editor);
    if (!found?.length) return null;
    const choices = found.map(({ id, name, type }) => {
      const chosen = id === span.concept;
      const choice = button(name, () => this.#link(editor, span, chosen ? undefined : id), { title: id, "aria-pressed": String(chosen) });
      if (type) choice.append(" ", element("small", {}, type));
      return choice;
    });
    return element("li", { class: "concepts" }, element("span", { class: "muted" }, "Link ", element("kbd", {}, "C")), ...choices);
  }
}
