"""What someone says about a stretch of text, as one frozen value.

Revisions, suggestions, records and the editor's JSON all carry it. A new kind of annotation is added here, and
joining, splitting, bulk changes, undo and export then handle it with the rest.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

from models_ml.moves import Move, moves_since
from models_ml.passages import by_passage, covered
from models_ml.records import Attributes, Pair, Range, Relation, Span, contains, overlaps
from models_ml.relations import End, attached, renamed, with_end_labels
from models_ml.scheme import Attribute, RelationType, Scheme

# The value of an attribute that the work was reviewed for, on a span that came later and that nobody was asked about.
UNSAID = ""

_SPAN_ORDER, _PAIR_ORDER = attrgetter("start", "end"), attrgetter("abbreviation")


class Reviewed(NamedTuple):
    """A range that someone has read, and what they looked for in it."""

    range: Range
    labels: frozenset[str]
    pairs: bool
    # The relation types and attributes, each with the labels that it was looked for on. Relations were looked for
    # only inside the content's `relation_coverage`.
    scheme: Scheme = Scheme()


class Decided(NamedTuple):
    """A single span that someone accepted or rejected. It says nothing of any other borders, even inside these."""

    range: Range
    label: str | None  # None if it was rejected
    ruled_out: frozenset[str] = frozenset()  # the labels that there were then, of which a rejected one has none

    def relabel(self, names: Mapping[str, str]) -> "Decided | None":
        """None if `names` lacks every label that it speaks of."""
        label = names.get(self.label) if self.label else None
        ruled_out = frozenset(names[one] for one in self.ruled_out if one in names)
        return Decided(self.range, label, ruled_out) if label or ruled_out else None

    def is_borne_out_by(self, spans: Iterable[Span]) -> bool:
        here = {span.label for span in spans if span.range == self.range}
        return self.label in here if self.label else self.ruled_out.isdisjoint(here)


@dataclass(frozen=True, slots=True)
class Content:
    """Spans, pairs, relations and their coverage. Whatever the coverage leaves out is unknown, never a negative.

    A pair belongs where its abbreviation is, and its full name may lie anywhere in the document. A relation belongs
    where its head is or, if that is outside `relation_coverage`, where its tail is. It outlives the spans at its ends,
    which may come back. Suggestions have no coverage, since nobody has reviewed them.
    """

    spans: tuple[Span, ...] = ()
    pairs: tuple[Pair, ...] = ()
    coverage: tuple[Reviewed, ...] = ()
    relations: tuple[Relation, ...] = ()
    # Where relations were looked for. A save that does not mention them may take them over for only a part.
    relation_coverage: tuple[Range, ...] = ()
    decided: tuple[Decided, ...] = ()  # outside the ranges that were reviewed
    moved: tuple[Move, ...] = ()  # where its spans were before, for the relations that other passages hold

    @classmethod
    def of(cls, spans: Iterable[Span] = (), pairs: Iterable[Pair] = (), coverage: Iterable[Reviewed] = ()) -> "Content":
        """In reading order, and with nothing twice."""
        return cls(
            tuple(sorted(distinct(spans), key=_SPAN_ORDER)),
            tuple(sorted(dict.fromkeys(pairs), key=_PAIR_ORDER)),
            tuple(coverage),
        )

    @classmethod
    def join(cls, contents: Sequence["Content"]) -> "Content":
        """Of contents that are about different ranges, in reading order."""
        if len(contents) == 1:
            return contents[0]
        return cls(
            tuple(span for content in contents for span in content.spans),
            tuple(pair for content in contents for pair in content.pairs),
            tuple(reviewed for content in contents for reviewed in content.coverage),
            tuple([relation for content in contents for relation in content.relations]),
            tuple([part for content in contents for part in content.relation_coverage]),
            tuple([one for content in contents for one in content.decided]),
            tuple([move for content in contents for move in content.moved]),
        )

    @property
    def ranges(self) -> list[Range]:
        return [reviewed.range for reviewed in self.coverage]

    @property
    def extent(self) -> Range:
        """From where its coverage begins to where it ends."""
        return self.coverage[0].range[0], self.coverage[-1].range[1]

    @property
    def labels(self) -> set[str]:
        """Those that its spans have."""
        return {span.label for span in self.spans if span.label}

    @property
    def known_pairs(self) -> list[Pair] | None:
        """None if nobody looked for pairs, which is not the same as finding none."""
        return list(self.pairs) if any(reviewed.pairs for reviewed in self.coverage) else None

    @property
    def known_relations(self) -> frozenset[Relation] | None:
        """None if nobody looked for relations."""
        return frozenset(self.relations) if self.relation_coverage else None

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing of relations and attributes."""
        is_asked = any(reviewed.scheme.attributes for reviewed in self.coverage)
        return not self.relation_coverage and not is_asked and not any(span.attributes for span in self.spans)

    @property
    def partly_said(self) -> set[str]:
        """The attributes that some span is `UNSAID` for."""
        return {name for span in self.spans for name, value in span.attributes if value == UNSAID}

    def scheme_at(self, offset: int) -> Scheme:
        return next((one.scheme for one in self.coverage if one.range[0] <= offset < one.range[1]), Scheme())

    def looked_for(self, name: str, offset: int) -> RelationType | None:
        """The relation type, with the labels that it allowed then, if somebody looked for it there."""
        types = self.scheme_at(offset).relation_types if holds(self.relation_coverage, offset) else ()
        return next((one for one in types if one.name == name), None)

    def is_reviewed_for(self, relation_type: RelationType) -> bool:
        """All of it, and when the type already allowed whichever of its spans it allows now."""
        if not self.spans:
            return any(self.looked_for(relation_type.name, start) for start, _ in self.relation_coverage)
        for span in self.spans:
            if (asked := self.looked_for(relation_type.name, span.start)) is None:
                return False
            for now, then in ((relation_type.heads, asked.heads), (relation_type.tails, asked.tails)):
                if then and span.label not in then and (not now or span.label in now):
                    return False
        return True

    def _asked_of(self, span: Span) -> list[Attribute]:
        return [one for one in self.scheme_at(span.start).attributes if one.applies_to(span.label or "")]

    def known_of(self, span: Span) -> set[str]:
        """The attributes that one of its spans was reviewed for. A file may have given it no choice for one."""
        values = dict(span.attributes)
        return {name for name in (*values, *(one.name for one in self._asked_of(span))) if values.get(name) != UNSAID}

    def values_of(self, span: Span) -> dict[str, str | bool]:
        """Those that are known. A span that was reviewed for a flag, and lacks it, has it false."""
        flags: dict[str, str | bool] = {one.name: False for one in self._asked_of(span) if not one.choices}
        return {name: value for name, value in (flags | dict(span.attributes)).items() if value != UNSAID}

    def value_of(self, span: Span, name: str) -> str | bool | None:
        return self.values_of(span).get(name)

    def spelled_out(self) -> "Content":
        """With False for each flag that a span lacks, and that would be taken for true because that is its default."""

        def with_flags(span: Span) -> Span:
            flags = {one.name: False for one in self._asked_of(span) if one.default is True}
            return replace(span, attributes=tuple(sorted((flags | dict(span.attributes)).items()))) if flags else span

        if not any(one.default is True for reviewed in self.coverage for one in reviewed.scheme.attributes):
            return self
        return replace(self, spans=tuple(map(with_flags, self.spans)))

    def unasked(self, span: Span, was: Span | None = None) -> Span:
        """A span that is put in without a review. No more is known of it than of the span that it `was`, if any."""
        known = self.known_of(was) if was else set()
        unsaid = {one.name: UNSAID for one in self._asked_of(span) if one.name not in known}
        return replace(span, attributes=tuple(sorted((dict(span.attributes) | unsaid).items()))) if unsaid else span

    def home_of(self, relation: Relation) -> int:
        """An offset in the passage that it belongs to, or -1."""
        seen = self.relation_coverage  # suggestions have none
        return next((start for start, _ in relation.ranges if not seen or holds(seen, start)), -1)

    @property
    def accepted(self) -> list[Span]:
        """The single spans that were."""
        return [Span(*one.range, one.label) for one in self.decided if one.label]

    def rejected(self, labels: Collection[str]) -> list[Span]:
        """A span for each of these labels that is ruled out somewhere; or, where all are, one with no label."""
        return [
            Span(*one.range, label)
            for one in self.decided
            if not one.label
            for label in ([None] if one.ruled_out.issuperset(labels) else sorted(one.ruled_out.intersection(labels)))
        ]

    def undecided(self, suggestions: Iterable[Span]) -> list[Span]:
        """Those that neither were rejected nor overlap a single span that was accepted."""
        spans = list(suggestions)
        if not self.decided:
            return spans
        is_taken = covered([span.range for span in spans], (one.range for one in self.decided if one.label))
        ruled_out = {one.range: {None, *one.ruled_out} for one in self.decided}
        return [
            span
            for span, taken in zip(spans, is_taken, strict=True)
            if not taken and span.label not in ruled_out.get(span.range, ())
        ]

    def is_all_about(self, part: Range) -> bool:
        """Whether its coverage is that very range, in one piece."""
        return len(self.coverage) == 1 and self.coverage[0].range == part

    def covers(self, part: Range) -> bool:
        return any(contains(reviewed.range, part) for reviewed in self.coverage)

    def clip(self, *parts: Range) -> "Content":
        """What it says about these ranges alone. A span that crosses a border is in neither side."""

        def is_inside(place: Range) -> bool:
            return any(contains(part, place) for part in parts)

        return Content(
            tuple(span for span in self.spans if is_inside(span.range)),
            tuple(pair for pair in self.pairs if is_inside(pair.abbreviation)),
            tuple(
                Reviewed((max(part[0], seen[0]), min(part[1], seen[1])), labels, pairs, scheme)
                for seen, labels, pairs, scheme in self.coverage
                for part in parts
                if overlaps(seen, part)
            ),
            *(self._relations_in(parts) if self.relation_coverage or self.relations else ((), ())),
            decided=self.decided and tuple(one for one in self.decided if is_inside(one.range)),
            moved=self.moved and tuple(move for move in self.moved if is_inside(move[1][0])),
        )

    def _relations_in(self, parts: Sequence[Range]) -> tuple[tuple[Relation, ...], tuple[Range, ...]]:
        """Those that belong to these ranges, and their coverage there."""
        coverage = (
            (max(part[0], seen[0]), min(part[1], seen[1]))
            for seen in self.relation_coverage
            for part in parts
            if overlaps(seen, part)
        )
        return tuple(one for one in self.relations if holds(parts, self.home_of(one))), tuple(coverage)

    def divide(self, passages: Sequence[Range]) -> list["Content"]:
        """Each passage's spans and pairs, with no coverage. Unlike `clip`, it takes one pass for all of them."""
        spans = by_passage(passages, self.spans, lambda span: span.start)
        pairs = by_passage(passages, self.pairs, lambda pair: pair.abbreviation[0])
        return [Content(tuple(own_spans), tuple(own_pairs)) for own_spans, own_pairs in zip(spans, pairs, strict=True)]

    def relabel(self, names: Mapping[str, str]) -> "Content":
        """With each label under its new name. One that `names` lacks is left out, and so becomes unknown.

        Where two labels become one, text that was reviewed for either counts as reviewed for it.
        """
        coverage = (
            Reviewed(part, frozenset(names[label] for label in labels if label in names), pairs, scheme)
            for part, labels, pairs, scheme in self.coverage
        )
        relations = tuple(dict.fromkeys(renamed(self.relations, names)))
        decided = self.decided and tuple(filter(None, (one.relabel(names) for one in self.decided)))
        spans = tuple(self.named_spans(names))
        moved = self.moved and tuple(
            ((old, names.get(old_label, old_label)), (new, names[label]))
            for (old, old_label), (new, label) in self.moved
            if label in names
        )
        return Content(spans, self.pairs, tuple(coverage), relations, self.relation_coverage, decided, moved)

    def named_spans(self, names: Mapping[str, str]) -> list[Span]:
        """The spans of `relabel`. Two that become twins are one."""
        spans = [
            span if span.label is None else span.labelled(names[span.label])
            for span in self.spans
            if span.label is None or span.label in names
        ]
        return distinct(spans) if len(spans) > 1 else spans

    def with_spans(self, spans: Iterable[Span]) -> "Content":
        edited = Content.of(spans, self.pairs, self.coverage)
        return replace(self, spans=edited.spans, pairs=edited.pairs)

    def with_relations(self, relations: Iterable[Relation], coverage: Iterable[Range]) -> "Content":
        return replace(self, relations=tuple(relations), relation_coverage=tuple(coverage))

    def with_scheme(self, scheme: Scheme) -> "Content":
        return replace(self, coverage=tuple(reviewed._replace(scheme=scheme) for reviewed in self.coverage))

    def with_ends_relabelled(self, ends: Collection[End], label: str) -> "Content":
        """Its relations keep their number and order, even if two become the same, so that `reverted` can part them."""

        def label_for(place: Range, old: str | None) -> str | None:
            return label if (place, old) in ends else old

        return replace(self, relations=tuple(with_end_labels(relation, label_for) for relation in self.relations))

    def reviewed_for(self, more: Iterable[str] = (), fewer: Iterable[str] = ()) -> "Content":
        added, removed = frozenset(more), frozenset(fewer)
        if not added and not removed:
            return self
        coverage = tuple(reviewed._replace(labels=(reviewed.labels | added) - removed) for reviewed in self.coverage)
        return replace(self, coverage=coverage)

    def says_the_same(self, other: "Content") -> bool:
        """In any order, and whatever labels each was reviewed for."""
        if set(self.spans) != set(other.spans) or set(self.pairs) != set(other.pairs):
            return False
        own, others = (
            None if one.known_relations is None else set(attached(one.relations, one.spans, one.extent))
            for one in (self, other)
        )
        return own == others

    def claims(self, part: Range, merged: Mapping[str, str]) -> frozenset[tuple[Range, str]]:
        """What people must share to agree on a range: the borders and labels of the spans that reach into it."""
        return frozenset(
            (span.range, merged.get(span.label, span.label))
            for span in self.spans
            if span.label and overlaps(span.range, part)
        )

    def reverted(self, before: "Content", after: "Content") -> "Content | None":
        """Without the edit that made `after` out of `before`. None if a later edit has touched the same spans."""
        before, after = before.clip(*after.ranges).clip(*self.ranges), after.clip(*self.ranges)
        old, new, present = set(before.spans), set(after.spans), set(self.spans)
        added, removed, later = new - old, [span for span in before.spans if span not in new], present - new
        if not added <= present or any(covered([span.range for span in removed], (span.range for span in later))):
            return None
        gained = after._reviewed_labels() - before._reviewed_labels()
        restored = self.with_spans([*(span for span in self.spans if span not in added), *removed])
        if before.moved != after.moved:
            restored = replace(restored, moved=moves_since(restored.spans, [(self.spans, self.moved)], {}))
        if before.relations != after.relations:
            versions = zip(self.relations, before.relations, after.relations, strict=True)
            restored = replace(restored, relations=tuple(starmap(_ends_reverted, versions)))
        return restored.reviewed_for(fewer=gained)

    def _reviewed_labels(self) -> frozenset[str]:
        return frozenset[str]().union(*(reviewed.labels for reviewed in self.coverage))


