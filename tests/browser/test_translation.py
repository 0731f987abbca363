"""Chinese in a real browser. The tour finds English that no scan of the sources can, such as a stored code."""

import re

import polib
import pytest
from playwright.sync_api import expect

from annotator.models.jobs import QUEUES
from models_ml.languages import LANGUAGES
from tests.browser.conftest import log_in, watched_page
from tests.browser.tour import furnish
from tests.servers import Server
from tests.translation import sources
from tests.translation.catalogues import catalogue_files, translations_of
from tests.translation.found import NAMES
from tests.translation.templates import TEXT_ATTRIBUTES, VERBATIM_ELEMENTS

WORD = re.compile(r"[A-Za-z]{2,}")
# Links, secrets, ids, the names of files and events, and words that were cut short.
NOT_WORDS = re.compile(
    r"[!-~]*(?:://|[\w-]{20}|[A-Za-z][\d./_][A-Za-z\d]|[A-Za-z]\d|\d[a-z])[!-~]*|\w+\.\.\.", re.ASCII
)
# What people have written, among the fields of a request.
WRITTEN = re.compile(r'"(?:text|name|id|title|labels?|choices|note|guidelines)": ("(?:[^"\\]|\\.)*"|\[.*?\])')
CODES = {"ada", "conll", "jsonl", "taner", *LANGUAGES, *QUEUES}
IN_CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}
ADMIN_PAGES = ["", "annotator/job/", "annotator/modelversion/", "annotator/project/add/"]
# Hidden text counts, since a script or a click may show it.
EVERY_TEXT = """([attributes, verbatim]) => {
  const texts = [];
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) texts.push(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(verbatim)) return;
    texts.push(...attributes.map((name) => node.getAttribute(name) ?? ""));
    (node.content ?? node).childNodes?.forEach(read);
  };
  read(document.documentElement);
  return texts;
}"""


def words_kept_in_chinese():
    """Such as the names of options. Placeholders and markup are not among them."""
    entries = (entry for file in catalogue_files(sources.ROOT) for entry in polib.pofile(str(file)))
    texts = " ".join(text for entry in entries for text in translations_of(entry))
    return set(WORD.findall(re.sub(r"\{.*?\}|%\(\w+\)\w|<code>.*?</code>|<.*?>", " ", texts)))


def english_on(page, allowed):
    verbatim = ", ".join([*VERBATIM_ELEMENTS, "[translate=no]"])
    texts = page.evaluate(EVERY_TEXT, [sorted(TEXT_ATTRIBUTES), verbatim])
    return sorted(
        {text.strip() for text in texts if set(WORD.findall(NAMES.sub("", NOT_WORDS.sub("", text)))) - allowed}
    )


@pytest.fixture
def chinese_page(browser, server, login):
    with watched_page(browser, server, login) as page:
        page.context.set_extra_http_headers(IN_CHINESE)
        yield page


def test_the_tour_would_find_english(chinese_page):
    chinese_page.goto("/accounts/password/")
    allowed = words_kept_in_chinese()
    assert english_on(chinese_page, allowed) == []
    chinese_page.locator("main").evaluate("main => main.innerHTML += '<p hidden title=Undo>状态：queued</p>'")
    assert english_on(chinese_page, allowed) == ["Undo", "状态：queued"]


@pytest.fixture
def own_server(tmp_path):
    """The shared one has other tests' projects and people, whose names are English."""
    with Server.with_user(tmp_path, BYNAME_ENCODER="none") as server:
        server.start()
        yield server


@pytest.mark.slow
def test_no_page_has_english_left(browser, own_server, monkeypatch):
    allowed, fetch = words_kept_in_chinese() | CODES, Server.fetch

    def noting_words(self, path, method="GET", data=None, *more):
        allowed.update(WORD.findall(" ".join(WRITTEN.findall((data or b"").decode(errors="replace")))))
        return fetch(self, path, method, data, *more, language="zh")  # a job speaks as it was asked

    monkeypatch.setattr(Server, "fetch", noting_words)
    addresses = [*furnish(own_server), *(f"/admin/{tail}" for tail in ADMIN_PAGES)]
    left = {}
    with watched_page(browser, own_server) as page:
        log_in(page, own_server)
        page.context.set_extra_http_headers(IN_CHINESE)
        for address in addresses:
            page.goto(address, wait_until="networkidle")
            expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
            left[address] = english_on(page, allowed)
    assert {address: texts for address, texts in left.items() if texts} == {}


def test_the_picker_changes_the_language_of_the_page_and_its_scripts(browser, server):
    project = server.project(b'{"text": "Lima fell."}')
    person = server.colleague(project, f"wen{project}")
    with watched_page(browser, server) as page:
        page.context.add_cookies(person.cookies)
        page.goto(f"/projects/{project}/review/")
        expect(page.locator("#pending")).to_have_text("All saved")
        page.get_by_role("button", name="中文").click()
        page.get_by_role("button", name="简体中文（由模型翻译）").press("Enter")
        expect(page.locator("#pending")).to_have_text(re.compile("^[\u4e00-\u9fff]+$"))
        expect(page).to_have_url(re.compile(rf"/projects/{project}/review/\?passage=\d+$"))
        assert server.export(project) == []  # that Enter was the picker's, and accepted nothing
