// The review page: one passage at a time, from the queue.
import { call, persist } from "./api.js";
import { afterPaint, byId, element } from "./dom.js";
import { commonGround, opinionCommands, showOpinions } from "./opinions.js";
import { Page } from "./page.js";
import { listenToPointer } from "./pointer.js";
import { Queue } from "./queue.js";

const address = new URL(location);
let behind = []; // views, oldest first
let returned = []; // views that were stepped over, nearest last
let moving = true; // between passages, when keys have nothing to act on

const page = new Page({
  commands: { Enter: () => finish("accepted"), s: () => finish("skipped"), b: back, d: () => byId("source").click(), ...opinionCommands },
  onChanged: refresh,
  onReplaced,
  show: (view) => open(view.id),
});
const current = () => page.editor?.work.view;
const queue = new Queue(page.config, {
  busy: () => [...page.outbox.saves.map((save) => save.passage), ...[...behind.slice(-200), ...returned, current() ?? []].flat().map((view) => view.id)],
  onTrouble: page.showTrouble,
});
listenToPointer(byId("text"), { editorAt: () => page.editor });

function show(view) {
  moving = false;
  byId("sheet").hidden = !view;
  byId("finished").hidden = Boolean(view);
  byId("back").disabled = !behind.length;
  // A reload comes back to this passage. Another queue than the main one finds its place by itself.
  if (view && !page.config.queue) address.searchParams.set("passage", view.id);
  else address.searchParams.delete("passage");
  afterPaint().then(() => history.replaceState(null, "", address));
  if (!view) return;
  for (const side of ["before", "after"]) {
    const pieces = view[side].flatMap(({ text, start, end }) => [element("span", { "data-start": start, "data-end": end }, text), " "]);
    byId(side).replaceChildren(...pieces);
  }
  byId("source").textContent = view.file_name ? `${view.file_name} · ${view.document}` : view.document;
  byId("source").href = `/documents/${view.document_id}/?at=${view.start}`;
  byId("standing").textContent = view.status && (view.saved || !page.config.queue) ? view.status[0].toUpperCase() + view.status.slice(1) : view.reason;
  byId("passage").dataset.id = view.id;
  showOpinions(page, view);
  page.edit(byId("passage"), commonGround(view));
  queue.forget(({ id }) => id === view.id);
  afterPaint().then(() => queue.fill());
}

function onReplaced(isGone, [first, ...rest]) {
  behind = behind.filter((view) => !isGone(view));
  returned = [...returned.filter((view) => !isGone(view)), ...rest];
  queue.forget(isGone);
  show(first);
}

async function finish(status) {
  if (moving || !page.editor || page.borders.busy) return;
  if (status === "accepted" && current().status !== "accepted" && current().open) count();
  // Skipping what is already done must not withdraw it.
  behind.push(status === "skipped" && (!current().open || current().status === "accepted") ? current() : { ...page.save(status), saved: true });
  page.editor = null;
  moving = true;
  // Whatever is in hand is shown within this very key press.
  show(returned.pop() ?? queue.ahead.shift() ?? (await queue.take()));
}

function count() {
  byId("done").textContent = (++byId("progress").value).toLocaleString("en");
}

function back() {
  if (moving || !behind.length) return;
  if (page.editor) returned.push(current());
  show(behind.pop());
}

async function open(id) {
  const { status, data } = await persist(() => call("GET", `passages/${id}/`), page.showTrouble);
  if (status !== 200) return false;
  if (page.editor && current().id !== id) returned.push(current());
  show(data);
  return true;
}

async function refresh(documentId) {
  queue.refresh((view) => view.document_id === documentId);
  const { editor } = page;
  if (!editor?.work.view.suggested || page.config.queue || current().document_id !== documentId) return;
  const { status, data } = await call("GET", `passages/${current().id}/`);
  const untouched = page.editor === editor && !editor.work.edited && editor.cursor === null && !editor.selection;
  if (status === 200 && untouched && JSON.stringify(data.spans) !== JSON.stringify(current().spans)) show(data);
}

await page.outbox.flush();
const wanted = Number(address.searchParams.get("passage"));
if (!wanted || !(await open(wanted))) show(await queue.take());
