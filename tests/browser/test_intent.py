"""No key or click does more than was meant."""

import pytest
from playwright.sync_api import expect

from tests.browser.review import POINT, Review, accept_as
from tests.browser.tabs import open_tab
from tests.browser.test_editing import PAIR
from tests.browser.test_saving import THREE, opened
from tests.samples import marked
from tests.services import eventually

pytestmark = pytest.mark.slow

PORTO, LIMA = (0, 5, "ORG"), (11, 15, "LOC")


def authors(review, passage):
    return [one["annotator"] for one in review.server.api("GET", f"passages/{passage}/history/")]


@pytest.mark.parametrize("way", ["search", "document", "link"])
def test_a_conflict_looks_like_one_wherever_it_opens_and_enter_does_not_settle_it(page, server, join, way):
    review = Review(page, server, "Porto beat Lima.", annotators_per_passage=2)
    other, _ = join(review, "al")
    accept_as(server, review.ids[0], PORTO, LIMA)  # the manager is one of its annotators
    accept_as(other, review.ids[0], LIMA)
    search, link = f"{review.address}?queue=search&q=Porto", f"{review.address}?passage={review.ids[0]}"
    review.go({"search": search, "document": review.document, "link": link}[way])
    review.offers(**{"ada": "[Porto|ORG] beat [Lima|LOC].", other.name: "Porto beat [Lima|LOC]."})
    review.says("state", "In conflict")
    review.press("q", "z", "Enter")
    review.says("hint", "Nothing was saved")
    assert review.gold() == []
    page.locator("#opinions button", has_text=other.name).click()  # which changes nothing, and is still a choice
    review.press("Enter")
    assert review.gold() == ["Lima|LOC"]


def test_enter_through_a_document_leaves_what_colleagues_have_alone(page, server, join):
    review = Review(page, server, THREE)
    review.leave()
    (done, _), (busy, _), (_, own) = (join(review, name) for name in ("done", "busy", "reader"))
    accept_as(done, review.ids[0], (0, 4, "ORG"))
    assert busy.api("POST", f"projects/{review.project}/next/")["id"] == review.ids[1]
    reader = review.on(own, review.document)
    reader.says("caution", "A colleague has finished this passage.")
    reader.press("Enter")
    reader.says("caution", "A colleague is working on this passage.")
    reader.press("Enter", "Enter")
    assert reader.gold() == ["Lima|ORG", "Quito|LOC"]
    reader.press("b", "b", "x", "Enter")
    reader.says("hint", "Nothing was saved")
    assert authors(review, review.ids[0]) == [done.name]
    reader.button("Add my opinion").click()
    assert reader.gold() == ["Quito|LOC"]


def test_an_assigned_passage_takes_a_deliberate_act(page, server, join):
    review = Review(page, server, {"id": "memo", "text": "Lima fell."})
    review.leave()
    server.api("PATCH", f"projects/{review.project}/documents/memo/", {"assignees": ["ada"]})
    person, own = join(review, "guest")
    guest = review.on(own, review.document)
    guest.says("state", "Assigned to someone else")
    guest.press("Enter")
    guest.saved()
    assert authors(review, review.ids[0]) == []
    guest.press("Shift+Enter")
    guest.saved()
    assert authors(review, review.ids[0]) == [person.name]


def test_a_passage_that_a_colleague_finishes_meanwhile_keeps_its_gold(page, server, join):
    review = Review(page, server, THREE)
    review.leave()
    (quick, _), (_, own) = join(review, "quick"), join(review, "slow")
    slow = review.on(own, f"{review.address}?passage={review.ids[0]}")
    accept_as(quick, review.ids[0], (0, 4, "ORG"))
    slow.press("Enter")
    slow.says("refused", "Somebody else has finished")
    assert slow.gold("1 not saved") == ["Lima|ORG"]


def test_a_label_s_button_is_for_the_next_span_unless_one_was_clicked(page, server):
    review = Review(page, server, marked("Acme left Oslo for [Lima|ORG]"))
    review.button("LOC").click()
    review.click(10)
    review.button("ORG").click()
    review.click(0)
    review.shows("[Acme|ORG] left [Oslo|LOC] for [Lima|ORG]")
    review.click(19)
    review.button("LOC").click()
    review.button("ORG").click()
    review.shows("[Acme|ORG] left [Oslo|LOC] for [Lima|LOC]")


@pytest.mark.parametrize("name", ["Accept", "Skip"])
def test_a_double_click_moves_on_by_one_passage(page, server, name):
    review = opened(page, server)
    review.button(name).dblclick()
    review.saved()
    review.shows("[Oslo|LOC] rose.")
    assert [authors(review, pk) for pk in review.ids] == [["ada"], [], []]


def test_a_double_click_removes_one_span_and_undo_and_redo_have_buttons(page, server):
    review = Review(page, server, marked("[Lima|LOC] or [Oslo|LOC]"))
    expect(review.button("Redo")).to_be_disabled()
    review.button("Not an entity").first.dblclick()
    review.shows("Lima or [Oslo|LOC]")
    review.button("Undo").click()
    review.shows("[Lima|LOC] or [Oslo|LOC]")
    review.button("Redo").click()
    review.shows("Lima or [Oslo|LOC]")


def test_a_second_m_writes_a_second_comment(page, server):
    review = Review(page, server, THREE)
    review.press("m", "a", "Enter", "m", "x", "s", "Enter")
    expect(page.locator("#comments .comment p")).to_have_text(["a", "xs"])
    review.shows("[Lima|LOC] fell.")
    review.press("m", "h", "Escape", "Enter", "m")
    expect(page.locator("#comment")).to_have_value("")
    review.press("Escape", "b", "m")
    expect(page.locator("#comment")).to_have_value("h")


