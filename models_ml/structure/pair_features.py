"""How two spans stand to each other in a stretch."""

from collections.abc import Sequence

from models_ml.records import Range
from models_ml.structure.features import Features, bag, bucket, plain, skeleton
from models_ml.structure.stretches import Mark, Stretch, after, before

LONGEST_GAP = 60  # of the words between two spans, those in the middle of any more are not read
NEAR_MARKS = 12  # on each side, that are counted


def words_between(stretch: Stretch, first: int, second: int) -> list[str]:
    """Between the marks with these numbers, with a placeholder for each span there."""
    words, done, stop = [], stretch.marks[first].end, stretch.marks[second].start
    for mark in stretch.marks[first + 1 : second]:
        if done <= mark.start and mark.end <= stop:
            words += [*stretch.words[done : mark.start], f"<{mark.label}>"]
            done = mark.end
    words += stretch.words[done:stop]
    return words if len(words) <= LONGEST_GAP else words[: LONGEST_GAP // 2] + words[-LONGEST_GAP // 2 :]


def pair_ranges(first: Mark, second: Mark) -> list[Range]:
    """Whose vectors are pooled: each span, what lies between, what lies on either side, and their passages."""
    return [
        (first.start, first.end),
        (second.start, second.end),
        (first.end, second.start),
        before(first, 3),
        after(second, 3),
        (first.bounds[0], second.bounds[1]),
    ]


def pair_features(stretch: Stretch, first: int, second: int) -> Features:
    marks, between = stretch.marks, words_between(stretch, first, second)
    left, right, outline = marks[first], marks[second], skeleton(between)
    earlier = [mark for mark in marks[max(0, first - NEAR_MARKS) : first] if mark.passage == left.passage]
    later = [mark for mark in marks[second + 1 : second + 1 + NEAR_MARKS] if mark.passage == right.passage]
    inside = marks[first + 1 : second]
    features = plain(
        f"labels {left.label} {right.label}",
        f"passages apart {right.passage - left.passage}",
        f"words apart {bucket(len(between))}",
        f"spans apart {min(5, len(inside))}",
        f"commas apart {min(3, between.count(','))}",
        f"spans in all {bucket(len(earlier) + len(inside) + len(later))}",
        f"overlap {left.end > right.start}",
        f"end alike {stretch.word(left.end - 1, left.bounds) == stretch.word(right.end - 1, right.bounds)}",
        f"outline {' '.join(outline)}",
        f"outline starts {' '.join(outline[:3])}",
        f"outline ends {' '.join(outline[-3:])}",
        f"span before {_neighbour(earlier[-1], left) if earlier else ''}",
        f"span after {_neighbour(later[0], right) if later else ''}",
        f"first between {_neighbour(inside[0], left) if inside else ''}",
        f"last between {_neighbour(inside[-1], right) if inside else ''}",
    )
    for side, mark in (("first", left), ("second", right)):
        features |= _words_around(stretch, side, mark)
        for where, others in (("before", earlier), ("between", inside), ("after", later)):
            features[f"rivals of the {side} {where} {_rivals(mark, others)}"] = 1.0
    if len(between) < 6:
        features[f"phrase {' '.join(between)}"] = 1.0
    return features | bag("between", between)


def _neighbour(other: Mark, mark: Mark) -> str:
    gap = max(0, other.start - mark.end, mark.start - other.end)
    return f"{other.label} {min(4, gap)}"


def _rivals(mark: Mark, others: Sequence[Mark]) -> int:
    """Spans that could take its place in the relation."""
    return min(2, sum(other.label == mark.label for other in others))


def _words_around(stretch: Stretch, side: str, mark: Mark) -> Features:
    far_back, back, ahead, far_ahead = (
        stretch.word(place, mark.bounds) for place in (mark.start - 2, mark.start - 1, mark.end, mark.end + 1)
    )
    return plain(
        f"{side} follows {back}",
        f"{side} follows {far_back} {back}",
        f"{side} precedes {ahead}",
        f"{side} precedes {ahead} {far_ahead}",
    )
