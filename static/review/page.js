// What the review page and the document view share: the editor, and everything around it.
/** @import { Guide } from "../guidelines/guide.js" */
/** @import { Sitting } from "./states.js" */
import { format, gettext } from "../i18n.js";
import { Api, reasonOf, refusalIn } from "./api.js";
import { Borders } from "./borders.js";
import { Choices } from "./choices.js";
import { Concepts } from "./concepts.js";
import { details } from "./details.js";
import { afterPaint, button, byId, fieldById, fill, reveal } from "./dom.js";
import { Editor } from "./editor.js";
import { editingCommands, listenToButtons, listenToKeys } from "./keys.js";
import { Labels } from "./labels.js";
import { LabelNames } from "./names.js";
import { showNotices } from "./notices.js";
import { paint } from "./paint.js";
import { Panels } from "./panels.js";
import { showStanding } from "./standing.js";
import { PassageStates } from "./states.js";
import { submissionOf, verdictOn } from "./submission.js";
import { hasLongerWords } from "./words.js";

const OBSTACLES = {
  choose: gettext("Choose one of the versions first."),
  settle: gettext("Nothing was saved. To settle this, take someone’s labels or edit the passage. Shift+Enter settles it as it is shown."),
  confirm: gettext("Nothing was saved. Shift+Enter adds your opinion, and S leaves your edits as a draft."),
};

/**
 * @typedef {object} Hooks
 * @property {Record<string, Command>} commands by key
 * @property {string} [scope] where its drafts are kept, for a page whose work must stay apart from the person's own
 * @property {(document: number) => void} onChanged a document's suggestions may have changed
 * @property {(save: Save) => void} onStale the page's view of that save's passage can no longer be trusted
 * @property {() => void} onReturn the person is back from another tab, where anything may have happened
 * @property {() => void} [onStates] some passage's state may have changed
 * @property {(isGone: (view: View) => boolean, views: View[]) => void} onReplaced after a join or split; must open the first
 * @property {(view: View) => void} show
 */

export class Page {
  /** @type {Editor | null} */
  editor = null;
  /** The first name of a pair that is being made. @type {{document: number, range: Offsets, text: string} | null} */
  linking = null;
  /** Whether the keys go through Chinese and Japanese by single characters, and not by words. */
  byCharacter = false;
  /** @type {Promise<Guide> | undefined} */
  #guide;

  /** Loads what relations and attributes need only in a project that declares some. @param {Hooks} hooks */
  static async open(hooks) {
    return new Page(hooks, document.getElementById("scheme") ? await import("./structure/structure.js") : undefined);
  }

  /** @param {Hooks} hooks @param {typeof import("./structure/structure.js")} [structural] */
  constructor(hooks, structural) {
    this.hooks = hooks;
    /** @type {Config} */
    this.config = JSON.parse(byId("config").textContent);
    const scheme = structural && new structural.Scheme(this.config);
    /** @type {LabelNames} */
    this.names = scheme?.names ?? new LabelNames(this.config);
    this.api = new Api(document.body.dataset, this.names);
    this.states = new PassageStates(hooks.scope ?? document.body.dataset.scope ?? "", this.api, { names: this.names, scheme, pause: afterPaint });
    this.borders = new Borders(this);
    this.choices = new Choices(this);
    this.concepts = new Concepts(this);
    this.panels = new Panels(this);
    this.labels = new Labels(this.config.labels, {
      onPick: (name) => {
        this.ready?.applyLabel(name);
        this.panels.followWork();
      },
      onButton: (name) => this.ready?.offerLabel(name),
    });
    this.structure = scheme && new structural.Structure(this, scheme);
    this.#listenToCommands();
    this.#listenToChanges();
  }

  /** The editor, unless its passage is being joined or split. */
  get ready() {
    return this.borders.busy ? null : this.editor;
  }

