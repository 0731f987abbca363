"""Drives a project with relation types and attributes, and reads them as they are drawn."""

import re

from playwright.sync_api import expect

from tests.browser.review import Review
from tests.samples import jsonl

LABELS = ("PER", "ORG", "LOC")  # on the keys 1 to 3
TYPES = (
    {"name": "works_for", "key": "4", "heads": ["PER"], "tails": ["ORG"]},
    {"name": "knows", "key": "5", "heads": ["PER"], "tails": ["PER"], "directed": False},
    {"name": "owns", "key": "6", "heads": ["PER", "ORG"], "tails": ["ORG"]},
    {"name": "based_in", "key": "7", "heads": ["ORG"], "tails": ["LOC"]},
)
ATTRIBUTES = (
    {"name": "status", "key": "8", "labels": ["ORG"], "choices": ["public", "private", "closed"], "default": "public"},
    {"name": "negated", "key": "9"},
)

# Each arc of the open passage, by the spans that its line really begins and ends on.
ARCS = """() => [...document.querySelectorAll("#passage .arc")].map((arc) => {
  const line = arc.querySelector(".line"), origin = arc.ownerSVGElement.getBoundingClientRect();
  const wordsAt = (length) => {
    const point = line.getPointAtLength(length), x = origin.left + point.x, y = origin.top + point.y;
    const isLevel = (box) => [box.top, box.bottom].some((edge) => Math.abs(edge - y) < 1.5);
    const touches = (box) => box.left <= x && x <= box.right && isLevel(box);
    const marks = [...document.querySelectorAll("#passage mark")];
    return marks.find((mark) => [...mark.getClientRects()].some(touches))?.textContent;
  };
  const labels = [...document.querySelectorAll("#passage .arc-label")];
  const label = labels.find((one) => one.dataset.link === arc.dataset.link);
  const caption = label.dataset.text.replace(/[\\u2068\\u2069]| \\d+%/g, "");
  const words = [wordsAt(0), caption, wordsAt(line.getTotalLength())];
  return words.filter(Boolean).join(" ") + (arc.matches(".suggested") ? "?" : arc.matches(".faulty") ? "!" : "");
}).sort()"""
_CHIPS = """() => Object.fromEntries([...document.querySelectorAll("#passage mark")].flatMap((mark) => {
  const values = [...mark.querySelectorAll(":scope > .tag > .value")].map((value) => value.dataset.text);
  return values.length ? [[mark.textContent, values]] : [];
}))"""


def record(marked, *relations, **attributes):
    """From `[Ada|PER] left [Acme|ORG]`, with relations as in `Ada works_for Acme` and attributes by span."""
    text, spans, opened = "", [], []
    for part in re.split(r"(\[|\|\w+\])", marked):
        if part == "[":
            opened.append(len(text))
        elif part.startswith("|"):
            spans.append({"start": opened.pop(), "end": len(text), "label": part[1:-1]})
        else:
            text += part
    places = {text[span["start"] : span["end"]]: span for span in reversed(spans)}
    for words, values in attributes.items():
        places[words]["attributes"] = values
    given = []
    for relation in relations:
        head, label, tail = relation.split() if isinstance(relation, str) else relation
        ends = ([places[words]["start"], places[words]["end"]] for words in (head, tail))
        given.append(dict(zip(("head", "tail"), ends, strict=True), label=label))
    return {"text": text, "spans": spans} | ({"relations": given} if given else {})


def declare(server, project, types=TYPES, attributes=ATTRIBUTES):
    """Gives the address of each, by its name."""
    ids = {label["name"]: label["id"] for label in server.api("GET", f"projects/{project}/labels/")}
    addresses = {}
    for kind, declarations in (("relation-types", types), ("attributes", attributes)):
        for fields in declarations:
            labels = {end: [ids[name] for name in fields[end]] for end in ("heads", "tails", "labels") if end in fields}
            made = server.api("POST", f"projects/{project}/{kind}/", fields | labels)
            addresses[made["name"]] = f"projects/{project}/{kind}/{made['id']}/"
    return addresses


class Relating(Review):
    def __init__(self, page, server, *records, labels=LABELS, types=TYPES, attributes=ATTRIBUTES, **settings):
        """Each record is one of `record`, or its marked text."""
        self.page, self.server = page, server
        treat_as = settings.pop("treat_as", "suggested")
        self.project = server.project(None, labels, **settings)
        self.declared = declare(server, self.project, types, attributes)
        content = jsonl(*(record(given) if isinstance(given, str) else given for given in records))
        assert server.finished(server.upload(self.project, content, treat_as))["state"] == "done"
        self.address = f"/projects/{self.project}/review/"
        self._attach(page)
        self.go(self.address)

    def mark(self, words):
        return self.page.locator("#text mark").filter(has_text=re.compile(f"^{re.escape(words)}$")).first

    def focus(self, words):
        """By keyboard."""
        expect(self.mark(words)).to_be_visible()
        for _ in range(self.passage.locator("mark").count() + 1):
            if "focused" in self.mark(words).get_attribute("class"):
                return
            self.press("ArrowDown")
        raise AssertionError(f"The arrows do not reach {words}.")

    def relate(self, words, key="."):
        """From the focused span: a type's key, and then the key that shows on the other span."""
        self.press(key)
        shown = self.mark(words).locator("> .tag > .aim").get_attribute("data-text")
        self.press(shown.lower().replace("⇧", "Shift+"))

    def pull(self, words, to):
        """A drag from the middle of one span to the middle of another."""
        self.mark(words).hover()
        self.page.mouse.down()
        box = self.mark(to).bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
        self.page.mouse.up()

    def arcs(self):
        """As in `Ada works_for Acme`, with ? after a suggestion and ! after one that is at fault."""
        return self.page.evaluate(ARCS)

    def chips(self):
        return self.page.evaluate(_CHIPS)

    def draws(self, *arcs):
        self._becomes(ARCS, sorted(arcs))

    def actions(self):
        """How many keys and buttons have been pressed on this page."""
        return self.page.evaluate("shownBeforeEachAction.length")

    def relations(self, pending="All saved"):
        """Those of the first exported record."""
        first = self.exported(pending)[0]
        ends = ((relation["head"], relation["label"], relation["tail"]) for relation in first["relations"])
        return sorted(
            f"{first['text'][slice(*head)]} {label} {first['text'][slice(*tail)]}" for head, label, tail in ends
        )

    def values(self, pending="All saved"):
        """The first exported record's attributes, by span, where they are not the default."""
        first = self.exported(pending)[0]
        unusual = {
            first["text"][span["start"] : span["end"]]: {
                name: value for name, value in span.get("attributes", {}).items() if value not in (False, "public")
            }
            for span in first["spans"]
        }
        return {words: values for words, values in unusual.items() if values}