def test_a_comment_is_found_answered_and_resolved_and_a_flag_cleared(page, server, join):
    review = Review(page, server, THREE)
    review.leave()
    _, own = join(review, "asker")
    asker = review.on(own, f"{review.address}?passage={review.ids[1]}")
    asker.press("f", "m")
    own.keyboard.type("Is <b>this</b> a port?\n")
    expect(own.locator("#comments .comment")).to_have_count(1)
    expect(own.locator("#flag")).to_have_attribute("aria-pressed", "true")

    page.goto(f"/projects/{review.project}/comments/?q=PORT")
    expect(page.locator("#threads .comment p")).to_have_text("Is <b>this</b> a port?")
    open_tab(page, "Review", "Comments")
    review.button("Clear the flag").click()
    expect(page.locator("#flags h2")).to_have_text("0 flagged passages")
    page.get_by_role("link", name="Oslo rose.").click()
    review.button("Answer").click()
    page.keyboard.type("Yes\n")
    expect(page.locator("#comments .answer p")).to_have_text("Yes")
    review.button("Resolve").click()
    review.says("comments", "resolved")
    own.goto(f"/projects/{review.project}/comments/?state=resolved")
    expect(own.locator("#threads .comment p")).to_have_text(["Is <b>this</b> a port?", "Yes"])


def roles(review):
    review.accept()
    return [span.get("role", "S") for span in review.record["spans"]]


def test_a_widened_mention_loses_its_role(page, server):
    review = Review(page, server, PAIR)
    review.press("1", "ArrowUp", "l")
    assert roles(review) == ["F", "A", "S"]


def test_a_rejected_pair_s_spans_lose_their_roles_even_after_a_save(page, server):
    review = Review(page, server, PAIR)
    review.press("1")
    assert roles(review) == ["F", "A", "A"]
    review.go(review.document)
    review.button("Not a pair").click()
    assert roles(review) == ["S", "S", "S"]


def test_a_pair_made_by_hand_spreads_through_the_passage_and_the_document(page, server):
    review = Review(page, server, "Big Blue or IBM won, so IBM grew. Then IBM left.")
    review.drag(0, 8)
    review.press("p", "ArrowRight", "ArrowRight", "p")
    review.shows("[Big Blue|ORG] or [IBM|ORG] won, so [IBM|ORG] grew.")
    review.press("Enter")
    review.shows("Then [IBM|ORG] left.")
    assert roles(review) == ["F", "A", "A", "A"]


def test_one_annotator_s_repeats_are_not_shown_to_another(page, server, join):
    review = Review(page, server, "Acme grew. Acme fell.", annotators_per_passage=2)
    review.click(0)
    review.press("a")
    review.says("hint", "1 suggested")
    review.press("Enter")
    review.shows("[Acme|ORG] fell.")
    review.saved()
    review.on(join(review, "other")[1], f"{review.address}?passage={review.ids[1]}").shows("Acme fell.")


@pytest.mark.parametrize("share", [0.35, 0.5, 0.65])
@pytest.mark.parametrize("ends", [(3, 5), (5, 3)], ids=["forward", "backward"])
def test_a_drag_from_inside_one_chinese_character_to_inside_another_takes_both(page, server, ends, share):
    review = Review(page, server, "我住在北京市里。")
    for index, move in zip(ends, (page.mouse.down, page.mouse.up), strict=True):
        (left, y), (right, _) = page.evaluate(POINT, [index, 0]), page.evaluate(POINT, [index + 1, 1])
        page.mouse.move(left + share * (right - left), y, steps=3)
        move()
    review.shows("我住在[北京市|ORG]里。")


def test_a_glance_at_review_holds_nothing_and_a_manager_can_free_what_is_held(page, server, join):
    review = opened(page, server)

    def held():
        return {one["annotator"]: one["passages"] for one in server.api("GET", f"projects/{review.project}/leases/")}

    assert len(held()["ada"]) == 3
    page.reload()
    eventually(lambda: page.wait_for_timeout(50) or sorted(held().get("ada", [])) == review.ids)
    page.goto("/")
    eventually(lambda: not held())
    person, own = join(review, "holder")
    review.on(own).press("1")
    own.wait_for_load_state("networkidle")
    own.goto("/")
    eventually(lambda: held() == {person.name: review.ids[:1]})  # the one with a draft
    page.goto(f"/projects/{review.project}/team/")
    review.button("Free").click()
    expect(page.locator("#leases")).to_have_count(0)
    assert not held()


@pytest.mark.parametrize("in_document", [False, True])
def test_the_passage_stays_in_sight_on_a_laptop_with_forty_labels(page, server, in_document):
    page.set_viewport_size({"width": 1280, "height": 620})
    crowded = " ".join(f"[Port{number}|Label number 1]" for number in range(12))
    record = marked(" ".join(f"Stop {number} is {crowded} here." for number in range(8)))
    review = Review(page, server, record, labels=[f"Label number {number}" for number in range(40)])
    review.go(review.document if in_document else review.address)
    uncovered = """node => [...node.querySelectorAll("[data-start]")].every((piece) => {
      const box = piece.getClientRects()[0];
      return !box?.width || node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    })"""
    for number, key in enumerate(["Escape", *["Enter"] * 6]):
        review.press(key)
        expect(review.passage).to_contain_text(f"Stop {number}")
        assert review.passage.evaluate(uncovered)
    page.evaluate("scrollBy(0, 2000)")
    for key in "bg":
        review.press(key)
        assert review.passage.evaluate(uncovered)
