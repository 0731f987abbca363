"""The core moves in Firefox, through WebDriver."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.browser.review import POINT, RECORDER, accept_as
from tests.browser.structure import ARCS, LABELS, declare, record
from tests.samples import jsonl
from tests.services import eventually

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver")
pytestmark = pytest.mark.slow
TEXT = "The Harbour Safety Office (HSO) left New Delhi. Then Oslo grew and Quito fell.\n\n我住在北京。"


@pytest.fixture
def firefox():
    """Selenium fetches whichever of the two is not installed."""
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX or ""
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.set_window_size(1280, 900)
        yield driver


class Person:
    def __init__(self, driver):
        self.driver = driver

    def reviews(self, colleague, pk):
        self.driver.get(f"{colleague.url}/accounts/login/")
        for cookie in colleague.cookies:
            self.driver.add_cookie({"name": cookie["name"], "value": cookie["value"]})
        self.driver.get(f"{colleague.url}/projects/{pk}/review/")

    def value(self, expression):
        return self.driver.execute_script(f"{RECORDER}; return {expression}")

    def sees(self, wanted, expression="shown()"):
        eventually(lambda: self.value(expression) == wanted, seconds=30)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def drag(self, words):
        start = TEXT.index(words)
        actions = ActionChains(self.driver, duration=20)
        pointer = actions.w3c_actions.pointer_action
        for place, act in ([start, 0], pointer.pointer_down), ([start + len(words), 1], pointer.pointer_up):
            pointer.move_to_location(*self.value(f"({POINT})({place})"))
            act()
        actions.perform()

    def button(self, key):
        return self.driver.find_element(By.CSS_SELECTOR, f"#sheet [data-key='{key}']")


def test_the_core_moves(firefox, server):
    pk = server.project(jsonl({"text": TEXT}))
    colleague, person = server.colleague(pk, "firefox"), Person(firefox)
    person.reviews(colleague, pk)

    person.sees("The [Harbour Safety Office|?] ([HSO|?]) left New Delhi.")
    person.press("1")
    person.drag("Delhi")
    person.press("2", "h", "z", "y")
    first = "The [Harbour Safety Office|ORG] ([HSO|ORG]) left [New Delhi|LOC]."
    person.sees(first)
    firefox.refresh()
    person.sees(first)
    ActionChains(firefox).double_click(person.button("Enter")).perform()

    person.sees("Then Oslo grew and Quito fell.")
    person.press(Keys.RIGHT, Keys.RIGHT, "2")
    person.button("o").click()
    person.drag("and")
    person.sees("Then [Oslo|LOC] grew")
    person.press("i")
    person.sees("Then [Oslo|LOC] grew and Quito fell.")
    accept_as(colleague, person.value("document.getElementById('passage').dataset.id"))
    person.press(Keys.ENTER)
    person.sees("1 not saved", "document.getElementById('pending').textContent")
    person.press("b")
    person.sees(["Saved", "Your draft"], "Object.keys(offered())")
    person.press("w", Keys.ENTER)

    person.sees("我住在北京。")
    person.drag("北京")
    person.press("d")
    person.sees(True, "location.pathname.startsWith('/documents/')")
    person.sees("我住在[北京|LOC]。")
    person.press(Keys.ENTER)
    person.sees("All saved", "document.getElementById('pending').textContent")
    firefox.back()
    person.sees("Saved", "document.getElementById('state')?.textContent")
    names = [TEXT[span["start"] : span["end"]] for span in server.export(pk)[0]["spans"]]
    assert names == ["Harbour Safety Office", "HSO", "New Delhi", "Oslo", "北京"]


def test_relations_by_keys_and_by_a_drag(firefox, server):
    pk = server.project(jsonl(record("[Ada|PER] left [Acme|ORG] in [Oslo|LOC].")), LABELS, "suggested")
    declare(server, pk)
    colleague, person = server.colleague(pk, "firefox-relating"), Person(firefox)
    person.reviews(colleague, pk)
    person.sees("[Ada|PER] left [Acme|ORG] in [Oslo|LOC].")
    person.press("4", "a")
    ActionChains(firefox, duration=20).drag_and_drop(*firefox.find_elements(By.CSS_SELECTOR, "mark")[1:]).perform()
    person.sees(["Acme based_in Oslo", "Ada works_for Acme"], f"({ARCS})()")
    person.press(Keys.ENTER)
    assert [relation["label"] for relation in eventually(lambda: server.export(pk))[0]["relations"]] == [
        "works_for",
        "based_in",
    ]
