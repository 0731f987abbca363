import assert from "node:assert/strict";
import { test } from "node:test";
import { Api, whyRefused } from "../../static/review/api.js";

test("a save goes through when its author is added again in the middle of a try", async () => {
  const replies = [{ status: 404, trouble: "removed" }, { status: 404, trouble: null }, { status: 200, trouble: null }];
  const api = Object.assign(new Api({}), { call: async () => replies.shift() });
  assert.equal((await api.persist("PUT", "passages/1/annotation/")).status, 200);
});

test("a refusal is given in the server's words only in the language that they came in", () => {
  assert.equal(whyRefused({ reason: "As the first release kept it." }), "As the first release kept it.");
  assert.equal(whyRefused({ reason: "已在别处保存。", refused: { status: 409, language: "zh" } }), "Other work was saved there in the meantime.");
  assert.equal(whyRefused({}), undefined);
});
