"""The document view's panel of relations."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.annotator.document_relations import record
from tests.browser.review import Review

pytestmark = pytest.mark.slow
LEFT, OWNS = "Orla Mills left → Tarn", "Orla Mills owns → Vey Docks"


class Relating:
    """`left` runs from an organisation to a place. `owns` and `sues` join two organisations."""

    def __init__(self, page, server, *records, treat_as="accepted", **settings):
        self.page, self.server = page, server
        self.project = Review(page, server, *records or [record()], treat_as=treat_as, **settings).project
        org, loc = (label["id"] for label in server.api("GET", f"projects/{self.project}/labels/"))
        for name, tail, key in ("left", loc, "7"), ("owns", org, "8"), ("sues", org, "9"):
            fields = {"name": name, "of_document": True, "heads": [org], "tails": [tail], "key": key}
            server.api("POST", f"projects/{self.project}/relation-types/", fields)
        self.document = server.api("GET", f"projects/{self.project}/documents/")["results"][0]["document_id"]
        self.open(page)

    def open(self, page):
        page.goto(f"/documents/{self.document}/")
        expect(page.locator("#whole-state")).not_to_be_empty()
        return page

    def exported(self):
        return [one["label"] for one in self.server.export(self.project)[0].get("relations", ())]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def relate(page, *names):
    for name in names:
        page.locator("#whole-entities").get_by_role("button", name=name).click()


def shows(page, relations, state):
    expect(page.locator("#whole-links .plain")).to_have_text(relations)
    expect(page.locator("#whole-state")).to_have_text(state)


def assert_accessible(page):
    for theme in "light", "dark":
        page.emulate_media(color_scheme=theme)
        found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == []


def test_entities_come_with_accepted_passages_and_are_related_by_keyboard(page, server):
    relating = Relating(page, server, record(), record(id="n2"), treat_as="suggested")
    expect(page.locator("#whole-no-entities")).to_be_visible()
    press(page, "Enter", "Enter", "Enter")
    expect(page.locator("#whole-entities li")).to_have_count(3)
    press(page, "Escape", "d", "ArrowDown", "Space")  # from Tarn, which can only be the tail
    press(page, "ArrowUp", "Enter")
    shows(page, [LEFT], "Edited, not saved")
    press(page, "Space", "ArrowDown", "ArrowDown", "Space")
    expect(page.locator("#whole-choices li")).to_have_count(2)
    expect(page.locator("[data-mention=head]")).to_have_text(["Orla", " ", "Mills"] * 2)
    expect(page.locator("[data-mention=tail]")).to_have_text(["Vey", " ", "Docks"])
    assert_accessible(page)
    press(page, "8", "ArrowDown", "x")
    shows(page, [OWNS], "Edited, not saved")
    press(page, "z")
    expect(page.locator("#pending")).to_have_text("Relations of 1 document not saved")
    press(page, "a")
    shows(page, [LEFT, OWNS], "Saved")
    expect(page.locator("#pending")).to_have_text("All saved")
    assert relating.exported() == ["left", "owns"]
    press(page, "n")
    expect(page.locator("#sheet h1")).to_contain_text("n2")


def test_none_is_an_answer_and_history_restores(page, server):
    relating = Relating(page, server)
    relate(page, "Orla Mills", "Tarn")
    page.get_by_role("button", name="Accept relations").click()
    shows(page, [LEFT], "Saved")
    page.get_by_role("button", name="Remove Orla Mills, left, Tarn").click()
    page.get_by_role("button", name="Accept: there are none").click()
    shows(page, [], "Saved")
    assert server.export(relating.project)[0]["relations"] == []
    page.get_by_text("History of the relations").click()
    page.locator("#whole-revisions").get_by_role("button", name="Restore").last.click()
    page.get_by_role("button", name="Accept relations").click()
    shows(page, [LEFT], "Saved")


def test_unsent_and_refused_work_stays_in_the_browser(page, server):
    relating = Relating(page, server)
    page.route("**/relations/", lambda route: route.abort() if route.request.method == "PUT" else route.continue_())
    relate(page, "Orla Mills", "Tarn")
    page.get_by_role("button", name="Accept relations").click()
    expect(page.locator("#offline")).to_be_visible()
    shows(relating.open(page), [LEFT], "Sending…")

    server.api("PUT", f"documents/{relating.document}/relations/", {"revision": 0, "relations": []})
    page.unroute("**/relations/")
    shows(page, [LEFT], "Not saved")
    expect(relating.open(page).locator("#whole-caution")).to_contain_text("saved elsewhere")
    page.get_by_role("button", name="Accept relations").click()
    assert relating.exported() == []
    page.get_by_role("button", name="Keep my draft").click()
    page.get_by_role("button", name="Accept relations").click()
    shows(page, [LEFT], "Saved")
    assert relating.exported() == ["left"]


def test_a_draft_follows_a_mended_border_and_shows_in_another_tab(page, server):
    relating = Relating(page, server)
    other = relating.open(page.context.new_page())
    relate(page, "Vey Docks", "Tarn")
    page.locator("#text mark", has_text="Vey Docks").click()
    press(page, "k", "Enter")
    shows(page, ["Vey left → Tarn"], "Edited, not saved")
    expect(other.locator("#whole-state")).to_have_text("Edited, not saved")
    other.get_by_role("button", name="Accept relations").click()
    for tab in page, other:
        shows(tab, ["Vey left → Tarn"], "Saved")


def test_a_reviewer_settles_a_conflict(page, server, join):
    relating = Relating(page, server, annotators_per_passage=2)
    for name, organisation in ("uma", "Orla Mills"), ("zed", "Vey Docks"):
        own = relating.open(join(relating, name)[1])
        shows(own, [], "Not reviewed")
        relate(own, organisation, "Tarn")
        own.get_by_role("button", name="Accept relations").click()
        expect(own.locator("#whole-state")).to_have_text("Saved")
    page.goto(f"/projects/{relating.project}/documents/")
    page.get_by_label("Relations", exact=True).select_option("conflict")
    page.get_by_role("button", name="Filter").click()
    page.locator("tbody a").click()
    expect(page.locator("#whole-caution")).to_contain_text("Annotators disagree")
    assert_accessible(page)
    page.get_by_role("button", name="Take these").first.click()
    page.get_by_role("button", name="Settle as shown").click()
    shows(page, [LEFT], "Saved: left · Finished by a colleague: owns, sues")
    assert relating.exported() == ["left"]


def test_a_new_type_is_reviewed_without_touching_what_a_colleague_finished(page, server, join):
    relating = Relating(page, server)
    relate(page, "Orla Mills", "Tarn")
    press(page, "a")  # a click leaves the focus in the panel
    shows(page, [LEFT], "Saved")
    server.api("POST", f"projects/{relating.project}/relation-types/", {"name": "near", "of_document": True})
    own = relating.open(join(relating, "uma")[1])
    own.get_by_role("button", name="Accept: there are none").click()
    shows(own, [], "Finished by a colleague: left, owns, sues · Saved: near")
    assert relating.exported() == ["left"] and "unknown_relations" not in server.export(relating.project)[0]
