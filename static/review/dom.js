/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/** Strings become text nodes, so a user's text is never read as markup. @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, `${value}`);
  }
  fill(node, ...children);
  return node;
}

/** @param {Element} node @param {Child[]} children */
export function fill(node, ...children) {
  node.replaceChildren(...children.flatMap((child) => child || []));
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
export const fieldById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @type {(event: Event) => HTMLElement} */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);
/** @type {(text: string, onclick: (event: MouseEvent) => unknown, attributes?: Attributes) => HTMLElement} */
export const button = (text, onclick, attributes = {}) => element("button", { type: "button", onclick, ...attributes }, text);
/** @type {(count: number) => string} */
export const figure = (count) => count.toLocaleString("en");
/** With commas, as the page's language writes them. @type {(items: string[]) => string} */
export const listed = (items) => new Intl.ListFormat(document.documentElement.lang, { style: "narrow" }).format(items);

/** As the browser writes dates, unless that would mix Chinese with another language. @param {string} time */
export function when(time) {
  const { lang } = document.documentElement;
  const isMixed = lang.startsWith("zh") !== navigator.language.startsWith("zh");
  return new Date(time).toLocaleString(isMixed ? lang : undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** Like `format`, for a sentence whose values may be elements. @param {string} message @param {Record<string, Child>} values */
export const formatNodes = (message, values) => message.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? values[part] : part));

/** What can wait a frame should, or on a small machine it competes with drawing. A hidden tab draws no frames. */
export const afterPaint = () =>
  new Promise((resume) => {
    requestAnimationFrame(() => setTimeout(resume, 10));
    setTimeout(resume, 100);
  });

/** Scrolls as little as will bring it between the bar and the dock, whose heights vary. @param {Element | null} node */
export function reveal(node) {
  if (!node) return;
  const MARGIN = 12;
  const box = node.getBoundingClientRect();
  const cover = document.querySelector(node.closest("#text") ? "#dock, #messages, #sheet > #hint:not(:empty)" : "#dock");
  const floor = Math.min(innerHeight, cover?.getBoundingClientRect().top ?? innerHeight);
  const roomAbove = box.top - byId("bar").getBoundingClientRect().bottom - MARGIN;
  const distance = Math.min(roomAbove, Math.max(0, box.bottom + MARGIN - floor));
  if (distance) scrollBy(0, distance);
}
