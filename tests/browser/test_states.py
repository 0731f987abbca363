"""What looks saved is saved, and what is not says so where the person is looking."""

import pytest
from playwright.sync_api import expect

from tests.browser.review import Review, accept_as
from tests.browser.test_saving import THREE, opened, until_prefetched
from tests.samples import marked

pytestmark = pytest.mark.slow

LONG = " ".join(f"Lima has {number} ships." for number in range(40))


def member_path(review, person):
    members = review.server.api("GET", f"projects/{review.project}/members/")
    return f"projects/{review.project}/members/{next(one['id'] for one in members if one['username'] == person.name)}/"


def test_a_passage_shows_each_state_and_the_bar_follows(page, server):
    review, held = Review(page, server, THREE), []
    review.go(review.document)
    first = page.locator("#text .passage").first
    expect(first).to_have_attribute("data-state", "clean")
    review.press("1")
    review.says("state", "Edited, not saved")
    review.says("pending", "1 draft in this browser only")
    page.route("**/annotation/", lambda route: held.append(route))
    with page.expect_request("**/annotation/"):
        review.press("Enter")
    expect(first).to_have_attribute("data-note", "Sending…")
    review.says("pending", "Saving 1…")
    held[0].continue_()
    expect(first).to_have_attribute("data-note", "Saved")
    assert review.gold() == ["Lima|ORG"]


def test_a_refusal_far_down_a_document_is_seen_and_can_be_mended(page, server):
    review = Review(page, server, LONG)
    review.go(review.document)
    start, paragraph = LONG.index("Lima has 30"), page.locator("#text .passage").nth(30)
    paragraph.evaluate("node => node.scrollIntoView({block: 'center'})")
    review.click(start)
    accept_as(server, review.ids[30], (start, start + 4, "LOC"))
    review.press("Enter")
    review.says("refused", "“Lima has 30 ships.” was not saved")
    expect(paragraph).to_have_attribute("data-note", "In conflict")
    assert review.gold("1 not saved") == ["Lima|LOC"]
    review.button("Open my draft").click()
    review.offers(Saved="[Lima|LOC] has 30 ships.", Your_draft="[Lima|ORG] has 30 ships.")
    expect(page.locator("#opinions")).to_be_in_viewport(ratio=1)
    review.press("w", "Enter")
    assert review.gold() == ["Lima|ORG"]


@pytest.mark.parametrize(("key", "kept"), [("q", []), ("w", ["Lima|ORG", "fell|ORG"])])
def test_a_second_save_after_a_409_overwrites_nothing_until_a_version_is_chosen(page, server, key, kept):
    review, held = opened(page, server), []
    review.press("1")
    accept_as(server, review.ids[0])
    page.route("**/annotation/", lambda route: held.append(route), times=1)
    with page.expect_request("**/annotation/"):
        review.press("Enter", "b", "ArrowLeft", "ArrowLeft", "1", "Enter", "b")
    review.says("pending", "Saving 2…")
    held[0].continue_()
    review.offers(Saved="Lima fell.", Your_draft="[Lima|ORG] [fell|ORG].")
    review.press("ArrowRight", "2", "Enter", "Shift+Enter")
    review.says("hint", "Choose one of the versions")
    assert review.gold("1 not saved") == []
    review.press(key, "Enter")
    assert review.gold() == kept


def test_two_tabs_show_each_other_their_drafts_and_saves(page, server):
    first = Review(page, server, THREE)
    second = first.on(page.context.new_page(), f"{first.address}?passage={first.ids[0]}")
    first.press("1")
    second.shows("[Lima|ORG] fell.")
    second.click(5)
    second.press("Enter")
    first.says("state", "Saved")
    first.shows("[Lima|ORG] [fell|ORG].")
    first.press("ArrowDown", "x", "Enter")
    assert first.gold() == ["fell|ORG"]


def test_a_demoted_reviewer_is_told_why_and_goes_on_saving(page, server, join):
    review = Review(page, server, THREE)
    accept_as(server, review.ids[0], (0, 4, "LOC"))
    person, own = join(review, "rev", "reviewer")
    theirs = review.on(own, review.document)
    server.api("POST", f"projects/{review.project}/members/", {"username": person.name, "role": "annotator"})
    theirs.press("ArrowDown", "1", "Enter")
    theirs.says("refused", "reviewer")
    expect(own.locator("#login")).to_be_hidden()
    theirs.press("Shift+Enter")
    assert theirs.gold("1 not saved") == ["Lima|LOC", "Oslo|LOC"]


def test_a_removed_member_is_told_and_their_save_waits_for_their_return(page, server, join):
    review = Review(page, server, THREE)
    review.leave()
    person, own = join(review, "gone")
    theirs = review.on(own, f"{review.address}?passage={review.ids[0]}")
    server.api("DELETE", member_path(review, person))
    theirs.press("1", "Enter")
    theirs.says("removed", "no longer a member")
    assert theirs.gold("Saving 1…") == []
    server.api("POST", f"projects/{review.project}/members/", {"username": person.name, "role": "annotator"})
    assert theirs.gold() == ["Lima|ORG"]
    expect(own.locator("#removed")).to_be_hidden()


