"""Labelling relations and attributes: what it takes, and how it looks."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.review import Review
from tests.browser.structure import Relating, record

pytestmark = pytest.mark.slow

PEOPLE = "[Ada|PER] and [Bo|PER] left [Acme|ORG] for [Nordkai|ORG] in [Oslo|LOC]."
THREE = "[Ada|PER] founded [Acme|ORG]. It grew. Later [Bo|PER] joined it."
CROWDED = {
    "English": "[Ada Quill|PER] chairs [Tide Board|ORG] in [Arica|LOC] and told [Bo|PER] and [Cy|PER] of [Nordkai|ORG]"
    " that it had bought [Docks|ORG] from [Dee|PER], whose firm has since moved to [Lima|LOC]",
    "Chinese": "[张伟|PER]是[华光公司|ORG]驻[北京|LOC]的董事长，[李娜|PER]和[王|PER]都在[东海银行|ORG]工作，"
    "该行收购的[南山物流|ORG]由[陈静|PER]创办，总部已迁往[深圳|LOC]",
    "Arabic": "قال [أحمد|PER] رئيس [Expo|ORG] في [دبي|LOC] إن [سارة|PER] و [خالد|PER] من [المصرف|ORG]"
    " اشتريا [الميناء|ORG] من [ليلى|PER] التي انتقلت العام الماضي إلى [جدة|LOC]",
}
TEN = {  # by the places of their spans in each of those sentences
    "works_for": [(0, 1), (3, 5), (4, 5)],
    "based_in": [(1, 2), (5, 2), (6, 8)],
    "knows": [(0, 3), (0, 7)],
    "owns": [(5, 6), (7, 6)],
}
# The labels of arcs that cover a word or another label, or stick out of the passage.
IN_THE_WAY = """() => {
  const boxes = (selector) => [...document.querySelectorAll(selector)].flatMap((node) => [...node.getClientRects()]);
  const [labels, words, [whole]] = ["#passage .arc-label", "#passage [data-start]", "#passage"].map(boxes);
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isOutside = (box) => box.left < whole.left - 1 || box.right > whole.right + 1 || box.top < whole.top - 1;
  return labels.filter((label) => isOutside(label) || [...labels, ...words].some((other) => meet(label, other))).length;
}"""


def serious_faults(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in found if fault["impact"] in ("serious", "critical")]


def test_a_relation_takes_two_keys_or_one_drag_and_an_attribute_one_key(page, server):
    review = Relating(page, server, PEOPLE)
    for start, act, cost in (
        ("Ada", lambda: review.relate("Nordkai", "4"), 2),
        ("Ada", lambda: review.relate("Bo"), 2),  # only one type fits
        ("Oslo", lambda: review.relate("Acme", "7"), 2),  # it fits only the other way round
        ("Oslo", lambda: review.pull("Acme", "Nordkai"), 1),
        ("Bo", lambda: (review.relate("Acme"), review.press("6")), 3),  # two types fit
        ("Acme", lambda: review.press("8"), 1),
        ("Oslo", lambda: review.press("9"), 1),
    ):
        review.focus(start)
        before = review.actions()
        act()
        assert review.actions() - before == cost
    made = ["Acme based_in Oslo", "Acme owns Nordkai", "Ada knows Bo", "Ada works_for Nordkai", "Bo owns Acme"]
    review.draws(*made)
    assert review.chips() == {"Acme": ["private"], "Oslo": ["negated"]}
    review.press(*"z" * 7)
    review.draws()
    expect(page.locator("#hint")).to_be_empty()
    assert review.chips() == {}
    review.press(*"y" * 7, "Enter")
    assert review.relations() == made
    assert review.values() == {"Acme": {"status": "private"}, "Oslo": {"negated": True}}


def test_a_relation_is_retyped_reversed_and_deleted_by_keys_by_its_menu_and_in_the_list(page, server):
    review = Relating(page, server, record(PEOPLE, "Ada works_for Acme", "Acme owns Nordkai"))
    item = lambda name: page.locator("#menu > *", has_text=name)  # noqa: E731
    review.focus("Ada")
    review.press(",", "r")
    review.says("hint", "works_for cannot run from ORG to PER")
    review.press("6", ",", "r")
    review.draws("Ada owns Acme", "Nordkai owns Acme")
    review.press("x")
    review.draws("Ada owns Acme")
    review.press("z")
    page.locator(".arc-label").first.click()
    item("works_for").click()
    page.locator(".arc-label[data-text=owns]").click()
    item("Reverse").click()
    review.draws("Ada works_for Acme", "Acme owns Nordkai")
    page.get_by_label("Type of").select_option("owns")
    page.locator("#details .relation").last.get_by_role("button", name="Delete").click()
    review.press("Enter")
    assert review.relations() == ["Ada owns Acme"]


def test_a_drag_from_edge_to_edge_still_marks_a_span_around_two(page, server):
    review = Relating(page, server, "[Ada|PER] [Bo|PER] left.")
    review.drag(0, 6)
    review.shows("[Ada Bo|PER] left.")


def test_suggested_relations_are_reached_by_n_follow_a_correction_and_are_accepted(page, server):
    given = record(PEOPLE, "Ada works_for Acme", "Bo works_for Nordkai", Acme={"status": "closed"})
    review = Relating(page, server, given)
    review.leave()

    def with_confidences(route):
        reply = route.fetch()
        view = reply.json()
        view["relations"][0]["confidence"], view["relations"][1]["confidence"] = 0.9, 0.4
        view["spans"] = [span | {"confidence": 0.95} for span in view["spans"]]
        view["spans"][2]["attribute_confidences"] = {"status": 0.6}
        route.fulfill(response=reply, json=view)

    page.route("**/next/", with_confidences, times=1)
    review.go(review.address)
    review.draws("Ada works_for Acme?", "Bo works_for Nordkai?")
    assert review.chips() == {"Acme": ["closed 60%"]}
    review.press("l", "n")  # it opens on the least sure span
    expect(page.locator(".arc-label.chosen")).to_have_attribute("data-text", "works_for 40%")
    review.press("x", "n")
    expect(page.locator(".arc-label.chosen")).to_have_attribute("data-text", "works_for 90%")
    review.draws("Ada works_for Acme for?")
    review.focus("Acme for")
    review.press("3")
    review.says("casualties", "will not be saved: it does not fit PER and LOC")
    review.says("casualties", "without “status: closed”")
    review.press("2", "Enter")
    assert (review.relations(), review.values()) == (["Ada works_for Acme for"], {"Acme for": {"status": "closed"}})


def test_the_far_end_may_be_in_a_neighbour_and_the_relation_shows_and_is_changed_from_there(page, server):
    review = Relating(page, server, THREE, treat_as="accepted")
    first, _, last = (f"{review.address}?passage={passage}" for passage in review.ids)
    review.go(last).focus("Bo")
    expect(review.mark("Acme")).to_be_visible()
    review.relate("Acme", "4")
    review.pull("Ada", "Bo")
    review.draws("Bo works_for → Acme", "Ada — knows Bo")
    review.press("Enter")
    assert review.relations() == ["Ada knows Bo", "Bo works_for Acme"]
    review.go(first).draws("Bo → works_for Acme", "Ada knows — Bo")
    review.focus("Acme")
    review.press("h")
    review.draws("Bo → works_for founded Acme", "Ada knows — Bo")
    review.press("Enter")
    assert review.relations() == ["Ada knows Bo", "Bo works_for founded Acme"]
    review.go(first).draws("Bo → works_for founded Acme", "Ada knows — Bo")
    review.focus("Ada")
    review.press(",", "x")
    review.shows("Later [Bo|PER] joined it.")
    review.press("Enter")
    assert review.relations() == ["Bo works_for founded Acme"]


def test_the_document_view_relates_spans_far_apart_and_the_review_page_names_the_far_end(page, server):
    text = "[Ada|PER] spoke. " + " ".join(f"Then [Firm{number}|ORG] rose." for number in range(45))
    review = Relating(page, server, text, treat_as="accepted")
    review.go(review.document).focus("Ada")
    review.relate("Firm44", "4")
    review.press("Enter")
    assert review.relations() == ["Ada works_for Firm44"]
    review.go(f"{review.address}?passage={review.ids[-1]}").draws("Ada → works_for Firm44")
    review.press(",", "6")
    review.draws("Ada owns → Firm44")
    review.press("Enter")
    assert review.relations() == ["Ada owns Firm44"]


@pytest.mark.parametrize("language", CROWDED)
def test_ten_arcs_join_their_own_spans_and_cover_nothing_at_any_width(page, server, language):
    plain = record(CROWDED[language])
    names = [plain["text"][span["start"] : span["end"]] for span in plain["spans"]]
    relations = [(names[head], label, names[tail]) for label, pairs in TEN.items() for head, tail in pairs]
    review = Relating(page, server, record(CROWDED[language], *relations))
    for width in 1280, 700, 420:
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        review.draws(*(f"{' '.join(relation)}?" for relation in relations))
        assert page.evaluate(IN_THE_WAY) == 0
    assert review.passage.text_content() == plain["text"]


def test_the_list_and_the_menu_are_accessible_in_both_themes(page, server):
    review = Relating(page, server, record(PEOPLE, "Ada works_for Acme", "Ada knows Bo", Oslo={"negated": True}))
    expect(page.locator("#details").get_by_role("button", name="works_for").first).to_be_visible()
    review.press(",", ".")
    expect(page.get_by_role("menu")).to_be_visible()
    for theme in "light", "dark":
        page.emulate_media(color_scheme=theme)
        assert serious_faults(page) == []


def test_a_project_that_declares_nothing_loads_none_of_it_and_nests_by_keyboard(page, server):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    review = Review(page, server, record("The [Bank of Costa Rica Group|ORG] grew."))
    review.press("=", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "2")
    review.shows("The [Bank of [Costa Rica|LOC] Group|ORG] grew.")
    review.press("k", "ArrowUp", "l")
    assert review.accept() == [(4, 33, "ORG"), (12, 17, "LOC")]
    assert [address for address in fetched if "structure" in address] == []
