// Cards to choose between: the saved version and the person's own, or each annotator's opinion in a dispute.
/** @import { Editor } from "./editor.js" */
/** @import { Page } from "./page.js" */
/** @import { Sitting } from "./states.js" */
import { format, gettext } from "../i18n.js";
import { byId, element } from "./dom.js";
import { paint } from "./paint.js";
import { inside, overlap, rangeOf } from "./ranges.js";
import { allHavePair, allHaveSpan, sayTheSame } from "./versions.js";
import { Work } from "./work.js";

const KEYS = ["q", "w", "e"];

/** What someone's revision says, within the part that they reviewed. @param {Revision} revision @returns {Content} */
export function contentOf({ spans, pairs, relations, reviewed }) {
  const range = [reviewed[0][0], reviewed[reviewed.length - 1][1]];
  return { range, relations, spans: spans.filter((span) => overlap(range, rangeOf(span))), pairs: pairs.filter((pair) => overlap(range, pair.abbreviation)) };
}

export class Choices {
  /** @type {Choice[]} */
  #shown = [];
  #areOpinions = false;
  commands = Object.fromEntries(KEYS.map((key, index) => [key, () => this.#choose(index)]));

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {Sitting} sitting */
  show({ view, versions, undecided }) {
    // Versions stay on offer after one is chosen, unless there is then a dispute to see.
    this.#areOpinions = !undecided && Boolean(view.opinions);
    this.#shown = this.#areOpinions ? (view.opinions ?? []).map((opinion) => ({ ...contentOf(opinion), title: opinion.annotator })) : versions;
    const { scheme } = this.page.states;
    if (scheme && this.#areOpinions) this.#shown = this.#shown.map((side) => scheme.inFull(side, view));
    byId("opinions").replaceChildren(...this.#shown.map((choice, index) => this.#card(view, choice, index)));
  }

  /** Shows which card the passage now matches. @param {Editor} editor */
  mark({ work, sitting, tookSide }) {
    const isChosen = this.#areOpinions ? tookSide || work.edited : !sitting.undecided;
    this.#shown.forEach((choice, index) => byId("opinions").children[index].setAttribute("aria-pressed", `${isChosen && sayTheSame(choice, work)}`));
  }

  /** What not all the cards have is drawn dashed, or listed. @param {View} view @param {Choice} choice @param {number} index */
  #card(view, choice, index) {
    const all = this.#shown;
    const spans = choice.spans.map((span) => ({ ...span, suggested: !allHaveSpan(all, span) }));
    const work = new Work({ ...view, spans, pairs: choice.pairs, suggested: false });
    const text = element("span", { class: "passage", dir: "auto" });
    paint(text, work, { colours: this.page.labels.colours });
    const pairs = choice.pairs.filter((pair) => !allHavePair(all, pair) && inside(work.range, pair.abbreviation));
    /** @param {Span} span */
    const linkOf = (span) => span.concept ?? (span.in_no_graph ? gettext("in no graph") : null);
    const links = spans.filter((span) => linkOf(span) && !all.every((other) => other.spans.some((one) => one.start === span.start && linkOf(one) === linkOf(span))));
    const notes = [
      ...pairs.map((pair) => format(gettext("Pair: {full} ↔ {short}"), { full: work.fullName(pair) ?? gettext("a name in another passage"), short: work.text(pair.abbreviation) })),
      ...links.map((span) => format(gettext("Link: {text} → {concept}"), { text: work.text(rangeOf(span)), concept: linkOf(span) })),
      ...(this.page.structure?.differences(view, choice, all) ?? []),
    ];
    const title = element("b", {}, choice.title, " ", KEYS[index] && element("kbd", {}, KEYS[index].toUpperCase()));
    return element("button", { type: "button", onclick: () => this.#choose(index) }, title, text, ...notes.map((note) => element("small", { dir: "auto" }, note)));
  }

  /** @param {number} index */
  #choose(index) {
    const [editor, choice] = [this.page.ready, this.#shown.at(index)];
    if (!editor || !choice) return;
    editor.tookSide = this.#areOpinions;
    editor.take(choice);
    if (editor !== this.page.editor) return;
    this.page.say(editor.work.edited || editor.tookSide ? gettext("Enter saves it.") : "");
    if (!this.#areOpinions && editor.sitting.view.opinions) this.show(editor.sitting);
  }
}
