// The document view: passages in reading order, loaded as they come near, with the editor on one of them.
import { call, persist } from "./api.js";
import { afterPaint, byId, element } from "./dom.js";
import { Page } from "./page.js";
import { paint } from "./paint.js";
import { listenToPointer } from "./pointer.js";
import { Work } from "./work.js";

const STRETCH = 60;
const text = byId("text");
const views = new WeakMap(); // by paragraph
let loading = null;

const page = new Page({
  commands: { Enter: accept, s: () => go(1), b: () => go(-1) },
  onChanged: refresh,
  onReplaced,
  show: (view) => location.assign(`/documents/${view.document_id}/?at=${view.start}`),
});
listenToPointer(text, { editorAt: (node) => activate(node.closest(".passage")) });

async function fetchViews(query) {
  const { status, data } = await persist(() => call("GET", `documents/${page.config.document}/passages/?${query}`), page.showTrouble);
  return status === 200 ? data : [];
}

function draw(paragraph, view) {
  const draft = page.drafts.get(view.id);
  views.set(paragraph, view);
  Object.assign(paragraph.dataset, { id: view.id, status: draft ? "draft" : (view.status ?? (view.open ? "" : "done")) });
  paint(paragraph, new Work(view, draft), { colours: page.labels.colours });
  return paragraph;
}

const paragraphOf = (view) => draw(element("p", { class: "passage", dir: "auto" }), view);

function loadMore(start = views.get(text.lastElementChild).end) {
  return (loading ??= fetchViews(`start=${start}&limit=${STRETCH}`).then((found) => {
    text.append(...found.map(paragraphOf));
    byId("more").hidden = found.length < STRETCH;
    loading = null;
  }));
}

async function loadEarlier() {
  byId("earlier").hidden = true;
  const found = await fetchViews(`end=${views.get(text.firstElementChild).start}&limit=${STRETCH}`);
  text.prepend(...found.map(paragraphOf));
  byId("earlier").hidden = found.length < STRETCH;
}

// Moves the editor. What was edited and not accepted stays behind as a draft.
function activate(paragraph) {
  const old = page.editor?.target;
  if (!paragraph || paragraph === old || page.borders.busy) return paragraph === old ? page.editor : null;
  if (old?.isConnected) draw(old, views.get(old)).removeAttribute("id");
  paragraph.id = "passage";
  page.edit(paragraph, views.get(paragraph));
  afterPaint().then(() => history.replaceState(null, "", `?at=${views.get(paragraph).start}`));
  return page.editor;
}

async function go(step) {
  const { target } = page.editor;
  if (step > 0 && !target.nextElementSibling && !byId("more").hidden) await loadMore();
  if (step < 0 && !target.previousElementSibling && !byId("earlier").hidden) await loadEarlier();
  const next = step > 0 ? target.nextElementSibling : target.previousElementSibling;
  if (next) activate(next)?.target.scrollIntoView({ block: "nearest" });
  else page.say(step > 0 ? "This is the document's last passage." : "This is the document's first passage.");
}

function accept() {
  if (page.borders.busy) return;
  const { target } = page.editor;
  page.edit(draw(target, page.save("accepted")), views.get(target));
  go(1);
}

// A save or a repeat can change what is suggested further on.
async function refresh() {
  const near = [...text.children].filter((paragraph) => paragraph.getBoundingClientRect().bottom > 0).slice(0, 2 * STRETCH);
  const found = near.length ? await fetchViews(`start=${views.get(near[0]).start}&limit=${near.length}`) : [];
  const fresh = new Map(found.map((view) => [view.id, view]));
  for (const paragraph of near) {
    const old = views.get(paragraph);
    const view = fresh.get(old.id);
    if (!old.suggested || !view?.suggested || JSON.stringify(view.spans) === JSON.stringify(old.spans)) continue;
    if (paragraph !== page.editor?.target) draw(paragraph, view);
    else if (!page.editor.work.edited && page.editor.cursor === null) page.edit(draw(paragraph, view), view);
  }
}

function onReplaced(isGone, replacements) {
  const gone = [...text.children].filter((paragraph) => isGone(views.get(paragraph)));
  const paragraphs = replacements.map(paragraphOf);
  gone[0].before(...paragraphs);
  for (const paragraph of gone) paragraph.remove();
  activate(paragraphs[0]);
}

await page.outbox.flush();
await loadMore(page.config.at);
if (!text.firstElementChild) await loadMore(0);
byId("earlier").hidden = views.get(text.firstElementChild).start === 0 || !page.config.at;
byId("earlier").addEventListener("click", loadEarlier);
byId("sheet").hidden = false;
activate(text.firstElementChild);
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && loadMore(), { rootMargin: "1200px" }).observe(byId("more"));
