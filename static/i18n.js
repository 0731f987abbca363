// Django's catalogue of the page's language. An English page has none.
const catalogue = /** @type {any} */ (globalThis).django;

/** @type {(message: string) => string} */
export const gettext = catalogue?.gettext ?? ((message) => message);

/** @type {(singular: string, plural: string, count: number) => string} */
export const ngettext = catalogue?.ngettext ?? ((singular, plural, count) => (count === 1 ? singular : plural));

/** @type {(context: string, message: string) => string} */
export const pgettext = catalogue?.pgettext ?? ((_context, message) => message);

/** Fills each `{name}` once, so braces in a value stay as they are.
 * @param {string} message @param {Record<string, unknown>} values */
export function format(message, values) {
  return message.replace(/\{(\w+)\}/g, (placeholder, name) => (name in values ? String(values[name]) : placeholder));
}
