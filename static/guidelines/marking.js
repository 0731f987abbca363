// Making an example or a counter-example of what is on the screen, and the notice that says so and can undo it.
/** @import { Editor } from "../review/editor.js" */
/** @import { Page } from "../review/page.js" */
/** @import { Child } from "../review/dom.js" */
import { format, gettext } from "../i18n.js";
import { reasonOf } from "../review/api.js";
import { button, element, fill } from "../review/dom.js";
import { rangeOf, same } from "../review/ranges.js";

/**
 * @typedef {Pick<Span, "start" | "end" | "label">} Wrong a span that must not be given. With no label, none may lie within it
 * @typedef {{id: number, note: string, replaced: number | null, is_new: boolean, held_out: boolean, withheld: boolean, clashes: boolean}} Made
 */

const CHOICES = 8; // spans that are offered as the wrong one
const NOTICE_LASTS = 20_000; // milliseconds
const MAX_NOTE = 1000;

/** @type {(text: string) => string} */
const opening = (text) => (text.length > 50 ? `${Array.from(text).slice(0, 40).join("")}…` : text);
/** @type {(one: Wrong, other: Wrong) => boolean} */
const areTwins = (one, other) => same(rangeOf(one), rangeOf(other)) && one.label === other.label;
/** Whether it shows a conflict, and nobody's answer to it. @type {(editor: Editor) => boolean} */
const isUnsettled = ({ sitting, tookSide, work }) => Boolean(sitting.view.opinions) && !tookSide && !work.edited;
/** @type {(editor: Editor) => Span[]} */
const disputedSpans = ({ sitting }) => (sitting.view.opinions ?? []).flatMap((opinion) => opinion.spans);

export class Marking {
  #notice = element("div", { id: "example-notice", class: "notice", role: "status", hidden: true });
  #timer = 0;
  /** The conflict that was just settled, while its notice is shown. @type {Editor | null} */
  #settled = null;
  /** The last that an example was made from. @type {Editor | null} */
  #marked = null;

