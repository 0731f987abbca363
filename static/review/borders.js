// Joining and splitting the open passage. Edits that are not yet saved go along as drafts.
import { call, reasonOf } from "./api.js";
import { snap } from "./pointer.js";
import { Work, inside, overlap, rangeOf } from "./work.js";

export class Borders {
  busy = false;

  // `onReplaced(isGone, views)` hears which passages have become which, and must open the first.
  constructor(page, onReplaced) {
    Object.assign(this, { page, onReplaced });
  }

  join(side) {
    return this.#change("join", { side });
  }

  split() {
    const at = this.page.editor.place;
    if (at === undefined) this.page.say("Put the cursor on the word that should begin the second passage.");
    else this.#change("split", { at });
  }

  // Joins neighbours until the passage holds `range`, then gives `action` its editor and the range's tokens.
  async reach(range, action) {
    while (!inside(this.page.editor.work.range, range)) {
      if (!(await this.join(range[0] < this.page.editor.work.range[0] ? "before" : "after"))) return;
    }
    action(this.page.editor, snap(this.page.editor.work.view.tokens, range));
  }

  async selectAcross(side) {
    const [start, end] = this.page.editor.selection;
    if (!(await this.join(side))) return;
    const { editor } = this.page;
    const { tokens } = editor.work.view;
    if (side === "after") editor.selectTokens([start, tokens.find((token) => token[1] > end)[1]], 1);
    else editor.selectTokens([tokens.findLast((token) => token[0] < start)[0], end], -1);
  }

  async #change(action, body) {
    const { page } = this;
    if (this.busy) return false;
    this.busy = true;
    const { id, document_id } = page.editor.work.view;
    await page.outbox.flush(); // an earlier save must reach the passage as it was
    const reply = await call("POST", `passages/${id}/${action}/`, body);
    this.busy = false;
    if (reply.status !== 200) {
      page.say(reply.status ? reasonOf(reply) : "The server cannot be reached.");
      return false;
    }
    const views = [reply.data].flat();
    const whole = [views[0].start, views.at(-1).end];
    const covered = (draft) => draft?.document === document_id && overlap(draft.range, whole);
    const drafts = page.drafts.keys().map((key) => [key, page.drafts.get(key)]).filter(([, draft]) => covered(draft));
    for (const [key] of drafts) page.drafts.remove(key);
    for (const view of drafts.length ? views : []) {
      const work = new Work(view);
      for (const [, draft] of drafts) work.overlay(draft);
      page.edited({ work });
    }
    this.onReplaced((view) => view.document_id === document_id && overlap(rangeOf(view), whole), views);
    page.say(action === "join" ? "Joined. To split it again, put the cursor on a word and press O." : "Split.");
    return true;
  }
}
