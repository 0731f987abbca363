"""The head for relations between two spans, in one passage or in passages near each other."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from models_ml.corpus import Document
from models_ml.records import Relation
from models_ml.scheme import RelationType
from models_ml.structure.classifier import Examples
from models_ml.structure.gold import gold_spans, key_of, span_links
from models_ml.structure.head import Head, Lesson, rounded
from models_ml.structure.pair_features import pair_features, pair_ranges
from models_ml.structure.questions import Questions, is_outdone
from models_ml.structure.stretches import Excerpt, Mark, Stretch

MOST_PARTNERS = 20  # a span is paired with so many of the later ones that a type allows
FURTHEST = 100  # spans ahead, among which those are looked for
LONGEST_REACH = 3  # passages ahead
COMMON = 0.98  # of the relations, the share that the reach is to take in
NEGLIGIBLE = 0.001

MarkPair = tuple[int, int]  # numbers in a stretch's marks, the earlier first


class Decision(NamedTuple):
    passages: tuple[int, int]  # of its head and its tail
    relation: Relation | None  # None if it is too unlikely to suggest
    doubt: float  # the chance that this is the wrong decision


class SpanRelations(Head[MarkPair]):
    def __init__(self, types: Sequence[RelationType], reach: int) -> None:
        self.reach, self._questions = reach, Questions(types)

    def stretches(self, document: Document, excerpts: Sequence[Excerpt]) -> Iterator[tuple[Stretch, list[MarkPair]]]:
        """Each excerpt with those within its reach, and the pairs that begin in it."""
        for at, excerpt in enumerate(excerpts):
            near = [one for one in excerpts[at : at + self.reach + 1] if one.number - excerpt.number <= self.reach]
            stretch = Stretch(document, near)
            if pairs := list(self._pairs(stretch.marks, excerpt.number)):
                yield stretch, pairs

    def _pairs(self, marks: Sequence[Mark], passage: int) -> Iterator[MarkPair]:
        for first, mark in enumerate(marks):
            if mark.passage == passage:
                ahead = range(first + 1, min(len(marks), first + 1 + FURTHEST))
                fitting = (second for second in ahead if any(self._questions.fitting(mark.label, marks[second].label)))
                yield from ((first, second) for second in islice(fitting, MOST_PARTNERS))

    def lessons(self, document: Document, gold: Sequence[Excerpt]) -> Iterator[Lesson[MarkPair]]:
        if document.relations is None:
            return
        links = span_links(document.relations, gold_spans(document))
        for stretch, pairs in self.stretches(document, gold):
            answers = []
            for first, second in ((stretch.marks[first], stretch.marks[second]) for first, second in pairs):
                unknown = document.passages[first.passage].unknown_relations
                unknown |= document.passages[second.passage].unknown_relations
                ends = key_of(first.span), key_of(second.span)
                answers.append(self._questions.answers(ends, (first.label, second.label), links, unknown))
            yield Lesson(stretch, pairs, np.array(answers, np.int8))

    def asked(self, stretch: Stretch, candidate: MarkPair) -> Sequence[bool]:
        first, second = candidate
        return self._questions.fitting(stretch.marks[first].label, stretch.marks[second].label)

    def describe(self, stretch: Stretch, candidates: Sequence[MarkPair]) -> Examples:
        ranges = [pair_ranges(stretch.marks[first], stretch.marks[second]) for first, second in candidates]
        return Examples([pair_features(stretch, *pair) for pair in candidates], stretch.pooled(ranges))

    def predict(self, document: Document, excerpts: Sequence[Excerpt]) -> Iterator[Decision]:
        """A relation is no surer than its spans."""
        for stretch, pairs in self.stretches(document, excerpts):
            marks, chances = stretch.marks, self.chances(stretch, pairs)
            sharing, outdone = Counter(mark.span.range for mark in marks), is_outdone(chances)
            for row, column in np.argwhere(chances > NEGLIGIBLE).tolist():
                (first, second), (kind, backwards) = pairs[row], self._questions.all[column]
                head, tail = (marks[second], marks[first]) if backwards else (marks[first], marks[second])
                confidence = float(chances[row, column]) * _sureness(head) * _sureness(tail)
                if confidence < self.threshold or outdone[row, column]:
                    yield Decision((head.passage, tail.passage), None, confidence)
                    continue
                head_label, tail_label = (end.label if sharing[end.span.range] > 1 else None for end in (head, tail))
                ends = head.span.range, tail.span.range
                relation = Relation(*ends, kind.name, head_label, tail_label, rounded(confidence))
                yield Decision((head.passage, tail.passage), relation, 1 - confidence)


def _sureness(mark: Mark) -> float:
    return 1.0 if mark.span.confidence is None else mark.span.confidence


def reach_of(documents: Sequence[Document], types: Sequence[RelationType]) -> int:
    """How many passages apart the ends of nearly all their relations are."""
    names = {kind.name for kind in types}
    distances = []
    for document in documents:
        starts = [passage.range[0] for passage in document.passages]
        for head, tail, name in span_links(document.relations or (), gold_spans(document)):
            if name in names:
                distances.append(abs(bisect_right(starts, head.range[0]) - bisect_right(starts, tail.range[0])))
    return min(LONGEST_REACH, int(np.quantile(distances, COMMON, method="higher")))