  /** @param {Page} page @param {() => void} onChanged */
  constructor(page, onChanged) {
    this.page = page;
    this.onChanged = onChanged;
    (document.querySelector("main") ?? document.body).append(this.#notice);
  }

  /** @param {Editor | null} editor @param {"example" | "counter"} kind */
  mark(editor, kind) {
    const mayMark = document.querySelector('[data-key="["]'); // only their page has the button
    if (!mayMark) return this.#say(gettext("Only a project’s reviewers and managers make examples."));
    // Enter has moved on from the conflict that the key is meant for.
    const settled = !editor || (isUnsettled(editor) && !editor.touched) ? this.#settled : null;
    if (settled) return kind === "example" ? this.#makeExample(settled) : this.#askWhichIsWrong(settled, this.#overruled(settled));
    if (!editor) return;
    if (editor.sitting.undecided) return this.#say(gettext("Choose one of the versions first."));
    if (kind === "counter") return this.#findWrong(editor);
    if (isUnsettled(editor)) return this.#say(gettext("Annotators disagree here. First take someone’s labels, or edit the passage."));
    return this.#makeExample(editor);
  }

  /** @param {Editor} editor */
  async offer(editor) {
    const { states, config } = this.page;
    if (editor === this.#marked) return; // its notice, which can undo it, stays
    this.#close();
    this.#settled = editor;
    await states.flush();
    if (this.#settled !== editor) return;
    if (states.draftsOn(editor.sitting.held).length) return this.#close(); // the ruling was refused
    const [example, overruled] = [button(gettext("Make an example"), () => this.#makeExample(editor)), this.#overruled(editor)];
    const counter = overruled.length > 0 && button(gettext("Make a counter-example"), () => this.#askWhichIsWrong(editor, overruled));
    if (config.queue === "conflicts") {
      example.append(" ", element("kbd", {}, "["));
      if (counter) counter.append(" ", element("kbd", {}, "]"));
    }
    this.#say(format(gettext("“{text}” is settled."), { text: opening(editor.work.view.text) }), example, counter);
    this.#settled = editor;
  }

  /** @param {Editor} editor */
  #overruled(editor) {
    return disputedSpans(editor).filter((span) => !editor.work.spans.some((kept) => areTwins(kept, span)));
  }

  /** @param {Editor} editor */
  #findWrong(editor) {
    const { pointed, focus, work } = editor;
    if (pointed) return this.#makeCounterExample(editor, { start: pointed[0], end: pointed[1], label: null });
    if (focus) return this.#makeCounterExample(editor, focus);
    const spans = [...work.spans, ...disputedSpans(editor)];
    if (!spans.length) return this.#makeCounterExample(editor, { start: work.range[0], end: work.range[1], label: null });
    return this.#askWhichIsWrong(editor, spans);
  }

  /** @param {Editor} editor @param {Wrong[]} spans */
  #askWhichIsWrong(editor, spans) {
    if (!spans.length) return this.#sayOf(editor, gettext("No span was overruled, so there is no counter-example to make."));
    const distinct = spans.filter((span, index) => spans.findIndex((other) => areTwins(span, other)) === index);
    if (distinct.length === 1) return this.#makeCounterExample(editor, distinct[0]);
    const choices = distinct.slice(0, CHOICES).map((span) => {
      const words = opening(editor.work.text(rangeOf(span)));
      return button(span.label ? `${words} · ${span.label}` : words, () => this.#makeCounterExample(editor, span), { dir: "auto" });
    });
    const question = editor === this.#settled ? gettext("Which is wrong?") : gettext("Which is wrong? Choose a span here, or focus it or select its words and press ] again.");
    this.#sayOf(editor, question, ...choices);
  }

  /** @param {Editor} editor */
  #makeExample(editor) {
    const { work, sitting } = (this.#marked = editor);
    const done = format(gettext("“{text}” is now an example, labelled as shown."), { text: opening(work.view.text) });
    const isUnsaved = editor === this.page.editor && (sitting.hasDraft || work.hasSuggestions || !sitting.view.accepted || editor.tookSide);
    return this.#make(editor, { kind: "example", ...work.submitted }, [done, isUnsaved && gettext("That does not accept the passage.")]);
  }

  /** @param {Editor} editor @param {Wrong} wrong */
  #makeCounterExample(editor, { start, end, label }) {
    const words = opening(editor.work.text([start, end]));
    const done = label
      ? format(gettext("New counter-example: “{words}” is not {label}."), { words, label })
      : format(gettext("New counter-example: nothing in “{words}” may be labelled."), { words });
    const stays = label !== null && editor.work.spans.some((span) => areTwins(span, { start, end, label }));
    return this.#make(editor, { kind: "counter", spans: [{ start, end, label }] }, [done, stays && gettext("The span is still on the passage, until you remove it.")]);
  }

  /** @param {Editor} editor @param {object} body @param {(string | false)[]} done what to say of it */
  async #make(editor, body, done) {
    const { id, start, end } = editor.work.view;
    const reply = await this.page.api.call("POST", `passages/${id}/examples/`, { ...body, start, end, label_ids: this.page.names.ids });
    if (reply.status !== 201) return this.#sayOf(editor, format(gettext("No example was made. {reason}"), { reason: reasonOf(reply) }));
    /** @type {Made} */
    const made = reply.data;
    const sentences = [
      ...(made.is_new ? done : [gettext("That is among the examples already.")]),
      made.replaced !== null && gettext("It replaces the earlier example of this passage."),
      made.clashes && gettext("Another example or counter-example of this text says otherwise. No practice asks either until you change or remove one."),
      made.withheld && gettext("Its passage still awaits independent opinions. Until it has them, only annotators who have given theirs see this, and no practice asks it."),
      made.held_out && gettext("Its passage is held out, so no model learns from it."),
    ];
    const undo = button(made.is_new ? gettext("Undo") : gettext("Remove"), () => this.#undo(made));
    this.#sayOf(editor, sentences.filter(Boolean).join(" "), this.#noteField(made), undo);
    this.onChanged();
  }

  /** The note is saved on Enter, or when the person leaves it. @param {Made} made */
  #noteField(made) {
    const name = gettext("Why it is so");
    const field = /** @type {HTMLInputElement} */ (element("input", { value: made.note, maxlength: MAX_NOTE, placeholder: name, "aria-label": name, dir: "auto" }));
    const outcome = element("small");
    field.addEventListener("keydown", (event) => {
      if (!event.isComposing && (event.key === "Enter" || event.key === "Escape")) field.blur();
    });
    field.addEventListener("change", async () => {
      field.dataset.unsaved = "";
      const reply = await this.#change(made.id, { note: field.value });
      if (reply.status === 200) delete field.dataset.unsaved;
      outcome.textContent = reply.status === 200 ? gettext("The note is saved.") : format(gettext("The note was not saved. {reason}"), { reason: reasonOf(reply) });
    });
    return element("span", { class: "row grow" }, field, outcome);
  }

  /** To bring back the one that it replaced removes it too. @param {Made} made */
  async #undo({ id, replaced }) {
    const reply = await this.#change(replaced ?? id, { removed: replaced === null });
    if (reply.status !== 200) this.#say(format(gettext("Nothing was undone. {reason}"), { reason: reasonOf(reply) }));
    else this.#say(replaced === null ? gettext("It is no longer an example.") : gettext("The earlier example is back."));
  }

  /** @param {number} id @param {object} changes */
  async #change(id, changes) {
    const { api } = this.page;
    const reply = await api.call("PATCH", `${api.project}examples/${id}/`, changes);
    this.onChanged();
    return reply;
  }

  /** While the notice is about the settled conflict, so are the keys. @param {Editor} editor @param {string} text @param {Child[]} controls */
  #sayOf(editor, text, ...controls) {
    const settled = editor === this.#settled ? editor : null;
    this.#say(text, ...controls);
    this.#settled = settled;
  }

  /** @param {string} text @param {Child[]} controls */
  #say(text, ...controls) {
    this.#settled = null;
    fill(this.#notice, element("p", { dir: "auto" }, text), element("div", { class: "row" }, ...controls, button(gettext("Close"), () => this.#close())));
    this.#notice.hidden = false;
    this.#closeLater();
  }

  #closeLater() {
    clearTimeout(this.#timer);
    const isInUse = () => this.#notice.matches(":hover, :focus-within, :has([data-unsaved])");
    this.#timer = setTimeout(() => (isInUse() ? this.#closeLater() : this.#close()), NOTICE_LASTS);
  }

  #close() {
    clearTimeout(this.#timer);
    this.#notice.hidden = true;
    this.#settled = null;
  }
}