def as_accepted(span: Span, label: str) -> Span:
    """Under that label, and without its confidence and source, which are no part of a corpus."""
    accepted = Span(span.start, span.end, label, span.role, span.concept, span.full_name, None, None, span.attributes)
    return replace(accepted, in_no_graph=True) if span.in_no_graph else accepted


def without_attributes(spans: Iterable[Span]) -> list[Span]:
    return [replace(span, attributes=()) if span.attributes else span for span in spans]


def distinct(spans: Iterable[Span]) -> list[Span]:
    """Spans that differ only in their attributes are one, which has those of both."""
    unique = list(dict.fromkeys(spans))
    if len(unique) < 2 or not any(span.attributes for span in unique):
        return unique
    united: dict[Span, Attributes] = {}
    for span in unique:
        bare = replace(span, attributes=())
        united[bare] = _united(united.get(bare, ()), span.attributes)
    return [replace(span, attributes=attributes) for span, attributes in united.items()]


def _united(one: Attributes, other: Attributes) -> Attributes:
    """Of two choices for one name, the same is kept whichever came first."""
    return tuple(sorted(dict(sorted([*one, *other], key=repr)).items())) if one else other


def _ends_reverted(present: Relation, before: Relation, after: Relation) -> Relation:
    """Each end by itself, since a later edit may have relabelled the other."""
    return replace(
        present,
        head_label=before.head_label if present.head_label == after.head_label else present.head_label,
        tail_label=before.tail_label if present.tail_label == after.tail_label else present.tail_label,
    )


def holds(ranges: Iterable[Range], offset: int) -> bool:
    return any(start <= offset < end for start, end in ranges)


def without(ranges: Iterable[Range], taken: Iterable[Range]) -> list[Range]:
    """What is left of the ranges."""
    left = list(ranges)
    for low, high in taken:
        sides = (side for start, end in left for side in ((start, min(end, low)), (max(start, high), end)))
        left = [(start, end) for start, end in sides if start < end]
    return left
