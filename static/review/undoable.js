// Undo and redo, by snapshots of what a subclass gives as its `parts`. No DOM here.
export class Undoable {
  /** @type {string[]} */
  #past = [];
  /** @type {string[]} */
  #future = [];
  #opening = "";

  /** The fields that an edit can change. @returns {object} */
  get parts() {
    return {};
  }

  /** Takes them as they now are for unedited. */
  open() {
    this.#opening = this.#snapshot();
  }

  get edited() {
    return this.#snapshot() !== this.#opening;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Makes the changes of `action` one step of undo. @template T @param {() => T} action */
  edit(action) {
    const before = this.#snapshot();
    const result = action();
    if (this.#snapshot() !== before) {
      this.#past.push(before);
      this.#future = [];
    }
    return result;
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #snapshot() {
    return JSON.stringify(this.parts);
  }

  /** @param {string[]} from @param {string[]} to */
  #travel(from, to) {
    const snapshot = from.pop();
    if (!snapshot) return;
    to.push(this.#snapshot());
    Object.assign(this, JSON.parse(snapshot));
  }
}
