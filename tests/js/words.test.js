import assert from "node:assert/strict";
import { test } from "node:test";
import { wordsOf } from "../../static/review/words.js";

// With the server's tokens: a Han or kana character, a run of other letters and digits, or a mark.
function viewOf(text, start = 100) {
  const offset = (index) => start + Array.from(text.slice(0, index)).length;
  const matches = text.matchAll(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]\p{M}*|[A-Za-z0-9]+|\S/gu);
  return { text, start, tokens: Array.from(matches, ({ 0: token, index }) => [offset(index), offset(index + token.length)]) };
}

function wordsIn(text, borders = []) {
  const words = wordsOf(viewOf(text), borders.map((border) => 100 + border));
  return words.map(([start, end]) => Array.from(text).slice(start - 100, end - 100).join("")).join("|");
}

test("Chinese and Japanese go by words, and what stands between them by tokens", () => {
  assert.equal(wordsIn("我们喜欢北京。"), "我们|喜欢|北京|。");
  assert.equal(wordsIn("IBM公司3.5，don't 银行"), "IBM|公司|3|.|5|，|don|'|t|银行");
  assert.equal(wordsIn("東京でコーヒー"), "東京|で|コーヒー");
});

test("offsets are in code points", () => {
  assert.equal(wordsIn("😀𠮷𠮷，北京𠮷，银行").split("|").filter((word) => !word.includes("𠮷")).join("|"), "😀|，|北京|，|银行");
  assert.deepEqual(wordsOf(viewOf("𠮷北京", 0), []), [[0, 1], [1, 3]]);
});

test("a word ends at a space, and at a border that is given", () => {
  assert.equal(wordsIn("北 京"), "北|京");
  assert.equal(wordsIn("喜欢北京", [3]), "喜欢|北|京");
});

test("finding words leaves the tokens as they were, and English has no others", () => {
  const [chinese, english] = [viewOf("北京", 0), viewOf("It's the U.S.")];
  assert.deepEqual([wordsOf(chinese, []), wordsOf(chinese, [1]), chinese.tokens], [[[0, 2]], [[0, 1], [1, 2]], [[0, 1], [1, 2]]]);
  assert.equal(wordsOf(english, []), english.tokens);
});
