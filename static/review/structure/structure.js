// Relations and attributes in the editor: their keys and buttons, and what the page asks of them.
// A project that declares neither never loads this folder.
/** @import { Editor } from "../editor.js" */
/** @import { Page } from "../page.js" */
/** @import { Sitting } from "../states.js" */
import { format, gettext, ngettext } from "../../i18n.js";
import { nameOf } from "../../keyboard.js";
import { byId, element, fill, listed, targetOf } from "../dom.js";
import { rangeOf } from "../ranges.js";
import { Aiming } from "./aiming.js";
import { hueOf } from "./arcs.js";
import { listenToDrags } from "./dragging.js";
import { Menu } from "./menu.js";
import { Picture, showValues } from "./picture.js";
import { Relating, workOf } from "./relating.js";
import { relationRow, valueFields } from "./rows.js";
import { Scheme } from "./scheme.js";
import { Surroundings } from "./surroundings.js";
import { entry, inWords, valuesOf } from "./values.js";
import { casualties, differences, quoted, summary } from "./wording.js";

export { Scheme };

const CASUALTIES_SHOWN = 4;
const BROWSERS_OWN = /^(Shift|Control|Alt|Meta|CapsLock|AltGraph|F\d+|Page(Up|Down)|Home|End)$/;
/** What must come before each purpose. */
const FIRST_STEPS = {
  relate: { label: gettext("Label the span first, and then relate it."), focus: gettext("Focus a span with ↑ ↓ or a click, and then relate it.") },
  change: { label: gettext("Label the span first, and then change its attribute."), focus: gettext("Focus a span with ↑ ↓ or a click, and then change its attribute.") },
  choose: { label: gettext("Label the span first, and then choose a value."), focus: gettext("Focus a span with ↑ ↓ or a click, and then choose a value.") },
};

export class Structure {
  /** @type {Editor | null} */
  #editor = null;
  /** @type {Set<string>} */
  #doubtsSeen = new Set();
  /** What was last said, and the state that it was true of. */
  #told = { text: "", state: "" };

  /** @param {Page} page @param {Scheme} scheme */
  constructor(page, scheme) {
    this.page = page;
    this.scheme = scheme;
    this.menu = new Menu();
    /** @type {Surroundings} */
    this.surroundings = new Surroundings(page, scheme, () => page.editor?.draw());
    /** @type {Relating} */
    this.relating = new Relating(this);
    this.aiming = new Aiming(page, this.surroundings, (from, to, types) => this.relating.relate(from, to, types));
    this.picture = scheme.types.length ? new Picture(this.surroundings, scheme, () => this.relating.selected) : undefined;
    if (this.picture) listenToDrags(this);
    document.addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
    this.#listenToButtons();
  }

  /** Before the open passage is painted. @param {Editor} editor */
  redrawn(editor) {
    if (editor !== this.#editor) {
      const isAnother = editor.sitting.held !== this.#editor?.sitting.held;
      this.#editor = editor;
      this.#doubtsSeen.clear();
      this.menu.close();
      this.relating.opened(editor);
      if (isAnother) this.surroundings.centreOn(editor.sitting.held);
    }
    this.surroundings.add(editor.target, editor.sitting);
    if (editor.focus || editor.selection || editor.cursor !== null || !this.relating.link) this.relating.selected = null;
    if (this.#told.text && byId("hint").textContent === this.#told.text && this.#state !== this.#told.state) this.tell("");
    this.#showCasualties(editor);
  }

  /** Says something until an edit, an undo or another selection may have made it untrue. @param {string} text */
  tell(text) {
    this.page.say(text);
    this.#told = { text, state: this.#state };
  }

  get #state() {
    return JSON.stringify([this.page.editor?.work.parts, this.page.editor?.focus, this.relating.selected]);
  }

