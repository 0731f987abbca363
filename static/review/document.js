// The document view: passages in reading order, loaded as they come near, with the editor on one of them.
/** @import { RelationsPanel } from "../document-relations/panel.js" */
/** @import { Sitting } from "./states.js" */
import { gettext } from "../i18n.js";
import { afterPaint, byId, element, reveal } from "./dom.js";
import { Page } from "./page.js";
import { listenToPointer } from "./pointer.js";
import { inside, overlap, rangeOf, same } from "./ranges.js";
import { noteOn, whyPassed } from "./standing.js";
import { areAlike } from "./versions.js";

const STRETCH = 60;
const text = byId("text");
/** By paragraph. @type {WeakMap<Element, Sitting>} */
const sittings = new WeakMap();
/** @type {Promise<void> | null} */
let loading = null;
/** Only in a project that relates the entities of whole documents. @type {RelationsPanel | null} */
let relations = null;

const page = await Page.open({
  commands: { Enter: (event) => accept(event.shiftKey), insist: () => accept(true), s: () => go(1), b: () => go(-1), d: enterRelations },
  onChanged: refreshNear,
  onReturn: refreshNear,
  onStale,
  onStates,
  onReplaced,
  show,
});
listenToPointer(text, (node) => activate(node.closest(".passage")));

const paragraphs = () => /** @type {HTMLElement[]} */ ([...text.children]);
/** @type {(paragraph: Element) => Sitting} */
const sittingOf = (paragraph) => /** @type {Sitting} */ (paragraph === page.editor?.target ? page.editor.sitting : sittings.get(paragraph));
/** @type {(paragraph: Element | null) => Offsets} */
const placeOf = (paragraph) => (paragraph ? rangeOf(sittingOf(paragraph).held) : [0, 0]);
/** @type {(range: Offsets) => HTMLElement[]} */
const paragraphsAt = (range) => paragraphs().filter((paragraph) => overlap(placeOf(paragraph), range));

/** @param {string} query @returns {Promise<View[]>} */
async function fetchViews(query) {
  const { status, data } = await page.api.persist("GET", `documents/${page.config.document}/passages/?${query}`);
  if (status === 404) page.say(gettext("This document is no longer there."));
  return status === 200 ? data : [];
}

/** @param {HTMLElement} paragraph @param {View} held */
function draw(paragraph, held) {
  const sitting = page.states.open(held);
  sittings.set(paragraph, sitting);
  Object.assign(paragraph.dataset, { id: held.id, state: sitting.state, note: noteOn(sitting) });
  page.paint(paragraph, sitting);
  return paragraph;
}

/** @param {View} view */
const paragraphOf = (view) => draw(element("p", { class: "passage", dir: "auto" }), view);

function loadMore(start = placeOf(text.lastElementChild)[1]) {
  return (loading ??= fetchViews(`start=${start}&limit=${STRETCH}`).then((found) => {
    lay(found);
    byId("more").hidden = found.length < STRETCH;
    loading = null;
  }));
}

async function loadEarlier() {
  byId("earlier").hidden = true;
  const found = await fetchViews(`end=${placeOf(text.firstElementChild)[0]}&limit=${STRETCH}`);
  lay(found);
  byId("earlier").hidden = found.length < STRETCH;
}

/**
 * Puts views from the server in their places, over whatever was there: someone may have joined or split it.
 * Work that has begun on the open passage is left alone, unless that is the passage `forced`.
 * @param {View[]} views @param {number} [forced]
 */
function lay(views, forced) {
  if (page.borders.busy && views.length) views = views.filter((view) => !paragraphsAt(rangeOf(view)).length);
  const openAt = page.editor && page.editor.work.range[0];
  for (const view of views) {
    const range = rangeOf(view);
    const old = range[0] >= placeOf(text.lastElementChild)[1] ? [] : paragraphsAt(range);
    const editor = old.includes(/** @type {HTMLElement} */ (page.editor?.target)) ? page.editor : null;
    if (old.length === 1 && same(placeOf(old[0]), range) && sittingOf(old[0]).held.id === view.id) {
      if (areAlike(page.states.present(view), sittingOf(old[0]).view)) continue;
      if (!editor) draw(old[0], view);
      else if (!editor.touched || view.id === forced) page.edit(old[0], view);
      continue;
    }
    const next = old[0] ?? paragraphs().find((paragraph) => placeOf(paragraph)[0] >= range[1]);
    text.insertBefore(paragraphOf(view), next ?? null);
    for (const paragraph of old) paragraph.remove();
    if (editor) page.editor = null;
  }
  if (openAt !== null && !page.editor) activate(paragraphsAt([openAt, Infinity])[0]);
}

