"""Drives the review page as a person would, and counts their actions."""

from playwright.sync_api import expect

from tests.samples import jsonl

# The screen position of the border before or after one character.
POINT = """([offset, after]) => {
  const at = offset - after;
  const pieces = [...document.querySelectorAll("#text [data-start]")];
  const piece = pieces.find((p) => p.dataset.start <= at && at < p.dataset.end);
  const characters = Array.from(piece.textContent), index = at - piece.dataset.start, range = new Range();
  range.setStart(piece.firstChild, characters.slice(0, index).join("").length);
  range.setEnd(piece.firstChild, characters.slice(0, index + 1).join("").length);
  const box = range.getClientRects()[0], rtl = /\\p{Script=Arabic}/u.test(characters[index]);
  return [Boolean(after) !== rtl ? box.right - 1 : box.left + 1, box.top + box.height / 2];
}"""


class Review:
    def __init__(self, page, server, *records, labels=("ORG", "LOC"), treat_as="suggested", **settings):
        self.page, self.server, self.actions = page, server, 0
        content = jsonl(*({"text": record} if isinstance(record, str) else record for record in records))
        self.project = server.project(content, labels, treat_as, **settings)
        self.address = f"/projects/{self.project}/review/"
        self.passage = page.locator("#passage")
        page.goto(self.address)
        expect(page.locator("#sheet:visible, #finished:visible")).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.actions += 1
            self.page.keyboard.press(key)

    def click(self, offset):
        self.actions += 1
        x, y = self.page.evaluate(POINT, [offset, 0])
        self.page.mouse.click(x + 2, y)

    def drag(self, start, end, hold=None, origin=None):
        self.actions += 1
        if hold:
            self.page.keyboard.down(hold)
        self.page.mouse.move(*origin or self.page.evaluate(POINT, [start, 0]))
        self.page.mouse.down()
        self.page.mouse.move(*self.page.evaluate(POINT, [end, 1]), steps=3)
        self.page.mouse.up()
        if hold:
            self.page.keyboard.up(hold)

    def saved(self):
        expect(self.page.locator("#pending")).to_have_text("All saved")
        return self.server.export(self.project)

    def accept(self):
        """The first record's spans after Enter, which is not counted."""
        self.page.keyboard.press("Enter")
        self.record = self.saved()[0]
        return [(span["start"], span["end"], span["label"]) for span in self.record["spans"]]
