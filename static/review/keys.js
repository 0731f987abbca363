// Turns key presses into commands, on any layout.

// A digit row or a letter key means its digit or Latin letter, whatever the layout prints on it.
function nameOf({ key, code, shiftKey }) {
  if (/^[a-z0-9?]$/i.test(key)) return key.toLowerCase();
  if (/^Digit\d$/.test(code) && !shiftKey) return code.at(-1);
  if (/^Key[A-Z]$/.test(code) && /^\p{L}\p{M}*$/u.test(key)) return code.at(-1).toLowerCase();
  return { "？": "?", "؟": "?" }[key] ?? key;
}

const REPEATABLE = /^(Arrow|[hjklzy]$)/; // holding Enter must not accept passages unseen

export function listenToKeys(commands, labels) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
    if (target.closest?.("input, textarea, select, dialog[open]")) return;
    let name = nameOf(event);
    if (target.closest?.("button, a, summary") && (name === "Enter" || name === " ")) return;
    if (event.altKey) return;
    const held = event.ctrlKey || event.metaKey;
    if (held && name !== "z" && name !== "y") return;
    if (name === "z" && held && event.shiftKey) name = "y";
    // A label may take a command's letter; the command is then on Shift and that letter.
    const label = held || (event.shiftKey && /[a-z]/.test(name)) ? undefined : labels.withKey(name);
    const command = label === undefined ? commands[name] : () => labels.pick(label);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat || REPEATABLE.test(name)) command(event);
  });
  // After a click, Enter should accept the passage, not press that button again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
}

// The commands that act on the open passage. `current()` gives its editor.
export function editingCommands(current) {
  const forward = (editor) => (getComputedStyle(editor.target).direction === "rtl" ? -1 : 1);
  const move = (editor, step, { shiftKey, repeat }) => {
    const side = shiftKey && !repeat && editor.crossing(step); // a held key stops at the border
    if (side) editor.page.borders.selectAcross(side);
    else editor.moveCursor(step, shiftKey);
  };
  const commands = {
    ArrowRight: (editor, event) => move(editor, forward(editor), event),
    ArrowLeft: (editor, event) => move(editor, -forward(editor), event),
    ArrowDown: (editor) => editor.step(1),
    ArrowUp: (editor) => editor.step(-1),
    n: (editor) => editor.step(1, editor.work.doubtful()),
    " ": (editor, event) => editor.page.labels.current && editor.applyLabel(editor.page.labels.current, event.shiftKey),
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
    a: (editor) => editor.page.labelRepeats(),
    c: (editor) => editor.page.concepts.confirm(editor),
    u: (editor) => editor.page.borders.join("before"),
    i: (editor) => editor.page.borders.join("after"),
    o: (editor) => editor.page.borders.split(),
    f: (editor) => editor.page.panels.toggleFlag(),
    m: (editor) => editor.page.panels.toggle("comments"),
    v: (editor) => editor.page.panels.toggle("history"),
    g: (editor) => editor.page.panels.toggle("guidelines"),
    z: (editor) => editor.undo(),
    y: (editor) => editor.redo(),
    Escape: (editor) => {
      editor.page.linking = null;
      editor.page.say("");
      editor.focusOn(null);
    },
  };
  const bound = Object.entries(commands).map(([key, run]) => [key, (event) => current() && run(current(), event)]);
  return Object.fromEntries(bound);
}
