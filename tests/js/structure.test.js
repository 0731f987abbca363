import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { PassageStates } from "../../static/review/states.js";
import { Scheme } from "../../static/review/structure/scheme.js";
import { casualties } from "../../static/review/structure/wording.js";
import { submissionOf, verdictOn } from "../../static/review/submission.js";
import { Server, Storage, viewOf } from "./fakes.js";

const TEXT = "Ada left Tide Board for Nordkai . Bo stayed";
const [ADA, TIDE, NORDKAI, BO] = [[0, 3], [9, 19], [24, 31], [34, 36]];
const span = ([start, end], label, more) => ({ start, end, label, ...more });
const SPANS = [span(ADA, "PER"), span(TIDE, "ORG", { attributes: { status: "private" } }), span(NORDKAI, "ORG"), span(BO, "PER")];
const WORKS = { head: ADA, tail: TIDE, label: "works_for" };

function schemeOf({ works = "works_for", status = "status", more = [] } = {}) {
  return new Scheme({
    labels: ["PER", "ORG", "LOC"].map((name, index) => ({ id: index + 1, name })),
    merged: {},
    formerNames: {},
    relationTypes: [{ id: 1, name: works, directed: true, heads: [1], tails: [2] }, { id: 2, name: "knows", directed: false, heads: [1], tails: [1] }, ...more],
    attributes: [{ id: 3, name: status, labels: [2], choices: ["public", "private"], default: "public" }],
  });
}

const saved = (more) => viewOf(TEXT, { spans: SPANS, relations: [WORKS], suggested: false, revision: 1, ...more });
const workOn = (view = saved()) => schemeOf().workOn(view);
const tab = (scheme = schemeOf(), server = new Server(TEXT)) => new PassageStates("test", server, { names: scheme.names, scheme });
const submit = (sitting) => sitting.send(submissionOf(sitting, "accepted", { deliberate: false, seconds: 1, labels: [], label_ids: {} }));

function edit(sitting, action) {
  sitting.work.edit(() => action(sitting.work));
  sitting.remember();
  return sitting;
}

// What a save would say, as in `Ada works_for Tide Board` and `Tide Board: private`.
function said(work) {
  const { spans, relations } = work.submitted;
  const words = (range) => TEXT.slice(...range);
  const values = spans.flatMap(({ start, end, attributes }) => Object.values(attributes).flatMap((value) => (value === "public" ? [] : `${words([start, end])}: ${value}`)));
  return [...relations.map(({ head, label, tail }) => `${words(head)} ${label} ${words(tail)}`), ...values];
}

const AS_SAVED = ["Ada works_for Tide Board", "Tide Board: private"];
const AS_MOVED = ["Ada works_for Tide Board for", "Tide Board for: private"];

beforeEach(() => {
  globalThis.localStorage = new Storage();
});

test("a save gives every value, and the ids of all that is declared", () => {
  const { spans, relation_ids, attribute_ids } = workOn().submitted;
  assert.deepEqual(spans.map(({ attributes }) => attributes), [{}, { status: "private" }, { status: "public" }, {}]);
  assert.deepEqual([relation_ids, attribute_ids], [{ works_for: 1, knows: 2 }, { status: 3 }]);
});

for (const [name, suggested, steps] of [
  ["a moved border", false, [(work) => work.move(work.spanAt(TIDE), [9, 23])]],
  ["a span drawn over a suggestion", true, [(work) => work.add([9, 23], "ORG")]],
  ["a span drawn over it before it is removed", false, [(work) => work.add([9, 23], "ORG"), (work) => work.remove(work.spanAt(TIDE))]],
  ["a span drawn after it is removed", false, [(work) => work.remove(work.spanAt(TIDE)), (work) => work.add([9, 23], "ORG")]],
]) {
  test(`relations and values follow ${name}, and undo takes them back`, () => {
    const work = workOn(saved({ suggested }));
    for (const step of steps) work.edit(() => step(work));
    assert.deepEqual(said(work), AS_MOVED);
    for (const _ of steps) work.undo();
    assert.deepEqual([said(work), work.edited], [AS_SAVED, false]);
  });
}

test("a relation does not jump to a span that was inside the removed one", () => {
  const work = workOn(saved({ spans: [...SPANS, span([9, 13], "ORG")] }));
  work.edit(() => work.remove(work.spanAt(TIDE)));
  assert.deepEqual(said(work), []);
  assert.match(casualties(work, [])[0], /works_for .* will not be saved: one of its spans is gone/);
});

