"""Follows a page of the manual in the browser, and fails where the manual and the product differ.

`TAKE_PICTURES=1` also retakes the manual's screenshots. That needs pngquant, and trains with the default encoder.
"""

import os
import re
import subprocess
from pathlib import Path
from textwrap import dedent

from playwright.sync_api import expect

from tests.browser.review import Review
from tests.browser.tabs import open_tab

CHECKOUT = Path(__file__).parents[2]
TAKING_PICTURES = bool(os.environ.get("TAKE_PICTURES"))

# The open passage's text, and its spans as they are drawn. The examples have no character outside the BMP.
_PASSAGE = """() => {
  const range = (node) => {
    const pieces = node.querySelectorAll("[data-start]");
    return [Number(pieces[0].dataset.start), Number(pieces[pieces.length - 1].dataset.end)];
  };
  const passage = document.getElementById("passage");
  const label = (mark) => mark.querySelector(":scope > .tag")?.dataset.label ?? "";
  const spans = [...passage.querySelectorAll("mark")].map((mark) => [...range(mark), label(mark)]);
  return { start: range(passage)[0], text: passage.textContent, spans };
}"""


def take_picture(page, name, down_to, top=0):
    """The page's whole width, down to the foot of the element that `down_to` selects."""
    if not TAKING_PICTURES:
        return
    path = CHECKOUT / "docs" / name
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    last = page.locator(down_to).bounding_box()
    clip = {"x": 0, "y": top, "width": page.viewport_size["width"], "height": last["y"] + last["height"] + 12 - top}
    page.screenshot(path=path, full_page=True, clip=clip)
    subprocess.run(["pngquant", "--force", "--strip", "--nofs", "--output", path, "128", path], check=True)


class Reader(Review):
    """Whatever it presses, types or expects must stand in the manual, whose bold words are those on the screen."""

    def __init__(self, page, name, heading=None):
        self.markdown = (CHECKOUT / "docs" / name).read_text()
        if heading:
            self.markdown = self.markdown.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        self._prose, self._met = " ".join(self.markdown.split()), set()
        self._attach(page)

    def quote(self, words):
        assert words in self._prose, f"The manual does not say {words!r}."
        self._met.add(words)
        return words

    def bold(self, words):
        self.quote(f"**{words}**")
        return words

    def finish(self):
        """No step has been left out."""
        left_out = set(re.findall(r"\*\*.+?\*\*", self._prose)) - self._met
        assert not left_out, f"The manual names {left_out}, which the test has not met."

    def blocks(self, language):
        return [dedent(block).strip() for block in re.findall(rf"```{language}\n(.*?)```", self.markdown, re.DOTALL)]

    def tab(self, section, name=None):
        self.bold(f"{section} → {name}" if name else section)
        open_tab(self.page, section, name)

    def push(self, words, key="", seconds=60):
        """A button or a link on the page itself, apart from the tabs. A button may show its key after its words."""
        main, name = self.page.locator("main"), f"{self.bold(words)} {key}".strip()
        button, link = (main.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
        button.or_(link).first.click(timeout=seconds * 1000)

    def field(self, words):
        return (
            self.page.get_by_label(self.bold(words), exact=True)
            .or_(self.page.get_by_placeholder(words, exact=True))
            .last
        )

    def fill(self, words, value):
        self.quote(f"`{value}`")
        self.field(words).fill(value)

    def tick(self, words):
        self.page.get_by_label(self.bold(words)).check()

    def choose(self, words, option):
        self.field(words).select_option(label=self.bold(option))

    def upload(self, field, *names):
        folder = re.search(r"`(docs/examples/\w+)/", self.markdown)[1]
        field.set_input_files([CHECKOUT / folder / self.quote(name) for name in names])

    def download(self, words):
        link = self.page.locator("main").get_by_role("link", name=self.quote(words)).first
        expect(link).to_be_visible(timeout=600_000)  # once its job is done
        with self.page.expect_download() as download:
            link.click()
        return download.value

    def sees(self, words, seconds=60):
        expect(self.page.locator("main")).to_contain_text(
            self.quote(words), timeout=seconds * 1000, use_inner_text=True
        )

    def picture(self, name, down_to):
        self.quote(f"]({name})")
        take_picture(self.page, name, down_to)

    def open_passage(self):
        """None once the queue is empty."""
        expect(self.page.locator("#sheet:not([aria-busy=true]):visible, #finished:visible")).to_be_visible()
        return self.page.evaluate(_PASSAGE) if self.passage.is_visible() else None

    def place_of(self, words):
        passage = self.open_passage()
        start = passage["start"] + passage["text"].index(words)
        return start, start + len(words)

    def correct(self, answers):
        """Makes the open passage's spans those of `answers`, which has each label's names, in the order of the keys."""
        labels = {name: label for label, names in answers.items() for name in names}
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        passage = self.open_passage()
        wanted = {
            (passage["start"] + match.start(), passage["start"] + match.end()): labels[match[0]]
            for match in re.finditer(names, passage["text"])
        }

        def drawn():
            return {(start, end): label for start, end, label in self.open_passage()["spans"]}

        for start, _ in drawn().keys() - wanted.keys():
            self.click(start)
            self.press("x")
        for (start, end), label in wanted.items():
            if (start, end) not in drawn():
                self.drag(start, end)
            elif drawn()[start, end] != label:
                self.click(start)
            if drawn()[start, end] != label:
                self.press(str(list(answers).index(label) + 1))
        assert drawn() == wanted, passage["text"]

    def go_on(self):
        shown = self.passage.get_attribute("data-id")
        self.press("Enter")
        expect(self.page.locator(f"#passage[data-id='{shown}']")).to_be_hidden()

    def label_the_rest(self, answers):
        while self.open_passage():
            self.correct(answers)
            self.go_on()
        expect(self.page.locator("#show-unsaved")).to_be_hidden()
