// Turns key presses, on any layout, and the buttons that stand for them into commands.
/** @import { Editor } from "./editor.js" */
/** @import { Labels } from "./labels.js" */
import { isChord, nameOf } from "../keyboard.js";
import { targetOf } from "./dom.js";

const REPEATABLE = /^(Arrow|[hjklzy]$)/; // holding Enter must not accept passages unseen
const DOUBLE_CLICK = { milliseconds: 500, pixels: 5 };

/** Whether a press is the second half of a double click. @param {MouseEvent} first @param {MouseEvent} second */
export const isDoubleClick = (first, second) =>
  second.timeStamp - first.timeStamp <= DOUBLE_CLICK.milliseconds && Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY) <= DOUBLE_CLICK.pixels;

/** @param {(name: string) => boolean} isCommand @param {(name: string, event: KeyboardEvent) => void} run @param {Labels} labels */
export function listenToKeys(isCommand, run, labels) {
  document.addEventListener("keydown", (event) => {
    const target = targetOf(event);
    const held = isChord(event);
    if (event.defaultPrevented || (held && event.altKey)) return;
    if (target.closest?.("input, textarea, select, dialog[open]")) return;
    let name = nameOf(event);
    if (target.closest?.("button, a, summary") && (name === "Enter" || name === " ")) return;
    if (held && name !== "z" && name !== "y") return;
    if (name === "z" && held && event.shiftKey) name = "y";
    // A label may take a command's letter; the command is then on Shift and that letter.
    const label = held || (event.shiftKey && /[a-z]/.test(name)) ? undefined : labels.withKey(name);
    if (label === undefined && !isCommand(name)) return;
    event.preventDefault();
    if (event.repeat && !REPEATABLE.test(name)) return;
    if (label === undefined) run(name, event);
    else labels.pick(label);
  });
}

/**
 * A button's first click changes what is under the pointer, so the second of a double click would act on something unseen.
 * @param {(name: string, event: MouseEvent) => void} run
 */
export function listenToButtons(run) {
  /** @type {MouseEvent | null} */
  let last = null;
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    const pressed = targetOf(event).closest("button");
    if (!pressed || !event.detail) return;
    pressed.blur(); // Enter should accept the passage, not press that button again
    if (event.detail > 1 && !("repeats" in pressed.dataset)) event.stopPropagation();
    last = event;
  };
  /** @param {PointerEvent} event */
  const onPointerDown = (event) => {
    if (last && targetOf(event).closest("#text") && isDoubleClick(last, event)) event.stopPropagation();
  };
  document.addEventListener("click", onClick, { capture: true });
  document.addEventListener("pointerdown", onPointerDown, { capture: true });
  document.addEventListener("click", (event) => {
    const name = targetOf(event).closest("button")?.dataset.key;
    if (name) run(name, event);
  });
}

/** The commands that act on the open passage. @param {() => Editor | null} current @returns {Record<string, Command>} */
export function editingCommands(current) {
  /** @param {Editor} editor */
  const forward = (editor) => (getComputedStyle(editor.target).direction === "rtl" ? -1 : 1);
  /** @param {Editor} editor @param {number} step @param {KeyboardEvent | MouseEvent} event */
  const move = (editor, step, event) => {
    const side = event.shiftKey && !("repeat" in event && event.repeat) && editor.crossing(step); // a held key stops at the border
    if (side && editor.selection) editor.page.borders.selectAcross(editor.selection, side);
    else editor.moveCursor(step, event.shiftKey);
  };
  /** @type {Record<string, (editor: Editor, event: KeyboardEvent | MouseEvent) => unknown>} */
  const commands = {
    ArrowRight: (editor, event) => move(editor, forward(editor), event),
    ArrowLeft: (editor, event) => move(editor, -forward(editor), event),
    ArrowDown: (editor) => editor.step(1),
    ArrowUp: (editor) => editor.step(-1),
    n: (editor) => editor.step(1, editor.work.doubtful()),
    " ": (editor, event) => editor.page.labels.current && editor.applyLabel(editor.page.labels.current, event.shiftKey),
    "=": (editor) => editor.startNesting(),
    "\\": (editor) => editor.page.toggleByCharacter(),
    h: (editor) => editor.moveBorder(0, -1),
    j: (editor) => editor.moveBorder(0, 1),
    k: (editor) => editor.moveBorder(1, -1),
    l: (editor) => editor.moveBorder(1, 1),
    x: (editor) => editor.remove(),
    Delete: (editor) => editor.remove(),
    Backspace: (editor) => editor.remove(),
    r: (editor) => editor.cycleRole(),
    p: (editor) => editor.togglePair(),
    t: (editor) => editor.page.labels.ask(),
    a: (editor) => editor.page.labelRepeats(editor),
    c: (editor) => editor.page.concepts.confirm(editor),
    "/": (editor) => editor.page.concepts.search(editor),
    "-": (editor) => editor.page.concepts.inNoGraph(editor),
    u: (editor) => editor.page.borders.join("before"),
    i: (editor) => editor.page.borders.join("after"),
    // A mouse has no cursor to put on a word: its click would mark a span.
    o: (editor, event) => editor.page.borders.split(event instanceof MouseEvent && event.detail ? undefined : editor.place),
    f: (editor) => editor.page.panels.toggleFlag(editor.sitting.held),
    m: (editor) => editor.page.panels.write(),
    v: (editor) => editor.page.panels.toggle("history"),
    g: (editor) => editor.page.panels.toggle("guidelines"),
    z: (editor) => editor.undo(),
    y: (editor) => editor.redo(),
    Escape: (editor) => {
      const { page } = editor;
      if (page.panels.open === "comments") page.panels.toggle("comments");
      page.linking = null;
      page.say("");
      editor.focusOn(null);
    },
  };
  /** @type {(run: (typeof commands)[string]) => Command} */
  const bound = (run) => (event) => {
    const editor = current();
    if (editor) run(editor, event);
  };
  return Object.fromEntries(Object.entries(commands).map(([key, run]) => [key, bound(run)]));
}
