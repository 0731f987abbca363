import pytest
from playwright.sync_api import expect

from tests.browser.review import Review
from tests.samples import marked

PAIR = "The Harbour Safety Office (HSO) said HSO will move."
PAIR_AS = "The [Harbour Safety Office|{0}] ([HSO|{0}]) said [HSO|{0}] will move.".format


@pytest.mark.parametrize(
    ("text", "dragged", "expected"),
    [
        ("🚂 to Oslo", (5, 9), (5, 9)),
        ("Cafe\u0301 in Bogota\u0301", (9, 14), (9, 16)),
        ("Memo\r\nSent\r\nto Quito", (15, 20), (15, 20)),
        ("Visit New   Delhi now", (6, 17), (6, 17)),
        ("🙂 زرت Expo في دبي", (14, 17), (14, 17)),
        ("Go to Cape\n  Town", (6, 17), (6, 17)),
        ("We met in Porto today", (9, 15), (10, 15)),
        ("我住在北京。", (3, 5), (3, 5)),
        ("<script>alert(1)</script>", (8, 13), (8, 13)),
    ],
)
def test_a_drag_keeps_exact_offsets(page, server, text, dragged, expected):
    review = Review(page, server, text)
    review.drag(*dragged)
    assert review.passage.text_content() == text
    assert review.accept() == [(*expected, "ORG")]


def test_alt_selects_characters(page, server):
    review = Review(page, server, "🚂 antiviral drugs")
    review.drag(6, 11, hold="Alt")
    assert review.accept() == [(6, 11, "ORG")]


def test_nested_and_crossing_spans_show_the_text_once(page, server):
    review = Review(page, server, "Bank of Chile opened in Arica")
    for part in ((0, 13), (8, 13), (5, 20), (24, 29)):
        review.drag(*part)
    assert review.passage.text_content() == "Bank of Chile opened in Arica"
    assert [span[:2] for span in review.accept()] == [(0, 13), (5, 20), (8, 13), (24, 29)]


@pytest.mark.parametrize(("key", "pairs"), [("x", 1), ("p", 0)])
def test_not_an_entity_keeps_the_pair_and_not_a_pair_does_not(page, server, key, pairs):
    review = Review(page, server, PAIR)
    review.shows(PAIR_AS("?"))
    review.press(key)
    expect(review.passage.locator("mark")).to_have_count(0)
    assert (review.accept(), len(review.record["pairs"])) == ([], pairs)


def test_linking_two_spans_and_setting_a_role(page, server):
    review = Review(page, server, marked("[Big Blue|ORG] is [IBM|LOC] in [Oslo|LOC]."))
    review.press("p", "ArrowDown", "p", "ArrowDown", "r")
    assert review.accept() == [(0, 8, "ORG"), (12, 15, "ORG"), (19, 23, "LOC")]
    assert [span["role"] for span in review.record["spans"]] == ["F", "A", "F"]
    assert review.record["pairs"] == [{"full": [0, 8], "abbreviation": [12, 15]}]


def test_undo_and_redo(page, server):
    review = Review(page, server, PAIR)
    for key, wanted in (
        ("1", PAIR_AS("ORG")),
        ("2", PAIR_AS("LOC")),
        ("x", "The Harbour Safety Office ([HSO|LOC]) said [HSO|LOC] will move."),
        ("z", PAIR_AS("LOC")),
        ("Control+z", PAIR_AS("ORG")),
        ("y", PAIR_AS("LOC")),
    ):
        review.press(key)
        review.shows(wanted)
    assert [span[2] for span in review.accept()] == ["LOC"] * 3


def test_skip_back_and_change_of_mind(page, server):
    review = Review(page, server, "Oslo is far. Lima is near.")
    review.press("s")
    expect(review.passage).to_have_text("Lima is near.")
    review.press("b")
    expect(page.locator("#standing")).to_have_text("Skipped")
    review.click(0)
    assert review.accept() == [(0, 4, "ORG")]
    expect(review.passage).to_have_text("Lima is near.")


@pytest.mark.parametrize("opening", ["?", "t"])
def test_a_key_right_after_a_dialog_closes_reaches_the_passage(page, server, opening):
    review = Review(page, server, "Nothing to label.")
    review.press(opening)
    # In one task, as when the key comes before the browser's next frame.
    page.evaluate("""() => {
      document.querySelector("dialog[open]").close();
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    }""")
    assert [record["text"] for record in review.saved()] == ["Nothing to label."]
