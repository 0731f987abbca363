from playwright.sync_api import expect


def test_an_import_is_previewed_and_its_labels_mapped(page, server):
    page.goto(f"/projects/{(pk := server.project())}/import/")
    content = b'{"text": "<i>Lima</i> fell.", "label": [[3, 7, "GPE"]]}\n{"text": 1, "label": []}'
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": content}
    )
    expect(page.locator("#preview .sample")).to_have_text("<i>Lima</i> fell.")
    expect(page.locator("#preview")).to_contain_text("a.txt, line 2")
    page.get_by_label("What GPE becomes").select_option("LOC")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("link", name="Download the rejected records")).to_be_visible()
    assert server.export(pk)[0]["spans"] == [{"start": 3, "end": 7, "label": "LOC"}]


def test_one_key_links_a_span_to_the_graph(page, server):
    pk = server.project(b'{"text": "The Grain Board (GB) met."}')
    page.goto(f"/projects/{pk}/models/")
    page.get_by_label("Graph files").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Grain Board,agency\nGB,country"}
    )
    page.get_by_role("button", name="Attach").click()
    expect(page.get_by_text("4 entities")).to_be_visible(timeout=120_000)
    page.goto(f"/projects/{pk}/review/")
    expect(page.locator("#passage mark")).to_have_count(2)
    for key in ("1", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".concepts button").first).to_have_text("Grain Board agency")
    page.keyboard.press("c")
    expect(page.locator(".concepts [aria-pressed=true]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#pending")).to_have_text("All saved")
    assert [span.get("concept") for span in server.export(pk)[0]["spans"]] == ["agency:Grain Board"] * 2
