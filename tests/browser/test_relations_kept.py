"""No sequence of ordinary acts loses a relation or an attribute."""

import pytest
from playwright.sync_api import expect

from tests.browser.structure import Relating, declare

pytestmark = pytest.mark.slow

TEXT = "[Ada|PER] and [Bo|PER] left [Acme|ORG]."
PRIVATE = {"Acme": {"status": "private"}}


def label(review):
    review.focus("Ada")
    review.relate("Acme", "4")
    review.focus("Acme")
    review.press("8")


def is_labelled(review):
    review.draws("Ada works_for Acme")
    return review.chips() == {"Acme": ["private"]}


def test_a_draft_lasts_through_a_reload_another_tab_a_refusal_and_a_lost_connection(page, server):
    review = Relating(page, server, TEXT)
    label(review)
    assert is_labelled(review.go(f"{review.address}?passage={review.ids[0]}"))
    other = review.on(page.context.new_page(), review.document)
    assert is_labelled(other)
    other.page.close()
    page.route("**/annotation/", lambda route: route.fulfill(status=400, json={"detail": "Not now."}), times=1)
    review.press("Enter")
    review.button("Open my draft").click()
    assert is_labelled(review)
    page.context.set_offline(True)
    review.press("Enter")
    review.says("offline", "cannot be reached")
    page.context.set_offline(False)
    assert (review.relations(), review.values()) == (["Ada works_for Acme"], PRIVATE)


def test_a_tab_saves_its_work_after_types_and_choices_are_renamed_deleted_and_added(page, server):
    review = Relating(page, server, TEXT)
    label(review)
    server.api("PATCH", review.declared["works_for"], {"name": "employed_by"})
    choices = {"choices": ["public", "unlisted", "closed"], "renamed_choices": {"private": "unlisted"}}
    server.api("PATCH", review.declared["status"], {"name": "kind"} | choices)
    for name in "knows", "negated":
        server.api("DELETE", review.declared[name])
    declare(server, review.project, [{"name": "works_for"}], [])
    review.press("Enter")
    assert (review.relations(), review.values()) == (["Ada employed_by Acme"], {"Acme": {"kind": "unlisted"}})
    assert list(review.saved()[0]["unknown_relations"]) == ["works_for"]


def test_a_tab_that_is_older_than_the_first_type_does_not_drop_another_tabs_draft(page, server):
    old = Relating(page, server, TEXT, types=[], attributes=[])
    declare(server, old.project)
    label(old.on(page.context.new_page(), old.document))
    expect(page.locator("#passage .value")).to_have_count(1)
    old.press("Enter")
    assert (old.relations(), old.values()) == (["Ada works_for Acme"], PRIVATE)


def test_history_shows_and_restores_them(page, server):
    review = Relating(page, server, TEXT)
    label(review)
    review.press("Enter", "b", ",", "x")
    review.focus("Acme")
    review.press("8", "Enter")
    assert review.relations() == []
    review.press("b", "v")
    earlier = page.locator("#history-list li", has_text="works_for")
    expect(earlier).to_contain_text("status: private")
    earlier.get_by_role("button", name="Restore").click()
    review.press("Enter")
    assert (review.relations(), review.values()) == (["Ada works_for Acme"], PRIVATE)


def test_a_draft_keeps_them_through_a_split_and_a_join(page, server):
    review = Relating(page, server, TEXT)
    label(review)
    review.press("o")
    review.draws("Ada works_for → Acme")
    review.press("i")
    assert is_labelled(review)
    review.press("Enter")
    assert (review.relations(), review.values()) == (["Ada works_for Acme"], PRIVATE)


@pytest.mark.parametrize("first", ["the relation", "the span"])
def test_a_relation_follows_a_suggestion_that_is_corrected_in_another_passage(page, server, first):
    review = Relating(page, server, "[Ada|PER] spoke. She left [Acme|ORG] Ltd then.")
    review.go(review.document).focus("Ada")
    review.relate("Acme", "4")
    review.press("Enter" if first == "the relation" else "s", "l", "Enter")
    review.says("pending", "All saved" if first == "the relation" else "1 draft")
    review.press("b")
    review.draws("Ada works_for → Acme Ltd")
    review.press("Enter")
    assert review.relations() == ["Ada works_for Acme Ltd"]


def test_a_reviewer_sees_where_the_sides_differ_and_takes_one(page, server, join):
    review = Relating(page, server, TEXT, annotators_per_passage=2)
    review.leave()
    for name in "al", "cy":
        theirs = review.on(join(review, name)[1])
        theirs.focus("Ada")
        theirs.relate("Bo")
        if name == "cy":
            label(theirs)
        theirs.press("Enter")
        theirs.says("pending", "All saved")
    review.go(f"{review.address}?queue=conflicts").draws("Ada knows Bo")
    assert review.chips() == {"Acme": ["status?"]}
    cards = page.locator("#opinions button")
    expect(cards.first).to_contain_text("Without: “\u2068Ada\u2069” works_for")
    expect(cards.last).to_contain_text("status: private")
    review.press("w")
    expect(cards.last).to_have_attribute("aria-pressed", "true")
    review.press("Enter")
    assert (review.relations(), review.values()) == (["Ada knows Bo", "Ada works_for Acme"], PRIVATE)


def test_work_from_before_a_type_existed_comes_back_in_its_queue(page, server):
    review = Relating(page, server, TEXT, types=[], attributes=[])
    review.press("Enter")
    assert "relations" not in review.saved()[0]
    declaration = declare(server, review.project)["works_for"].split("/")[-2]
    review.go(f"{review.address}?queue=labels&declaration={declaration}").shows(TEXT)
    review.press("Enter")
    assert review.relations() == []
