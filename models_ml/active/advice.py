"""Whether more labelling still pays, from the learning curve so far.

The odds of error, (100 - F1) / F1, are taken to fall towards a floor as a power of the labelled tokens. A few noisy
scores settle neither the floor, the power nor the noise, so every mix of them is weighed by how well it fits. The range
is for the next model that is really trained: it holds the doubt about the trend, and the luck of both models.
"""

import math
from collections.abc import Sequence
from itertools import product
from operator import truediv
from statistics import NormalDist
from typing import NamedTuple

WORTHWHILE = 1.0  # points of F1
FEWEST_SPANS = 50  # held out; with fewer there is too little to tell
COVERAGE = 0.8  # how often the range is meant to hold the gain
_RECENT = 6  # points

_POWERS = (0.5, 0.75, 1.0, 1.3)
_KNEES = (1000, 2000, 4000, 8000, 16_000, 100_000)  # the tokens at which the odds are twice their floor
# The rest are standard deviations of the log odds.
_LUCKS = (0.04, 0.08, 0.15, 0.28)  # of a training on a thousand tokens
_LUCK_POWER = 0.4  # by which that shrinks with more
_MISFIT = 0.04  # of the trend, for each factor of e in tokens from today
_DRIFT = 0.08  # the same, in the future
# Models are scored on much the same spans, and make much the same errors. This share of the variance of a score
# differs between them, and the rest moves all alike.
_UNSHARED = 0.5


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


class _Forecast(NamedTuple):
    """What one mix of power, floor and luck says, in log odds."""

    log_likelihood: float
    today: float  # the last model's, without the noise of its score
    change: float
    variance: float  # of the change


def advise(curve: Sequence[Point], more_tokens: float) -> Advice | None:
    """The F1 that `more_tokens` should add, or None if there is too little to tell."""
    points = [point for point in curve if point.spans >= FEWEST_SPANS and point.tokens][-_RECENT:]
    if len(points) < 2:
        return None
    forecasts = [_forecast(points, more_tokens, *mix) for mix in product(_POWERS, _KNEES, _LUCKS)]
    best = max(forecast.log_likelihood for forecast in forecasts)
    weights = [math.exp(forecast.log_likelihood - best) for forecast in forecasts]

    def mean(values: Sequence[float]) -> float:
        return sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)

    today, change = mean([one.today for one in forecasts]), mean([one.change for one in forecasts])
    spread = math.sqrt(mean([one.variance + (one.change - change) ** 2 for one in forecasts]))
    doubt = NormalDist().inv_cdf((1 + COVERAGE) / 2) * spread
    gains = (_f1(today + change + shift) - _f1(today) for shift in (0, doubt, -doubt))
    return Advice(*(round(gain, 1) or 0.0 for gain in gains))  # never -0.0


def _forecast(points: Sequence[Point], more_tokens: float, power: float, knee: float, luck: float) -> _Forecast:
    now = points[-1].tokens

    def trend(tokens: float) -> float:
        return math.log1p((knee / tokens) ** power)

    def luck_variance(tokens: float) -> float:
        return float(luck**2 * (1000 / tokens) ** (2 * _LUCK_POWER))

    gaps = [_log_odds(point.f1) - trend(point.tokens) for point in points]
    variances = [luck_variance(point.tokens) + _other_variance(point, now) for point in points]
    # The trend's level is fitted by weighted least squares, and integrated out of the likelihood.
    certainty = sum(1 / variance for variance in variances)
    level = sum(map(truediv, gaps, variances)) / certainty
    misfit = sum(map(truediv, ((gap - level) ** 2 for gap in gaps), variances))
    log_likelihood = -(misfit + sum(map(math.log, variances)) + math.log(certainty)) / 2
    # If the last model lies off the trend, this share of that is its own luck, which the next will not inherit.
    share = luck_variance(now) / variances[-1]
    lucky = share * (gaps[-1] - level)
    variance = luck_variance(now) * (1 - share) + share**2 / certainty
    variance += luck_variance(now + more_tokens) + (_DRIFT * math.log1p(more_tokens / now)) ** 2
    return _Forecast(
        log_likelihood, level + trend(now) + lucky, trend(now + more_tokens) - trend(now) - lucky, variance
    )


def _log_odds(f1: float) -> float:
    f1 = min(99.5, max(0.5, f1))
    return math.log((100 - f1) / f1)


def _f1(log_odds: float) -> float:
    return 100 / (1 + math.exp(log_odds))


def _other_variance(point: Point, now: int) -> float:
    """Beside its model's luck: from the few spans that it was scored on, and from lying far back on the curve."""
    right = _f1(_log_odds(point.f1)) / 100
    return _UNSHARED / (point.spans * right * (1 - right)) + (_MISFIT * math.log(now / point.tokens)) ** 2
