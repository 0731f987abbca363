// Relations and attributes in the list under the passage, which is also their form for screen readers.
/** @import { Editor } from "../editor.js" */
/** @import { Relating } from "./relating.js" */
/** @import { Link } from "./surroundings.js" */
import { format, gettext } from "../../i18n.js";
import { percent } from "../details.js";
import { button, element } from "../dom.js";
import { rangeOf } from "../ranges.js";
import { hueOf } from "./arcs.js";
import { workOf } from "./relating.js";
import { entry } from "./values.js";
import { sentenceOf, troubleWith } from "./wording.js";

/** @param {Link} link @param {Relating} relating */
export function relationRow(link, relating) {
  const { key, relation, head, tail, owner } = link;
  const { scheme, surroundings } = relating;
  const [sentence, types] = [sentenceOf(link), relating.typesFor(link)];
  const names = [...new Set([...types.map(({ name }) => name), relation.label])];
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => relating.retype(key, types[target.selectedIndex]);
  const notes = [
    relation.suggested && `${gettext("Suggested")}${percent(relation.confidence)}`,
    owner !== surroundings.open && gettext("From another passage"),
    [head, tail].some(({ block, span }) => block !== surroundings.open && span?.suggested) && gettext("Exported once both passages are accepted"),
    troubleWith(link, scheme)?.note,
  ];
  const sign = element("span", { class: "sign" }, scheme.isDirected(relation.label) ? " → " : " — ");
  const name = element("button", { type: "button", class: "plain", "aria-label": sentence, onclick: () => relating.select(key) }, element("bdi", {}, head.words), sign, element("bdi", {}, tail.words));
  return element(
    "li",
    { class: key === relating.selected ? "relation focused" : "relation", style: hueOf(scheme, relation.label), "data-link": key },
    element("bdi", { class: "type" }, relation.label),
    element("span", { class: "name" }, name),
    element("small", { class: "source" }, notes.filter(Boolean).join(" · ")),
    names.length > 1 && element("select", { "aria-label": format(gettext("Type of {relation}"), { relation: sentence }), onchange }, ...names.map((type) => element("option", { selected: type === relation.label }, type))),
    relating.canReverse(link) && button(gettext("Reverse"), () => relating.reverse(key), { "aria-label": format(gettext("Reverse {relation}"), { relation: sentence }) }),
    button(gettext("Delete"), () => relating.remove(key), { "aria-label": format(gettext("Delete {relation}"), { relation: sentence }) }),
  );
}

/** A checkbox or a list for each attribute of a span. @param {Editor} editor @param {Span} span */
export function valueFields(editor, span) {
  const work = workOf(editor);
  return work.scheme.attributesOf(span.label).map(({ name, choices }) => {
    const value = entry(span.attributes, name);
    /** @param {{target: HTMLInputElement}} event */
    const onchange = ({ target }) => {
      target.blur(); // keys should be commands again
      editor.change(() => (work.setValue(span, name, choices.length ? target.value : target.checked), span));
    };
    const attributes = { "aria-label": format(gettext("{attribute} of {text}"), { attribute: name, text: work.text(rangeOf(span)) }), onchange };
    const options = [...new Set([...choices, `${value}`])].map((choice) => element("option", { value: choice, selected: choice === value }, choice));
    const parts = choices.length ? [element("bdi", {}, name), element("select", attributes, ...options)] : [element("input", { type: "checkbox", checked: value === true, ...attributes }), element("bdi", {}, name)];
    const note = span.disputed?.includes(name) ? gettext("annotators differ") : percent(entry(span.attribute_confidences, name));
    return element("label", { class: "attribute" }, ...parts, note && element("small", {}, note));
  });
}
