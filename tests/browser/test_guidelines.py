"""Guidelines at hand in review, examples from one key, and a new annotator's practice."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.review import Review, accept_as
from tests.samples import marked

pytestmark = pytest.mark.slow


def examples(review):
    listed = review.server.api("GET", f"projects/{review.project}/examples/")
    return [(one["kind"], [span["label"] for span in one["spans"]], one["note"]) for one in listed]


def test_the_panel_follows_the_label_and_one_key_makes_an_example(page, server):
    review = Review(page, server, marked("[Tide|ORG] left [Lima|LOC] early"))
    base = f"projects/{review.project}"
    for label in server.api("GET", f"{base}/labels/"):
        server.api("PUT", f"{base}/guidelines/labels/{label['id']}/", {"text": f"All about *{label['name']}*."})
    panel, notice = page.locator("#guidelines"), page.locator("#example-notice")
    review.press("g")
    expect(panel.locator("em")).to_have_text("ORG")
    review.press("ArrowDown")
    expect(panel.locator("em")).to_have_text("LOC")
    review.press("[")
    page.get_by_label("Why it is so").fill("A town.")
    page.keyboard.press("Enter")
    expect(panel.locator(".example")).to_contain_text("A town.")
    review.press("1", "]")
    expect(notice).to_contain_text("“Lima” is not ORG.")
    review.press("[")
    expect(notice).to_contain_text("It replaces the earlier example")
    notice.get_by_role("button", name="Undo").click()
    expect(notice).to_contain_text("The earlier example is back.")
    assert examples(review) == [("example", ["ORG", "LOC"], "A town."), ("counter", ["ORG"], "")]

    review.press("Enter")
    expect(page.locator("#pending")).to_have_text("All saved")
    page.goto(f"/{base}/guidelines/")
    expect(page.locator("#contradictions li")).to_have_count(2)
    page.get_by_role("link", name="Mend it").first.click()
    expect(review.passage).to_be_visible()
    review.press("ArrowUp", "2", "Enter")
    expect(page.locator("#pending")).to_have_text("All saved")
    page.goto(f"/{base}/guidelines/")
    expect(page.locator("#contradictions")).to_contain_text("None does.")


def test_the_conflict_that_was_just_settled_becomes_an_example(page, server):
    review = Review(page, server, "Lima rose", annotators_per_passage=2)
    review.leave()
    for name, label in ("bo", "LOC"), ("cy", "ORG"):
        accept_as(server.colleague(review.project, f"{name}{review.project}"), review.ids[0], (0, 4, label))
    review.go(f"{review.address}?queue=conflicts")
    notice = page.locator("#example-notice")
    review.press("[")
    expect(notice).to_contain_text("Annotators disagree here.")
    review.press("q", "Enter")
    expect(notice).to_contain_text("“Lima rose” is settled.")
    page.keyboard.press("[")
    expect(notice).to_contain_text("is now an example")
    (gold,) = server.api("GET", f"passages/{review.ids[0]}/")["spans"]
    page.keyboard.press("]")  # it is still meant for that conflict
    expect(notice).to_contain_text("New counter-example")
    overruled = "ORG" if gold["label"] == "LOC" else "LOC"
    assert examples(review) == [("example", [gold["label"]], ""), ("counter", [overruled], "")]


def test_a_practice_survives_a_reload_and_a_second_tab(page, server, join):
    records = marked("[Lima|LOC] rose"), marked("[Tide|ORG] fell"), "Oslo slept"
    review = Review(page, server, *records, treat_as="accepted")
    review.leave()
    base = f"projects/{review.project}"
    for document in server.api("GET", f"{base}/documents/")["results"]:
        (passage,) = server.api("GET", f"documents/{document['document_id']}/passages/")
        if passage["spans"]:
            server.api("POST", f"passages/{passage['id']}/examples/", {})
    bo, own = join(review, "bo")
    page.goto(f"/{base}/guidelines/")
    page.get_by_role("row", name=bo.name).get_by_role("button", name="Set a practice").click()
    expect(page.get_by_role("row", name=bo.name)).to_contain_text("Not begun")

    first = review.on(own)
    words = first.passage.inner_text()[:4]
    right, wrong = ("2", "1") if words == "Lima" else ("1", "2")
    first.press("ArrowRight", wrong)
    own.reload()
    expect(first.passage.locator("mark")).to_have_text(words)
    second = review.on(own.context.new_page())
    own.wait_for_timeout(500)  # until then, an Enter is taken to be meant for the answer before
    first.press("Enter")
    expect(own.locator("#feedback")).to_contain_text(f"“{words}” should be")
    own.reload()
    expect(own.locator("#feedback")).to_contain_text("That is not quite right.")
    assert Axe().run(own, options={"resultTypes": ["violations"]}).response["violations"] == []
    second.press("ArrowDown", right, "Enter")
    expect(second.page.locator("#feedback")).to_contain_text("That is not quite right.")
    own.keyboard.press("Enter")
    expect(first.passage).to_be_visible()
    first.press("ArrowRight", wrong, "Enter")  # which is right for the other
    expect(own.locator("#feedback")).to_contain_text("That is right.")
    own.keyboard.press("Enter")
    expect(own.locator("#score")).to_have_text("In your practice you got 1 of 2 right.")
    own.keyboard.press("Enter")
    expect(first.passage).to_have_text("Oslo slept")
    assert not [key for key in own.evaluate("Object.keys(localStorage)") if ":draft:" in key]
    page.reload()
    expect(page.get_by_role("row", name=bo.name)).to_contain_text("Finished, with 1 of 2 right")
