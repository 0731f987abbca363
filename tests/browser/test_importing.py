from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.samples import jsonl, marked


def opened(page, server, content=None):
    page.goto(f"/projects/{(pk := server.project(content))}/import/")
    return pk


def choose(page, **contents):
    files = [{"name": f"{name}.txt", "mimeType": "text/plain", "buffer": data} for name, data in contents.items()]
    page.get_by_label("Files", exact=True).set_input_files(files)


def imported(page):
    """The card of the import that this starts, once it is done."""
    with page.expect_navigation():
        page.get_by_role("button", name="Import").click()
    card = page.locator(".job").first
    expect(card).to_have_attribute("data-state", "done")
    return card


def labelled(server, pk):
    return [(one["text"][s["start"] : s["end"]], s["label"]) for one in server.export(pk) for s in one["spans"]]


def test_pasted_text_is_previewed_and_imported_as_it_was_typed(page, server):
    pk = opened(page, server)
    page.get_by_text("Or paste text").click()
    page.get_by_label("Pasted text").fill("We left Lima.\nThen Oslo fell.")
    expect(page.locator("#preview .sample")).to_contain_text("We left Lima.")
    card = imported(page)
    expect(card).to_contain_text("Added 1 document")
    expect(card).to_contain_text("Encoding: utf-8")
    assert b"Lima.\\nThen" in server.fetch(f"/api/v1/projects/{pk}/export/jsonl/?status=all")


def test_seven_files_with_the_same_ids_and_a_label_that_becomes_another_of_theirs(page, server):
    pk = opened(page, server)
    labels = ["Town"] * 6 + ["City"]
    choose(page, **{f"f{day}": jsonl(marked(f"[Lima|{name}] {day}.", id=1)) for day, name in enumerate(labels)})
    expect(page.locator("#preview")).to_contain_text("Ids that belong to other texts: 6")
    page.get_by_label("What City becomes").select_option("Town")
    page.get_by_label("name before each id").check()
    expect(page.locator("#preview")).not_to_contain_text("other texts")
    expect(page.get_by_label("What City becomes")).to_have_value("Town")
    expect(imported(page)).to_contain_text("New labels: Town.")
    assert labelled(server, pk) == [("Lima", "Town")] * 7


def test_too_many_files_get_a_message(page, server):
    opened(page, server)
    choose(page, **{f"f{number}": b"a" for number in range(1001)})
    expect(page.locator("#preview")).to_contain_text("at most 1,000 files")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="That was not done")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Put them in a zip")


def test_new_spans_for_known_documents_are_added_and_undone(page, server):
    pk = opened(page, server, jsonl({"id": "a", "text": "We left Lima."}))
    choose(page, bo=jsonl(marked("We left [Lima|LOC].", id="a")))
    expect(page.locator("#preview")).to_contain_text("spans that the project lacks: 1")
    page.get_by_label("Whose work it is").fill("bo")
    page.get_by_label("Documents that are already there").select_option("work")
    expect(page.locator("#preview")).not_to_contain_text("lacks")
    expect(imported(page)).to_contain_text("added to 1 known passage, with 1 span")
    assert labelled(server, pk) == [("Lima", "LOC")]
    open_tab(page, "Manage", "Activity")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("row", name="added to 1 known passage").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone in 1 passage.")).to_be_visible()
    assert server.export(pk) == []


def test_two_readings_are_shown_and_one_must_be_chosen(page, server):
    pk = opened(page, server)
    choose(page, tags=b"Lima B-LOC B-ORG\nfell O O\n\nOslo B-LOC B-LOC\nstood O O\n")
    question = page.get_by_role("group", name="Which reading of tags.txt is right?")
    for place, labels in enumerate(("LOC", "ORG", "LOC + ORG")):
        expect(question.locator("[data-label]").nth(place)).to_have_attribute("data-label", labels)
    page.get_by_role("button", name="Import").click()
    assert len(server.api("GET", f"projects/{pk}/jobs/")) == 0
    question.get_by_label("Column 2 alone").check()
    expect(page.locator("#samples [data-label]").first).to_have_attribute("data-label", "LOC")
    expect(question.get_by_label("Column 2 alone")).to_be_checked()
    expect(imported(page)).to_contain_text("Tag columns: 2")
    assert labelled(server, pk) == [("Lima", "LOC"), ("Oslo", "LOC")]


def test_the_columns_of_tagged_tokens_can_be_chosen(page, server):
    pk = opened(page, server)
    choose(page, tags=b"Lima\tlima\tB-LOC\nfell\tfall\tO\nagain\tagain\tO\n")
    expect(page.locator("#samples")).to_have_text("Lima fell again")
    page.get_by_label("Words").select_option("2")
    expect(page.locator("#samples")).to_have_text("lima fall again")
    page.get_by_label("Tags", exact=True).select_option("3")
    imported(page)
    assert labelled(server, pk) == [("lima", "LOC")]
