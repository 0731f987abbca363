"""What a format has no field for, carried in a document's metadata, which its tool keeps and exports again.

The value under `_byname` is the part of the record's JSON that would otherwise be lost. The tool does not edit it, so
on the way back each piece is kept only if it still fits the spans and relations that came with it.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from models_ml.errors import BynameError
from models_ml.formats.fields import from_json, relation_json, span_json
from models_ml.formats.losses import (
    BETWEEN_CONCEPTS,
    ENTITY_IDS,
    NO_RELATIONS,
    UNKNOWN_ATTRIBUTES,
    UNKNOWN_RELATIONS,
    WITH_AN_ENTITY,
    count_lost,
    relations_by_kind,
)
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.source import Source
from models_ml.passages import covered
from models_ml.records import Range, Record, Span
from models_ml.wording import gettext_noop

CARRIED = "_byname"
_KEYS = {"spans", "relations", "unknown_relations", "unknown_attributes"}


def to_carry(record: Record, holds: Collection[str]) -> set[str]:
    """Concepts and entities travel only for the sake of the relations that end in them."""
    kinds = relations_by_kind(record).keys() & {BETWEEN_CONCEPTS, WITH_AN_ENTITY}
    ends = {"concepts", ENTITY_IDS} if WITH_AN_ENTITY in kinds else {"concepts"} if kinds else set()
    return {*kinds, *ends, "attributes", NO_RELATIONS, UNKNOWN_RELATIONS, UNKNOWN_ATTRIBUTES}.difference(holds)


def carrying_parts(record: Record, lost: Counter[str], holds: Collection[str]) -> Iterator[Record]:
    """Its `reviewed_parts`, with their losses counted, for a format that `holds` these in fields of its own."""
    carried = to_carry(record, holds)
    count_lost(record, lost, {*holds, *carried})
    return (packed(part, carried) for part in reviewed_parts(record, lost, {*holds, *carried}))


def packed(record: Record, carried: Collection[str]) -> Record:
    """With these things moved into its metadata, if it has any of them."""
    bare_spans = (
        Span(
            *span.range,
            span.label,
            concept=span.concept if "concepts" in carried else None,
            attributes=span.attributes if "attributes" in carried else (),
            entity=span.entity if ENTITY_IDS in carried else None,
        )
        for span in record.spans or ()
        if span.concept or span.attributes or span.entity
    )
    kinds = relations_by_kind(record)
    moved = [relation for kind in kinds if kind in carried for relation in kinds[kind]]
    fields: dict[str, Any] = {
        "spans": [span_json(span) for span in bare_spans if span.concept or span.attributes or span.entity],
        "unknown_relations": record.unknown_relations,
        "unknown_attributes": record.unknown_attributes,
    }
    fields = {key: value for key, value in fields.items() if value}
    if moved or record.relations == []:
        fields["relations"] = list(map(relation_json, moved))
    if not fields:
        return record
    kept = [relation for kind in kinds if kind not in carried for relation in kinds[kind]]
    return replace(record, meta=record.meta | {CARRIED: fields}, relations=record.relations and kept)


def unpacked(source: Source, record: Record) -> Record:
    """The reverse. A value that Byname cannot have written for this text stays in the metadata."""
    if (carried := _carried_record(record)) is None:
        source.note(gettext_noop("values of _byname that do not fit their text, kept as metadata"))
        return record
    record = replace(record, meta={key: value for key, value in record.meta.items() if key != CARRIED})
    _complete_spans(source, record, carried.spans or [])
    if record.spans is None:
        source.note(
            gettext_noop("relations of a whole document whose spans are left to review, left out"),
            len(carried.relations or ()),
        )
    elif carried.relations is not None:
        entities_gone = {span.entity for span in carried.spans or ()} - {span.entity for span in record.spans}
        whole = [relation for relation in carried.relations if entities_gone.isdisjoint((relation.head, relation.tail))]
        source.note(
            gettext_noop("relations of entities whose spans have changed, left out"),
            len(carried.relations) - len(whole),
        )
        record.relations = list(dict.fromkeys([*(record.relations or ()), *whole]))
    _mark_unknown(record, carried)
    return record


def _carried_record(record: Record) -> Record | None:
    fields = record.meta[CARRIED]
    try:
        fields = json.loads(fields) if isinstance(fields, str) else fields  # BioC's metadata is text
        if not isinstance(fields, dict) or not fields.keys() <= _KEYS:
            return None
        carried = from_json({"spans": [], **fields, "text": record.text})
    except (BynameError, ValueError, RecursionError):
        return None
    return None if carried.meta else carried


def _complete_spans(source: Source, record: Record, carried: list[Span]) -> None:
    details = {(span.range, span.label): span for span in carried}
    unused = set(details)

    def completed(span: Span) -> Span:
        if (more := details.get((span.range, span.label))) is None:
            return span
        unused.discard((span.range, span.label))
        attributes = span.attributes or more.attributes
        return replace(span, concept=span.concept or more.concept, attributes=attributes, entity=more.entity)

    record.spans = record.spans and list(map(completed, record.spans))
    record.annotations = [replace(layer, spans=list(map(completed, layer.spans))) for layer in record.annotations]
    source.note(gettext_noop("attributes, concepts or entities of spans that have changed, left out"), len(unused))


def _mark_unknown(record: Record, carried: Record) -> None:
    """Except where someone has since given such a relation or attribute in the tool."""
    related: dict[str, list[Range]] = {}
    for relation in record.relations or ():
        related.setdefault(relation.label, []).extend(relation.ranges[:1])
    described: dict[str, list[Range]] = {}
    for span in record.spans or ():
        for name, _ in span.attributes:
            described.setdefault(name, []).append(span.range)
    record.unknown_relations = _untouched(carried.unknown_relations, related)
    record.unknown_attributes = _untouched(carried.unknown_attributes, described)


def _untouched(unknown: dict[str, list[Range]], given: dict[str, list[Range]]) -> dict[str, list[Range]]:
    left = {
        name: [part for part, is_given in zip(parts, covered(parts, given.get(name, ())), strict=True) if not is_given]
        for name, parts in unknown.items()
    }
    return {name: parts for name, parts in left.items() if parts}
