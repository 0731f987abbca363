"""A learning curve as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from models_ml.wording import gettext as _

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 420, 220, 34, 22, 10, 40


class Mark(NamedTuple):
    x: float
    f1: float
    interval: Sequence[float] | None = None


def _step(extent: float) -> float:
    """A round distance that cuts `extent` into five parts or fewer."""
    power = 10.0 ** math.floor(math.log10(extent / 5))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power * 5 >= extent)


def curve_svg(marks: Sequence[Mark], unit: str) -> str:
    """It holds numbers and `unit` alone, so it is safe in a page. It takes the colours of the text around it."""
    values = [value for mark in marks for value in (mark.f1, *(mark.interval or ()))]
    right = max(max(mark.x for mark in marks), 1e-3)
    rise = _step(max(5, max(values) - min(values)))
    low, high = min(100 - rise, min(values) // rise * rise), min(100, (max(values) // rise + 1) * rise)

    def x(value: float) -> float:
        return round(LEFT + value / right * (WIDTH - LEFT - RIGHT), 1)

    def y(value: float) -> float:
        return round(TOP + (high - value) / (high - low) * (HEIGHT - TOP - BOTTOM), 1)

    def points(pairs: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{x(a)},{y(b)}" for a, b in pairs)

    parts = []
    for tick in (low + rise * index for index in range(round((high - low) / rise) + 1)):
        parts.append(f'<path d="M{LEFT} {y(tick)}H{WIDTH - RIGHT}" stroke="currentColor" opacity=".15"/>')
        parts.append(f'<text x="{LEFT - 6}" y="{y(tick) + 4}" text-anchor="end">{tick:g}</text>')
    for tick in (_step(right) * index for index in range(int(right / _step(right)) + 1)):
        parts.append(f'<text x="{x(tick)}" y="{HEIGHT - BOTTOM + 16}" text-anchor="middle">{tick:,.7g}</text>')
    parts.append(f'<text x="{x(right / 2)}" y="{HEIGHT - 5}" text-anchor="middle">{unit}</text>')
    ranged = [(mark.x, mark.interval) for mark in marks if mark.interval]
    band = [(at, ends[0]) for at, ends in ranged] + [(at, ends[1]) for at, ends in reversed(ranged)]
    line = points([(mark.x, mark.f1) for mark in marks])
    parts.append(f'<g class="curve"><polygon points="{points(band)}" opacity=".15"/>')
    parts.append(f'<polyline points="{line}" fill="none" stroke="currentColor" stroke-width="2"/>')
    parts += (f'<circle cx="{x(mark.x)}" cy="{y(mark.f1)}" r="3"/>' for mark in marks)
    title = _("F1 by {unit}").format(unit=unit)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" fill="currentColor" font-size="11" '
        f'font-family="sans-serif" role="img" aria-label="{title}">{"".join(parts)}</g></svg>'
    )