def test_a_save_is_not_filed_under_the_next_person_to_log_in(page, server, join):
    review = opened(page, server)
    cookies = page.context.cookies()
    page.context.add_cookies(join(review, "next")[0].cookies)
    review.press("Enter")
    review.says("login", "as ada")
    page.context.add_cookies(cookies)
    review.saved()
    assert [one["annotator"] for one in server.api("GET", f"passages/{review.ids[0]}/history/")] == ["ada"]


def test_a_save_that_breaks_the_server_does_not_hold_up_the_next(page, server):
    review = opened(page, server)
    page.route(f"**/{review.ids[0]}/annotation/", lambda route: route.fulfill(status=500, body="Sorry"))
    review.press("Enter", "Enter")
    review.says("refused", "error 500")
    assert review.gold("1 not saved") == ["Oslo|LOC"]


def test_with_the_server_away_the_page_says_that_it_waits_and_can_go_back(page, server):
    review = Review(page, server, LONG)
    until_prefetched(page)
    page.context.set_offline(True)
    review.press("Enter", "Enter", "Enter")
    review.says("waiting", "Waiting for the next passage")
    review.says("offline", "cannot be reached")
    page.keyboard.press("b")
    review.shows("Lima has 2 ships.")
    review.press("Enter")
    page.context.set_offline(False)
    expect(page.locator("#sheet")).to_be_visible()
    review.shows("Lima has 3 ships.")
    assert len(review.saved()[0]["reviewed"]) == 3


def test_a_queue_that_is_refused_does_not_claim_to_be_finished(page, server):
    review = Review(page, server, THREE)
    page.route("**/next/", lambda route: route.fulfill(status=403, json={"detail": "This needs a reviewer."}))
    page.goto(review.address)
    review.says("stopped", "This needs a reviewer.")


def test_the_browser_s_back_shows_what_is_saved_now(page, server):
    review = Review(page, server, THREE)
    page.wait_for_url("**/?passage=*")
    review.press("d")
    page.wait_for_url("**/documents/**")
    review.shows("[Lima|LOC] fell.")
    review.press("1", "Enter")
    review.saved()
    page.go_back()
    review.shows("[Lima|ORG] fell.")
    review.says("state", "Saved")


def test_the_key_for_back_shows_what_is_saved_now(page, server):
    review = Review(page, server, THREE)
    review.press("Enter")
    review.saved()
    accept_as(server, review.ids[0], (5, 9, "ORG"))
    review.press("b")
    review.shows("Lima [fell|ORG].")


@pytest.mark.parametrize("tail", ["", "export/"])
def test_other_pages_mention_and_send_what_the_editor_left(page, server, tail):
    review = opened(page, server)
    page.route("**/annotation/", lambda route: route.abort())
    review.press("Enter", "1")
    page.goto(f"/projects/{review.project}/{tail}")
    review.says("unsent", "lack 1 save that this browser is still sending")
    page.unroute("**/annotation/")
    review.says("unsent", "has just sent 1 save")
    assert len(server.export(review.project)[0]["spans"]) == 1
    page.get_by_role("link", name="See the drafts").click()
    review.says("unsaved", "Oslo rose.")
    page.on("dialog", lambda dialog: dialog.accept())
    review.button("Discard it").click()
    assert review.gold() == ["Lima|LOC"]


@pytest.mark.parametrize("in_document", [False, True])
def test_splitting_by_mouse_keeps_unsaved_spans_and_adds_none(page, server, in_document):
    review = Review(page, server, "Acme Bank grew and Oslo fell")
    review.go(review.document if in_document else review.address)
    review.drag(0, 9)
    review.click(19)
    review.button("Split").click()
    review.click(5)
    review.says("hint", "That would cut “Acme Bank” in two.")
    review.button("Split").click()
    review.click(15)
    review.shows("[Acme Bank|ORG] grew")
    review.press("Enter")
    review.shows("and [Oslo|ORG] fell")
    review.press("Enter")
    assert review.gold() == ["Acme Bank|ORG", "Oslo|ORG"]


@pytest.mark.parametrize("in_document", [False, True])
def test_work_on_a_passage_that_a_colleague_joins_away_is_kept(page, server, in_document):
    review = Review(page, server, marked("Lima fell. [Oslo|LOC] rose."))
    review.go(f"{review.document}?at=11" if in_document else f"{review.address}?passage={review.ids[1]}")
    review.press("1")
    server.api("POST", f"passages/{review.ids[0]}/join/")
    review.press("Enter")
    review.says("refused", "joined or split")
    review.button("Open my draft").click()
    review.shows("Lima fell. [Oslo|ORG] rose.")
    review.press("Enter")
    assert review.gold() == ["Oslo|ORG"]


def test_the_counter_follows_joins_splits_and_second_looks(page, server):
    review = Review(page, server, "Acme grew and Oslo fell")
    review.press("ArrowLeft", "ArrowLeft", "o")
    review.says("tally", "0 of 2")
    review.press("Enter", "b", "Enter")
    review.says("tally", "1 of 2")
    review.press("Enter")
    review.says("tally", "2 of 2")
    review.press("b", "u")
    review.says("tally", "1 of 1")
