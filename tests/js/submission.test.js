import assert from "node:assert/strict";
import { test } from "node:test";
import { reasonOf } from "../../static/review/api.js";
import { verdictOn } from "../../static/review/submission.js";
import { commonGround } from "../../static/review/versions.js";
import { Work } from "../../static/review/work.js";
import { viewOf } from "./fakes.js";

const acme = { start: 0, end: 4, label: "ORG" };
const pair = { full: [0, 4], abbreviation: [5, 6] };
const opinions = [{ spans: [acme], pairs: [pair] }, { spans: [acme, { start: 5, end: 6, label: "ORG" }], pairs: [] }];

// What follows from Enter; from Enter after an edit; from Shift+Enter; and from Skip.
for (const [name, more, expected] of [
  ["an open passage", {}, "save save save save"],
  ["one's own accepted work", { status: "accepted" }, "save save save pass"],
  ["a dispute", { opinions }, "settle save save pass"],
  ["settled work", { unasked: "settled", open: false }, "pass save save pass"],
  ["settled work with suggestions for a new label", { unasked: "settled", spans: [{ ...acme, suggested: true }] }, "save save save pass"],
  ...["finished", "taken", "assigned"].map((unasked) => [`a passage that is ${unasked}`, { unasked }, "pass confirm save pass"]),
]) {
  test(`the keys on ${name}`, () => {
    const view = viewOf("Acme A", more);
    const verdict = (status, hasDraft, deliberate) => verdictOn({ view, work: new Work(view), hasDraft }, status, deliberate);
    const found = [verdict("accepted"), verdict("accepted", true), verdict("accepted", false, true), verdict("skipped", true)];
    assert.equal(found.join(" "), expected);
  });
}

test("not even Shift+Enter saves before a version is chosen", () => {
  assert.equal(verdictOn({ view: viewOf("Acme"), undecided: true }, "accepted", true), "choose");
});

test("common ground takes nobody's side, on spans or on pairs", () => {
  const { spans, pairs } = commonGround(viewOf("Acme A", { opinions }));
  assert.deepEqual([spans, pairs], [[acme], []]);
});

test("a refusal of several fields reads as sentences", () => {
  assert.equal(reasonOf({ status: 400, data: { spans: [{}, { label: ["Too long."] }, { label: ["Too long."] }], pairs: ["Too many."] } }), "Too long. Too many.");
});
