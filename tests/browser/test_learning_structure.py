"""Relations and attributes from the keyboard, through a real model, to the export and the box for pasted text."""

from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.browser.structure import ATTRIBUTES, TYPES, Relating
from tests.samples import jsonl

PEOPLE, FIRMS = ["Ada", "Bo", "Cleo", "Dev", "Eli"], ["Acme", "Borex", "Cobalt"]
WORKS_FOR, NEGATED = TYPES[0], ATTRIBUTES[1]
JOINED, NEVER = "Dev joined Cobalt today.", "Eli never visited Acme."


def label_by_keyboard(review):
    """Someone who joined a firm works for it, and a firm that was never visited is negated."""
    expect(review.passage.locator("mark")).to_have_count(2)
    shown, (person, firm) = review.passage.get_attribute("data-id"), review.passage.locator("mark").all_text_contents()
    if "joined" in review.passage.text_content():
        review.focus(person)
        review.relate(firm, WORKS_FOR["key"])
    else:
        review.focus(firm)
        review.press(NEGATED["key"])
    review.press("Enter")
    expect(review.page.locator(f"#passage[data-id='{shown}']")).to_be_hidden()


@pytest.mark.slow
def test_they_are_labelled_learned_suggested_and_exported(page, server):
    texts = [
        text
        for person, firm, _ in zip(cycle(PEOPLE), cycle(FIRMS), range(8))
        for text in (f"[{person}|PER] joined [{firm}|ORG] today.", f"[{person}|PER] never visited [{firm}|ORG].")
    ]
    review = Relating(page, server, *texts, labels=("PER", "ORG"), types=[WORKS_FOR], attributes=[NEGATED])
    for _ in texts:
        label_by_keyboard(review)
    expect(page.locator("#pending")).to_have_text("All saved")

    server.finished(server.upload(review.project, jsonl({"text": JOINED}, {"text": NEVER})))
    training = server.api("POST", f"projects/{review.project}/trainings/", {"encoder": "none", "epochs": 40})
    assert server.finished(training)["report"]["relations"] == {"works_for": 8}

    review.go(review.address)
    for _ in JOINED, NEVER:
        expect(review.passage.locator("mark.suggested")).to_have_count(2)
        shown = review.passage.get_attribute("data-id")
        if "joined" in review.passage.text_content():
            review.draws("Dev works_for Cobalt?")
            assert review.chips() == {}
        else:
            assert (review.arcs(), list(review.chips())) == ([], ["Acme"])
        review.press("Enter")
        expect(page.locator(f"#passage[data-id='{shown}']")).to_be_hidden()

    *labelled, joined, never = review.saved()
    assert [len(record["relations"]) for record in labelled] == [1, 0] * 8
    assert (joined["relations"], never["relations"]) == ([{"head": [0, 3], "tail": [11, 17], "label": "works_for"}], [])
    assert [span["attributes"]["negated"] for span in (*joined["spans"], *never["spans"])] == [False] * 3 + [True]

    # The box waits behind this one, whose card must not reload the page when it ends.
    server.api("POST", f"projects/{review.project}/trainings/", {"encoder": "none", "epochs": 100})
    page.goto(f"/projects/{review.project}/models/")
    page.get_by_label("Text to tag").fill(f"{JOINED}\n{NEVER}")
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("#pasted-result mark")).to_have_text(["Dev", "Cobalt", "Eli", "Acme"], timeout=60_000)
    expect(page.locator("#pasted-result .tag").last).to_have_attribute("data-label", "ORG · negated")
    expect(page.locator("#pasted-relations tbody td")).to_contain_text(["Dev", "works_for", "Cobalt"])
    expect(page.locator(".job")).to_have_attribute("data-state", "done")
