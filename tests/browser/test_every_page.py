"""Every page, in each language, on a tablet and on a small laptop."""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import resolve
from playwright.sync_api import expect

from annotator.templatetags.navigation import SECTIONS
from tests.browser.conftest import watched_page
from tests.browser.tour import MISSING, furnish

pytestmark = pytest.mark.slow

TABLET, LAPTOP = {"width": 768, "height": 1024}, {"width": 1280, "height": 720}
# The rules that can come out otherwise at another size, or in another theme. axe runs the first only if it is asked.
RULES_OF_SIZE, RULES_OF_COLOUR = (
    ["target-size", "scrollable-region-focusable"],
    ["color-contrast", "link-in-text-block"],
)

_SERIOUS = """async options => {
    const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
    return violations
        .filter(violation => ["serious", "critical"].includes(violation.impact))
        .map(violation => `${violation.id}: ${violation.nodes[0].html.slice(0, 200)}`);
}"""
_TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".card, dialog[open]")]
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .map(box => `too wide: ${box.cloneNode().outerHTML.slice(0, 200)}`)"""


@pytest.fixture(scope="module")
def tour(server):
    return furnish(server)


@pytest.fixture(params=["en", "zh-Hans"])
def inspector(request, browser, server, login):
    with watched_page(browser, server, login, locale=request.param) as page:
        yield Inspector(page, request.param)


class Inspector:
    def __init__(self, page, language):
        self.page, self.language, self.faults = page, language, []
        self._devtools = page.context.new_cdp_session(page)

    def visit(self, address):
        reply = self.page.goto(address)
        assert reply.status == (404 if address == MISSING else 200), address
        assert "script-src" not in (policy := reply.headers["content-security-policy"])
        assert policy.startswith("default-src 'self';")
        assert self.page.locator("html").get_attribute("lang") == self.language.lower(), address
        if self.page.locator("#sheet").count():  # an editor, which shows nothing until its script has run
            expect(self.page.locator("#sheet:visible, #practice ~ #finished:visible")).to_have_count(1)

    def inspect(self):
        """The tablet is in the light theme and the laptop in the dark, so that two looks cover both."""
        self.page.evaluate(AXE_SCRIPT)
        judges_colour = self.language == "en"  # those rules take longest, and colours are the same in every language
        switches = dict.fromkeys(RULES_OF_SIZE, True) | dict.fromkeys(RULES_OF_COLOUR, judges_colour)
        self._look(TABLET, "light", {"rules": {rule: {"enabled": is_on} for rule, is_on in switches.items()}})
        self._look(LAPTOP, "dark", {"runOnly": [rule for rule, is_on in switches.items() if is_on]})

    def _look(self, size, theme, options):
        self.page.set_viewport_size(size)
        self.page.emulate_media(color_scheme=theme)
        self._devtools.send("Emulation.setTouchEmulationEnabled", {"enabled": size is TABLET})
        assert self.page.evaluate("matchMedia('(pointer: coarse)').matches") == (size is TABLET)
        faults = self.page.evaluate(_TOO_WIDE) + self.page.evaluate(_SERIOUS, options)
        self.faults += [f"{self.page.url} at {size['width']}: {fault}" for fault in faults]


def test_the_tour_has_every_page_of_a_project(tour):
    visited = {resolve(urlsplit(address).path).url_name for address in tour if address != MISSING}
    visited.add("practice")  # it opens only for someone who has been set one, as in the last test here
    assert {route for section in SECTIONS for page in section.pages for route in (page.route, *page.below)} <= visited


def test_every_page_is_accessible_and_fits(inspector, tour):
    for address in tour:
        inspector.visit(address)
        inspector.inspect()
    assert not inspector.faults, "\n".join(inspector.faults)


def test_previews_dialogs_and_errors_are_accessible_and_fit(inspector, server, tour):
    page, home = inspector.page, tour[0]

    def inspect_when_shown(selector):
        expect(page.locator(selector).first).to_be_visible()
        inspector.inspect()

    inspector.visit(f"{home}import/")
    table = 'id,text,label\n1,远帆集团在南京,"[[0,4,""机构""]]"\n2,Lima fell.,"[[0,4,""LOC""]]"\n'
    page.set_input_files("#file", {"name": "公告.csv", "mimeType": "text/csv", "buffer": table.encode()})
    inspect_when_shown("#preview .sample")

    inspector.visit(f"{home}review/")
    for key, dialog in ("g", "#side table"), ("?", "dialog[open]"), ("t", "#picker"):
        page.keyboard.press(key)
        inspect_when_shown(dialog)
        page.keyboard.press("Escape")

    inspector.visit(f"{home}search/?q=lima")
    page.click("#language")
    inspect_when_shown("#languages")
    page.keyboard.press("Escape")
    page.click("#results form button")
    inspect_when_shown("#preview")

    inspector.visit(f"{home}settings/attributes/new/")
    page.fill("[name=name]", "size")
    page.click("#declaration .primary")
    inspect_when_shown(".errorlist")

    project, name = resolve(home).kwargs["pk"], f"newcomer-{inspector.language}"
    page.context.add_cookies(server.colleague(project, name).cookies)
    server.api("POST", f"projects/{project}/practices/", {"username": name})
    inspector.visit(f"{home}practice/")
    inspect_when_shown("#passage")
    page.wait_for_timeout(500)  # until then, an Enter is taken to be meant for the answer before
    page.keyboard.press("Enter")
    inspect_when_shown("#feedback > *")
    assert not inspector.faults, "\n".join(inspector.faults)
