// The document view's panel: the document's entities, and the relations between them.
/** @import { Page } from "../review/page.js" */
/** @import { Store } from "../review/store.js" */
import { format, gettext } from "../i18n.js";
import { reasonOf } from "../review/api.js";
import { button, byId, element, fill, targetOf } from "../review/dom.js";
import { choiceRow, entityRow, headingOf, linkRow, sentenceOf, standingOf, versionRow } from "./drawing.js";
import { Highlights } from "./highlights.js";
import { listenToPanelKeys } from "./keys.js";
import { keyOf, linksOf, possibleLinks } from "./links.js";
import { CONSEQUENCES, cautionOn, noteUnder } from "./wording.js";
import { WholeWork } from "./work.js";

const BUSY = gettext("Nothing was changed, since a save is on its way.");
const NOBODY = "(nobody)"; // untranslated: an assignee, as the server reads it
const PAUSE = 250; // milliseconds after a passage is saved, in which more may follow

export class RelationsPanel {
  /** The entity that a relation is being made from, and then the one that it goes to. @type {string[]} */
  #picked = [];
  /** What the text shows for each control, by its name. @type {Map<string, WholeEntity[]>} */
  #ends = new Map();
  /** @type {WholeHistory | null} */
  #history = null;
  #shown = { name: "", count: 0 }; // the control whose mentions are being stepped through
  #drawn = "";
  #timer = 0;

  /** @param {Page} page @param {(place: Offsets) => void} goTo it brings a place in the text into view */
  constructor(page, goTo) {
    this.page = page;
    this.goTo = goTo;
    this.root = byId("whole");
    this.highlights = new Highlights(byId("text"));
    const subject = { document: Number(this.root.dataset.document), title: this.root.dataset.title ?? "" };
    const drafts = /** @type {Store<WholeDraft>} */ (page.states.relationDrafts);
    this.work = new WholeWork(subject, page.api, drafts, () => page.states.flush());
    this.work.onChange = () => page.states.sync(); // which has it drawn, with the page's bar
    this.#listen();
    this.refresh(0);
    // A page may have been left while its save was on its way.
    for (const [, { document, title }] of drafts.entries) {
      if (document === subject.document) continue;
      const left = new WholeWork({ document, title }, page.api, drafts, () => page.states.flush());
      left.send().then(() => page.states.sync());
    }
  }

  #listen() {
    const { root, work } = this;
    listenToPanelKeys(this);
    byId("whole-accept").addEventListener("click", () => this.accept(true));
    byId("whole-undo").addEventListener("click", () => this.undo());
    byId("whole-next").addEventListener("click", () => this.goOn());
    byId("whole-history").addEventListener("toggle", () => this.#loadHistory());
    // The page takes the focus from a button that is clicked. It must stay here, or the next key would edit a span.
    root.addEventListener("click", (event) => {
      if (!root.contains(document.activeElement)) this.#focus(targetOf(event).closest(".choices [data-name]")?.getAttribute("data-name") ?? "");
    });
    for (const kind of ["focusin", "pointerover"]) root.addEventListener(kind, (event) => this.#highlight(targetOf(event)));
    root.addEventListener("pointerleave", () => this.#highlight(document.activeElement));
    root.addEventListener("focusout", (event) => this.#highlight(/** @type {Element | null} */ (event.relatedTarget)));
    addEventListener("storage", (event) => event.key?.startsWith(work.drafts.prefix) && !event.newValue && this.refresh(0));
  }

  /** After anything that may have changed the entities. */
  refresh(pause = PAUSE) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      const refusal = await this.work.load();
      if (refusal) this.say(format(gettext("The relations could not be loaded. {reason}"), { reason: refusal }));
      await this.work.send();
    }, pause);
  }

  /** @param {string} text */
  say(text) {
    byId("whole-hint").textContent = text;
  }

