"""The `entity` of spans, for whatever cannot keep it. It means something only within the file that has it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from models_ml.records import Layer, Range, Record, Relation, Span

Work = TypeVar("Work", Record, Layer)


def count_entity_ids(record: Record) -> int:
    return sum([span.entity is not None for span in _all_spans(record)])


def without_entity_ends(record: Record) -> tuple[Record, int]:
    """With no relation that ends in an `entity`, which would pass for a concept's id, and how many there were."""
    if not record.relations and not any(layer.relations for layer in record.annotations):
        return record, 0
    spans = _all_spans(record)
    ids = {span.entity for span in spans} - {span.concept for span in spans} - {None}

    def is_kept(relation: Relation) -> bool:
        return relation.head not in ids and relation.tail not in ids

    def kept(work: Work) -> Work:
        return replace(work, relations=work.relations and list(filter(is_kept, work.relations)))

    works: Sequence[Record | Layer] = (record, *record.annotations)
    if count := sum(not is_kept(relation) for work in works for relation in work.relations or ()):
        record = replace(kept(record), annotations=list(map(kept, record.annotations)))
    return record, count


def with_lasting_ends(relations: Sequence[Relation], spans: Sequence[Span]) -> list[Relation]:
    """Where a span is related to an `entity`, that end becomes its concept, or else its first mention."""
    if not any(len(relation.ranges) == 1 for relation in relations):
        return list(relations)
    concepts = {span.concept for span in spans}
    by_worth = sorted(spans, key=lambda span: (not span.concept, span.range), reverse=True)
    mentions = {span.entity: span for span in by_worth if span.entity and span.entity not in concepts}

    def lasting(end: Range | str, label: str | None) -> tuple[Range | str, str | None]:
        if not isinstance(end, str) or (span := mentions.get(end)) is None:
            return end, label
        return (span.concept, None) if span.concept else (span.range, span.label)

    def mended(one: Relation) -> Relation:
        (head, head_label), (tail, tail_label) = lasting(one.head, one.head_label), lasting(one.tail, one.tail_label)
        return replace(one, head=head, tail=tail, head_label=head_label, tail_label=tail_label)

    return [mended(relation) if relation.ranges else relation for relation in relations]


def _all_spans(record: Record) -> list[Span]:
    of_layers = (span for layer in record.annotations for span in layer.spans)
    return [*(record.spans or ()), *record.accepted, *(record.suggestions or ()), *of_layers]
