import math
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from benchmarks.advice import SHAPES, cases_of, invented_run, summary
from models_ml.active.advice import Point, advise
from models_ml.active.chart import Mark, curve_svg
from models_ml.active.intervals import clearly_worse, f1_interval
from models_ml.active.rounds import choose_sample
from models_ml.active.strategies import STRATEGIES, Pool
from models_ml.neural.simulation import Simulation
from models_ml.predictions import Prediction
from models_ml.settings import Settings
from tests.samples import corpus


def order(strategy, *passages, counts=(50, 50)):
    """Each passage is its text, in which the model doubts the words that start with a question mark."""
    words = [text.split() for text, *_ in passages]
    found = []
    for own, (_, *mass) in zip(words, passages, strict=True):
        doubts = [0.5 * word.startswith("?") for word in own]
        found.append(Prediction([], 2 * sum(doubts) * math.log(0.5), doubts, sum(doubts), mass or [1, 0]))
    choices = STRATEGIES[strategy](Pool(words, found, dict(zip("AB", counts, strict=True))))
    assert all(0 <= choice.score <= 1 and choice.reason for choice in choices)
    return sorted(range(len(passages)), key=lambda index: -choices[index].score)


def test_mnlp_picks_fragments_and_the_default_allows_for_cost():
    passages = ("?Lima",), ("?Ana met ?Bo in ?Oslo at noon",), ("?Cy and " + "so on " * 30 + "?Di ?Ed ?Fu",)
    assert [order(name, *passages)[0] for name in ("mnlp", "entropy", "balanced", "least-confidence")] == [0, 0, 1, 2]


def test_the_default_avoids_near_duplicates_and_seeks_rare_labels():
    assert order("balanced", ("we saw ?Lima fall",), ("they saw ?Lima fall",), ("So then it was ?Oslo",)) == [0, 2, 1]
    assert order("balanced", ("a ?b", 1, 0), ("c ?d", 0, 1), counts=(100, 2)) == [1, 0]


def test_a_sample_is_the_best_so_far_and_then_the_longest_unscored():
    assert choose_sample(6, "abcdef", "xbyzwv") == [*"abxyzw"]


def test_advice_follows_the_curve_and_keeps_quiet_without_evidence():
    steep = [Point(tokens, 100 - 40 * (tokens / 500) ** -0.4, 500) for tokens in (500, 1000, 2000)]
    advice = advise(steep, 2000)
    assert advice.go_on and advice.low < 23 * (1 - 2**-0.4) < advice.high
    assert not advise([Point(tokens, 91, 500) for tokens in (20_000, 30_000, 45_000)], 2000).go_on
    assert advise([point._replace(spans=10) for point in steep], 2000) is None


def test_the_advice_s_range_holds_the_gain_about_four_times_in_five():
    runs = [invented_run(shape, seed) for shape in SHAPES.values() for seed in range(200, 210)]
    figures = summary([case for run in runs for case in cases_of(run, held_out=False)])
    assert 72 < figures["in_range"] < 90


def test_the_range_is_wider_where_models_have_differed_more():
    def width(wobble):
        scores = [88 + wobble * (-1) ** step for step in range(6)]
        advice = advise([Point(5000 + 1500 * step, f1, 5000) for step, f1 in enumerate(scores)], 3000)
        return advice.high - advice.low

    assert width(2) > 1.5 * width(0)


def test_a_lucky_last_model_promises_less_than_an_unlucky_one():
    before = [Point(tokens, f1, 5000) for tokens, f1 in ((2000, 80), (3000, 84), (4000, 83), (5500, 86))]
    lucky, unlucky = (advise([*before, Point(7000, f1, 5000)], 3000) for f1 in (89, 83))
    assert lucky.gain < unlucky.gain


@pytest.mark.parametrize("scores", [(0, 0), (100, 100), (0, 100), (100, 0)])
@pytest.mark.parametrize("more_tokens", [0, 3000, 1e9])
def test_the_range_is_in_order_at_the_extremes(scores, more_tokens):
    advice = advise([Point(tokens, f1, 50) for tokens, f1 in zip((1, 10**7), scores, strict=True)], more_tokens)
    assert -100 <= advice.low <= advice.gain <= advice.high <= 100


def test_intervals_narrow_with_data_and_only_a_clear_loss_is_worse():
    groups = [[9, 10, 10], [6, 10, 10]]
    (low, high), (lower, higher) = f1_interval(groups * 50), f1_interval(groups * 3)
    assert lower < low < 75 < high < higher
    assert clearly_worse([[4, 10, 10]] * 6, groups * 3)
    assert not clearly_worse([[7, 10, 10]] * 6, groups * 3)


@pytest.mark.parametrize("marks", [[Mark(0, 100)], [Mark(10, 0, [0, 0]), Mark(12_000, 91.5, [88, 94])]])
def test_a_curve_stays_inside_its_picture(marks):
    dots = ElementTree.fromstring(curve_svg(marks, "tokens")).findall(".//{*}circle")
    assert [0 < float(dot.get("cx")) < 420 and 0 < float(dot.get("cy")) < 220 for dot in dots] == [True] * len(marks)


@pytest.mark.parametrize("strategy", ["balanced", "random", "bald"])
def test_a_simulation_ends_as_near_its_budget_as_it_can(strategy):
    settings = Settings(encoder="none", epochs=6, hidden_size=12, learning_rate=0.02)
    rounds = list(Simulation(corpus(30), corpus(5, 1), settings, strategy).run(400))
    assert (rounds[0]["passages"], 395 < rounds[-1]["tokens"] <= 400, rounds[-1]["f1"] > 80) == (20, True, True)
    assert all(a["tokens"] < b["tokens"] and a["corrections"] <= b["corrections"] for a, b in pairwise(rounds))
