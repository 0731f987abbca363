import assert from "node:assert/strict";
import { test } from "node:test";
import { routesOf, xOf } from "../../static/review/structure/routes.js";

const WIDTH = 800;
const footAt = (line, left) => ({ line, left, right: left + 80 });
const arc = (head, tail, labelWidth = 60) => ({ head, tail, labelWidth });

test("an arc passes over those that it spans, and neighbours share a lane", () => {
  const [a, b, c] = [20, 300, 600].map((left) => footAt(0, left));
  const [outer, left, right] = routesOf([arc(a, c), arc(a, b), arc(b, c)], WIDTH).map(({ runs }) => runs[0]);
  assert.deepEqual([outer.lane, left.lane, right.lane], [1, 0, 0]);
  assert.ok(xOf(outer.from) < xOf(left.from) && xOf(left.to) < xOf(right.from) && xOf(right.to) < xOf(outer.to));
});

test("an arc to a later line than the next goes down the nearer margin", () => {
  const [{ runs, isBackwards }] = routesOf([arc(footAt(3, 650), footAt(0, 500))], WIDTH);
  assert.deepEqual([runs.map(({ line }) => line), isBackwards], [[1, 3], true]);
  assert.ok(xOf(runs[0].to) > WIDTH - 16);
});

test("an arc that comes down keeps clear of one that rises under it", () => {
  const [down, up] = routesOf([arc(footAt(0, 20), footAt(1, 600)), arc(footAt(1, 20), footAt(1, 300))], WIDTH).map(({ runs }) => runs[0]);
  assert.ok(Math.abs(xOf(down.from) - xOf(up.from)) >= 6);
});

test("in any tangle, labels stay inside, and nothing in a lane overlaps", () => {
  let seed = 1;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  for (let round = 0; round < 200; round++) {
    const feet = Array.from({ length: 28 }, (_, index) => footAt(Math.floor(index / 7), 20 + 110 * (index % 7)));
    const arcs = Array.from({ length: 12 }, () => ({ ...arc(feet[random(28)], random(6) ? feet[random(28)] : null, 30 + random(120)), goesOn: random(2) === 0 }));
    const runs = routesOf(arcs, WIDTH).flatMap((route) => route.runs);
    const extents = runs.map((run) => {
      const all = [xOf(run.from), xOf(run.to), run.labelX - run.labelWidth / 2, run.labelX + run.labelWidth / 2];
      return { run, left: Math.min(...all), right: Math.max(...all) };
    });
    assert.equal(runs.filter(({ labelWidth }) => labelWidth).length, arcs.length);
    for (const a of extents) {
      assert.ok(a.left >= 0 && a.right <= WIDTH);
      const sharing = extents.filter((b) => b !== a && b.run.line === a.run.line && b.run.lane === a.run.lane);
      assert.ok(sharing.every((b) => b.right < a.left || a.right < b.left));
    }
  }
});
