// Joining and splitting the open passage. Drafts are found by their place, so they go along.
/** @import { Editor } from "./editor.js" */
/** @import { Page } from "./page.js" */
import { format, gettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { byId } from "./dom.js";
import { inside, overlap, rangeOf, snap } from "./ranges.js";

export class Borders {
  busy = false;
  /** Whether the next click on a word splits there, and marks no span. */
  picking = false;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} side */
  join(side) {
    return this.#change("join", { side });
  }

  /** Without a place, it asks for one. @param {number | undefined} at */
  split(at) {
    const { page } = this;
    if (at === undefined && !this.picking) {
      this.#setPicking(true);
      return page.say(gettext("Click the word that should begin the second passage. Esc cancels."));
    }
    this.stopPicking();
    if (at === undefined || !page.editor) return;
    const { work } = page.editor;
    const marked = [...work.spans.filter((span) => !span.suggested).map(rangeOf), ...work.pairs.map((pair) => pair.abbreviation)];
    const cut = marked.find(([start, end]) => start < at && at < end);
    if (cut) page.say(format(gettext("That would cut “{text}” in two."), { text: work.text(cut) }));
    else this.#change("split", { at });
  }

  stopPicking() {
    if (!this.picking) return;
    this.#setPicking(false);
    this.page.say("");
  }

  /** @param {boolean} busy */
  #setBusy(busy) {
    this.busy = busy;
    byId("sheet").setAttribute("aria-busy", `${busy}`);
  }

  /** @param {boolean} picking */
  #setPicking(picking) {
    this.picking = picking;
    byId("split").setAttribute("aria-pressed", `${picking}`);
    byId("text").classList.toggle("picking", picking);
  }

  /** Joins neighbours until the passage holds `range`, and marks it. @param {Editor | null} editor @param {Offsets} range */
  async markAcross(editor, range) {
    while (editor && !inside(editor.work.range, range)) editor = await this.join(range[0] < editor.work.range[0] ? "before" : "after");
    editor?.mark(snap(editor.work.view.tokens, range));
  }

  /** Joins the neighbour, and takes its nearest word into the selection. @param {Offsets} selection @param {string} side */
  async selectAcross([start, end], side) {
    const editor = await this.join(side);
    if (!editor) return;
    const { words } = editor;
    if (side === "after") editor.selectTokens([start, words.find((word) => word[1] > end)?.[1] ?? end], 1);
    else editor.selectTokens([words.findLast((word) => word[0] < start)?.[0] ?? start, end], -1);
  }

  /** Gives the editor on the result, or null if there is none. @param {"join" | "split"} action @param {object} body */
  async #change(action, body) {
    const { page } = this;
    if (!page.ready?.mayEdit()) return null;
    const { id, document_id } = page.ready.work.view;
    const waiting = page.api.trouble;
    if (waiting) return (page.say(reasonOf(waiting)), null);
    this.#setBusy(true);
    await page.states.flush(); // an earlier save must reach the passage as it was
    const reply = await page.api.call("POST", `passages/${id}/${action}/`, body);
    this.#setBusy(false);
    if (reply.status !== 200) {
      page.editor?.select(null);
      return (page.say(reasonOf(reply)), null);
    }
    /** @type {View[]} */
    const views = [reply.data].flat();
    page.editor = null;
    // Each half takes its share of the draft, and one that the edits did not touch is left with none.
    for (const view of action === "split" ? views : []) {
      const sitting = page.states.open(view);
      if (!sitting.undecided && !sitting.refusal) sitting.remember();
    }
    const whole = [views[0].start, views[views.length - 1].end];
    page.hooks.onReplaced((view) => view.document_id === document_id && overlap(rangeOf(view), whole), views);
    page.say(action === "join" ? gettext("Joined. To split it again, put the cursor on a word and press O.") : gettext("Split."));
    return page.ready;
  }
}