test("two related spans that are made one are not related to themselves", () => {
  const work = workOn(saved({ suggested: true }));
  work.edit(() => work.add([0, 19], "PER"));
  assert.deepEqual(work.submitted.relations, []);
});

test("a new label sets aside what does not fit it, says so, and the old label brings it back", () => {
  const work = workOn();
  work.edit(() => work.label(work.spanAt(TIDE), "LOC"));
  assert.deepEqual(said(work), []);
  assert.match(casualties(work, []).join(" "), /does not fit PER and LOC.*without “status: private”, which LOC does not have/);
  work.edit(() => work.label(work.spanAt(TIDE), "ORG"));
  assert.deepEqual([said(work), casualties(work, [])], [AS_SAVED, []]);
});

test("what was saved although it does not fit is kept", () => {
  const work = workOn(saved({ spans: [span(ADA, "LOC", { attributes: { status: "private" } }), ...SPANS.slice(1)] }));
  work.edit(() => work.remove(work.spanAt(BO)));
  assert.deepEqual(said(work), ["Ada works_for Tide Board", "Ada: private", "Tide Board: private"]);
});

test("of two spans with the same borders, a relation keeps to its own", () => {
  const work = workOn(saved({ spans: [span(TIDE, "LOC"), ...SPANS], relations: [{ ...WORKS, tail_label: "ORG" }] }));
  work.edit(() => work.move(work.spanAt(TIDE), [9, 13]));
  assert.deepEqual(work.submitted.relations.map(({ tail, tail_label }) => [tail, tail_label]), [[TIDE, undefined]]);
});

test("a relation with no direction is the same from either end", () => {
  const work = workOn(saved({ relations: [] }));
  work.edit(() => work.relate({ head: BO, tail: ADA, label: "knows" }));
  work.edit(() => work.relate({ head: ADA, tail: BO, label: "knows" }));
  assert.deepEqual(said(work), ["Ada knows Bo", "Tide Board: private"]);
});

test("a correction of a nested suggestion leaves the other", () => {
  const nested = saved({ spans: [span([9, 31], "ORG"), span(NORDKAI, "LOC")], relations: [], suggested: true });
  for (const [drawn, expected] of [[[4, 31], [[4, 31], NORDKAI]], [[20, 31], [[9, 31], [20, 31]]]]) {
    const work = workOn(nested);
    work.edit(() => work.add(drawn, "ORG"));
    assert.deepEqual(work.spans.map(({ start, end }) => [start, end]), expected);
  }
});

test("repeats take the span's values", () => {
  const work = workOn(viewOf("Acme and Acme", { spans: [span([0, 4], "ORG", { attributes: { status: "private" } })], suggested: false }));
  work.edit(() => work.repeat(work.spans[0]));
  assert.deepEqual(work.spans.map(({ attributes }) => attributes.status), ["private", "private"]);
});

test("a suggested value makes its span doubtful until it is set, and Enter takes it on settled work", () => {
  const spans = SPANS.with(2, span(NORDKAI, "ORG", { attributes: { status: "private" }, attribute_confidences: { status: 0.6 } }));
  const view = saved({ spans, unasked: "settled" });
  const work = workOn(view);
  assert.deepEqual([work.doubtful(), verdictOn({ view, work }, "accepted", false)], [[work.spanAt(NORDKAI)], "save"]);
  work.edit(() => work.setValue(work.spanAt(NORDKAI), "status", "public"));
  assert.deepEqual(work.doubtful(), []);
});

test("a draft of the first release keeps what it does not mention, even on a span that it moved", () => {
  const spans = [span(ADA, "PER"), span([9, 23], "ORG")];
  localStorage.setItem("byname:test:draft:1", JSON.stringify({ document: 1, range: [0, TEXT.length], revision: 1, spans, pairs: [] }));
  assert.deepEqual(said(tab().open(saved()).work), AS_MOVED);
});

