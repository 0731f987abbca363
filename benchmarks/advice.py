"""The advice to go on or stop, checked against learning curves.

A curve's own scores, on a whole split, say what an hour truly added. The advice is given twice: from those scores, and
from the far noisier ones that a project would have, on a held-out tenth of its work.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from benchmarks.data import mean
from models_ml.active.advice import WORTHWHILE, Advice, Point, advise
from models_ml.active.rounds import FIRST_MODEL, next_training
from models_ml.scores import measures

HOUR = 3000  # tokens, at about 200 passages
HELD_OUT = 0.1  # of a project's work
PROJECTS = 5  # imagined for each curve, each with held-out passages of its own
_BLOCK = 10  # neighbours that are held out together
Counts = tuple[int, int, int]  # of spans: correct, predicted and gold


class HeldOut:
    """The passages that several projects would hold out, taken from a split. Each project's grow with its work."""

    def __init__(self, sizes: Sequence[int], seed: int) -> None:
        blocks = [range(start, min(len(sizes), start + _BLOCK)) for start in range(0, len(sizes), _BLOCK)]
        random.Random(seed).shuffle(blocks)
        self._sizes = sizes
        self._orders = [list(chain.from_iterable(blocks[first::PROJECTS])) for first in range(PROJECTS)]

    def scores(self, labelled_tokens: int, count: Callable[[list[int]], Iterable[Counts]]) -> list[tuple[float, int]]:
        """Each project's F1 and number of spans. `count` scores the model on the passages of those indices."""
        scores = []
        for order in self._orders:
            before = accumulate((self._sizes[index] for index in order), initial=0)
            wanted = labelled_tokens * HELD_OUT / (1 - HELD_OUT)
            passages = sorted(index for index, tokens in zip(order, before, strict=False) if tokens < wanted)
            correct, predicted, gold = map(sum, zip(*count(passages), strict=True))
            scores.append((measures(correct, predicted, gold)["f1"], gold))
        return scores


class Case(NamedTuple):
    advice: Advice
    gain: float  # the true one


def cases_of(run: dict[str, Any], held_out: bool, more_tokens: int = HOUR) -> Iterator[Case]:
    """One for each round that the curve outlasts by `more_tokens`, and with `held_out` for each project."""
    rounds = run["rounds"]
    tokens, scores = [one["tokens"] for one in rounds], [one["f1"] for one in rounds]
    seen = (
        zip(*(one.get("held_out", ()) for one in rounds), strict=True)
        if held_out
        else [[(f1, run["spans"]) for f1 in scores]]
    )
    for project in seen:
        curve = [Point(size, f1, spans) for size, (f1, spans) in zip(tokens, project, strict=True)]
        for last, size in enumerate(tokens):
            if size + more_tokens <= tokens[-1] and (advice := advise(curve[: last + 1], more_tokens)):
                yield Case(advice, float(np.interp(size + more_tokens, tokens, scores)) - scores[last])


def summary(cases: Sequence[Case]) -> dict[str, float]:
    """In percent of the cases, and in points of F1."""

    def share(is_so: Callable[[Advice, float], bool]) -> float:
        return mean([100.0 * is_so(*case) for case in cases])

    return {
        "cases": len(cases),
        "in_range": share(lambda advice, gain: advice.low <= gain <= advice.high),
        "below": share(lambda advice, gain: gain < advice.low),
        "above": share(lambda advice, gain: gain > advice.high),
        "right": share(lambda advice, gain: advice.go_on == (gain >= WORTHWHILE)),
        "going_on_paid": share(lambda _, gain: gain >= WORTHWHILE),
        "median_width": float(np.median([case.advice.high - case.advice.low for case in cases])),
        "median_gain": float(np.median([case.gain for case in cases])),
        "median_error": float(np.median([abs(case.advice.gain - case.gain) for case in cases])),
    }


class Shape(NamedTuple):
    """Of an invented curve. The scores resemble the default encoder's, whose curves flatten far sooner than a CRF's."""

    f1_by_tokens: dict[int, float]
    passage_tokens: int
    span_tokens: int  # for each span
    spans: int  # in the whole split


SHAPES = {
    "news": Shape({200: 66, 600: 80, 1500: 86.5, 3000: 89.3, 6500: 91, 10_000: 91.4, 20_000: 92.1}, 11, 9, 5600),
    "abstracts": Shape({400: 28, 1000: 45, 2000: 58, 4000: 69, 8000: 76, 10_000: 77, 20_000: 79}, 22, 26, 960),
}


def invented_run(shape: Shape, seed: int) -> dict[str, Any]:
    """As a line of `curves`. It follows no formula: each seed shifts the shape, bends it, and has its own noise."""
    chance = np.random.default_rng(seed)
    passages = [FIRST_MODEL]
    while passages[-1] * shape.passage_tokens < max(shape.f1_by_tokens) * 0.8:
        passages.append(passages[-1] + next_training(passages[-1]))
    tokens = np.array(passages) * shape.passage_tokens
    known = np.array(list(shape.f1_by_tokens.values()))
    odds = np.interp(np.log(tokens), np.log(list(shape.f1_by_tokens)), np.log(known / (100 - known)))
    odds = odds + chance.normal(0, 0.3) + np.cumsum(chance.normal(0, 0.02, len(tokens)))
    luck = chance.uniform(0.06, 0.25) * (1000 / tokens) ** chance.uniform(0.25, 0.5)
    shares = 1 / (1 + np.exp(-odds - chance.normal(0, luck)))
    held_out = (tokens * HELD_OUT / (1 - HELD_OUT) / shape.span_tokens).astype(int) + 1
    # Each span has a difficulty, which is mostly the same for every model.
    difficulty = chance.normal(size=(PROJECTS, held_out[-1]))
    rounds = []
    for size, share, spans in zip(tokens.tolist(), shares.tolist(), held_out.tolist(), strict=True):
        now = 0.9 * difficulty[:, :spans] + 0.19**0.5 * chance.normal(size=(PROJECTS, spans))
        scores = 100 * (now < NormalDist().inv_cdf(share)).mean(1)
        rounds.append({"tokens": size, "f1": 100 * share, "held_out": [(f1, spans) for f1 in scores.tolist()]})
    return {"seed": seed, "spans": shape.spans, "rounds": rounds}
