"""The editor on Chinese text, under an input method, and in Chinese."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.review import POINT, Review
from tests.browser.structure import Relating
from tests.browser.test_by_entity import THREE, Lines
from tests.browser.test_document_relations import Relating as RelatingEntities
from tests.samples import marked

pytestmark = pytest.mark.slow
TEXT = "𠮷，我们喜欢北京银行。"
SHIFT = 8  # as CDP counts modifiers
TAKEN = 229  # the key code of whatever an input method handles


class InputMethod:
    """Sends what Chromium gets from one."""

    def __init__(self, page):
        self.tools = page.context.new_cdp_session(page)

    def press(self, code, key="Process", key_code=TAKEN, modifiers=0, text=""):
        event = {"key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers}
        self.tools.send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": text})
        self.tools.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    def write(self, word, ending):
        """Ends the word with that key as Windows, macOS and Safari each report it, and as a plain key."""
        plain = {"key_code": 13, "text": "\r"} if ending == "Enter" else {"key_code": 27}
        self.tools.send("Input.imeSetComposition", {"text": "pin", "selectionStart": 3, "selectionEnd": 3})
        self.press(ending)
        self.press(ending, ending)
        self.press(ending, ending, **plain)
        self.tools.send("Input.insertText", {"text": word})
        self.press(ending, ending)


def double_click(review, offset):
    x, y = review.page.evaluate(POINT, [offset, 0])
    review.page.mouse.dblclick(x + 8, y)


def selected(review):
    return "".join(review.passage.locator(".selected").all_text_contents())


def test_keys_go_by_words_or_by_characters(page, server):
    review = Review(page, server, TEXT)
    review.press(*["ArrowRight"] * 4)
    expect(review.passage.locator(".cursor")).to_have_text("喜欢")
    review.press("ArrowRight", "Shift+ArrowRight")
    assert selected(review) == "北京银行"
    review.press("\\", "Shift+ArrowLeft")
    assert selected(review) == "北京银"
    expect(review.button("By character")).to_have_attribute("aria-pressed", "true")
    review.press("\\", "Shift+ArrowRight", "1")
    review.shows("𠮷，我们喜欢[北京银行|ORG]。")
    for keys, wanted in [
        ("h", "我们[喜欢北京银行|ORG]"),
        ("jk", "我们喜欢[北京|ORG]银行"),
        ("k", "我们喜欢[北|ORG]京银行"),  # a span of one word shrinks by a character
        ("ll", "我们喜欢[北京银行|ORG]"),
        ("\\h", "我们喜[欢北京银行|ORG]"),
    ]:
        review.press(*keys)
        review.shows(f"𠮷，{wanted}。")
    assert review.accept() == [(5, 10, "ORG")]


def test_the_cursor_stops_on_a_span_inside_a_word(page, server):
    review = Review(page, server, marked("喜欢北[京|LOC]银行"))
    review.press("Escape", "ArrowRight", "ArrowRight")
    expect(review.passage.locator(".cursor")).to_have_text("北")
    review.press("ArrowRight", "1")
    review.shows("喜欢北[京|ORG]银行")
    double_click(review, 2)
    review.shows("喜欢[北|ORG][京|ORG]银行")


def test_a_selection_takes_a_whole_word_across_a_border(page, server):
    review = Review(page, server, {"text": "喜欢北京银行", "sentences": [[0, 4], [4, 6]]})
    review.press("ArrowRight", *["Shift+ArrowRight"] * 2, "1")
    review.shows("[喜欢北京银行|ORG]")


@pytest.mark.parametrize("view", ["address", "document"])
def test_a_double_click_marks_a_word_and_a_drag_is_exact(page, server, view):
    review = Review(page, server, TEXT)
    review.go(getattr(review, view))
    double_click(review, 7)
    review.shows("𠮷，我们喜欢[北京|ORG]银行。")
    review.press("z")
    review.shows(TEXT)
    review.drag(5, 9)
    review.click(2)
    assert review.accept() == [(2, 3, "ORG"), (5, 9, "ORG")]


def test_without_a_segmenter_and_in_english_the_keys_go_by_tokens(page, server):
    review = Review(page, server, "It's Lima")
    expect(page.locator("#by-character")).to_be_hidden()
    double_click(review, 5)
    review.shows("It's [Lima|ORG]")
    page.add_init_script("delete Intl.Segmenter")
    review = Review(page, server, "北京银行")
    review.press("ArrowRight", "1", "l")
    review.shows("[北京|ORG]银行")
    expect(page.locator("#by-character")).to_be_hidden()


def test_keys_work_under_an_input_method(page, server):
    review = Relating(
        page, server, "[张伟|PER]在[华光|ORG]工作", labels=("PER", "ORG"), attributes=(), types=[{"name": "at"}]
    )
    typing = InputMethod(page)
    review.focus("张伟")
    typing.press("Period", "。")
    typing.press("ShiftLeft", modifiers=SHIFT)
    typing.press("KeyA")
    review.draws("张伟 at 华光")
    typing.press("Digit2")
    review.shows("[张伟|ORG]在[华光|ORG]工作")
    typing.press("KeyZ", "ｚ")
    typing.press("Backslash", "、")
    expect(page.locator("#by-character")).to_have_attribute("aria-pressed", "true")
    for key in "Process", "？":
        typing.press("Slash", key, modifiers=SHIFT)
        expect(page.locator("#keys")).to_be_visible()
        review.press("Escape")
        expect(page.locator("#keys button")).not_to_be_focused()
    typing.press("Enter")
    assert [span["label"] for span in review.saved()[0]["spans"]] == ["PER", "ORG"]


def test_keys_work_under_an_input_method_by_entity_and_in_the_panel(page, server):
    lines, typing = Lines(page, server, *THREE), InputMethod(page)
    for code in "Space", "KeyX", "Digit1":
        typing.press(code)
    lines.shows("Lima", "Accepted", "Rejected", "Relabelled")
    RelatingEntities(page, server)
    typing.press("KeyD")
    typing.press("KeyA")
    expect(page.locator("#whole-state")).to_have_text("Saved")


def test_ending_a_composition_sends_and_closes_nothing(page, server):
    review, typing = Review(page, server, marked("[北京|地名]很大"), labels=("地名", "机构")), InputMethod(page)
    for key, field in ("m", "#comment"), ("t", "#label-query"):
        review.press(key)
        typing.write("机", "Enter")
        typing.write("构", "Escape")
        expect(page.locator(field)).to_be_focused()
        expect(page.locator(field)).to_have_value("机构")
        review.shows("[北京|地名]很大")
        review.press("Enter")
    expect(page.locator("#comment-list p")).to_have_text(["机构"])
    review.shows("[北京|机构]很大")
    assert review.exported("1 draft in this browser only") == []

    page.goto(address := f"/projects/{review.project}/search/")
    box = page.locator("main [name=q]")
    box.focus()
    typing.write("北", "Enter")
    typing.write("京", "Escape")
    expect(box).to_have_value("北京")
    assert page.url.endswith(address)


def test_a_refused_draft_opens_in_the_other_language(page, server, browser):
    review = Review(page, server, "北京很大")
    page.route("**/annotation/", lambda route: route.fulfill(status=409, json={"detail": "Saved elsewhere."}))
    review.press("ArrowRight", "2", "Enter")
    review.says("refused", "Saved elsewhere.")
    with browser.new_context(
        base_url=server.url, storage_state=page.context.storage_state(), locale="zh-CN"
    ) as chinese:
        review = review.on(chinese.new_page())
        review.shows("[北京|LOC]很大")
        review.says("refused", "“北京很大”未能保存。在此期间，那里已保存了其他标注。")
        review.press("?")
        words = re.findall(r"[A-Za-z]{3,}", review.page.locator("main").inner_text())
        assert set(words) <= {"ORG", "LOC", "Enter", "Shift", "Space", "Alt", "Delete", "Esc", "jsonl", "corpus"}
        review.press("Escape", "Enter")
        assert review.gold("全部已保存") == ["北京|LOC"]