  /** @param {boolean} isDone @param {string} text */
  #report(isDone, text) {
    this.say(isDone ? text : BUSY);
  }

  get entities() {
    return this.work.view?.entities.filter(({ mentions }) => mentions.length) ?? [];
  }

  get #pickedEntities() {
    return this.#picked.flatMap((id) => this.entities.filter((entity) => entity.id === id));
  }

  /** The links that wait for a choice of type. */
  get choices() {
    const [first, second] = this.#pickedEntities;
    return second ? possibleLinks(this.work.types, first, second) : [];
  }

  /** From the text: on the entity of the editor's focused span, if it has one. @param {Offsets} [place] */
  enter(place) {
    const entity = this.entities.find(({ mentions }) => mentions.some((mention) => `${mention}` === `${place}`));
    this.#focus(`entity:${(entity ?? this.entities[0])?.id}`);
  }

  /** @param {WholeEntity} entity */
  pick(entity) {
    const [first] = this.#pickedEntities;
    if (first?.id === entity.id) return this.cancel();
    if (first && !possibleLinks(this.work.types, first, entity).length) return this.say(format(gettext("No relation type joins {first} and {second}."), { first: first.name, second: entity.name }));
    this.#picked = first ? [first.id, entity.id] : [entity.id];
    const { choices } = this;
    if (choices.length === 1) return this.add(choices[0]);
    this.say(first ? gettext("Choose the type.") : format(gettext("From {name}. Choose the other end."), { name: entity.name }));
    this.draw();
    if (first) this.#focus(`type:${choices[0].type}`);
  }

  /** Gives whether a relation was being made. */
  cancel() {
    const last = this.#picked.at(-1);
    this.#picked = [];
    this.say("");
    this.draw();
    if (last) this.#focus(`entity:${last}`);
    return Boolean(last);
  }

  /** @param {WholeLink} link */
  add(link) {
    const [sentence, isThere] = [sentenceOf(link, this.work.types), this.work.has(link)];
    this.cancel();
    this.#report(isThere || this.work.add(link), format(isThere ? gettext("That is there already: {relation}.") : gettext("Added {relation}."), { relation: sentence }));
    if (!isThere) byId("whole-relations").scrollTop = byId("whole-links").offsetHeight;
  }

  /** @param {WholeLink} link */
  remove(link) {
    this.#report(this.work.remove(link), format(gettext("Removed {relation}."), { relation: sentenceOf(link, this.work.types) }));
  }

  undo() {
    this.say(this.work.undo() ? gettext("Undone.") : gettext("There is nothing to undo."));
  }

  /** What accepting would do besides saving, if the person must mean that. */
  get #consequence() {
    const states = this.work.typesToAccept.map(({ state }) => state);
    if ("reviews" in this.root.dataset) return states.some((state) => ["conflict", "finished", "settled"].includes(state)) ? "settle" : null;
    return states.includes("finished") ? "add" : null;
  }

  /** @param {boolean} deliberate */
  accept(deliberate) {
    const consequence = this.#consequence;
    if (this.work.isOvertaken) return this.say(gettext("Choose your draft or the saved work first."));
    if (consequence && !deliberate) return this.say(CONSEQUENCES[consequence].obstacle);
    if (!this.work.draft && this.work.types.every(({ state }) => state === "accepted")) return this.say(gettext("These relations are saved already."));
    this.cancel();
    this.work.accept({ final: consequence === "settle", if_wanted: !consequence })?.then(() => this.#loadHistory());
  }

  /** To the next document whose relations want this person's review, or else the first. Their own come before all. */
  async goOn() {
    const { page, work } = this;
    const wasSending = work.draft?.sending;
    await work.send();
    if (wasSending && work.draft) return; // it was refused
    const { assignee } = this.root.dataset;
    for (const whose of assignee ? [assignee, NOBODY] : [""]) {
      for (const after of [work.subject.document, 0]) {
        const query = new URLSearchParams({ relations: "unreviewed", limit: "1", after: `${after}`, assignee: whose });
        const reply = await page.api.persist("GET", `${page.api.project}documents/?${query}`);
        if (reply.status !== 200) return this.say(reasonOf(reply));
        const next = reply.data.results[0]?.document_id;
        if (next && next !== work.subject.document) return location.assign(`/documents/${next}/`);
      }
    }
    this.say(gettext("No other document waits for you to review its relations."));
  }

  /** Each use goes on to the next of a control's mentions. @param {string} name */
  showMention(name) {
    const places = (this.#ends.get(name) ?? []).flatMap(({ mentions }) => mentions).sort((a, b) => a[0] - b[0]);
    if (!places.length) return;
    this.#shown = { name, count: this.#shown.name === name ? (this.#shown.count + 1) % places.length : 0 };
    this.say(format(gettext("Mention {number} of {count}."), { number: this.#shown.count + 1, count: places.length }));
    this.goTo(places[this.#shown.count]);
  }

  /** @param {Element | null} node */
  #highlight(node) {
    const name = node?.closest("#whole li")?.querySelector("[data-name]")?.getAttribute("data-name") ?? "";
    const [ends, [first]] = [this.#ends.get(name) ?? [], this.#pickedEntities];
    this.highlights.show(...(first && ends.length < 2 ? [first, ends[0]] : ends));
  }

  /** @param {string} name */
  #focus(name) {
    /** @type {HTMLElement} */ (this.root.querySelector(`[data-name="${CSS.escape(name)}"]`) ?? this.root).focus();
  }

  async #loadHistory() {
    if (!byId("whole-history").hasAttribute("open")) return;
    const reply = await this.page.api.persist("GET", `${this.work.path}history/`);
    if (reply.status !== 200) return this.say(reasonOf(reply));
    this.#history = reply.data;
    this.draw();
  }

  /** Only when something has changed, so that a button is not taken from under a click. */
  draw() {
    const { view, draft, canUndo } = this.work;
    const drawn = JSON.stringify([view, draft, canUndo, this.#picked, this.#history]);
    if (!view || drawn === this.#drawn) return;
    this.#drawn = drawn;
    const focused = this.root.contains(document.activeElement) ? document.activeElement : null;
    const linkIndex = [...byId("whole-links").children].findIndex((row) => row.contains(focused));
    this.#ends.clear();
    this.#drawLists(view);
    this.#drawVersions(view);
    this.#drawStanding(view, draft);
    if (focused && !focused.isConnected) {
      // A relation that was removed leaves the focus to the one in its place.
      const rows = byId("whole-links").querySelectorAll("[data-name]");
      this.#focus((linkIndex < 0 ? focused : rows[Math.min(linkIndex, rows.length - 1)])?.getAttribute("data-name") ?? "");
    }
    this.#highlight(document.activeElement);
  }

  /** @param {WholeView} view */
  #drawLists({ types, waiting }) {
    const { links } = this.work;
    const linkRows = links.map((link) => {
      const name = `link:${keyOf(link, types)}`;
      this.#ends.set(name, [link.head, link.tail]);
      return linkRow(link, types, { name, show: () => this.showMention(name), remove: () => this.remove(link) });
    });
    fill(byId("whole-links"), ...linkRows);
    byId("whole-note").textContent = noteUnder(links, this.work.draft ? 0 : waiting);

    const [first] = this.#pickedEntities;
    const entityRows = this.entities.map((entity) => {
      this.#ends.set(`entity:${entity.id}`, [entity]);
      const fits = !first || first === entity || possibleLinks(types, first, entity).length > 0;
      const colour = this.page.labels.colours.get(entity.labels[0]);
      return entityRow(entity, { colour, fits, isPicked: this.#picked.includes(entity.id), pick: () => this.pick(entity) });
    });
    fill(byId("whole-entities"), ...entityRows);
    byId("whole-no-entities").hidden = entityRows.length > 0;

    const { choices } = this;
    for (const link of choices) this.#ends.set(`type:${link.type}`, [link.head, link.tail]);
    fill(byId("whole-choices"), ...choices.map((link) => choiceRow(link, types, () => this.add(link))));
    byId("whole-choices").hidden = !choices.length;
  }

  /** The sides of a conflict, what has overtaken a draft, and the history. @param {WholeView} view */
  #drawVersions({ types, entities, relations, opinions = [] }) {
    /** It replaces only the types that they reviewed. @type {(side: WholeSide, links: WholeLink[]) => void} */
    const take = ({ annotator, reviewed_for }, links) => {
      const theirs = types.filter(({ name }) => reviewed_for.includes(name)).map(({ id }) => id);
      const kept = this.work.links.filter((link) => !theirs.includes(link.type));
      this.#report(this.work.edit([...kept, ...links]), format(gettext("The relations of {name} are shown, and are not saved yet."), { name: annotator }));
    };
    const sides = opinions.map((side) => {
      const links = linksOf(side.relations, entities, types);
      return versionRow(side.annotator, links, types, button(gettext("Take these"), () => take(side, links), { "data-name": `side:${side.annotator}` }));
    });
    if (this.work.isOvertaken) {
      const saved = linksOf(relations.filter(({ suggested }) => !suggested), entities, types);
      sides.unshift(versionRow(gettext("Saved since"), saved, types, button(gettext("Take these"), () => this.work.discard(), { "data-name": "saved" })));
    }
    fill(byId("whole-sides"), ...sides);
    const past = (this.#history?.revisions ?? []).map((revision) => {
      const links = linksOf(revision.relations, this.#history?.entities ?? [], types);
      const restore = button(gettext("Restore"), () => take(revision, links), { "data-name": `revision:${revision.annotator}:${revision.revision}` });
      return versionRow(headingOf(revision), links, types, restore);
    });
    fill(byId("whole-revisions"), ...past, this.#history && !past.length && element("li", { class: "muted" }, gettext("Nothing has been saved yet.")));
  }

  /** @param {WholeView} view @param {WholeDraft | undefined} draft */
  #drawStanding({ types }, draft) {
    const { work } = this;
    [byId("whole-state").textContent, byId("whole-state").dataset.state] = standingOf(types, draft);
    const caution = cautionOn(work, "reviews" in this.root.dataset);
    fill(byId("whole-caution"), caution, " ", work.isOvertaken && button(gettext("Keep my draft"), () => work.keepDraft(), { "data-name": "keep" }));
    byId("whole-caution").hidden = !caution;
    const consequence = this.#consequence;
    const plain = work.links.length ? gettext("Accept relations") : gettext("Accept: there are none");
    const text = consequence ? CONSEQUENCES[consequence].button : plain;
    fill(byId("whole-accept"), `${text} `, element("kbd", {}, consequence ? "Shift+Enter" : "A"));
    byId("whole-undo").setAttribute("aria-disabled", `${!work.canUndo}`);
    fill(byId("whole-discard"), draft && !draft.sending && button(gettext("Discard my draft"), () => work.discard(), { "data-name": "discard" }));
  }
}
