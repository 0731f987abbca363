// The practice page: the examples' texts in the real editor, each followed by its right answer.
// A question is no passage. It has an id that none can have, and its drafts are kept apart from real ones.
import { format, gettext } from "../i18n.js";
import { reasonOf } from "../review/api.js";
import { byId, element, fill } from "../review/dom.js";
import { Page } from "../review/page.js";
import { listenToPointer } from "../review/pointer.js";
import { fragment } from "./fragments.js";

/**
 * @typedef {{id: number, start: number, end: number, text: string, tokens: Offsets[]}} Question
 * @typedef {{state: "due" | "done" | "waived", questions: number, answered: number, right: number}} Practice
 */

const CARDS = /** @type {const} */ (["sheet", "answer", "finished", "stopped"]);
// They skip, or act on a real passage or its document.
const IDLE_KEYS = ["s", "b", "d", "insist", "a", "u", "i", "o", "f", "m", "v", "c", "/", "-", "[", "]"];
const TOO_SOON = 500; // milliseconds in which an Enter is still meant for the answer before
const address = new URL(location.href);
let isBusy = false;

const page = await Page.open({
  scope: `practice:${document.body.dataset.scope}`,
  commands: { ...Object.fromEntries(IDLE_KEYS.map((key) => [key, () => {}])), Enter: () => alone(goOn) },
  onReturn: () => byId("answer").hidden && alone(ask),
  onChanged() {},
  onStale() {},
  onReplaced() {},
  show() {},
});
const { api, states } = page;
page.borders.join = async () => null;
listenToPointer(byId("text"), () => page.ready);
fill(/** @type {Element} */ (byId("sheet").querySelector("[data-key=Enter]")), gettext("Check my answer"), " ", element("kbd", {}, "Enter"));

/** A second Enter must not answer a question that nobody has seen. @param {() => Promise<unknown>} step */
async function alone(step) {
  if (isBusy) return;
  isBusy = true;
  await step().finally(() => (isBusy = false));
}

/** @param {(typeof CARDS)[number]} name @param {number} [answered] the question whose answer a reload comes back to */
function showCard(name, answered) {
  for (const card of CARDS) byId(card).hidden = card !== name;
  if (name !== "sheet") page.editor = null;
  if (answered) address.searchParams.set("answered", `${answered}`);
  else address.searchParams.delete("answered");
  history.replaceState(null, "", address);
}

async function goOn() {
  if (page.editor) await check();
  else if (byId("finished").hidden) await ask();
  else byId("to-work").click();
}

/** @returns {Promise<{practice: Practice | null, question: Question | null} | undefined>} */
async function standing() {
  const reply = await api.persist("GET", `${api.project}practice/`);
  if (reply.status !== 200) {
    byId("stopped").textContent = reasonOf(reply);
    return void showCard("stopped");
  }
  const { answered = 0, questions = 0 } = reply.data.practice ?? {};
  Object.assign(byId("progress"), { max: questions || 1, value: answered });
  byId("place").textContent = format(gettext("{answered} of {questions} answered"), { answered, questions });
  return reply.data;
}

async function ask() {
  const now = await standing();
  if (!now) return;
  const { practice, question } = now;
  for (const [key, draft] of states.drafts.entries) if (-draft.document !== question?.id) states.discard(key);
  if (!question) return finish(practice);
  if (page.editor?.sitting.held.id === -question.id) return;
  showCard("sheet");
  page.edit(byId("passage"), viewOf(question));
}

/** @param {Practice | null} practice */
function finish(practice) {
  const score = practice?.answered ? format(gettext("In your practice you got {right} of {answered} right."), { right: practice.right, answered: practice.answered }) : "";
  byId("score").textContent = [practice?.state === "waived" && gettext("A manager has waived the rest."), score].filter(Boolean).join(" ");
  showCard("finished");
}

/** @param {Question} question @returns {View} */
function viewOf({ id, ...text }) {
  const place = { id: -id, document_id: -id, document: "", file_name: "", ...text };
  const work = { spans: [], pairs: [], relations: [], mentions: [], suggested: false, model_version: null, revision: 0, ruling: 0, status: null };
  return { ...place, ...work, reason: "", open: true, accepted: false, unasked: null, flagged: false, held_out: false, adjudicates: false };
}

async function check() {
  const editor = page.ready;
  if (!editor?.mayEdit()) return;
  if (!editor.touched && performance.now() - editor.opened < TOO_SOON) return;
  const question = -editor.sitting.held.id;
  const body = { ...editor.work.submitted, question, label_ids: page.names.ids };
  const reply = await api.persist("POST", `${api.project}practice/attempts/`, () => body);
  if (reply.status === 404) return ask(); // its document has been erased
  if (reply.status !== 200) return page.say(reasonOf(reply));
  if (!(await showAnswer(question))) page.say(gettext("Your answer is in, and the right one could not be fetched. Press Enter to try again."));
}

/** @param {number} question */
async function showAnswer(question) {
  const html = await fragment(`${byId("answer").dataset.from}?question=${question}`);
  if (html === null) return false;
  showCard("answer", question);
  byId("feedback").innerHTML = html;
  page.withGuide((guide) => guide.refresh());
  standing(); // for the bar, which the next Enter need not wait for
  return true;
}

await alone(async () => {
  const answered = Number(address.searchParams.get("answered"));
  if (!(answered > 0 && (await showAnswer(answered)))) await ask();
  page.panels.toggle("guidelines");
});
