"""A project's relation types and attributes, as requests and replies have them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict


class RelationTypeJson(TypedDict):
    """`heads` and `tails` are the ids of the labels allowed at each end; with none, any is.

    One that is `of_document` joins two entities for a whole document, and not two spans.
    """

    id: int
    name: str
    key: str
    directed: bool
    of_document: bool
    heads: list[int]
    tails: list[int]


class AttributeJson(TypedDict):
    """`labels` are the ids of those whose spans have it; with none, all do. With no `choices`, it is a flag."""

    id: int
    name: str
    key: str
    labels: list[int]
    choices: list[str]
    default: str | bool


@dataclass(frozen=True)
class DeclarationFields:
    """None leaves a field as it is. A new one takes the next free key, and its first choice or False as its default."""

    name: str | None = None
    key: str | None = None
    # Of a relation type:
    directed: bool | None = None
    of_document: bool | None = None
    heads: Sequence[int] | None = None
    tails: Sequence[int] | None = None
    # Of an attribute:
    labels: Sequence[int] | None = None
    choices: Sequence[str] | None = None
    default: str | bool | None = None
    renamed_choices: Mapping[str, str] = field(default_factory=dict)  # `choices` and `default` have the new names


@dataclass(frozen=True)
class Allowed:
    """The ids of the labels that a relation type or an attribute allowed when a client learned of it."""

    heads: Sequence[int] = ()
    tails: Sequence[int] = ()
    labels: Sequence[int] = ()
