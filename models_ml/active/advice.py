"""Whether more labelling still pays, from the learning curve so far."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

WORTHWHILE = 1.0  # points of F1
# The error, 100 - F1, falls about as a power of the labelled tokens. The exponent starts from what is usual.
USUAL_EXPONENT, USUAL_SPREAD = 0.3, 0.12
FEWEST_SPANS = 50  # held out; with fewer there is too little to tell
_RECENT = 6  # points
_Z = 1.645  # for a range of nine in ten


class Point(NamedTuple):
    tokens: int
    f1: float
    spans: int  # that it was scored on


class Advice(NamedTuple):
    gain: float
    low: float
    high: float

    @property
    def go_on(self) -> bool:
        return self.gain >= WORTHWHILE


def advise(curve: Sequence[Point], more_tokens: float) -> Advice | None:
    """The F1 that `more_tokens` should add, or None if there is too little to tell."""
    points = [point for point in curve if point.spans >= FEWEST_SPANS and point.tokens][-_RECENT:]
    if len(points) < 2:
        return None
    xs, errors = [math.log(point.tokens) for point in points], [max(0.5, 100 - point.f1) for point in points]
    ys = list(map(math.log, errors))
    # A score's noise, on the log scale: from sampling the held-out spans, and from the training itself.
    noise = 1 / fmean(point.spans * error / 100 for point, error in zip(points, errors, strict=True)) + 0.06**2
    middle, level = fmean(xs), fmean(ys)
    certainty = sum((x - middle) ** 2 for x in xs) / noise + USUAL_SPREAD**-2
    evidence = -sum((x - middle) * (y - level) for x, y in zip(xs, ys, strict=True)) / noise
    exponent = max(0.0, (evidence + USUAL_EXPONENT / USUAL_SPREAD**2) / certainty)
    growth = math.log1p(more_tokens / points[-1].tokens)
    # The curve flattens in ways that its past does not show, and each model is a little lucky or unlucky.
    doubt = _Z * math.sqrt(growth**2 * (1 / certainty + 0.08**2) + 2 * 0.03**2)
    falls = (exponent * growth + shift for shift in (0, -doubt, doubt))
    return Advice(*(round(-errors[-1] * math.expm1(-fall), 1) for fall in falls))
