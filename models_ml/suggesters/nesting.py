"""Suggested spans that lie inside others. Those that overlap are rivals, unless their source meant them to nest."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from models_ml.records import Range, Span, contains


def inner_ranges(spans: Sequence[Span]) -> set[Range]:
    """Of the spans that lie inside a longer one."""
    inner, reached = set(), 0
    for start, end in sorted({span.range for span in spans}, key=lambda place: (place[0], -place[1])):
        if end <= reached:
            inner.add((start, end))
        reached = max(reached, end)
    return inner


class Nest:
    """Ranges that are taken, among which inner ones may still find room."""

    def __init__(self, taken: Iterable[Range]) -> None:
        self._taken = set(taken)
        self._borders = sorted((border, place) for place in self._taken for border in place)

    def admits(self, place: Range) -> bool:
        """Whether it neither crosses one nor has the borders of one. Only one with a border inside it can cross it."""
        first, last = bisect_left(self._borders, (place[0] + 1,)), bisect_left(self._borders, (place[1],))
        return place not in self._taken and all(contains(place, other) for _, other in self._borders[first:last])

    def add(self, place: Range) -> None:
        self._taken.add(place)
        for border in place:
            insort(self._borders, (border, place))
