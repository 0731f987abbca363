// The panel's parts, as elements. Each control that can have the focus has a `data-name`, to find it again by.
import { format, gettext, ngettext, pgettext } from "../i18n.js";
import { button, element, figure, listed, when } from "../review/dom.js";
import { STATUSES } from "../review/standing.js";

const NAMED = 3; // types, beside a state
/** @type {Record<ReviewState, string>} */
const STATES = {
  unreviewed: gettext("Not reviewed"),
  draft: gettext("Your draft, not accepted"),
  accepted: gettext("Saved"),
  imported: gettext("Imported"),
  finished: gettext("Finished by a colleague"),
  settled: gettext("Settled"),
  conflict: gettext("In conflict"),
};

/** In a word or two, and as one of the editor's states, for its colour. @param {WholeType[]} types @param {WholeDraft | undefined} draft @returns {[string, string]} */
export function standingOf(types, draft) {
  if (draft) return draft.sending ? [gettext("Sending…"), "sending"] : draft.reason ? [gettext("Not saved"), "refused"] : [gettext("Edited, not saved"), "edited"];
  const states = new Set(types.map(({ state }) => state));
  const colour = states.has("conflict") ? "conflict" : states.has("unreviewed") || states.has("draft") ? "clean" : "saved";
  /** @param {ReviewState} state */
  const withTypes = (state) => {
    const names = types.filter((type) => type.state === state).map(({ name }) => name);
    const tally = format(ngettext("{count} type", "{count} types", names.length), { count: names.length });
    return format(gettext("{state}: {types}"), { state: STATES[state], types: names.length > NAMED ? tally : listed(names) });
  };
  return [states.size === 1 ? STATES[types[0].state] : [...states].map(withTypes).join(" · "), colour];
}

/** @type {(link: WholeLink, types: WholeType[]) => WholeType} */
const typeOf = (link, types) => /** @type {WholeType} */ (types.find(({ id }) => id === link.type));
/** @type {(entity: WholeEntity) => string} */
const spoken = ({ name, mentions }) => (mentions.length ? name : `${name} ${gettext("(no mention)")}`);
/** For a screen reader. @type {(link: WholeLink, types: WholeType[]) => string} */
export const sentenceOf = (link, types) => `${spoken(link.head)}, ${typeOf(link, types).name}, ${spoken(link.tail)}`;

/** @param {WholeLink} link @param {WholeType[]} types */
function wordsOf(link, types) {
  const { name, directed } = typeOf(link, types);
  /** @type {(entity: WholeEntity) => (HTMLElement | false)[]} */
  const end = (entity) => [element("bdi", {}, entity.name), !entity.mentions.length && element("small", { class: "gone" }, " ", gettext("(no mention)"))];
  const arrow = element("span", { "aria-hidden": "true" }, directed ? " →" : " ↔");
  return [...end(link.head), " ", element("b", { class: "type" }, element("bdi", {}, name), arrow), " ", ...end(link.tail)];
}

/** @param {WholeLink} link @param {WholeType[]} types @param {{name: string, show: () => void, remove: () => void}} actions */
export function linkRow(link, types, { name, show, remove }) {
  const percent = link.confidence === undefined ? "" : ` ${Math.round(100 * link.confidence)}%`;
  const words = element("button", { type: "button", class: "plain grow", "data-name": name, onclick: show }, ...wordsOf(link, types), link.suggested && element("small", {}, ` ${pgettext("a relation", "suggested")}${percent}`));
  const cross = button("×", remove, { class: "remove", tabindex: -1, "aria-label": format(gettext("Remove {relation}"), { relation: sentenceOf(link, types) }), title: gettext("Remove") });
  return element("li", { class: link.suggested ? "suggested" : null }, words, cross);
}

/** @param {WholeEntity} entity @param {{colour?: string, isPicked: boolean, fits: boolean, pick: () => void}} look */
export function entityRow(entity, { colour, isPicked, fits, pick }) {
  const name = element("span", { class: "label" }, element("bdi", {}, entity.name));
  if (colour) name.style.setProperty("--label", colour);
  const count = entity.mentions.length;
  const facts = [listed(entity.labels), entity.concept, format(ngettext("{count} mention", "{count} mentions", count), { count: figure(count) })].filter(Boolean).join(" · ");
  const attributes = { type: "button", class: "plain grow", "data-name": `entity:${entity.id}`, "aria-pressed": `${isPicked}`, "aria-disabled": !fits && "true", onclick: pick };
  return element("li", {}, element("button", attributes, name, " ", element("small", {}, facts)));
}

/** @param {WholeLink} link @param {WholeType[]} types @param {() => void} choose */
export function choiceRow(link, types, choose) {
  const { key } = typeOf(link, types);
  return element("li", {}, element("button", { type: "button", class: "plain grow", "data-name": `type:${link.type}`, onclick: choose }, ...wordsOf(link, types), " ", key && element("kbd", {}, key)));
}

/** Someone's relations, with a button that takes them. @param {string} heading @param {WholeLink[]} links @param {WholeType[]} types @param {HTMLElement} take */
export function versionRow(heading, links, types, take) {
  const lines = links.map((link) => element("p", {}, ...wordsOf(link, types)));
  return element("li", {}, element("p", { class: "row" }, element("small", { class: "grow" }, heading), take), ...lines, !links.length && element("p", {}, gettext("No relations.")));
}

/** @param {WholeHistory["revisions"][number]} revision */
export const headingOf = ({ annotator, created, status, final, gold }) =>
  [annotator, when(created), final ? gettext("ruling") : STATUSES[status], gold && gettext("gold")].filter(Boolean).join(" · ");
