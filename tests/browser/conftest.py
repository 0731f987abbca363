import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import PASSWORD

expect.set_options(timeout=20_000)
# The headless shell opens a page in a third of the time. With none of these, Playwright's own is used.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def server(shared_server):
    return shared_server


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: Django refuses queries while Playwright's event loop runs."""
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def log_in(page, server):
    page.goto(f"{server.url}/accounts/login/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("heading", name="Projects")).to_be_visible()


@pytest.fixture(scope="package")
def login(browser, server):
    page = browser.new_page()
    log_in(page, server)
    return page.context.storage_state()


@pytest.fixture
def page(browser, server, login):
    """Logged in."""
    with watched_page(browser, server, login) as opened:
        yield opened


@pytest.fixture
def join(browser, server):
    """Gives a new member of a review's project, and a page in a browser of their own."""
    with ExitStack() as browsers:

        def add(review, name, role="annotator"):
            person = server.colleague(review.project, f"{name}{review.project}", role)
            person.name = f"{name}{review.project}"
            own = browsers.enter_context(watched_page(browser, server))
            own.context.add_cookies(person.cookies)
            return person, own

        yield add


@contextmanager
def watched_page(browser, server, login=None, **options):
    """A script error or a breach of the content security policy fails the test."""
    faults = []
    with browser.new_context(base_url=server.url, storage_state=login, **options) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console",
            lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        )
        yield context.new_page()
    assert faults == []
