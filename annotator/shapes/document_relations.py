"""The relations between a document's entities, as requests and replies have them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from annotator.shapes.records import Offsets
from annotator.shapes.scheme import RelationTypeJson
from models_ml.records import Relation

ReviewState = Literal["unreviewed", "draft", "accepted", "imported", "finished", "settled", "conflict"]


class DocumentEntity(TypedDict):
    """Its `id` is its concept if it has one. Any other id holds only until mentions are grouped anew.

    One with no `mentions` is listed only because a relation ends in it.
    """

    id: str
    name: str
    concept: str | None
    labels: list[str]  # that of its first mention comes first
    mentions: list[Offsets]


class EntityRelation(TypedDict):
    """`head` and `tail` are entities' ids."""

    head: str
    tail: str
    label: str
    suggested: NotRequired[bool]
    confidence: NotRequired[float]


class DocumentTypeJson(RelationTypeJson):
    """With its `state` in this document, for you.

    It is `finished` if colleagues have given all the opinions that are wanted, and `settled` by someone else's ruling.
    Only a reviewer is told of a `conflict`, and is then given the relations that all sides have.
    """

    state: ReviewState
    head_labels: list[str]
    tail_labels: list[str]


class DocumentSide(TypedDict):
    annotator: str
    reviewed_for: list[str]
    relations: list[EntityRelation]


class DocumentRelations(TypedDict):
    """`revision` and `ruling` are what a save names. A reviewer gets the `opinions` of a conflict.

    `waiting` counts the suggestions that are not given, since a mention of their entities is yet to be accepted.
    """

    document_id: int
    revision: int
    ruling: int
    types: list[DocumentTypeJson]
    entities: list[DocumentEntity]
    relations: list[EntityRelation]
    waiting: int
    opinions: NotRequired[list[DocumentSide]]


class DocumentRevisionJson(DocumentSide):
    id: int
    revision: int
    status: Literal["draft", "accepted"]
    final: bool
    gold: bool  # for any type
    created: datetime


class DocumentHistory(TypedDict):
    """Newest first. To restore a revision, save its `relations`."""

    entities: list[DocumentEntity]
    revisions: list[DocumentRevisionJson]


@dataclass(frozen=True)
class DocumentSubmission:
    revision: int
    status: str
    relations: Sequence[Relation]  # each end is an entity's id, or the offsets of one of its mentions
    relation_ids: Mapping[str, int] = field(default_factory=dict)  # the types that it was reviewed for; none is all
    final: bool = False
    ruling: int | None = None
    if_wanted: bool = False
