"""A page says only what happened."""

from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.samples import jsonl, marked


def test_every_button_in_settings_saves_all_that_was_typed_and_only_that(page, server):
    pk = server.project(guidelines="One.\nTwo.")
    other = page.context.new_page()
    for tab in page, other:
        tab.goto(f"/projects/{pk}/settings/")
    page.get_by_label("Name of ORG").fill("Firm")
    page.get_by_label("Show held-out passages").uncheck()
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator("p[role=status]")).to_have_text(["Settings saved.", "Saved the label Firm."])

    other.get_by_role("textbox", name="Language").fill("de")
    other.get_by_label("Name of LOC").fill("Place")
    other.get_by_label("New label").fill("Firm")
    other.get_by_role("button", name="Add").click()
    expect(other.locator("p[role=status]")).to_have_text("Nothing was saved. There is already a label called Firm.")
    other.get_by_label("New label").fill("Law")
    other.keyboard.press("Enter")
    expect(other.locator("p[role=status]")).to_have_count(3)
    project = server.api("GET", f"projects/{pk}/")
    assert [project[key] for key in ("labels", "guidelines", "blind_holdout", "language")] == [
        ["Firm", "Place", "Law"],
        "One.\nTwo.",
        False,
        "de",
    ]


def test_the_card_of_an_undone_import_says_so(page, server):
    pk = server.project(jsonl(marked("[Ana|PER] left.")))
    page.goto(f"/projects/{pk}/import/")
    expect(page.locator(".job")).to_contain_text("Added 1 document in 1 passage")
    open_tab(page, "Manage", "Activity")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("p[role=status]")).to_have_text("Undone in 1 passage.")
    open_tab(page, "Data", "Import")
    expect(page.locator(".job")).to_contain_text("This import was undone.")
    for claim in "Added 1", "New labels", "Start reviewing":
        expect(page.locator(".job")).not_to_contain_text(claim)


def test_an_export_says_when_it_or_a_part_of_it_is_empty(page, server):
    pk = server.project(jsonl({"text": "Nobody has read this."}))
    page.goto(f"/projects/{pk}/export/")
    card = page.locator(".job").first
    page.get_by_role("button", name="Export").click()
    expect(card).to_contain_text("There was nothing to export: no document has accepted work")
    expect(card.get_by_role("link")).to_have_count(0)
    server.finished(server.upload(pk, jsonl(marked("[Lima|LOC] fell."))))
    page.get_by_label("Split by document").select_option("80,10,10")
    page.get_by_role("button", name="Export").click()
    expect(card.get_by_text("has nothing in it")).to_have_count(2)
    expect(card.get_by_role("link", name="Download test.zip")).to_be_visible()
