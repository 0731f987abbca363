// Guidelines in the editor. The page loads this when someone first opens them, makes an example or settles a conflict.
/** @import { Editor } from "../review/editor.js" */
/** @import { Page } from "../review/page.js" */
import { gettext } from "../i18n.js";
import { byId, element } from "../review/dom.js";
import { fragment } from "./fragments.js";
import { Marking } from "./marking.js";

const FRESH = 30_000; // milliseconds for which what was fetched is shown again

export class Guide {
  /** By their address. @type {Map<string, {html: Promise<string | null>, fetched: number}>} */
  #panels = new Map();
  /** @type {Promise<string | null> | undefined} */
  #shown;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.marking = new Marking(page, () => this.refresh());
    const href = byId("at-hand").dataset.style;
    if (!document.querySelector(`link[href="${href}"]`)) document.head.append(element("link", { rel: "stylesheet", href }));
  }

  /** While the panel is open, after any change of passage, focus or current label. */
  async show() {
    const address = this.#address;
    let panel = this.#panels.get(address);
    if (!panel || Date.now() - panel.fetched > FRESH) this.#panels.set(address, (panel = { html: fragment(address), fetched: Date.now() }));
    if (panel.html === this.#shown) return;
    const html = await (this.#shown = panel.html);
    if (html === null) this.#panels.delete(address);
    if (panel.html !== this.#shown) return;
    const target = byId("at-hand");
    if (html === null) target.textContent = gettext("The guidelines could not be fetched.");
    else target.innerHTML = html;
  }

  /** Once the examples that the person may see have changed. */
  refresh() {
    this.#panels.clear();
    this.page.panels.followWork();
  }

  get #address() {
    const { editor, labels, names, structure, config } = this.page;
    const type = config.relationTypes?.find(({ name }) => name === structure?.relating.link?.relation.label);
    const label = editor?.focus?.label ?? labels.current;
    const query = type ? `type=${type.id}` : `label=${(label && names.ids[label]) || 0}`;
    return `${byId("at-hand").dataset.from}?${query}`;
  }

  /** @param {Editor | null} editor @param {"example" | "counter"} kind */
  mark(editor, kind) {
    return this.marking.mark(editor, kind);
  }

  /** @param {Editor} editor that has just settled a conflict */
  offer(editor) {
    return this.marking.offer(editor);
  }
}
