// What a key press means, on any layout and under any input method.

/** What an American keyboard has at the places of the commands that are no letter or digit. @type {Record<string, string>} */
const PLACES = {
  ...{ Comma: ",", Period: ".", Slash: "/", Semicolon: ";", Minus: "-", Equal: "=", BracketLeft: "[", BracketRight: "]", Backslash: "\\" },
  ...{ IntlYen: "\\", NumpadDivide: "/", NumpadSubtract: "-", NumpadEnter: "Enter", Space: " " },
};
/** As Arabic, Chinese and Japanese keyboards print them. @type {Record<string, string>} */
const MARKS = { "،": ",", "؛": ";", "؟": "?", "。": ".", "【": "[", "】": "]", "「": "[", "」": "]", "・": "/", "¥": "\\", "\u3000": " " };
const FULL_WIDTH = /^[\uff01-\uff5e]$/;
const LETTER = /^\p{L}\p{M}*$/u;

/** For a key that an input method has taken, and of which it tells only the place. @param {string} code @param {boolean} isShifted */
function nameAt(code, isShifted) {
  if (/^Key[A-Z]$/.test(code)) return code.slice(-1).toLowerCase();
  if (/^(Digit|Numpad)\d$/.test(code)) return isShifted ? "" : code.slice(-1);
  if (isShifted && /^\S$/.test(PLACES[code] ?? "")) return code === "Slash" ? "?" : "";
  return PLACES[code] ?? code.replace(/^(Shift|Control|Alt|Meta).*/, "$1");
}

/**
 * A key means what it prints. If that is of no use to a command, as a Russian letter is not, it goes by its place.
 * @param {Pick<KeyboardEvent, "key" | "code" | "shiftKey">} event
 */
export function nameOf({ key, code, shiftKey }) {
  if (key === "Process" || key === "Unidentified") return nameAt(code, shiftKey) || key;
  if (key === "、") return PLACES[code] ?? "\\"; // input methods put it on any of three keys
  const printed = MARKS[key] ?? (FULL_WIDTH.test(key) ? key.normalize("NFKC") : key);
  if (/^[a-z0-9?]$/i.test(printed)) return printed.toLowerCase();
  if (/^Digit\d$/.test(code) && !shiftKey && !"[]\\".includes(printed)) return code.slice(-1);
  const goesByPlace = LETTER.test(printed) && (/^Key/.test(code) || !/\p{Script=Latin}/u.test(printed));
  return (goesByPlace && nameAt(code, shiftKey)) || printed;
}

/**
 * Whether Alt or Ctrl is held for its own sake. Many layouts need AltGr, which may read as both, to type [, ] or \.
 * @param {Pick<KeyboardEvent, "key" | "altKey" | "ctrlKey" | "metaKey">} event
 */
export const isChord = ({ key, altKey, ctrlKey, metaKey }) => metaKey || (altKey ? !/^[[\]\\]$/.test(key) : ctrlKey);

/** For matching what is typed, which an input method may give at full width. @type {(text: string) => string} */
export const folded = (text) => text.normalize("NFKC").toLocaleLowerCase();
