// The page for review by entity: one entity's suggested mentions, a screen of lines at a time.
/** @import { Decision, Sheet } from "./deciding.js" */
import { format, gettext, ngettext } from "../i18n.js";
import { Api, reasonOf } from "./api.js";
import { Deciding, Row } from "./deciding.js";
import { byId, element, fieldById, figure, fill } from "./dom.js";
import { listenToButtons, listenToKeys } from "./keys.js";
import { Labels } from "./labels.js";
import { Latest } from "./latest.js";
import { labelOf, lineOf, noteOn } from "./lines.js";
import { passageAt } from "./verdicts.js";

const AHEAD = 20; // entities that are asked for at once
const MOST_PASSED = 480; // that are remembered, since one request lists no more than 500
const CATCHING_UP = gettext("The register is still catching up, so some mentions may be missing.");

const address = new URL(location.href);
const api = new Api(document.body.dataset);
const deciding = new Deciding(api);
const latest = new Latest(api, () => move(reopen));
const labels = new Labels(JSON.parse(byId("all-labels").textContent), { onPick: relabel, onButton: relabel });
/** @type {Sheet | null} */
let sheet = null;
let cursor = 0;
let busy = false; // between two screens, when a key would act on lines that nobody has seen
/** The entities to come, the most doubtful first. @type {number[]} */
let ahead = [];
/** Those that were left with mentions undecided. They come again once there are no others. @type {number[]} */
let passed = [];

const rows = () => sheet?.rows ?? [];
const current = () => (busy ? undefined : rows()[cursor]);
const undecided = () => rows().filter((row) => row.state === "clean");
const refused = () => rows().filter((row) => row.state === "refused");
/** Those that Enter has something to do for: a failed one is asked for again as it was. */
const outstanding = () => rows().filter((row) => row.state === "clean" || (row.state === "refused" && row.failed && row.wanted));
/** @type {(text: string) => void} */
const say = (text) => void (byId("hint").textContent = text);

function whatEnterDoes() {
  const { length } = undecided();
  if (outstanding().length > length) return length ? gettext("Try again, and accept the rest") : gettext("Try again");
  if (length === rows().length) return length > 1 ? format(gettext("Accept all {count}"), { count: length }) : gettext("Accept and go on");
  return length ? format(gettext("Accept the other {count}"), { count: length }) : gettext("Go on");
}

function draw() {
  const { colours } = labels;
  const row = rows()[cursor];
  fill(byId("lines"), ...rows().map((one, index) => lineOf(one, { colours, isCurrent: one === row, onclick: () => one === row || point(index) })));
  if (row) labels.show(labelOf(row));
  const left = (sheet?.left ?? 0) - rows().filter((one) => one.stored.decision).length;
  byId("left").textContent = sheet ? format(ngettext("{count} mention left", "{count} mentions left", left), { count: figure(left) }) : "";
  byId("rest-text").textContent = whatEnterDoes();
  const parts = [
    deciding.sending && format(gettext("Saving {count}…"), { count: deciding.sending }),
    refused().length && format(gettext("{count} not saved"), { count: refused().length }),
  ];
  byId("pending").textContent = parts.filter(Boolean).join(" · ") || gettext("All saved");
  byId("pending").dataset.state = refused().length ? "refused" : deciding.sending ? "sending" : "clean";
  byId("screen").setAttribute("aria-busy", `${busy}`);
  fieldById("undo").disabled = !deciding.canUndo;
  fieldById("rest").disabled = !sheet;
  for (const tool of document.querySelectorAll("[data-on-line]")) tool.toggleAttribute("disabled", !row);
}

/** @param {number} index */
function point(index) {
  cursor = Math.max(0, Math.min(rows().length - 1, index));
  draw();
  byId("lines").children[cursor]?.scrollIntoView({ block: "nearest" });
  const row = rows()[cursor];
  byId("announced").textContent = row ? `${row.line.text}, ${labelOf(row)}, ${noteOn(row)}: ${row.line.before}${row.line.text}${row.line.after}` : "";
}

/** @param {Sheet | null} next */
function show(next, at = 0) {
  sheet = next;
  const name = sheet && element("a", { class: "quiet", href: `/${api.project}entities/${sheet.entity.id}/`, dir: "auto" }, sheet.entity.name);
  fill(byId("entity"), name ?? gettext("Review by entity"));
  byId("nothing").hidden = Boolean(sheet);
  if (sheet) address.searchParams.set("entity", `${sheet.entity.id}`);
  else address.searchParams.delete("entity");
  history.replaceState(null, "", address);
  point(at);
}

/** @param {Decision | undefined} decision */
function decide(decision) {
  const row = current();
  if (!sheet || !row || !decision) return;
  say("");
  deciding.decide(sheet, new Map([[row, decision]]));
  const next = rows().findIndex((one, index) => index > cursor && one.state === "clean");
  point(next < 0 ? cursor : next);
}

/** @param {string} label */
function relabel(label) {
  const known = labels.all.find(({ name }) => name === label);
  decide(known && { verdict: "accepted", label, label_id: known.id });
}

