// Guidelines in the editor. The page loads this when someone first opens them or makes an example.
/** @import { Editor } from "../review/editor.js" */
/** @import { Page } from "../review/page.js" */

export class Guide {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** While the panel is open, after any change of passage, focus or current label. */
  show() {}

  /** @param {Editor} _editor @param {"example" | "counter"} _kind */
  mark(_editor, _kind) {}
}
