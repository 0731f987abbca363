import re

from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.samples import corpus, jsonl

LIST = {"name": "places.csv", "mimeType": "text/csv", "buffer": b"term,label\nLima,LOC\nOslo,LOC\nStaff,ORG\n"}


def test_a_list_is_added_suggested_and_scored(page, server):
    pk = server.project(jsonl({"text": "We sailed to Lima."}, *corpus(12)), holdout=0.5)
    page.goto(f"/projects/{pk}/")
    open_tab(page, "Suggestions", "Suggesters")
    page.get_by_label("List of terms").set_input_files(LIST)
    page.get_by_label("Name", exact=True).fill("<b>Places</b>")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#added")).to_contain_text("It has 3 terms.")

    score = server.api("GET", f"projects/{pk}/suggesters/")[0]
    row = page.locator("#scoreboard table").first.get_by_role("row", name="<b>Places</b>")
    for column, name in enumerate(("precision", "recall", "f1")):
        expect(row.locator("td").nth(column)).to_contain_text(f"{score[name]:.1f}")
    expect(page.get_by_role("row", name="Pair rules")).to_contain_text("assisted")
    row.get_by_role("link", name="Mistakes").click()
    expect(page.locator(".slips").first).to_contain_text("Suggested “Staff” as ORG, which people did not accept")

    page.get_by_role("navigation", name="Project").get_by_role("link", name="Review").click()
    expect(page.locator("#passage mark.suggested")).to_have_text(["Lima"])
    expect(page.locator("#details .source")).to_have_text(re.compile(r"<b>Places</b> \d+%"))


def test_patterns_are_tried_as_they_are_typed_and_kept_when_one_is_refused(page, server):
    pk = server.project(jsonl({"text": "Case 12-CV-345 was heard in Lima."}))
    page.goto(f"/projects/{pk}/suggesters/new/?kind=patterns")
    page.get_by_label("Pattern 1").fill(r"\d+-CV-\d+")
    expect(page.locator("#trial mark")).to_have_text(["12-CV-345"])
    page.keyboard.press("Enter")
    page.get_by_label("Pattern 2").fill("(Lima")
    expect(page.locator("#trial")).to_contain_text("cannot be used")
    page.get_by_label("Name", exact=True).fill("Cases")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("cannot be used")
    page.get_by_label("Pattern 2").fill("Lima")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#added")).to_contain_text("It has 2 patterns. It found 2 spans")
