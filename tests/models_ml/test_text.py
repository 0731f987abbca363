import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_ml.languages import guess_language
from models_ml.passages import passages_of
from models_ml.records import Record, Span
from models_ml.text import LONGEST_SENTENCE, tokenize


def pieces(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("🚂 to Oslo", ["🚂", "to", "Oslo"]),
        ("Cafe\u0301 in Bogota\u0301", ["Cafe\u0301", "in", "Bogota\u0301"]),
        ("👩‍👩‍👧 G6PD-deficient", ["👩‍👩‍👧", "G6PD", "-", "deficient"]),
        ("在北京IBM。", ["在", "北", "京", "IBM", "。"]),
    ],
)
def test_tokens(text, tokens):
    assert pieces(text, tokenize(text)) == tokens


@given(st.text(st.sampled_from("aB1 .!\n\r\t北。'\"(\u0301🚂\x00\u00a0"), max_size=80))
def test_passages_cover_all_but_white_space_once(text):
    assert "".join("".join(pieces(text, passages_of(Record(text)))).split()) == "".join(text.split())


def test_a_span_joins_the_sentences_that_it_straddles():
    text = "We met Acme Pte. Ltd. staff. They left."
    assert len(passages_of(Record(text))) == 3
    joined = passages_of(Record(text, spans=[Span(7, 21, "ORG")]))
    assert pieces(text, joined) == ["We met Acme Pte. Ltd. staff.", "They left."]


def test_apostrophes_do_not_hide_sentence_ends_in_a_long_text():
    assert len(passages_of(Record("It's late here. " * 2000))) == 2000


def test_an_overlong_sentence_is_cut_at_clause_marks_outside_brackets():
    text = "the lender may (at any time; on notice) call in 1,000 loans; " * 40
    parts = pieces(text, passages_of(Record(text)))
    assert all(part.endswith("loans;") and len(tokenize(part)) <= LONGEST_SENTENCE for part in parts)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("我住在北京 with IBM。", "zh"),
        ("El banco de la ciudad y sus socios", "es"),
        ("The bank of the city", "en"),
    ],
)
def test_language(text, language):
    assert guess_language(text) == language
