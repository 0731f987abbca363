"""The record that every format maps to. Offsets are code points into the text, end exclusive."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from models_ml.errors import BynameError
from models_ml.wording import gettext as _
from models_ml.wording import ngettext

Range = tuple[int, int]
# Each name with its choice, or with True for a flag, in the order of the names. A tuple, so that a span can be hashed.
Attributes = tuple[tuple[str, str | bool], ...]

FULL, ABBREVIATION, SINGLE = ROLES = ("F", "A", "S")
DRAFT, ACCEPTED, SKIPPED = STATUSES = ("draft", "accepted", "skipped")
MAX_NAME = 200  # characters in a label, an id, a concept or an annotator's name


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    label: str | None
    role: str | None = None
    concept: str | None = None
    full_name: str | None = None
    confidence: float | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)
    attributes: Attributes = ()
    entity: str | None = field(default=None, compare=False)  # the same on every mention of one thing; in no revision
    suggesters: tuple[str, ...] = field(default=(), compare=False)  # of a suggestion that is being shown
    in_no_graph: bool = False  # a person looked for its concept, and found none
    attribute_confidences: tuple[tuple[str, float], ...] = field(default=(), compare=False)  # of predicted ones

    @property
    def range(self) -> Range:
        return self.start, self.end

    def labelled(self, label: str) -> "Span":
        """As `dataclasses.replace`, in a quarter of its time: an export does this to every span."""
        return Span(
            self.start,
            self.end,
            label,
            self.role,
            self.concept,
            self.full_name,
            self.confidence,
            self.source,
            self.attributes,
            self.entity,
            self.suggesters,
            self.in_no_graph,
            self.attribute_confidences,
        )


@dataclass(frozen=True, slots=True)
class Pair:
    """A full name and the abbreviation that the text defines for it."""

    full: Range
    abbreviation: Range
    rule: str | None = field(default=None, compare=False)
    confidence: float | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Relation:
    """A typed link. Each end is a span's offsets or, for the document as a whole, a concept's id.

    `head_label` and `tail_label` choose between spans that have the same offsets.
    """

    head: Range | str
    tail: Range | str
    label: str
    head_label: str | None = None
    tail_label: str | None = None
    confidence: float | None = field(default=None, compare=False)

    @property
    def ranges(self) -> list[Range]:
        """Those of its ends that are spans."""
        return [end for end in (self.head, self.tail) if not isinstance(end, str)]


@dataclass(slots=True)
class Layer:
    """One named annotator's work on a record."""

    annotator: str
    status: str
    spans: list[Span]
    pairs: list[Pair] | None = None
    reviewed: list[Range] | None = None
    relations: list[Relation] | None = None
    unknown_relations: dict[str, list[Range]] = field(default_factory=dict)  # only types of whole documents


@dataclass(slots=True)
class Record:
    text: str
    id: str | int | None = None
    spans: list[Span] | None = None  # None is unreviewed; [] is a true negative
    pairs: list[Pair] | None = None  # None: nobody has looked for pairs
    meta: dict[str, Any] = field(default_factory=dict)
    reviewed: list[Range] | None = None  # None: all of the text, if there are spans
    unknown_labels: dict[str, list[Range]] = field(default_factory=dict)  # reviewed, but not for this label
    tokens: list[Range] | None = None
    sentences: list[Range] | None = None
    columns: list[list[str]] | None = None  # further CoNLL columns, a list for each token
    annotations: list[Layer] = field(default_factory=list)
    suggestions: list[Span] | None = None  # a model's guesses, which nobody has reviewed
    line: int | None = field(default=None, compare=False)
    relations: list[Relation] | None = None  # None: nobody has looked for relations
    # Single spans that were decided on in text that is otherwise unreviewed. They are not among `spans` or `reviewed`.
    accepted: list[Span] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)  # no span with just these borders has the label; None: any label
    # As `unknown_labels`: reviewed, but not for this relation type or attribute.
    unknown_relations: dict[str, list[Range]] = field(default_factory=dict)
    unknown_attributes: dict[str, list[Range]] = field(default_factory=dict)

    def reviewed_ranges(self) -> list[Range]:
        if self.spans is None:
            return []
        return [(0, len(self.text))] if self.reviewed is None else self.reviewed


def contains(outer: Range, inner: Range) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def overlaps(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def merge_overlapping(ranges: Iterable[Range]) -> list[Range]:
    """Sorted, disjoint ranges. Those that only touch stay apart."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def check_range(what: str, start: int, end: int, length: int) -> Range:
    """`what` is marked with `gettext_noop`, and translated only if there is something to say of it."""
    if start > end:
        raise BynameError(_("{what} {start}-{end} is reversed").format(what=_(what), start=start, end=end))
    if start == end:
        raise BynameError(_("{what} {start}-{end} is empty").format(what=_(what), start=start, end=end))
    if start < 0:
        raise BynameError(_("{what} {start}-{end} starts before the text").format(what=_(what), start=start, end=end))
    if end > length:
        raise BynameError(
            ngettext(
                "{what} {start}-{end} runs past the end of the text ({length:,} character)",
                "{what} {start}-{end} runs past the end of the text ({length:,} characters)",
                length,
            ).format(what=_(what), start=start, end=end, length=length)
        )
    return start, end


def check_name(what: str, name: str) -> str:
    """`what` is as for `check_range`."""
    if not name.strip():
        raise BynameError(_("{what} is blank").format(what=_(what)))
    if len(name) > MAX_NAME:
        raise BynameError(_("{what} is longer than {limit} characters").format(what=_(what), limit=MAX_NAME))
    return name