/** @param {Offsets} range @param {number} [forced] */
async function refresh([start, end], forced) {
  /** @type {View[]} */
  const found = [];
  for (let stretch; start < end && (stretch = await fetchViews(`start=${start}&limit=${Math.min(STRETCH, paragraphsAt([start, end]).length + 1)}`)).length; ) {
    found.push(...stretch.filter((view) => view.start < end));
    start = stretch[stretch.length - 1].end;
  }
  lay(found, forced);
}

/** A save or a repeat can change what is suggested further on. */
function refreshNear() {
  relations?.refresh();
  const near = paragraphs().filter((paragraph) => paragraph.getBoundingClientRect().bottom > 0).slice(0, STRETCH);
  if (near.length) refresh([placeOf(near[0])[0], placeOf(near[near.length - 1])[1]]);
}

/** @param {Save} save */
function onStale(save) {
  if (save.document === page.config.document && paragraphsAt(rangeOf(save.body)).length) refresh(rangeOf(save.body), save.passage);
  refreshNear(); // the cause may be the person's new role
}

function onStates() {
  relations?.draw();
  for (const paragraph of paragraphs()) {
    const sitting = sittingOf(paragraph);
    if (paragraph !== page.editor?.target && (sitting.outdated || sitting.state !== paragraph.dataset.state)) draw(paragraph, sitting.held);
  }
}

/** Moves the editor. What was edited and not accepted stays behind as a draft. @param {HTMLElement | null | undefined} paragraph */
function activate(paragraph) {
  const old = page.editor;
  if (!paragraph || page.borders.busy) return null;
  if (paragraph === old?.target) return old;
  if (old) draw(old.target, old.sitting.held);
  document.getElementById("passage")?.removeAttribute("id");
  paragraph.id = "passage";
  const { held } = sittingOf(paragraph);
  afterPaint().then(() => history.replaceState(null, "", `?at=${held.start}`));
  return page.edit(paragraph, held);
}

/** @param {number} step */
async function go(step) {
  const editor = page.ready;
  if (!editor) return;
  const neighbour = () => /** @type {HTMLElement | null} */ (step > 0 ? editor.target.nextElementSibling : editor.target.previousElementSibling);
  if (!neighbour() && !byId(step > 0 ? "more" : "earlier").hidden) {
    page.say(gettext("Waiting for the next passage…"));
    await (step > 0 ? loadMore() : loadEarlier());
    if (page.editor !== editor) return;
  }
  if (neighbour()) reveal(activate(neighbour())?.target ?? null);
  else page.say(step > 0 ? gettext("This is the document's last passage.") : gettext("This is the document's first passage."));
}

/** @param {boolean} deliberate */
function accept(deliberate) {
  const editor = page.ready;
  if (!editor) return;
  sittings.set(editor.target, editor.sitting); // for while the editor is closed
  const outcome = page.finish("accepted", deliberate);
  if (!outcome) return;
  page.edit(editor.target, outcome.sitting.held);
  go(1);
  if (!outcome.saved && !byId("hint").firstChild) page.say(whyPassed(outcome.sitting));
}

/** @param {View} view */
function show(view) {
  const isHere = view.document_id === page.config.document && inside([placeOf(text.firstElementChild)[0], placeOf(text.lastElementChild)[1]], rangeOf(view));
  if (!isHere) return location.assign(`/documents/${view.document_id}/?at=${view.start}`);
  lay([view], view.id);
  reveal(activate(paragraphsAt(rangeOf(view))[0])?.target ?? null);
}

/** @param {unknown} _ @param {View[]} views */
function onReplaced(_, views) {
  lay(views);
  activate(paragraphsAt(rangeOf(views[0]))[0]);
}

function enterRelations() {
  const span = page.editor?.focus;
  relations?.enter(span ? rangeOf(span) : undefined);
}

/** Scrolls to it, and leaves the editor where it is. @param {Offsets} place */
function revealPlace([start]) {
  const [paragraph] = paragraphsAt([start, start + 1]);
  if (paragraph) reveal(paragraph.querySelector(`[data-start="${start}"]`) ?? paragraph);
  else location.assign(`?at=${start}`);
}

await page.states.flush();
await loadMore(page.config.at);
if (!text.firstElementChild) await loadMore(0);
byId("earlier").hidden = placeOf(text.firstElementChild)[0] === 0 || !page.config.at;
byId("earlier").addEventListener("click", loadEarlier);
byId("sheet").hidden = false;
activate(paragraphs()[0]);
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && loadMore(), { rootMargin: "1200px" }).observe(byId("more"));
if (document.getElementById("whole")) relations = new (await import("../document-relations/panel.js")).RelationsPanel(page, revealPlace);
