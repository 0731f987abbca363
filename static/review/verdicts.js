// What the editor says of verdicts on single spans: those on the open passage, and those that a save went against.
/** @import { Editor } from "./editor.js" */
/** @import { PassageStates } from "./states.js" */
import { format, gettext, ngettext } from "../i18n.js";
import { button, element, formatNodes, when } from "./dom.js";
import { rangeOf, same } from "./ranges.js";
import { allHaveSpan } from "./versions.js";

const NAMED = 3; // verdicts in one notice
/** @type {Record<PastVerdict["fate"], string>} */
const FATES = {
  standing: "",
  replaced: gettext("Changed since."),
  confirmed: gettext("The review of the whole passage agrees."),
  overruled: gettext("The review of the whole passage overruled this."),
  cut: gettext("A split has cut it in two."),
};

const SENTENCES = {
  accepted: gettext("“{text}” was accepted as {label}."),
  rejected: gettext("“{text}” was rejected."),
  withdrawn: gettext("“{text}” was left undecided."),
};
const SENTENCES_WITH_NAME = {
  accepted: gettext("“{text}” was accepted as {label} by {name}."),
  rejected: gettext("“{text}” was rejected by {name}."),
  withdrawn: gettext("“{text}” was left undecided by {name}."),
};

/** @param {Verdict} verdict @param {Record<Verdict["verdict"], string>} sentences */
const inWords = ({ verdict, text, label, annotator }, sentences) => formatNodes(sentences[verdict], { text: element("bdi", {}, text), label, name: annotator });

/** @type {(document: number, at: number) => string} */
export const passageAt = (document, at) => `/documents/${document}/?at=${at}`;
/** @param {PastVerdict} verdict */
export const sentenceOn = (verdict) => [...inWords(verdict, SENTENCES), FATES[verdict.fate] && ` ${FATES[verdict.fate]}`];

/** Who accepted it, if it is still as they did. @param {View} view @param {Span} span */
export function acceptedBy({ verdicts = [] }, span) {
  return verdicts.find((verdict) => same(rangeOf(verdict), rangeOf(span)) && verdict.label && verdict.label === span.label)?.annotator;
}

/** A row for each verdict that no span shows: the rejected ones, and accepted ones that a draft or an edit lacks. @param {Editor} editor */
export function verdictRows(editor) {
  const { work } = editor;
  const { view } = editor.sitting;
  const offered = { pairs: [], spans: view.spans.filter((span) => span.suggested ?? view.suggested) };
  return (view.verdicts ?? []).flatMap((verdict) => {
    const { label, annotator, text } = verdict;
    const there = work.spans.filter((span) => same(rangeOf(span), rangeOf(verdict)));
    if (label && there.some((span) => span.label === label)) return [];
    // What the server still offers there has a label that came after the rejection.
    const differs = Boolean(label) || there.some((span) => span.label !== null && !allHaveSpan([offered], span));
    const whose = format(label ? gettext("As {label}, by {name}") : gettext("By {name}"), { label, name: annotator });
    const restore = () => editor.change(() => (label ? work.add(rangeOf(verdict), label) : there.forEach((span) => work.remove(span))));
    return element(
      "li",
      { class: "verdict" },
      element("span", { class: "muted" }, label ? gettext("Accepted") : gettext("Rejected")),
      element("bdi", { class: "name" }, text),
      element("small", { class: "source" }, differs ? format(gettext("{verdict}. Accepting the passage as it is overrules this."), { verdict: whose }) : whose),
      differs && button(gettext("Follow the verdict"), restore),
    );
  });
}

/** For a passage's history. @param {PastVerdict} verdict */
export function historyRow(verdict) {
  const heading = element("small", {}, `${verdict.annotator} · ${gettext("single span")} · ${when(verdict.created)}`);
  return element("li", {}, heading, element("p", {}, ...sentenceOn(verdict)));
}

/** They stay until they are dismissed, since a save may be answered long after it was made. @param {PassageStates} states */
export function overruledNotices(states, most = Infinity) {
  return states.overruled.entries.slice(0, most).map(([key, { document, verdicts }]) => {
    const named = verdicts.slice(0, NAMED).flatMap((one) => [...inWords(one, SENTENCES_WITH_NAME), " "]);
    const message = ngettext(
      "Your passage was saved, and overrules {count} verdict given after you opened it.",
      "Your passage was saved, and overrules {count} verdicts given after you opened it.",
      verdicts.length,
    );
    return element(
      "p",
      { class: "notice warning" },
      format(message, { count: verdicts.length }),
      " ",
      ...named,
      element("a", { href: passageAt(document, verdicts[0].start) }, gettext("Open the passage")),
      " ",
      button(gettext("Dismiss"), () => states.dismiss(key)),
    );
  });
}
