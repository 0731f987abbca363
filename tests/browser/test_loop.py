import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import log_in
from tests.browser.tabs import open_tab
from tests.samples import corpus, jsonl

NEW = [
    "The Grain Water Office (GWO) opened in Lima. Staff of GWO stayed.",
    "We left Oslo today.",
    "Odd Office of Zq.",
    "We left Quito early.",
]


@pytest.mark.slow
def test_the_whole_loop(page, server):
    page.context.clear_cookies()
    log_in(page, server)
    page.get_by_label("Name").fill("Loop")
    page.get_by_label("Labels").fill("ORG, LOC")
    page.get_by_role("button", name="Make the project").click()
    server.api("PATCH", f"projects/{page.url.split('/')[-2]}/", {"auto_train": False})
    page.get_by_role("link", name="Import text").click()

    content = jsonl(*corpus(20), *({"id": index, "text": text} for index, text in enumerate(NEW)))
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "a.jsonl", "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".job")).to_contain_text("Added 24 documents")
    page.get_by_role("link", name="Start reviewing").click()

    passage = page.locator("#passage")
    expect(passage.locator("mark.suggested.untyped")).to_have_text(["Grain Water Office", "GWO"])
    expect(passage.locator(".links path")).to_have_count(1)
    page.keyboard.press("1")
    page.keyboard.press("Escape")
    page.keyboard.press("2")
    passage.get_by_text("Lima").click()
    page.keyboard.press("Enter")
    expect(passage).to_have_text("Staff of GWO stayed.")
    expect(passage.locator("mark.suggested [data-label=ORG]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#pending")).to_have_text("All saved")

    page.get_by_role("link", name="Home").click()
    page.get_by_label("What the model builds on").select_option("none")
    page.get_by_role("button", name="Train").click()
    expect(page.locator("#model")).to_contain_text("On held-out passages", timeout=120_000)

    page.get_by_role("navigation", name="Project").get_by_role("link", name="Review").click()
    doubts, suggested = [], []
    for _ in NEW[1:]:
        expect(page.locator("#standing")).to_contain_text("The model")
        shown = passage.get_attribute("data-id")
        doubts.append(server.api("GET", f"passages/{shown}/")["uncertainty"])
        suggested += page.locator("#details .source").all_inner_texts()
        page.keyboard.press("Enter")
        expect(page.locator(f"#passage[data-id='{shown}']")).to_be_hidden()
    assert doubts == sorted(set(doubts), reverse=True)
    assert len(suggested) >= 2
    assert all(re.fullmatch(r"Model \d+%", source) for source in suggested)
    expect(page.locator("#pending")).to_have_text("All saved")

    open_tab(page, "Data", "Export")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download loop.jsonl").click()
    records = {record["id"]: record for record in map(json.loads, download.value.path().read_text().splitlines())}
    assert len(records) == 24
    spans = [(NEW[0][span["start"] : span["end"]], span["label"], span.get("role")) for span in records[0]["spans"]]
    assert spans == [
        ("Grain Water Office", "ORG", "F"),
        ("GWO", "ORG", "A"),
        ("Lima", "LOC", None),
        ("GWO", "ORG", "A"),
    ]
    assert records[0]["pairs"] == [{"full": [4, 22], "abbreviation": [24, 27]}]


def test_the_api_can_be_browsed_with_no_other_origin(page, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/v1/docs/")
    # Of a list as long as this one, Swagger UI draws only the part that is in sight.
    expect(page.locator("[data-path='/api/v1/account/']").first).to_be_visible()
    assert all(url.startswith((server.url, "data:")) for url in requested)
