from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score

from models_ml.records import ROLES, Record, Span
from models_ml.scores import Scorer
from models_ml.tags import OUTSIDE, may_follow, parse_tag, to_nern, to_spans

TOKENS = [(2 * index, 2 * index + 1) for index in range(12)]


@st.composite
def flat_spans(draw):
    borders = sorted(draw(st.sets(st.integers(0, len(TOKENS)))))
    labels, roles = st.sampled_from(["ORG", "Class-A", "名"]), st.sampled_from(ROLES)
    kept = [part for part in pairwise(borders) if draw(st.booleans())]
    return [Span(TOKENS[a][0], TOKENS[b - 1][1], draw(labels), draw(roles)) for a, b in kept]


@given(flat_spans())
def test_spans_survive_the_trip_to_nern_tags(spans):
    tags, left_out = to_nern(TOKENS, spans)
    assert left_out == 0
    assert all(may_follow(*pair) for pair in pairwise([OUTSIDE, *tags, OUTSIDE]))
    assert to_spans(TOKENS, [parse_tag(str(tag), with_role=True) for tag in tags]) == spans


def test_the_outermost_of_nested_spans_is_kept():
    tags, left_out = to_nern(TOKENS[:3], [Span(4, 5, "LOC"), Span(0, 5, "ORG", "F")])
    assert (list(map(str, tags)), left_out) == (["B-ORG-F", "I-ORG-F", "E-ORG-F"], 1)


def spans_of(tags):
    return to_spans(TOKENS, [parse_tag(tag, with_role=False) for tag in tags])


ROW = st.lists(st.sampled_from(["O", "O", "B-LOC", "I-LOC", "B-PER", "I-PER"]), min_size=12, max_size=12)


@given(st.lists(st.tuples(ROW, ROW), min_size=1, max_size=5))
def test_scores_agree_with_seqeval(rows):
    scorer = Scorer()
    for gold, predicted in rows:
        scorer.add(Record(" " * 24, spans=spans_of(gold)), spans_of(predicted))
    for name, measure in (("precision", precision_score), ("recall", recall_score), ("f1", f1_score)):
        expected = 100 * measure([row[0] for row in rows], [row[1] for row in rows], zero_division=0)
        assert scorer.report()[name] == pytest.approx(expected, abs=0.006)


def test_guesses_about_unknown_text_and_labels_are_not_scored():
    gold = Record("a b c", spans=[Span(0, 1, "X", "F")], reviewed=[(0, 3)], unknown_labels={"Y": [(0, 3)]})
    scorer = Scorer()
    scorer.add(gold, [Span(0, 1, "X", "S"), Span(2, 3, "Y"), Span(4, 5, "X")])
    assert scorer.report()["f1"] == 100
