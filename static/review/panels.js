// The side panel: guidelines, a passage's history, its comments, and the list of drafts. Also its flag.
/** @import { Page } from "./page.js" */
import { format, gettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { contentOf } from "./choices.js";
import { Comments } from "./comments.js";
import { button, byId, element, fill, listed, when } from "./dom.js";
import { showNotices } from "./notices.js";
import { inside, rangeOf } from "./ranges.js";
import { STATUSES } from "./standing.js";
import { historyRow } from "./verdicts.js";

export class Panels {
  /** @type {string | null} */
  open = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.comments = new Comments(page);
    byId("close-side").addEventListener("click", () => this.#turnTo(null));
    byId("show-unsaved").addEventListener("click", () => this.toggle("unsaved"));
  }

  /** @param {string} name */
  toggle(name) {
    this.#turnTo(this.open === name ? null : name);
  }

  /** Never closes the comments, or the letters that were meant for them would run as commands. */
  write() {
    if (this.open !== "comments") this.#turnTo("comments");
    byId("comment").focus();
  }

  /** Opens the panel that a link asked for. @param {string | null} name */
  openLinked(name) {
    if (name === "comments" || name === "unsaved") this.#turnTo(name);
  }

  /** @param {string | null} name */
  #turnTo(name) {
    this.open = name;
    byId("side").hidden = !name;
    for (const panel of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#side > section"))) panel.hidden = panel.id !== name;
    this.page.editor?.draw(); // the text has another width
    this.page.revealPassage();
    showNotices(this.page);
    this.show();
  }

  /** For the passage that is open now. */
  show() {
    const view = this.page.editor?.sitting.held;
    byId("flag").setAttribute("aria-pressed", `${view?.flagged === true}`);
    if (this.open === "comments") this.comments.show(view);
    if (this.open === "history") this.#showHistory(view);
    this.followWork();
  }

  /** The guidelines go by the focused span and the current label. */
  followWork() {
    if (this.open === "guidelines") this.page.withGuide((guide) => guide.show());
  }

  /** @param {View | undefined} view */
  async #showHistory(view) {
    const { page } = this;
    fill(byId("history-list"));
    if (!view) return;
    await page.states.flush();
    const reply = await page.api.call("GET", `passages/${view.id}/history/`);
    const decided = view.last_verdict ? await page.api.call("GET", `passages/${view.id}/verdicts/`) : null;
    if (view !== page.editor?.sitting.held) return;
    const rows = reply.status === 200 ? /** @type {Revision[]} */ (reply.data).map((revision) => this.#row(revision)) : [];
    if (decided) rows.push(...(decided.status === 200 ? decided.data.map(historyRow) : [element("li", { class: "muted" }, reasonOf(decided))]));
    fill(byId("history-list"), ...rows, !rows.length && element("li", { class: "muted" }, reply.status === 200 ? gettext("Nothing yet.") : reasonOf(reply)));
  }

  /** @param {Revision} revision */
  #row(revision) {
    const { page } = this;
    const { annotator, created, status, final, reviewed } = revision;
    const work = page.editor?.work;
    // After a join, an older revision speaks of only its own half.
    const spans = revision.spans.filter(
      (span) => work && inside(work.range, rangeOf(span)) && reviewed.some((range) => inside(range, rangeOf(span))) && (span.label ?? "") in page.names.ids,
    );
    const summary = listed(spans.map((span) => `${work?.text(rangeOf(span))} (${span.label})`));
    const structure = work ? (page.structure?.summary(work.view, { ...revision, spans }) ?? []) : [];
    const restore = () => {
      if (!page.ready?.mayEdit()) return;
      page.ready.take(contentOf({ ...revision, spans }));
      page.say(gettext("Restored. Enter saves it."));
    };
    const heading = element("small", {}, `${annotator} · ${final ? gettext("settled") : STATUSES[status]} · ${when(created)}`);
    return element("li", {}, heading, element("p", { dir: "auto" }, summary || gettext("No spans")), ...structure, button(gettext("Restore"), restore));
  }

  /** @param {View} view */
  async toggleFlag(view) {
    const reply = await this.page.api.call("PATCH", `passages/${view.id}/`, { flagged: !view.flagged });
    if (reply.status !== 200) return this.page.say(format(gettext("The flag was not changed. {reason}"), { reason: reasonOf(reply) }));
    view.flagged = reply.data.flagged;
    this.show();
  }
}
