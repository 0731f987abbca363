import assert from "node:assert/strict";
import { test } from "node:test";
import { isChord, nameOf } from "../../static/keyboard.js";

// Each is the key, its place, and what it means. A "^" before the place is Shift.
const PRESSES = {
  "an input method tells only the place": ["Process KeyX x", "Process ^KeyX x", "Process Digit2 2", "Process Numpad2 2", "Process BracketLeft [", "Process Slash /", "Process ^Slash ?", "Process NumpadEnter Enter", "Process ^Enter Enter", "Process ^ArrowLeft ArrowLeft", "Unidentified Backslash \\"],
  "Shift, which turns it on and off, and a shifted mark are no commands": ["Process ^ShiftLeft Shift", "Process ^Digit1 Process", "Process ^Period Process", "Process  Process", "！ ^Digit1 !"],
  "Chinese and Japanese marks": ["？ ^Slash ?", "【 BracketLeft [", "】 BracketRight ]", "「 BracketRight [", "， Comma ,", "。 Period .", "； Semicolon ;", "、 Backslash \\", "、 Slash /", "、 Comma ,", "ー Minus -"],
  "full width": ["ｘ KeyX x", "Ｘ ^KeyX x", "２ Digit2 2", "＝ Equal =", "／ Slash /"],
  "Latin layouts go by what they print": ["a KeyQ a", "z KeyY z", "; KeyZ ;", "é Digit2 2", "2 ^Digit2 2", "- Digit6 6", "/ ^Digit7 /", "[ Digit8 [", "ü BracketLeft ü", "² Backquote ²"],
  "other scripts go by place": ["т KeyN n", "х BracketLeft [", "ю Period .", "، ^KeyK ,", "؟ ^Slash ?", "ㅌ KeyX x"],
};

for (const [title, presses] of Object.entries(PRESSES)) {
  test(title, () => {
    for (const [key, place, name] of presses.map((press) => press.split(" "))) {
      assert.equal(nameOf({ key, code: place.replace("^", ""), shiftKey: place.startsWith("^") }), name, `${key} at ${place}`);
    }
  });
}

test("AltGr types a bracket, and any other chord is the browser's", () => {
  assert.equal(isChord({ key: "[", altKey: true, ctrlKey: true, metaKey: false }), false);
  assert.equal(isChord({ key: "[", altKey: false, ctrlKey: false, metaKey: true }), true);
  assert.equal(isChord({ key: "ArrowLeft", altKey: true, ctrlKey: false, metaKey: false }), true);
});
