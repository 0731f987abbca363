"""The head for attributes. It asks of each span, for every value of every attribute, whether the span has it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from models_ml.corpus import Document
from models_ml.records import Range, Span
from models_ml.scheme import Attribute
from models_ml.structure.classifier import NO, UNKNOWN, YES, Examples
from models_ml.structure.features import Features, bag, plain
from models_ml.structure.gold import gold_value
from models_ml.structure.head import Head, Lesson, rounded
from models_ml.structure.stretches import Excerpt, Mark, Stretch, after, before

FURTHEST = 30  # words on each side of a span that are read


class SpanAttributes(Head[Mark]):
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = attributes

    def _marks(self, stretch: Stretch) -> list[Mark]:
        return [mark for mark in stretch.marks if any(one.applies_to(mark.label) for one in self.attributes)]

    def lessons(self, document: Document, gold: Sequence[Excerpt]) -> Iterator[Lesson[Mark]]:
        for excerpt in gold:
            stretch = Stretch(document, [excerpt])
            if marks := self._marks(stretch):
                yield Lesson(stretch, marks, np.array([self._answers(document, mark) for mark in marks], np.int8))

    def _answers(self, document: Document, mark: Mark) -> list[int]:
        answers = []
        for attribute in self.attributes:
            right = gold_value(mark.span, attribute, document.passages[mark.passage])
            answers += [UNKNOWN if right is None else YES if value == right else NO for value in attribute.values]
        return answers

    def asked(self, stretch: Stretch, candidate: Mark) -> Sequence[bool]:
        return [attribute.applies_to(candidate.label) for attribute in self.attributes for _ in attribute.values]

    def describe(self, stretch: Stretch, candidates: Sequence[Mark]) -> Examples:
        features = [_features(stretch, mark) for mark in candidates]
        return Examples(features, stretch.pooled([_ranges(mark) for mark in candidates]))

    def predict(self, document: Document, excerpt: Excerpt) -> tuple[list[Span], float]:
        """The excerpt's spans with their attributes, and the expected number of those that are wrong."""
        stretch = Stretch(document, [excerpt])
        if not (marks := self._marks(stretch)):
            return list(excerpt.spans), 0.0
        chances = self.chances(stretch, marks).tolist()
        decided = {id(mark.span): self._decided(mark, row) for mark, row in zip(marks, chances, strict=True)}
        doubt = sum(1 - confidence for span in decided.values() for _, confidence in span.attribute_confidences)
        return [decided.get(id(span), span) for span in excerpt.spans], doubt

    def _decided(self, mark: Mark, chances: Sequence[float]) -> Span:
        """A flag that is false has a confidence, and is not among the attributes."""
        values, confidences, start = dict(mark.span.attributes), {}, 0
        for attribute in self.attributes:
            shares = chances[start : start + len(attribute.values)]
            start += len(shares)
            if attribute.applies_to(mark.label):
                values.pop(attribute.name, None)
                if value := attribute.values[shares.index(max(shares))]:
                    values[attribute.name] = value
                confidences[attribute.name] = rounded(max(shares) / sum(shares))
        attributes = tuple(sorted(values.items()))
        return replace(mark.span, attributes=attributes, attribute_confidences=tuple(sorted(confidences.items())))


def _ranges(mark: Mark) -> list[Range]:
    return [(mark.start, mark.end), before(mark, 3), before(mark, FURTHEST), after(mark, 3), after(mark, FURTHEST)]


def _features(stretch: Stretch, mark: Mark) -> Features:
    """A cue may stand right by the span, or govern it from afar, so words are taken from windows of several sizes."""
    words = stretch.words
    features = plain(
        f"label {mark.label}",
        f"follows {stretch.word(mark.start - 1, mark.bounds)}",
        f"precedes {stretch.word(mark.end, mark.bounds)}",
    )
    features |= bag("has", words[mark.start : mark.end][:FURTHEST])
    for size in (4, 10, FURTHEST):
        features |= bag(f"within {size} before", words[slice(*before(mark, size))])
        features |= bag(f"within {size} after", words[slice(*after(mark, size))])
    return features
