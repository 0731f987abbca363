"""Content as the database holds it: compact JSON in which a label is its id."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from operator import itemgetter
from typing import Any

from models_ml.content import Content, Reviewed
from models_ml.records import Pair, Relation, Span
from models_ml.scheme import Scheme

_NONE = Scheme()
compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(content: Content) -> dict[str, Any]:
    """What the ranges were reviewed for is the same for all of a revision, so its row has that."""
    packed: dict[str, Any] = {"spans": [_span_row(span) for span in content.spans]}
    if content.pairs:
        packed["pairs"] = [(*pair.full, *pair.abbreviation) for pair in content.pairs]
    if content.coverage:
        packed["ranges"] = content.ranges
    if attributes := [(index, span.attributes) for index, span in enumerate(content.spans) if span.attributes]:
        packed["attributes"] = attributes
        confidences = [(index, one) for index, span in enumerate(content.spans) if (one := span.attribute_confidences)]
        if confidences:
            packed["attribute_confidences"] = confidences
    if in_no_graph := [index for index, span in enumerate(content.spans) if span.in_no_graph]:
        packed["in_no_graph"] = in_no_graph
    if content.relation_coverage or content.relations:
        packed["relations"], packed["relation_ranges"] = pack_relations(content.relations), content.relation_coverage
    if content.moved:
        packed["moved"] = [(*old, old_label, *new, label) for (old, old_label), (new, label) in content.moved]
    return packed


def _span_row(span: Span) -> list[Any]:
    """The fields of `Span` in their order, less the empty ones at the end."""
    row = [span.start, span.end, span.label, span.role, span.concept, span.full_name, span.confidence, span.source]
    while len(row) > 3 and row[-1] is None:
        row.pop()
    return row


def pack_relations(relations: Iterable[Relation]) -> list[list[Any]]:
    return [_relation_row(relation) for relation in relations]


def _relation_row(relation: Relation) -> list[Any]:
    row = [relation.head, relation.tail, relation.label, relation.head_label, relation.tail_label, relation.confidence]
    while row[-1] is None:
        row.pop()
    return row


def pack_scheme(scheme: Scheme, partly_said: Collection[str] = ()) -> list[list[Any]]:
    """What work was reviewed for: each relation type's id with its heads and tails, and each attribute's labels.

    An attribute's row ends with whether some span was not asked about it, which only the queue needs.
    """
    types = [[int(one.name), sorted(one.heads), sorted(one.tails)] for one in scheme.relation_types]
    attributes = [[int(one.name), sorted(one.labels), one.name in partly_said] for one in scheme.attributes]
    return sorted([*types, *attributes], key=itemgetter(0))


def unpack_relations(rows: Iterable[list[Any]]) -> tuple[Relation, ...]:
    def end(value: Any) -> Any:
        return value if isinstance(value, str) else tuple(value)

    return tuple([Relation(end(head), end(tail), *rest) for head, tail, *rest in rows])


def unpack(
    packed: dict[str, Any], labels: frozenset[str] = frozenset(), pairs_reviewed: bool = False, scheme: Scheme = _NONE
) -> Content:
    spans = [Span(*row) for row in packed["spans"]]
    for index, attributes in packed.get("attributes", ()):
        spans[index] = replace(spans[index], attributes=tuple(map(tuple, attributes)))
    for index, confidences in packed.get("attribute_confidences", ()):
        spans[index] = replace(spans[index], attribute_confidences=tuple(map(tuple, confidences)))
    for index in packed.get("in_no_graph", ()):
        spans[index] = replace(spans[index], in_no_graph=True)
    content = Content(
        tuple(spans),
        tuple([Pair((row[0], row[1]), (row[2], row[3])) for row in packed.get("pairs", ())]),
        tuple([Reviewed((start, end), labels, pairs_reviewed, scheme) for start, end in packed.get("ranges", ())]),
    )
    if "moved" in packed:
        moves = ((((row[0], row[1]), row[2]), ((row[3], row[4]), row[5])) for row in packed["moved"])
        content = replace(content, moved=tuple(moves))
    if "relations" not in packed:
        return content
    return content.with_relations(unpack_relations(packed["relations"]), map(tuple, packed["relation_ranges"]))
