"""How relations hold on to their spans: by offsets, and by label only where spans share those."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from models_ml.records import Range, Relation, Span, overlaps
from models_ml.scheme import RelationType

End = tuple[Range, str | None]  # a span's offsets, and its label if that is needed


def span_ends(relation: Relation) -> list[End]:
    ends = (relation.head, relation.head_label), (relation.tail, relation.tail_label)
    return [(end, label) for end, label in ends if not isinstance(end, str)]


def with_end_labels(relation: Relation, label_for: Callable[[Range, str | None], str | None]) -> Relation:
    head, tail = relation.head, relation.tail
    return Relation(
        head,
        tail,
        relation.label,
        None if isinstance(head, str) else label_for(head, relation.head_label),
        None if isinstance(tail, str) else label_for(tail, relation.tail_label),
        relation.confidence,
    )


def in_order(relation: Relation) -> Relation:
    """As an undirected one is kept: its head is the earlier span or the smaller concept, and spans come first."""
    head = isinstance(relation.head, str), relation.head, relation.head_label or ""
    tail = isinstance(relation.tail, str), relation.tail, relation.tail_label or ""
    if head <= tail:
        return relation
    return Relation(
        relation.tail, relation.head, relation.label, relation.tail_label, relation.head_label, relation.confidence
    )


def end_labels(relations: Iterable[Relation]) -> set[str]:
    return {label for relation in relations for _, label in span_ends(relation) if label}


def renamed(relations: Iterable[Relation], names: Mapping[str, str]) -> list[Relation]:
    """With their ends' labels under new names. One that needs a label which `names` lacks is left out."""
    return [
        with_end_labels(relation, lambda _, label: label and names[label])
        for relation in relations
        if all(label is None or label in names for _, label in span_ends(relation))
    ]


def attached(relations: Iterable[Relation], spans: Iterable[Span], within: Range | None = None) -> list[Relation]:
    """Those whose ends are among the spans, once each, and with no label that is not needed.

    If the spans are only those `within` a range, an end that lies elsewhere is taken on trust.
    """
    labels = labels_by_range(spans)

    def if_needed(place: Range, label: str | None) -> str | None:
        return None if len(labels.get(place, ())) == 1 else label

    whole = (relation for relation in relations if _is_attached(relation, labels, within))
    return list(dict.fromkeys(with_end_labels(relation, if_needed) for relation in whole))


def loose(relations: Iterable[Relation], spans: Iterable[Span], within: Range | None = None) -> list[Relation]:
    """Those that `attached` leaves out, for an end that is not a span."""
    labels = labels_by_range(spans)
    return [relation for relation in relations if not _is_attached(relation, labels, within)]


def _is_attached(relation: Relation, labels: Mapping[Range, set[str]], within: Range | None) -> bool:
    def holds(place: Range, label: str | None) -> bool:
        if place in labels:
            return label is None or label in labels[place]
        return within is not None and not overlaps(within, place)

    return all(holds(*end) for end in span_ends(relation))


def may_fit(relation_type: RelationType, relation: Relation, labels: Mapping[Range, set[str]]) -> bool:
    """`labels` are those of the spans at hand. An end that is none of them may have any label."""

    def allows(allowed: frozenset[str], end: Range | str, label: str | None) -> bool:
        if not allowed or isinstance(end, str) or end not in labels:
            return True
        return not allowed.isdisjoint([label] if label else labels[end])

    head, tail = (relation.head, relation.head_label), (relation.tail, relation.tail_label)
    orders = [(head, tail)] if relation_type.directed else [(head, tail), (tail, head)]
    return any(allows(relation_type.heads, *first) and allows(relation_type.tails, *last) for first, last in orders)


class Succession:
    """Which span each became in an edit: the one with its offsets and label, or the one that took its place there."""

    def __init__(self, before: Iterable[Span], after: Iterable[Span], merged: Mapping[str, str]) -> None:
        """`merged` maps each label that was merged away to the one in its place."""
        self._merged, self._before, self._after = merged, labels_by_range(before), labels_by_range(after)

    def label_after(self, place: Range, label: str) -> str | None:
        """None if the span is gone."""
        old = {self._merged.get(one, one) for one in self._before.get(place, ())}
        new = {self._merged.get(one, one): one for one in sorted(self._after.get(place, ()))}
        if (label := self._merged.get(label, label)) in new:
            return new[label]
        added = new.keys() - old
        return new[added.pop()] if len(added) == 1 and old - new.keys() == {label} else None

    def followed(self, relation: Relation) -> Relation:
        return with_end_labels(relation, self._end_label)

    def _end_label(self, place: Range, label: str | None) -> str | None:
        old = {self._merged.get(one, one) for one in self._before.get(place, ())}
        meant = label or (old.pop() if len(old) == 1 else None)
        if meant is None or (successor := self.label_after(place, meant)) is None:
            return label
        return successor if len(self._after[place]) > 1 else None


def labels_by_range(spans: Iterable[Span]) -> dict[Range, set[str]]:
    labels = defaultdict(set)
    for span in spans:
        if span.label:
            labels[span.range].add(span.label)
    return dict(labels)