/** Nothing else happens until `action` has. It begins once every verdict has been answered. @param {() => Promise<unknown>} action */
async function move(action) {
  if (busy) return;
  const known = new Set(refused());
  busy = true;
  say("");
  draw();
  await deciding.settled();
  if (refused().every((row) => known.has(row))) await action();
  else mentionRefusals();
  busy = false;
  draw();
  latest.refreshIfOpen();
}

function mentionRefusals() {
  point(rows().indexOf(refused()[0]));
  const count = refused().length;
  const message = refused().some((row) => row.failed)
    ? ngettext("{count} line could not be saved. Enter tries again.", "{count} lines could not be saved. Enter tries again.", count)
    : ngettext("{count} line could not be saved. Enter goes on all the same.", "{count} lines could not be saved. Enter goes on all the same.", count);
  say(format(message, { count }));
}

/** @param {string} path @returns {Promise<Reply>} */
async function fetched(path) {
  const reply = await api.persist("GET", api.project + path);
  if (reply.status !== 200 && reply.status !== 404) say(format(gettext("No lines could be fetched. {reason}"), { reason: reasonOf(reply) }));
  else if (reply.data?.current === false) say(CATCHING_UP);
  return reply;
}

/** Gives false if the entity has no mention waiting, so that another is to be tried. @param {number} id */
async function open(id) {
  const { status, data } = await fetched(`entities/${id}/lines/`);
  if (status !== 200) return status !== 404;
  if (data.lines.length) show({ entity: data.entity, left: data.left, rows: data.lines.map((/** @type {Line} */ line) => new Row(line)) });
  return data.lines.length > 0;
}

async function openOneAhead() {
  for (let id; (id = ahead.shift()); ) if (await open(id)) return true;
  return false;
}

async function openNext() {
  if (await openOneAhead()) return;
  const limit = passed.length + AHEAD;
  const { status, data } = await fetched(`entities/waiting/?limit=${limit}`);
  if (status !== 200) return;
  /** @type {number[]} */
  const waiting = data.results.map((/** @type {EntityName} */ { id }) => id);
  ahead = waiting.filter((id) => !passed.includes(id));
  if (!ahead.length) [ahead, passed] = [passed.filter((id) => waiting.includes(id)), []];
  if (!(await openOneAhead())) show(null);
}

/** The rest of this entity's mentions, or else the next entity's. */
async function reopen() {
  if (!sheet || !(await open(sheet.entity.id))) await openNext();
}

async function acceptTheRest() {
  const rest = outstanding();
  if (sheet && rest.length) await deciding.decide(sheet, new Map(rest.map((row) => [row, (row.failed && row.wanted) || row.asSuggested])));
  if (rest.some((row) => row.state === "refused")) mentionRefusals();
  else await reopen();
}

async function passOn() {
  const id = sheet?.entity.id;
  if (id) passed = [...passed, id].slice(-MOST_PASSED);
  ahead = ahead.filter((other) => other !== id);
  await openNext();
  if (id && sheet?.entity.id === id) say(gettext("No other entity has mentions waiting."));
}

async function undo() {
  const step = deciding.lastStep;
  if (!step) return say(gettext("There is nothing to undo here. Earlier verdicts can be withdrawn in the list below."));
  if (sheet && sheet.entity.id !== step.sheet.entity.id) ahead.unshift(sheet.entity.id);
  const undone = [...step.before.keys()];
  show(step.sheet, step.sheet.rows.indexOf(undone[0]));
  await deciding.undo();
  const kept = undone.filter((row) => row.state === "refused").length;
  if (kept) say(format(ngettext("{count} verdict could not be undone.", "{count} verdicts could not be undone.", kept), { count: kept }));
  else say(format(ngettext("{count} verdict undone.", "{count} verdicts undone.", undone.length), { count: undone.length }));
}

function openPassage() {
  const row = current();
  if (row) move(async () => location.assign(passageAt(row.line.document_id, row.line.start)));
}

/** @type {Record<string, Command>} */
const commands = {
  ArrowDown: () => point(cursor + 1),
  ArrowUp: () => point(cursor - 1),
  " ": () => decide(current()?.asSuggested),
  ...Object.fromEntries(["x", "Delete", "Backspace"].map((key) => [key, () => decide({ verdict: "rejected" })])),
  t: () => labels.ask(),
  o: openPassage,
  Enter: () => move(acceptTheRest),
  n: () => move(passOn),
  z: () => move(undo),
};
listenToKeys((name) => name in commands, (name, event) => commands[name](event), labels);
listenToButtons((name, event) => commands[name](event));
deciding.onChange = draw;
api.onTrouble = () => {
  byId("stuck").hidden = !api.trouble;
  byId("trouble").textContent = api.trouble ? reasonOf(api.trouble) : "";
  byId("log-in").hidden = api.trouble?.trouble !== "login";
};
addEventListener("beforeunload", (event) => deciding.sending && event.preventDefault());
// The browser's Back may bring the page out of its cache, with lines whose passage has been reviewed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const asked = Number(address.searchParams.get("entity"));
await move(async () => {
  if (Number.isSafeInteger(asked) && asked > 0 && (await open(asked))) return;
  await openNext();
  if (asked && sheet) say(gettext("That entity has no mention waiting, so this is the next."));
});
latest.refresh();
