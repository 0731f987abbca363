// Chinese and Japanese have no spaces, so each character is a token. The keys go by words, which are runs of those.
// No DOM here.

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ーｰ]/u;
/** By a passage's tokens. @type {WeakMap<Offsets[], Set<number>>} */
const known = new WeakMap();
/** @type {Intl.Segmenter | undefined} */
let segmenter;

/** Whether it may have words of several tokens. In a browser that cannot find them, it has none. @param {string} text */
export const hasLongerWords = (text) => "Segmenter" in Intl && UNSPACED.test(text);

/** The unbroken runs of Chinese and Japanese tokens, with each token's text. @param {View} view */
function runsIn(view) {
  const characters = Array.from(view.text);
  /** @type {{end: number, text: string}[][]} */
  const runs = [];
  for (const [start, end] of view.tokens) {
    const text = characters.slice(start - view.start, end - view.start).join("");
    if (!UNSPACED.test(text)) continue;
    if (runs.at(-1)?.at(-1)?.end !== start) runs.push([]);
    runs.at(-1)?.push({ end, text });
  }
  return runs;
}

/** The borders between two tokens of one word. @param {View} view */
function jointsIn(view) {
  /** @type {Set<number>} */
  const joints = new Set();
  for (const run of hasLongerWords(view.text) ? runsIn(view) : []) {
    segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
    const starts = new Set(Array.from(segmenter.segment(run.map(({ text }) => text).join("")), ({ index }) => index));
    let index = 0; // in UTF-16 units, as the segmenter counts
    for (const { end, text } of run.slice(0, -1)) {
      index += text.length;
      if (!starts.has(index)) joints.add(end);
    }
  }
  return joints;
}

/** A word ends at each of `borders` too, whatever the browser's dictionary says. @param {View} view @param {number[]} borders @returns {Offsets[]} */
export function wordsOf(view, borders) {
  const joints = known.get(view.tokens) ?? jointsIn(view);
  known.set(view.tokens, joints);
  if (!joints.size) return view.tokens;
  const kept = new Set(borders);
  /** @type {Offsets[]} */
  const words = [];
  for (const [start, end] of view.tokens) {
    if (joints.has(start) && !kept.has(start)) words[words.length - 1][1] = end;
    else words.push([start, end]);
  }
  return words;
}
