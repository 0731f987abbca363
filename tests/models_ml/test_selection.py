import random
import sys

import pytest

from benchmarks.ranking import ALIKE, pool_of
from models_ml.active.selection import PATTERN_DISCOUNT, REPEAT_DISCOUNT, Candidate, greedy_gains
from models_ml.active.strategies import balanced


def calls_to_rank(pool):
    """Of Python's functions and of C's alike."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event.endswith("call")

    before = sys.getprofile()
    sys.setprofile(count)
    try:
        balanced(pool)
    finally:
        sys.setprofile(before)
    return calls


@pytest.mark.parametrize("kind", ALIKE)
def test_ten_times_the_passages_take_about_ten_times_the_work(kind):
    chance = random.Random(0)
    few, many = (calls_to_rank(pool_of([ALIKE[kind](chance) for _ in range(size)], chance)) for size in (80, 800))
    assert many < 15 * few


def test_the_gains_are_those_of_a_plain_greedy_search():
    chance = random.Random(0)
    candidates = [
        Candidate(chance.random() / 5, [(phrase, chance.random()) for phrase in chance.sample(range(60), 2)], 1, shape)
        for shape in chance.choices("abcdef", k=80)
    ]
    worths, novelty, expected = [1.0] * 60, dict.fromkeys("abcdef", 1.0), {}
    while len(expected) < len(candidates):
        waiting = ((index, one) for index, one in enumerate(candidates) if index not in expected)
        gain, best = max((one.value(worths) * novelty[one.shape], index) for index, one in waiting)
        expected[best] = gain
        novelty[candidates[best].shape] *= PATTERN_DISCOUNT
        for phrase, share in candidates[best].shared:
            worths[phrase] *= REPEAT_DISCOUNT ** min(1, 4 * share)
    assert dict(enumerate(greedy_gains(candidates, [1.0] * 60))) == pytest.approx(expected)


def test_copies_sink_one_after_another_however_many_there_are():
    copy, other = Candidate(0, [(0, 1)], 1, "a"), Candidate(0.1, [], 1, "b")
    *copies, gain = greedy_gains([copy] * 50 + [other], [1.0])
    expected = [(REPEAT_DISCOUNT * PATTERN_DISCOUNT) ** earlier for earlier in range(50)]
    assert (sorted(copies, reverse=True), gain) == (pytest.approx(expected, rel=1e-9, abs=0), 0.1)
