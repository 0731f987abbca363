"""A source's relations and attributes, carried over to the spans that are shown in the place of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from models_ml.records import Range, Relation, Span, overlaps
from models_ml.scheme import RelationType


class Heirs:
    """For each span that a source offered, the shown span that stands for it."""

    def __init__(self, offered: Sequence[Span], shown: Sequence[Span]) -> None:
        self._offered, self._shown = _by_range(offered), _by_range([span for span in shown if span.label])

    def of(self, place: Range, label: str | None = None) -> Span | None:
        """The one with its borders; or else the one that shares most of it, and is none of the source's other spans."""
        if same := self._shown.get(place):
            label = label or next((span.label for span in self._offered.get(place, ())), None)
            return next((span for span in same if span.label == label), same[0])
        rivals = [other for other in self._shown if overlaps(other, place) and other not in self._offered]
        return self._shown[max(rivals, key=lambda other: _likeness(other, place))][0] if rivals else None

    def with_attributes(self) -> Iterator[tuple[Span, Span]]:
        """Each offered span that has attributes, with its heir."""
        for span in (span for spans in self._offered.values() for span in spans):
            if span.attributes and (heir := self.of(span.range, span.label)):
                yield span, heir

    def of_ends(self, relation: Relation, kind: RelationType) -> tuple[Span, Span] | None:
        """None if an end has no heir, if both have the same, or if the type does not allow the heirs' labels."""
        if isinstance(relation.head, str) or isinstance(relation.tail, str):
            return None
        head, tail = self.of(relation.head, relation.head_label), self.of(relation.tail, relation.tail_label)
        if head is None or tail is None or head is tail or not kind.fits(head.label or "", tail.label or ""):
            return None
        return (head, tail) if kind.directed or head.range <= tail.range else (tail, head)

    def joining(self, relation: Relation, head: Span, tail: Span) -> Relation:
        """The relation between these shown spans."""
        head_label, tail_label = (span.label if len(self._shown[span.range]) > 1 else None for span in (head, tail))
        return replace(relation, head=head.range, tail=tail.range, head_label=head_label, tail_label=tail_label)


def _by_range(spans: Sequence[Span]) -> dict[Range, list[Span]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.range].append(span)
    return dict(grouped)


def _likeness(one: Range, other: Range) -> float:
    """What they share, as a part of what either covers."""
    return (min(one[1], other[1]) - max(one[0], other[0])) / (max(one[1], other[1]) - min(one[0], other[0]))