  /** @param {Editor} editor */
  #showCasualties(editor) {
    const lost = casualties(workOf(editor), this.surroundings.openLinks);
    const count = lost.length - CASUALTIES_SHOWN + 1;
    const others = format(ngettext("So it is with {count} other.", "So it is with {count} others.", count), { count });
    const sentences = lost.length > CASUALTIES_SHOWN ? [...lost.slice(0, CASUALTIES_SHOWN - 1), others] : lost;
    const added = this.scheme.addedSince(editor.sitting.held);
    if (added.length) sentences.push(format(gettext("Reload the page to label what the project has added since it opened: {names}."), { names: listed(added) }));
    // Only when it changes, so that it is not announced again.
    if (byId("casualties").textContent !== sentences.join("")) fill(byId("casualties"), ...sentences.map((sentence) => element("p", {}, sentence)));
  }

  /** @param {HTMLElement} target @param {Sitting} sitting */
  painted(target, sitting) {
    const block = this.surroundings.painted(target, sitting);
    showValues(block, this.scheme);
    this.picture?.painted(block);
    if (sitting !== this.page.editor?.sitting) return;
    this.picture?.redraw();
    this.aiming.show();
  }

  onStates() {
    if (this.surroundings.takeInStates()) queueMicrotask(() => this.page.editor?.draw());
  }

  /** @param {View[]} views that will soon be shown */
  prepareFor(views) {
    for (const view of views) this.surroundings.prepareFor(view);
  }

  rows() {
    return this.surroundings.openLinks.map((link) => relationRow(link, this.relating));
  }

  fields = valueFields;

  /** @param {View} view @param {Content} card @param {Content[]} all */
  differences(view, card, all) {
    return differences(this.scheme.workOn(view), card, all);
  }

  /** @param {View} view @param {Content} revision */
  summary(view, revision) {
    return summary(this.scheme.workOn(view), revision).map((line) => element("p", { class: "muted" }, line));
  }

  #listenToButtons() {
    for (const button of byId("scheme").querySelectorAll("button")) {
      const type = this.scheme.types.find(({ id }) => `${id}` === button.dataset.type);
      const attribute = this.scheme.attributes.find(({ id }) => `${id}` === button.dataset.attribute);
      if (type) button.setAttribute("style", hueOf(this.scheme, type.name));
      button.addEventListener("click", () => (attribute ? this.#nextValue(attribute) : this.#useType(type)));
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [target, name] = [targetOf(event), nameOf(event)];
    if (BROWSERS_OWN.test(name) || !this.page.ready || target.closest?.("input, textarea, select, dialog[open], #whole")) return;
    if (event.ctrlKey || event.metaKey || event.altKey || name === "Tab") {
      this.menu.close();
      return this.aiming.stop();
    }
    const command = this.#commandFor(name, event.shiftKey);
    if (!command) return;
    event.preventDefault();
    this.page.borders.stopPicking();
    if (!event.repeat || name.startsWith("Arrow")) command();
  }

  /** @param {string} name @param {boolean} isShifted @returns {(() => unknown) | undefined} */
  #commandFor(name, isShifted) {
    const { relating, menu, aiming, scheme } = this;
    if (menu.isOpen) return () => menu.onKey(name);
    if (aiming.isOn) return () => aiming.onKey(name, isShifted);
    // As with labels, a command whose letter is taken is on Shift and that letter.
    if (!(isShifted && /^[a-z]$/.test(name))) {
      const [type, attribute] = [scheme.types.find(({ key }) => key === name), scheme.attributes.find(({ key }) => key === name)];
      if (type) return () => this.#useType(type);
      if (attribute) return () => this.#nextValue(attribute);
      if (this.page.labels.withKey(name) !== undefined) return undefined;
    }
    const { selected } = relating;
    /** @type {Record<string, () => unknown>} */
    const commands = {
      n: () => this.#nextDoubt(),
      ...(scheme.types.length > 0 && { ".": () => this.#useType(), ",": () => relating.selectNext() }),
      ...(scheme.attributes.length > 0 && { ";": () => this.#offerValues() }),
      ...(selected && {
        r: () => relating.reverse(selected),
        x: () => relating.remove(selected),
        Delete: () => relating.remove(selected),
        Backspace: () => relating.remove(selected),
        ArrowDown: () => this.#leaveLink(-1),
        ArrowUp: () => this.#leaveLink(0),
        Escape: () => this.#leaveLink(0),
      }),
    };
    return entry(commands, name);
  }

  /** Focuses the earlier (0) or later (-1) of the selected link's spans. @param {number} index */
  #leaveLink(index) {
    const { link } = this.relating;
    const editor = this.page.ready;
    this.relating.selected = null;
    editor?.focusOn(editor.work.spans.filter((span) => span === link?.head.span || span === link?.tail.span).at(index));
  }

  /** The focused span, or nothing and a word on why. @param {keyof typeof FIRST_STEPS} purpose */
  #labelledFocus(purpose) {
    const editor = this.page.ready;
    if (!editor?.mayEdit()) return undefined;
    if (editor.focus?.label) return editor.focus;
    return void this.tell(FIRST_STEPS[purpose][editor.focus || editor.pointed ? "label" : "focus"]);
  }

  /** Retypes the selected relation, or begins one at the focused span. @param {RelationType} [type] with none, any */
  #useType(type) {
    const { relating, scheme } = this;
    if (relating.selected) return type ? relating.retype(relating.selected, type) : relating.offerActions(relating.selected);
    const span = this.#labelledFocus("relate");
    if (!span || !this.page.editor) return;
    const types = (type ? [type] : scheme.types).filter(({ name }) => scheme.fits(name, span.label, undefined) || scheme.fits(name, undefined, span.label));
    if (!types.length) return this.tell(format(type ? gettext("{type} is not for {label}.") : gettext("No relation type is for {label}."), { type: type?.name, label: span.label }));
    this.page.editor.touched = true;
    this.aiming.start(span, types);
  }

  /** @param {Attribute} attribute */
  #nextValue(attribute) {
    const span = this.#labelledFocus("change");
    if (!span) return;
    if (!this.scheme.attributesOf(span.label).includes(attribute)) return this.tell(format(gettext("{label} has no attribute {attribute}."), { label: span.label, attribute: attribute.name }));
    const values = valuesOf(attribute);
    this.#setValue(span, attribute.name, values[(values.indexOf(entry(span.attributes, attribute.name) ?? attribute.default) + 1) % values.length]);
  }

  #offerValues() {
    const span = this.#labelledFocus("choose");
    if (!span) return;
    const items = this.scheme.attributesOf(span.label).flatMap(({ name, choices }) => {
      const now = entry(span.attributes, name);
      if (!choices.length) return { text: name, checked: now === true, run: () => this.#setValue(span, name, !now) };
      return choices.map((choice) => ({ text: inWords(name, choice), checked: choice === now, run: () => this.#setValue(span, name, choice) }));
    });
    if (items.length) this.menu.open(gettext("Attributes"), items, this.surroundings.open?.marks.get(span)?.[0].getBoundingClientRect() ?? new DOMRect());
    else this.tell(format(gettext("{label} has no attributes."), { label: span.label }));
  }

  /** @param {Span} span @param {string} name @param {Value} value */
  #setValue(span, name, value) {
    const editor = this.page.ready;
    if (!editor) return;
    editor.change(() => workOf(editor).setValue(span, name, value));
    this.tell(`${quoted(editor.work.text(rangeOf(span)))} · ${inWords(name, value)}`);
  }

  /** Goes through suggested spans, values and relations together, the least sure first. */
  #nextDoubt() {
    const { page, relating } = this;
    const editor = page.ready;
    if (!editor) return;
    const spans = editor.work.doubtful().map((span) => ({ span, key: `${rangeOf(span)}`, certainty: workOf(editor).certaintyOf(span) ?? 1 }));
    const suggested = this.surroundings.openLinks.filter(({ relation }) => relation.suggested);
    const links = suggested.map(({ key, relation }) => ({ span: null, key, certainty: relation.confidence ?? 1 }));
    const doubts = [...spans, ...links].sort((a, b) => a.certainty - b.certainty);
    const present = relating.selected ?? (editor.focus ? `${rangeOf(editor.focus)}` : "");
    // Edits change the order, so it goes by what has been seen, and not by a place in it.
    if (doubts.every(({ key }) => key === present || this.#doubtsSeen.has(key))) this.#doubtsSeen.clear();
    const next = doubts.find(({ key }) => key !== present && !this.#doubtsSeen.has(key));
    if (!next) return;
    this.#doubtsSeen.add(present).add(next.key);
    if (next.span) editor.focusOn(next.span);
    else relating.select(next.key);
    page.revealFocus();
  }
}
