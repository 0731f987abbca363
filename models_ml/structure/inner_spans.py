"""The head for spans inside spans. It asks of each run of tokens in an outermost span whether it has each label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_ml.corpus import Document
from models_ml.records import Range, Span, contains, overlaps
from models_ml.structure.classifier import NO, UNKNOWN, YES, Examples
from models_ml.structure.features import Features, bag, bucket, plain, shape
from models_ml.structure.habits import Habits, count_habits
from models_ml.structure.head import BLOCK, Head, Lesson, rounded
from models_ml.structure.stretches import Excerpt, Mark, Stretch

LONGEST = 12  # tokens in an inner span
LONGEST_OUTER = 200  # tokens of an outer span that are searched


class Part(NamedTuple):
    """Of an outer span, or all of it, since one name may have two labels."""

    outer: Mark
    start: int
    end: int
    habits: Habits


class InnerSpans(Head[Part]):
    def __init__(self, labels: Sequence[str], habits: Counter[int]) -> None:
        self.labels, self.habits = labels, habits

    def lessons(self, document: Document, gold: Sequence[Excerpt]) -> Iterator[Lesson[Part]]:
        for block, excerpts in groupby(gold, key=lambda excerpt: excerpt.number // BLOCK):
            near = document.passages[block * BLOCK : (block + 1) * BLOCK]
            habits = Habits(self.habits, self.labels, without=count_habits(document, near))
            for excerpt in excerpts:
                stretch = Stretch(document, [excerpt])
                if parts := _parts(stretch, habits):
                    yield Lesson(stretch, parts, self._answers(stretch, parts))

    def _answers(self, stretch: Stretch, parts: Sequence[Part]) -> NDArray[np.int8]:
        right = {(mark.start, mark.end, mark.label) for mark in stretch.marks}
        unknown = stretch.document.passages[stretch.excerpts[0].number].unknown_labels
        is_yes = [[(part.start, part.end, label) in right for label in self.labels] for part in parts]
        is_known = np.array([self.asked(stretch, part) for part in parts]) & [one not in unknown for one in self.labels]
        return np.where(is_known, np.where(is_yes, YES, NO), UNKNOWN).astype(np.int8)

    def asked(self, stretch: Stretch, candidate: Part) -> Sequence[bool]:
        is_whole = (candidate.start, candidate.end) == (candidate.outer.start, candidate.outer.end)
        return [not (is_whole and label == candidate.outer.label) for label in self.labels]

    def describe(self, stretch: Stretch, candidates: Sequence[Part]) -> Examples:
        features = [_features(stretch, part) for part in candidates]
        return Examples(features, stretch.pooled([_ranges(part) for part in candidates]))

    def predict(self, document: Document, excerpt: Excerpt) -> tuple[list[Span], float]:
        """The spans inside the excerpt's, of which none crosses another, and the expected number of wrong decisions."""
        stretch = Stretch(document, [excerpt])
        if not (parts := _parts(stretch, Habits(self.habits, self.labels))):
            return [], 0.0
        chances = self.chances(stretch, parts)
        spans: list[Span] = []
        doubt = float(chances.sum())
        for number in np.argsort(-chances.max(1), kind="stable"):
            part, chance = parts[number], float(chances[number].max())
            if chance < self.threshold:
                break
            place = stretch.tokens[part.start][0], stretch.tokens[part.end - 1][1]
            if not any(_crosses(place, span.range) for span in spans):
                spans.append(Span(*place, self.labels[chances[number].argmax()], confidence=rounded(chance)))
                doubt += 1 - 2 * chance
        return spans, doubt


def outermost(spans: Iterable[Span]) -> tuple[list[Span], list[Span]]:
    """Those that the tagger learns, and those inside them. Any that crosses one of the first is in neither."""
    outer: list[Span] = []
    inner = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not outer or span.start >= outer[-1].end:
            outer.append(span)
        elif span.end <= outer[-1].end and (span.range, span.label) != (outer[-1].range, outer[-1].label):
            inner.append(span)
    return outer, inner


def _crosses(one: Range, other: Range) -> bool:
    return overlaps(one, other) and not contains(one, other) and not contains(other, one)


def _parts(stretch: Stretch, habits: Habits) -> list[Part]:
    outer = {id(span) for span in outermost(stretch.excerpts[0].spans)[0]}
    parts = []
    for mark in stretch.marks:
        stop = min(mark.end, mark.start + LONGEST_OUTER)
        for start in range(mark.start, stop) if id(mark.span) in outer else ():
            parts += [Part(mark, start, end, habits) for end in range(start + 1, min(stop, start + LONGEST) + 1)]
    return parts


def _ranges(part: Part) -> list[Range]:
    outer, start, end, _ = part
    return [(start, end), (start, start + 1), (end - 1, end), (outer.start, start), (end, outer.end)]


def _features(stretch: Stretch, part: Part) -> Features:
    outer, start, end, habits = part
    inside = outer.start, outer.end
    words, first, last = stretch.words[start:end], stretch.written[start], stretch.written[end - 1]
    back, ahead = stretch.word(start - 1, inside), stretch.word(end, inside)
    features = plain(
        f"outer {outer.label} {start == outer.start} {end == outer.end}",
        f"left of it {min(3, start - outer.start)}",
        f"right of it {min(3, outer.end - end)}",
        f"length {bucket(end - start)}",
        f"name {' '.join(words)}",
        f"starts with {words[0]}",
        f"ends with {words[-1]}",
        f"suffix {words[-1][-3:]}",
        f"prefix {words[0][:3]}",
        f"first shape {shape(first)}",
        f"last shape {shape(last)}",
        f"follows {back}",
        f"precedes {ahead}",
        f"follows shape {shape(stretch.written[start - 1]) if start > outer.start else ''}",
        f"precedes shape {shape(stretch.written[end]) if end < outer.end else ''}",
        f"outer ends with {stretch.words[outer.end - 1]} {end == outer.end}",
    )
    return features | bag("has", words) | habits.features(words)
