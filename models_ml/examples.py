"""Examples as tests: where some work differs from one, on the example's own text and on the same words elsewhere.

An example says that its text is labelled just so. A counter-example has one span, which must not be given; if that has
no label, no span may lie within it. Only what both sides looked for is compared.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ahocorasick_rs import AhoCorasick

from models_ml.content import Content
from models_ml.records import Range, Relation, Span, contains, overlaps
from models_ml.relations import labels_by_range, may_fit
from models_ml.text import tokenize

Fault = Literal["missing", "extra", "label", "borders", "forbidden", "attribute", "missing-relation", "extra-relation"]
SHORTEST_WORDS = 2  # characters. One letter or Han character recurs everywhere, with every meaning


class Difference(NamedTuple):
    fault: Fault
    range: Range
    expected: str | bool | None = None  # a label or, for an attribute, a value
    given: str | bool | None = None
    name: str = ""  # of the attribute or the relation type
    other: Range | None = None  # a relation's tail, or the span that has other borders


@dataclass(frozen=True)
class Case:
    """An example or a counter-example. Its text begins where its content's coverage does."""

    id: int
    text: str
    content: Content
    is_counter: bool = False

    @property
    def range(self) -> Range:
        return self.content.extent

    @property
    def labels(self) -> frozenset[str]:
        """Those that there were to choose from."""
        return self.content.coverage[0].labels

    def words(self, place: Range) -> str:
        start = self.range[0]
        return self.text[max(0, place[0] - start) : place[1] - start]

    def moved_to(self, start: int) -> "Case":
        """As it would be of the same text, if that began there."""
        content, distance = self.content, start - self.range[0]

        def moved(place: Range) -> Range:
            return place[0] + distance, place[1] + distance

        spans = (replace(span, start=span.start + distance, end=span.end + distance) for span in content.spans)
        coverage = (reviewed._replace(range=moved(reviewed.range)) for reviewed in content.coverage)
        relations = (replace(one, head=moved(one.ranges[0]), tail=moved(one.ranges[1])) for one in content.relations)
        whole = Content.of(spans, (), coverage).with_relations(relations, map(moved, content.relation_coverage))
        return replace(self, content=whole)

    def differences(self, work: Content) -> list[Difference]:
        if self.is_counter:
            return list(self._forbidden_in(work))
        return [*self._of_spans(work), *self._of_attributes(work), *self._of_relations(work)]

    def _forbidden_in(self, work: Content) -> Iterator[Difference]:
        (wrong,) = self.content.spans
        for span in work.spans:
            if wrong.label:
                is_wrong = (span.range, span.label) == (wrong.range, wrong.label)
            else:
                is_wrong = span.label in self.labels and contains(wrong.range, span.range)
            if is_wrong:
                yield Difference("forbidden", span.range, given=span.label)

    def _of_spans(self, work: Content) -> Iterator[Difference]:
        """A span that is wrong in its label or its borders is one difference, and not one too many and one too few."""
        expected = {(span.range, span.label) for span in self.content.spans}
        given = {(span.range, span.label) for span in work.spans}
        extra = [
            span
            for span in work.spans
            if (span.range, span.label) not in expected
            and span.label in self.labels
            and overlaps(self.range, span.range)
        ]
        for span in (span for span in self.content.spans if (span.range, span.label) not in given):
            if rival := next((one for one in extra if one.range == span.range), None):
                yield Difference("label", span.range, span.label, rival.label)
            elif rival := next((one for one in extra if _is_miscut(one, span)), None):
                yield Difference("borders", span.range, span.label, rival.label, other=rival.range)
            elif _looked_for(work, span.range, span.label):
                yield Difference("missing", span.range, span.label)
            if rival:
                extra.remove(rival)
        yield from (Difference("extra", span.range, given=span.label) for span in extra)

    def _of_attributes(self, work: Content) -> Iterator[Difference]:
        given = {(span.range, span.label): span for span in work.spans}
        for span in self.content.spans:
            twin = given.get((span.range, span.label))
            values = work.values_of(twin) if twin else {}
            for name, value in self.content.values_of(span).items():
                if values.get(name, value) != value:
                    yield Difference("attribute", span.range, value, values[name], name)

    def _of_relations(self, work: Content) -> Iterator[Difference]:
        """Between the spans that both have."""
        own, others = labels_by_range(self.content.spans), labels_by_range(work.spans)
        shared = {place: labels for place, labels in own.items() if labels == others.get(place)}

        def is_comparable(relation: Relation) -> bool:
            if relation.head not in shared or relation.tail not in shared:
                return False
            asked = (side.looked_for(relation.label, end[0]) for side in sides for end in relation.ranges)
            return all(kind and may_fit(kind, relation, shared) for kind in asked)

        sides = self.content, work
        expected, given = (
            {(one.ranges[0], one.ranges[1], one.label) for one in side.relations if is_comparable(one)}
            for side in sides
        )
        for head, tail, name in sorted(expected - given):
            yield Difference("missing-relation", head, name=name, other=tail)
        for head, tail, name in sorted(given - expected):
            yield Difference("extra-relation", head, name=name, other=tail)


