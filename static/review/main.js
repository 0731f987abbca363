// The review page: one passage at a time, from the queue.
import { gettext } from "../i18n.js";
import { afterPaint, byId, element, reveal } from "./dom.js";
import { keepLeases } from "./leases.js";
import { Page } from "./page.js";
import { listenToPointer } from "./pointer.js";
import { Progress } from "./progress.js";
import { Queue } from "./queue.js";
import { STATUSES, whyPassed } from "./standing.js";
import { areAlike } from "./versions.js";

const PATIENCE = 250; // milliseconds before a wait for the next passage is worth a word
const address = new URL(location.href);
/** Oldest first. @type {View[]} */
let behind = [];
/** What was stepped over on the way back, nearest last. @type {View[]} */
let returned = [];
let turn = 0; // counts moves, so that a reply that has been overtaken shows nothing

const page = await Page.open({
  commands: {
    Enter: (event) => finish("accepted", event.shiftKey),
    insist: () => finish("accepted", true),
    s: () => finish("skipped"),
    b: back,
    d: () => page.editor && byId("source").click(),
  },
  onChanged,
  onStale,
  onReturn,
  onStates: showWhyItIsHere,
  onReplaced,
  show: ({ id }) => open(id),
});
const { api, states, config } = page;
const current = () => page.editor?.sitting.held;
const queue = new Queue(api, config, () => [
  ...states.outbox.entries.map(([, save]) => save.passage),
  ...[...behind.slice(-200), ...returned, current() ?? []].flat().map((view) => view.id),
]);
const progress = new Progress(page);
const extendLeases = keepLeases(page, () => (queue.leases ? [current() ?? [], returned, queue.ahead].flat() : []));
listenToPointer(byId("text"), () => page.ready);

/** @param {"sheet" | "waiting" | "finished" | "stopped"} name */
function showCard(name) {
  byId("sheet").setAttribute("aria-busy", `${name === "waiting"}`);
  for (const card of ["sheet", "waiting", "finished", "stopped"]) byId(card).hidden = card !== name;
  for (const back of document.querySelectorAll("[data-key=b]")) back.toggleAttribute("disabled", !behind.length);
}

/** A reload comes back to this passage. Another queue than the main one finds its place by itself. @param {View} [view] */
function remember(view) {
  if (view && !config.queue) address.searchParams.set("passage", `${view.id}`);
  else address.searchParams.delete("passage");
  afterPaint().then(() => history.replaceState(null, "", address));
}

/** @param {View} held */
function show(held) {
  turn++;
  showCard("sheet");
  remember(held);
  for (const side of /** @type {const} */ (["before", "after"])) {
    const pieces = (held[side] ?? []).flatMap(({ text, start, end }) => [element("span", { "data-start": start, "data-end": end }, text), " "]);
    byId(side).replaceChildren(...pieces);
  }
  byId("source").textContent = held.file_name ? `${held.file_name} · ${held.document}` : `${held.document}`;
  byId("source").setAttribute("href", `/documents/${held.document_id}/?at=${held.start}`);
  byId("passage").dataset.id = `${held.id}`;
  page.edit(byId("passage"), held);
  showWhyItIsHere();
  reveal(byId("passage"));
  if (byId("opinions").firstChild) reveal(byId("caution"));
  queue.forget(({ id }) => id === held.id);
  afterPaint().then(() => queue.fill()).then(() => page.structure?.prepareFor(queue.ahead));
}

function showWhyItIsHere() {
  if (!page.editor) return;
  const { status, follows, reason } = page.editor.sitting.view;
  byId("standing").textContent = status && (follows || !config.queue) ? STATUSES[status].replace(/^./, (letter) => letter.toUpperCase()) : reason;
}

/** Whatever is in hand is shown within the very key press. */
async function advance() {
  const seenBefore = returned.pop();
  if (seenBefore) return revisit(seenBefore);
  if (!queue.ahead.length) {
    const mine = ++turn;
    byId("sheet").setAttribute("aria-busy", "true");
    const timer = setTimeout(() => turn === mine && showCard("waiting"), PATIENCE);
    await queue.fill(1);
    clearTimeout(timer);
    if (turn !== mine) return;
  }
  const next = queue.ahead.shift();
  if (next) return show(next);
  byId("stopped-because").textContent = queue.refusal;
  showCard(queue.refusal ? "stopped" : "finished");
  remember();
  page.panels.show();
  progress.refresh();
}

/** @param {Status} status */
function finish(status, deliberate = false) {
  const outcome = page.finish(status, deliberate);
  if (!outcome) return;
  const { sitting, saved } = outcome;
  if (saved && status === "accepted") progress.count(sitting.view);
  behind.push(sitting.held);
  advance();
  if (!saved && status === "accepted" && !byId("hint").firstChild) page.say(whyPassed(sitting));
}

function back() {
  const earlier = !page.borders.busy && behind.pop();
  if (!earlier) return;
  returned.push(...[current() ?? []].flat());
  revisit(earlier);
}

/** @param {View} held */
function revisit(held) {
  show(held);
  revalidate();
}

/** Shows the open passage anew if the server has it otherwise. Work that has begun on it is left alone, unless `force`. */
async function revalidate(force = false) {
  const held = current();
  if (!held) return;
  const fresh = await queue.renewed(held);
  const editor = page.ready;
  if (!editor || editor.sitting.held !== held || (editor.touched && !force)) return;
  if (fresh && !areAlike(states.present(fresh), { ...editor.sitting.view, flagged: held.flagged })) show(fresh);
  if (fresh) return;
  const joined = await page.viewAt(held.document_id, held.start);
  const whole = joined && (await queue.renewed(joined));
  if (page.ready !== editor) return;
  if (whole) show(whole);
  else page.say(gettext("This passage is no longer there."));
}

/** @param {number} id */
async function open(id) {
  const { status, data } = await api.persist("GET", `passages/${id}/`);
  if (status !== 200) return false;
  returned = [...returned, current() ?? []].flat().filter((view) => view.id !== id);
  show(data);
  return true;
}

/** @param {number} document */
function onChanged(document) {
  queue.refresh((view) => view.document_id === document);
  if (current()?.document_id === document) revalidate();
}

/** @param {Save} save */
function onStale(save) {
  // The cause may be the person's new role, which bears on every passage.
  queue.refresh(() => true);
  revalidate(current()?.id === save.passage);
  if (states.counts.refused) progress.refresh();
}

async function onReturn() {
  extendLeases();
  const shown = current();
  revalidate();
  await queue.settled; // a passage that is on its way may be out of date too
  await queue.refresh(() => true);
  if (current() !== shown) revalidate(); // they went on before that one was fetched again
}

/** @param {(view: View) => boolean} isGone @param {View[]} views */
function onReplaced(isGone, [first, ...rest]) {
  behind = behind.filter((view) => !isGone(view));
  returned = [...returned.filter((view) => !isGone(view)), ...rest];
  queue.forget(isGone);
  show(first);
  progress.refresh();
}

const slowStart = setTimeout(() => showCard("waiting"), PATIENCE);
await states.flush();
const [wanted, panel] = [Number(address.searchParams.get("passage")), address.searchParams.get("panel")];
address.searchParams.delete("panel");
const isOpen = wanted > 0 && (await open(wanted));
clearTimeout(slowStart);
if (isOpen) extendLeases();
else await advance();
page.panels.openLinked(panel);
