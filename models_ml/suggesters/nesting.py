"""Suggested spans that lie inside others. Overlapping suggestions are rivals, unless their source meant them to nest."""

from collections.abc import Iterable, Sequence

from models_ml.records import Range, Span, contains, overlaps


def inner_ranges(spans: Sequence[Span]) -> set[Range]:
    """Of the spans that lie inside a longer one."""
    inner, reached = set(), 0
    for start, end in sorted({span.range for span in spans}, key=lambda place: (place[0], -place[1])):
        if end <= reached:
            inner.add((start, end))
        reached = max(reached, end)
    return inner


def nests_among(place: Range, taken: Iterable[Range]) -> bool:
    """Whether it neither crosses any of those nor has the borders of one."""
    return all(
        other != place and (contains(other, place) or contains(place, other))
        for other in taken
        if overlaps(other, place)
    )