  /** Loads the guidelines' own script when it is first needed. @param {(guide: Guide) => unknown} use */
  withGuide(use) {
    this.#guide ??= import("../guidelines/guide.js").then(({ Guide }) => new Guide(this));
    this.#guide.then(use, () => this.say(gettext("The guidelines could not be loaded. Reload the page to try again.")));
  }

  /** With no passage open, there may still be a conflict that was just settled. @param {"example" | "counter"} kind */
  #makeExample(kind) {
    const editor = this.ready;
    if (!this.borders.busy) this.withGuide((guide) => guide.mark(editor, kind));
  }

  #listenToCommands() {
    const keys = /** @type {HTMLDialogElement} */ (byId("keys"));
    /** @type {Record<string, Command>} */
    const all = {
      ...editingCommands(() => this.ready),
      ...this.choices.commands,
      "?": () => keys.showModal(),
      "[": () => this.#makeExample("example"),
      "]": () => this.#makeExample("counter"),
      ...this.hooks.commands,
    };
    /** @type {(name: string, event: KeyboardEvent | MouseEvent) => void} */
    const run = (name, event) => {
      if (name !== "o") this.borders.stopPicking();
      all[name](event);
      if (event instanceof KeyboardEvent) this.revealFocus();
    };
    listenToKeys((name) => name in all, run, this.labels);
    listenToButtons(run);
  }

  #listenToChanges() {
    const { api, states, hooks } = this;
    api.onTrouble = () => showNotices(this);
    states.onSaved = (save) => {
      hooks.onChanged(save.document);
      this.concepts.saved(save);
    };
    states.onStale = hooks.onStale;
    states.onChange = () => {
      const { editor } = this;
      if (editor?.sitting.outdated) this.edit(editor.target, editor.sitting.held);
      else if (editor) showStanding(editor);
      showNotices(this);
      hooks.onStates?.();
      this.structure?.onStates();
    };
    addEventListener("storage", () => states.sync());
    addEventListener("resize", () => this.editor?.draw());
    addEventListener("beforeunload", (event) => states.volatile && event.preventDefault());
    // The browser's Back may bring a page out of its cache, with everything that it held.
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) states.flush().then(hooks.onReturn);
    });
  }

  /** Opens an editor on `target`, with what this browser holds of the passage. @param {HTMLElement} target @param {View} held */
  edit(target, held) {
    const sitting = this.states.open(held);
    const editor = (this.editor = new Editor(target, sitting, this));
    const discard = () => {
      sitting.discard();
      this.edit(target, held);
    };
    this.say("");
    if (sitting.hasDraft && !sitting.undecided) fill(byId("hint"), gettext("Your draft is shown."), " ", button(gettext("Discard my draft"), discard));
    if (hasLongerWords(held.text)) byId("by-character").hidden = false;
    this.choices.show(sitting);
    editor.draw();
    this.panels.show();
    if (!this.structure) this.#reloadIfDeclared(held);
    return editor;
  }

  /** The project's first relation type or attribute may be newer than this page, whose edits would not carry it. @param {View} held */
  #reloadIfDeclared(held) {
    const all = [held, ...this.states.draftsOn(held).map(([, draft]) => draft)];
    const ids = all.flatMap((work) => [work.relation_ids, work.attribute_ids].flatMap((named) => Object.values(named ?? {})));
    const unknown = ids.filter((id) => !this.config.relationTypes?.some((type) => type.id === id));
    const mark = `byname:reloaded:${Math.max(...unknown)}`; // once, since a draft may name a type that has been deleted
    if (!unknown.length || this.states.volatile || sessionStorage.getItem(mark)) return;
    sessionStorage.setItem(mark, "yes");
    afterPaint().then(() => location.reload());
  }

  /** @param {HTMLElement} target @param {Sitting} sitting @param {Omit<Parameters<typeof paint>[2], "colours">} look */
  paint(target, sitting, look = {}) {
    paint(target, sitting.work, { colours: this.labels.colours, ...look });
    this.structure?.painted(target, sitting);
  }

  /** @param {Editor} editor */
  redrawn(editor) {
    this.structure?.redrawn(editor);
    byId("details").replaceChildren(...details(editor));
    fieldById("undo").disabled = !editor.work.canUndo;
    fieldById("redo").disabled = !editor.work.canRedo;
    this.choices.mark(editor);
    showStanding(editor);
    this.panels.followWork();
  }

  toggleByCharacter() {
    const toggle = byId("by-character");
    if (toggle.hidden) return;
    this.byCharacter = !this.byCharacter;
    toggle.setAttribute("aria-pressed", `${this.byCharacter}`);
    this.editor?.draw();
    this.say(this.byCharacter ? gettext("The keys now move by one character. Press \\ again for whole words.") : gettext("The keys now move by whole words."));
  }

  /** After anything that changes the room that it has. */
  revealPassage() {
    reveal(this.editor?.target ?? null);
    this.revealFocus();
  }

  revealFocus() {
    reveal(this.editor?.target.querySelector(".focused, .cursor, .selected") ?? null);
  }

  /** @param {string} text */
  say(text) {
    byId("hint").textContent = text;
  }

  /**
   * Accepts or skips the open passage, and closes the editor. Gives null if the person must stay and decide.
   * @param {Status} status @returns {{sitting: Sitting, saved: boolean} | null}
   */
  finish(status, deliberate = false) {
    const editor = this.ready;
    this.states.sync();
    if (!editor) return null;
    if (editor !== this.editor) return (this.say(gettext("This passage has just changed. Look at it again first.")), null);
    const { sitting } = editor;
    const verdict = verdictOn(sitting, status, deliberate || editor.tookSide);
    if (verdict !== "save" && verdict !== "pass") return (this.say(OBSTACLES[verdict]), null);
    this.editor = null;
    if (verdict === "save") {
      const [seconds, labels] = [(performance.now() - editor.opened) / 1000, this.labels.all.map((label) => label.name)];
      sitting.send(submissionOf(sitting, status, { deliberate, seconds, labels, label_ids: this.names.ids }));
      if (sitting.view.opinions && status === "accepted") this.withGuide((guide) => guide.offer(editor));
    }
    return { sitting, saved: verdict === "save" };
  }

  /** Labels the focused span's repeats in this passage, and suggests them in the rest of the document. @param {Editor} editor */
  async labelRepeats(editor) {
    const span = editor.focus;
    if (!span?.label) return this.say(gettext("Label a name first, and then its repeats."));
    if (!editor.mayEdit()) return;
    let here = 0;
    editor.change(() => {
      span.suggested = false;
      here = editor.work.repeat(span);
    });
    const { id, document_id } = editor.work.view;
    const body = { start: span.start, end: span.end, label: span.label, label_id: this.names.ids[span.label] };
    const reply = await this.api.persist("POST", `passages/${id}/repeats/`, () => body);
    const outcome =
      reply.status === 200
        ? format(gettext("Repeats: {here} labelled here, and {elsewhere} suggested in the rest of the document."), { here, elsewhere: reply.data.suggestions })
        : format(gettext("Repeats: {here} labelled here, but none elsewhere. {reason}"), { here, reason: reasonOf(reply) });
    if (this.editor === editor) this.say(outcome);
    this.hooks.onChanged(document_id);
  }

  /** The passage that now holds a place, whatever has been joined or split. @param {number} document @param {number} at @returns {Promise<View | undefined>} */
  async viewAt(document, at) {
    const { status, data } = await this.api.persist("GET", `documents/${document}/passages/?limit=1&start=${at}`);
    return status === 200 ? data[0] : undefined;
  }

  /** @param {string} key @param {Draft} draft */
  async openDraft(key, draft) {
    const view = await this.viewAt(draft.document, draft.range[0]);
    if (view) return this.hooks.show(view);
    const gone = { ...refusalIn({ status: 404, data: null, trouble: null }), reason: gettext("Its document is no longer there.") };
    if (this.states.drafts.has(key)) this.states.drafts.set(key, { ...draft, ...gone });
    this.states.sync();
  }
}