def clashing(cases: Sequence[Case]) -> set[int]:
    """The ids of those that no work could satisfy together with another. They are all of one document."""
    ids: set[int] = set()
    places = [case.range for case in cases]
    for example in (case for case in cases if not case.is_counter):
        start, end = example.range
        for other, place in zip(cases, places, strict=True):
            if place[0] < end and start < place[1] and other is not example and other.differences(example.content):
                ids.update((example.id, other.id))
    return ids


def _is_miscut(given: Span, expected: Span) -> bool:
    return given.label == expected.label and overlaps(given.range, expected.range)


def _looked_for(work: Content, place: Range, label: str | None) -> bool:
    return any(label in reviewed.labels and contains(reviewed.range, place) for reviewed in work.coverage)


class Wordings:
    """What the examples say of their spans' words. It holds elsewhere only as far as no example says otherwise."""

    def __init__(self, cases: Sequence[Case], general: Iterable[Case]) -> None:
        """Of all the `cases`, only the `general` ones are looked for."""
        self._rules: dict[str, dict[tuple[bool, str | None], Case]] = defaultdict(dict)
        for case in general:
            for span in case.content.spans:
                if len(words := case.words(span.range)) >= SHORTEST_WORDS:
                    self._rules[words].setdefault((case.is_counter, span.label), case)
        self._words = list(self._rules)
        self._automaton = AhoCorasick(self._words) if self._words else None
        # The labels that some example gives the words. None is among them if one leaves the words unlabelled.
        self._allowed: dict[str, set[str | None]] = defaultdict(set)
        for case in cases:
            self._learn(case)

    def _learn(self, case: Case) -> None:
        if case.is_counter:
            if (wrong := case.content.spans[0]).label is None:
                self._allowed[case.words(wrong.range)].add(None)
            return
        for span in case.content.spans:
            self._allowed[case.words(span.range)].add(span.label)
        for words, place in self.places_in(case.text, case.range[0]):
            if not any(overlaps(span.range, place) for span in case.content.spans):
                self._allowed[words].add(None)

    def may_be_in(self, text: str) -> bool:
        return bool(self._automaton and self._automaton.find_matches_as_indexes(text))

    def places_in(
        self, text: str, start: int, tokens: Sequence[Sequence[int]] | None = None
    ) -> list[tuple[str, Range]]:
        """Where the very words stand as whole tokens. The text begins at the offset `start` of its document."""
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True) if self._automaton else []
        if not matches:
            return []
        tokens = tokens or [(start + first, start + last) for first, last in tokenize(text)]
        firsts, lasts = {token[0] for token in tokens}, {token[1] for token in tokens}
        places = ((self._words[index], (start + first, start + last)) for index, first, last in matches)
        return [(words, place) for words, place in places if place[0] in firsts and place[1] in lasts]

    def difference_at(self, words: str, place: Range, work: Content) -> tuple[Case, Difference] | None:
        """With the first example that says otherwise."""
        allowed = self._allowed[words]
        here = {span.label for span in work.spans if span.range == place}
        for (is_counter, label), case in self._rules[words].items():
            unexplained = sorted(case.labels.intersection(here - allowed))
            if is_counter:
                if wrong := [given for given in unexplained if label in (None, given)]:
                    return case, Difference("forbidden", place, given=wrong[0])
            elif unexplained and here.isdisjoint(allowed):
                return case, Difference("label", place, label, unexplained[0])
            elif not here and None not in allowed and (difference := _unlabelled(place, label, work)):
                return case, difference
        return None


def _unlabelled(place: Range, label: str | None, work: Content) -> Difference | None:
    """Words that are part of another name, as "York" is of "New York", are not that name left out."""
    touching = [span for span in work.spans if overlaps(span.range, place)]
    if not _looked_for(work, place, label) or not all(contains(place, span.range) for span in touching):
        return None
    if miscut := next((span for span in touching if span.label == label), None):
        return Difference("borders", place, label, label, other=miscut.range)
    return Difference("missing", place, label)
