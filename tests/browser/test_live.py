"""Pages that answer as one types, on a connection so slow that one types before their scripts have come."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.samples import jsonl, marked

pytestmark = pytest.mark.slow

RECORD = marked("The [Tide Board|ORG] ([TB|ORG]) met the [Harbour Office|ORG] ([HO|ORG]) in [Lima|LOC].")


@pytest.fixture(scope="module")
def project(server):
    return f"/projects/{server.project(jsonl(RECORD))}"


@contextmanager
def before_htmx(page, address):
    held = []
    page.route("**/htmx*.js", lambda route: held.append(route), times=1)
    with page.expect_request("**/htmx*.js"):
        page.goto(address, wait_until="commit")
    yield
    assert page.evaluate("typeof htmx") == "undefined"
    held.pop().continue_()


def test_a_search_goes_by_what_was_typed(page, project):
    with before_htmx(page, f"{project}/glossary/"):
        page.get_by_label("Search the glossary").fill("tide")
        expect(page.locator("#entries")).to_contain_text("Harbour Office")
    expect(page.locator("#entries")).not_to_contain_text("Harbour Office")
    expect(page.locator("#entries")).to_contain_text("Tide Board")


def test_a_filter_goes_by_what_was_ticked(page, project):
    with before_htmx(page, f"{project}/glossary/"):
        page.get_by_label("Several meanings").check()
    expect(page.get_by_text("No entry matches.")).to_be_visible()


@pytest.mark.parametrize("query, label, entities", [("", "LOC", 1), ("?label=LOC", "Any label", 3)])
def test_a_filter_goes_by_what_was_chosen(page, project, query, label, entities):
    page.goto(f"{project}/entities/")
    expect(page.locator(".register tbody tr")).to_have_count(3)
    with before_htmx(page, f"{project}/entities/{query}"):
        page.get_by_label("Label", exact=True).select_option(label=label)
    expect(page.locator(".register tbody tr")).to_have_count(entities)


def test_a_file_that_was_chosen_is_previewed(page, project):
    with before_htmx(page, f"{project}/import/"):
        file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"We left Oslo."}
        page.get_by_label("Files", exact=True).set_input_files(file)
    expect(page.locator("#preview .sample")).to_contain_text("We left Oslo.")


def test_nothing_is_asked_while_the_fields_are_as_they_came(page, project):
    asked = []
    page.on("request", lambda request: "hx-request" in request.headers and asked.append(request.url))
    for address in "glossary/", "glossary/?q=tide&label=ORG&ambiguous=on", "import/":
        page.goto(f"{project}/{address}")
        page.wait_for_timeout(600)  # longer than any field's delay
    assert asked == []


def test_a_search_that_fails_says_so_until_one_succeeds(page, project):
    page.goto(f"{project}/glossary/")
    page.route("**/glossary/?*", lambda route: route.abort(), times=1)
    page.get_by_label("Search the glossary").fill("tide")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.get_by_label("Search the glossary").fill("harbour")
    expect(page.get_by_role("alert")).to_be_hidden()
