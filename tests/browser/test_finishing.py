import pytest
from playwright.sync_api import expect

from tests.browser.review import accept_as
from tests.browser.tabs import open_tab
from tests.samples import jsonl

pytestmark = pytest.mark.slow


def test_a_new_project_is_led_to_a_whole_document(page, server):
    page.goto("/")
    page.get_by_label("Name").fill("Ports")
    page.get_by_label("A finished corpus").check()
    page.get_by_role("button", name="Make the project").click()
    step = page.locator("[aria-current=step]")
    step.get_by_role("link", name="Add a label").click()
    expect(page.get_by_label("Goal")).to_have_value("documents")
    page.get_by_label("New label").fill("LOC")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name of LOC")).to_be_visible()
    open_tab(page, "Home")
    step.get_by_role("link", name="Import text").click()
    page.get_by_text("Or paste text").click()
    page.get_by_label("Pasted text").fill("We left Lima today.")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".job")).to_contain_text("Added 1 document")
    open_tab(page, "Home")
    step.get_by_role("button", name="Not now").click()
    step.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#passage")).to_have_text("We left Lima today.")
    page.keyboard.press("Enter")
    expect(page.locator("#pending")).to_have_text("All saved")
    page.get_by_role("link", name="See where the project stands").click()
    expect(page.locator("#whole")).to_contain_text("1 of 1 document")
    expect(page.locator("#first-steps")).to_have_count(0)


def test_begun_documents_are_finished_across_a_reload(page, server):
    texts = {"new": "Rome won.", "far": "Oslo rose. It rained. It froze.", "near": "Lima fell. It stood again."}
    pk = server.project(jsonl(*({"id": key, "text": text} for key, text in texts.items())))
    for row in server.api("GET", f"projects/{pk}/documents/")["results"][1:]:
        accept_as(server, server.api("GET", f"documents/{row['document_id']}/passages/")[0]["id"])
    page.goto(f"/projects/{pk}/")
    page.get_by_role("link", name="Finish them").click()
    expect(page.locator("#passage")).to_have_text("It stood again.")
    page.reload()
    for text in ("It stood again.", "It rained.", "It froze."):
        expect(page.locator("#passage")).to_have_text(text)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is left in this queue")).to_be_visible()
    expect(page.locator("#pending")).to_have_text("All saved")
    open_tab(page, "Data", "Export")
    expect(page.locator("#whole")).to_contain_text("2 of 3 documents")


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_the_tabs_take_two_rows_at_most_above_the_editor(page, server, language):
    pk = server.project(jsonl({"text": "Rome won."}), name="The annual filings of all listed companies, 2026")
    page.set_extra_http_headers({"Accept-Language": language})
    page.goto(f"/projects/{pk}/review/")
    for width, height in (1280, 720), (1024, 768), (768, 1024):
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("body > header").bounding_box()["height"] <= 88, width
