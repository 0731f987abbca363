// The review page: one passage at a time, from the queue.
import { call, persist } from "./api.js";
import { byId, element } from "./dom.js";
import { Page } from "./page.js";
import { listenToPointer } from "./pointer.js";
import { Queue } from "./queue.js";

const address = new URL(location);
const behind = []; // views, oldest first
const returned = []; // views that Back stepped over, nearest last
let moving = true; // between passages, when keys have nothing to act on

const page = new Page({
  commands: { Enter: () => finish("accepted"), s: () => finish("skipped"), b: back },
  onSaved: (save) => refresh(save.document),
  openPassage: open,
});
const current = () => page.editor?.work.view;
const queue = new Queue({
  project: page.config.project,
  skipped: address.searchParams.has("skipped"),
  busy: () => [...page.outbox.saves.map((save) => save.passage), ...[...behind.slice(-200), ...returned, current() ?? []].flat().map((view) => view.id)],
  onTrouble: page.showTrouble,
});
listenToPointer(byId("text"), { editorAt: (node) => (byId("passage").contains(node) ? page.editor : null) });

function show(view) {
  moving = false;
  byId("sheet").hidden = !view;
  byId("finished").hidden = Boolean(view);
  byId("back").disabled = !behind.length;
  if (view) address.searchParams.set("passage", view.id);
  else address.searchParams.delete("passage");
  history.replaceState(null, "", address); // a reload comes back to this passage
  if (!view) return;
  for (const side of ["before", "after"]) {
    byId(side).replaceChildren(...view[side].map(({ text }) => element("span", {}, `${text} `)));
  }
  byId("source").textContent = view.file_name ? `${view.file_name} · ${view.document}` : view.document;
  byId("standing").textContent = standing(view);
  byId("passage").dataset.id = view.id;
  page.edit(byId("passage"), view);
  queue.forget(view.id);
  queue.fill();
}

function standing({ status, uncertainty, pairs }) {
  if (status) return status[0].toUpperCase() + status.slice(1);
  if (uncertainty !== null) return `Model uncertainty ${Math.round(100 * uncertainty)}%`;
  return pairs.length ? "Defines an abbreviation" : "";
}

async function finish(status) {
  if (moving || !page.editor) return;
  if (status === "accepted" && current().status !== "accepted") count();
  behind.push(page.save(status));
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
  queue.refresh(documentId);
  const { editor } = page;
  if (!editor?.work.view.suggested || current().document_id !== documentId) return;
  const { status, data } = await call("GET", `passages/${current().id}/`);
  const untouched = page.editor === editor && !editor.work.edited && editor.cursor === null && !editor.selection;
  if (status === 200 && untouched && JSON.stringify(data.spans) !== JSON.stringify(current().spans)) show(data);
}

await page.outbox.flush();
const wanted = Number(address.searchParams.get("passage"));
if (!wanted || !(await open(wanted))) show(await queue.take());
