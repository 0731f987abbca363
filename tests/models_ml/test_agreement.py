import random

import krippendorff
import pytest
from nervaluate import Evaluator
from seqeval.metrics import f1_score

from models_ml.agreement import Agreement
from models_ml.records import Pair, Span
from models_ml.tags import parse_tag, to_spans

TOKENS = [(at, at + 1) for at in range(12)]


def spans_of(tags):
    return to_spans(TOKENS, [parse_tag(tag, False) for tag in tags])


def test_f1_agrees_with_seqeval_and_alpha_with_krippendorff():
    chance, measure = random.Random(0), Agreement()
    done = {name: {} for name in "abc"}
    for passage in range(40):
        truth = chance.choices(["O", "O", "B-X", "I-X", "B-Y"], k=len(TOKENS))
        for name in chance.sample("abc", chance.randint(1, 3)):
            done[name][passage] = [tag if chance.random() < 0.8 else chance.choice(truth) for tag in truth]
        measure.add(TOKENS, {name: (spans_of(own[passage]), None) for name, own in done.items() if passage in own})
    report = measure.report()
    both = [[(done[a][n], done[b][n]) for n in done[a] if n in done[b]] for a, b in ("ab", "ac", "bc")]
    expected = [100 * f1_score(*map(list, zip(*own, strict=True))) for own in both]
    assert [row["f1"] for row in report["people"]] == pytest.approx(expected, abs=0.01)
    assert report["f1"] == pytest.approx(sum(expected) / 3, abs=0.01)
    values = [
        ["OXY".index(own[n][at][-1]) if n in own else float("nan") for n in range(40) for at in range(12)]
        for own in done.values()
    ]
    assert report["alpha"] == pytest.approx(krippendorff.alpha(values, level_of_measurement="nominal"), abs=1e-4)


def test_partial_f1_agrees_with_nervaluate_and_pairs_with_a_count():
    one, other = (
        [Span(0, 3, "X"), Span(5, 6, "X"), Span(8, 9, "Y")],
        [Span(1, 3, "X"), Span(5, 6, "Y"), Span(8, 9, "Y"), Span(11, 12, "X")],
    )
    pairs = [Pair((0, 3), (5, 6)), Pair((0, 3), (8, 9))]
    measure = Agreement()
    measure.add(TOKENS, {"a": (one, pairs), "b": (other, pairs[:1])})
    sides = [
        [[{"label": span.label, "start": span.start, "end": span.end - 1} for span in own]] for own in (one, other)
    ]
    expected = Evaluator(*sides, tags=["X", "Y"], loader="dict").evaluate()["overall"]["ent_type"].f1
    report = measure.report()
    assert report["partial_f1"] == pytest.approx(100 * expected, abs=0.01)
    assert (report["pairs_f1"], report["labels"]["Y"]["f1"]) == (66.67, 66.67)
