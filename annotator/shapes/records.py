"""Spans, pairs and records as replies give them. Offsets are code points into the document, end exclusive."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict, cast

from models_ml.formats import fields
from models_ml.records import Pair, Record, Relation, Span

Offsets = Sequence[int]  # a start and an end
Role = Literal["F", "A", "S"]
Status = Literal["draft", "accepted", "skipped"]


class SpanJson(TypedDict):
    """A `label` of null is an untyped suggestion. `suggested` marks a suggestion that stands among saved work.

    `suggesters` names each that offers it, the most trusted first, if any of those was added to the project.
    """

    start: int
    end: int
    label: str | None
    role: NotRequired[Role | None]
    concept: NotRequired[str | None]
    full_name: NotRequired[str]
    confidence: NotRequired[float]
    source: NotRequired[str]
    in_no_graph: NotRequired[bool]
    entity: NotRequired[str]
    suggesters: NotRequired[list[str]]
    attributes: NotRequired[dict[str, str | bool]]
    attribute_confidences: NotRequired[dict[str, float]]
    suggested: NotRequired[bool]


class PairJson(TypedDict):
    full: Offsets
    abbreviation: Offsets
    rule: NotRequired[str]
    confidence: NotRequired[float]


class FarEnd(TypedDict):
    """The end of a relation that lies in another passage. `label` is null if you see no span there now."""

    passage: int
    text: str
    label: str | None


class RelationJson(TypedDict):
    """An end is a span's offsets, or a concept's id. Its label is given where spans share those offsets."""

    head: Offsets | str
    tail: Offsets | str
    label: str
    head_label: NotRequired[str]
    tail_label: NotRequired[str]
    confidence: NotRequired[float]
    suggested: NotRequired[bool]
    far: NotRequired[FarEnd]


class LayerJson(TypedDict):
    annotator: str
    status: Status
    spans: list[SpanJson]
    pairs: NotRequired[list[PairJson]]
    relations: NotRequired[list[RelationJson]]
    reviewed: NotRequired[list[Offsets]]
    unknown_relations: NotRequired[dict[str, list[Offsets]]]


class VerdictMark(TypedDict):
    """A decision about one span. A rejected one with no label is not a span of any label."""

    start: int
    end: int
    label: str | None
    verdict: Literal["accepted", "rejected"]


class RecordJson(TypedDict):
    """No `spans` means unreviewed. `reviewed` gives the ranges that were reviewed, if that is not all of the text."""

    id: NotRequired[str | int]
    text: str
    spans: NotRequired[list[SpanJson]]
    pairs: NotRequired[list[PairJson]]
    relations: NotRequired[list[RelationJson]]
    meta: dict[str, Any]
    reviewed: NotRequired[list[Offsets]]
    unknown_labels: NotRequired[dict[str, list[Offsets]]]
    unknown_relations: NotRequired[dict[str, list[Offsets]]]
    unknown_attributes: NotRequired[dict[str, list[Offsets]]]
    tokens: NotRequired[list[Offsets]]
    sentences: NotRequired[list[Offsets]]
    columns: NotRequired[list[list[str]]]
    suggestions: NotRequired[list[SpanJson]]
    annotations: NotRequired[list[LayerJson]]
    verdicts: NotRequired[list[VerdictMark]]


def span_json(span: Span) -> SpanJson:
    return cast(SpanJson, fields.span_json(span))


def pair_json(pair: Pair) -> PairJson:
    return cast(PairJson, fields.pair_json(pair))


def relation_json(relation: Relation) -> RelationJson:
    return cast(RelationJson, fields.relation_json(relation))


def record_json(record: Record) -> RecordJson:
    return cast(RecordJson, fields.to_json(record))
