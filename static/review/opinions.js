// Adjudication: each annotator's labels side by side, above the reviewer's own.
import { byId, element } from "./dom.js";
import { paint } from "./paint.js";
import { Work, rangeOf, same } from "./work.js";

const KEYS = ["q", "w", "e"];
const agreed = (opinions, span) => opinions.every(({ spans }) => spans.some((one) => same(rangeOf(one), rangeOf(span)) && one.label === span.label));

// The passage with only what everyone agrees on.
export function commonGround(view) {
  if (!view.opinions || view.settling) return view;
  const [{ spans, pairs }] = view.opinions;
  return { ...view, spans: spans.filter((span) => agreed(view.opinions, span)), pairs, suggested: false, settling: true };
}

export function showOpinions(page, view) {
  const cards = (view.opinions ?? []).map((opinion, index) => {
    const text = element("span", { class: "passage", dir: "auto" });
    const spans = opinion.spans.map((span) => ({ ...span, suggested: !agreed(view.opinions, span) }));
    paint(text, new Work({ ...view, spans, pairs: [], suggested: false }), { colours: page.labels.colours });
    const name = element("b", {}, opinion.annotator, " ", KEYS[index] && element("kbd", {}, KEYS[index].toUpperCase()));
    return element("button", { type: "button", onclick: () => page.take(opinion) }, name, text);
  });
  byId("opinions").replaceChildren(...cards);
}

export const opinionCommands = Object.fromEntries(KEYS.map((key, index) => [key, () => byId("opinions").children[index]?.click()]));