test("a draft opens under new names, and leaves alone a type that its page did not know", () => {
  edit(tab().open(saved()), (work) => {
    work.relate({ head: BO, tail: NORDKAI, label: "works_for" }, work.relations[0]);
    work.setValue(work.spanAt(NORDKAI), "status", "private");
  });
  const scheme = schemeOf({ works: "employed_by", status: "kind", more: [{ id: 9, name: "owns", directed: true, heads: [], tails: [] }] });
  const relations = [{ ...WORKS, label: "employed_by" }, { head: TIDE, tail: NORDKAI, label: "owns", suggested: true }];
  const sitting = tab(scheme).open(saved({ relations, spans: SPANS.with(1, span(TIDE, "ORG", { attributes: { kind: "private" } })) }));
  assert.equal(sitting.state, "edited");
  assert.deepEqual(said(sitting.work), ["Tide Board owns Nordkai", "Bo employed_by Nordkai", "Tide Board: private", "Nordkai: private"]);
});

test("a draft is a rival to relations that were saved meanwhile", () => {
  edit(tab().open(saved()), (work) => work.remove(work.spanAt(NORDKAI)));
  assert.equal(tab().open(saved()).state, "edited");
  assert.equal(tab().open(saved({ relations: [WORKS, { head: ADA, tail: BO, label: "knows" }] })).state, "conflict");
});

test("an edit that is taken back by hand leaves no draft", () => {
  const sitting = edit(tab().open(saved()), (work) => work.unrelate(work.relations[0]));
  edit(sitting, (work) => work.setValue(work.spanAt(TIDE), "status", "public"));
  edit(sitting, (work) => work.relate(WORKS));
  assert.equal(edit(sitting, (work) => work.setValue(work.spanAt(TIDE), "status", "private")).state, "clean");
});

test("a save that waits shows its relations, and one that is refused becomes a draft with them", async () => {
  const server = new Server(TEXT);
  const [states, view] = [tab(schemeOf(), server), saved({ revision: 0 })];
  const expected = ["Ada works_for Tide Board", "Ada knows Bo", "Tide Board: private"];
  submit(edit(states.open(view), (work) => work.relate({ head: ADA, tail: BO, label: "knows" })));
  assert.deepEqual([states.open(view).state, said(states.open(view).work)], ["sending", expected]);
  await server.answer(400);
  assert.deepEqual([tab().open(view).state, said(tab().open(view).work)], ["refused", expected]);
});

const FIRST = { id: 1, spans: SPANS.slice(0, 3), relations: [WORKS], suggested: false };
const halves = () => [viewOf(TEXT.slice(0, 33), FIRST), viewOf(TEXT.slice(34), { id: 2, start: 34, spans: [SPANS[3]], relations: [], suggested: false })];

test("after a split, each of a draft's relations is in the half that has its head", () => {
  edit(tab().open(saved()), (work) => work.relate({ head: BO, tail: NORDKAI, label: "works_for" }));
  for (const half of halves()) tab().open(half).remember();
  assert.deepEqual(halves().map((half) => said(tab().open(half).work)), [AS_SAVED, ["Bo works_for Nordkai"]]);
});

test("after a join, one half's draft follows the other's, and keeps the other's relation into it", () => {
  const [first, second] = halves();
  const knows = { head: ADA, tail: BO, label: "knows" };
  edit(tab().open({ ...first, relations: [WORKS, knows] }), (work) => work.move(work.spanAt(TIDE), [9, 23]));
  edit(tab().open(second), (work) => work.relate({ head: BO, tail: TIDE, label: "works_for" }));
  const joined = tab().open(saved({ relations: [WORKS, knows], revision: 2 }));
  assert.deepEqual(said(joined.work), ["Ada works_for Tide Board for", "Ada knows Bo", "Bo works_for Tide Board for", "Tide Board for: private"]);
});

test("a dispute opens with what the sides agree on, and a side that never looked has no say", () => {
  const knows = { head: ADA, tail: BO, label: "knows" };
  const other = SPANS.with(1, span(TIDE, "ORG", { attributes: { status: "public" } }));
  const opinions = [{ spans: SPANS, pairs: [], relations: [WORKS, knows] }, { spans: other, pairs: [], relations: [WORKS] }, { spans: SPANS, pairs: [] }];
  const { work } = tab().open(saved({ opinions }));
  assert.deepEqual([said(work), work.spanAt(TIDE).disputed], [["Ada works_for Tide Board"], ["status"]]);
  work.overlay(opinions[0]);
  assert.deepEqual([said(work), work.doubtful()], [["Ada works_for Tide Board", "Ada knows Bo", "Tide Board: private"], []]);
});
