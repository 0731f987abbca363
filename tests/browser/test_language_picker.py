"""Changing the language in the middle of work."""

import pytest
from playwright.sync_api import expect

from tests.browser.review import Review

pytestmark = pytest.mark.slow


def choose_chinese(page):
    page.locator("#language").click()
    page.locator("#languages [value=zh-hans]").click()


def test_the_open_passage_stays_with_its_draft(page, server, join):
    review = Review(page, server, "Rome won. Oslo lost. Lima drew.", order="documents")
    _person, own = join(review, "mei")
    review.leave()
    review = review.on(own, f"{review.address}?passage={review.ids[0]}")
    review.press("Enter")
    review.shows("Oslo lost.")
    review.press("ArrowRight", "2")
    own.wait_for_url(f"**?passage={review.ids[1]}")
    choose_chinese(own)
    expect(own.locator("html")).to_have_attribute("lang", "zh-hans")
    review.shows("[Oslo|LOC] lost.")


def test_typed_text_is_not_lost_unasked(page, server, join):
    review = Review(page, server, "Rome won.")
    _person, own = join(review, "lei", "manager")
    own.goto(f"/projects/{review.project}/import/")
    own.get_by_text("Or paste text").click()
    own.get_by_label("Pasted text").fill("华泰上市。")
    with own.expect_event("dialog"):
        own.once("dialog", lambda dialog: dialog.dismiss())
        choose_chinese(own)
    expect(own.get_by_label("Pasted text")).to_have_value("华泰上市。")
    own.goto(f"/projects/{review.project}/settings/")  # its fields are full, and nothing in them is new
    choose_chinese(own)
    expect(own.locator("html")).to_have_attribute("lang", "zh-hans")
