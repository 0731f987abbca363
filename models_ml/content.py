"""What someone says about a stretch of text, as one frozen value.

Revisions, suggestions, records and the editor's JSON all carry it. A new kind of annotation is added here, and
joining, splitting, bulk changes, undo and export then handle it with the rest.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

from models_ml.errors import BynameError
from models_ml.passages import by_passage, covered
from models_ml.records import Attributes, Pair, Range, Relation, Span, check_range, contains, overlaps
from models_ml.relations import End, Succession, attached, renamed, with_end_labels
from models_ml.scheme import Scheme

MAX_SPANS, MAX_PAIRS = 20_000, 2_000  # that one person gives one passage
MAX_RELATIONS, MAX_ATTRIBUTES = 20_000, 50_000  # likewise
MAX_VERDICTS = 2_000  # that a file gives one passage
MAX_PAIR_NAME = 1_000  # characters in either name of a pair
MAX_PAIR_NAMES = 100_000  # characters in all the names of a passage's pairs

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
        return not self.relation_coverage and not any(span.attributes for span in self.spans)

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
        )

    def _relations_in(self, parts: Sequence[Range]) -> tuple[tuple[Relation, ...], tuple[Range, ...]]:
        """Those that belong to these ranges, and their coverage there."""

        def belongs(relation: Relation) -> bool:
            seen = self.relation_coverage  # suggestions have none
            starts = (start for start, _ in relation.ranges if not seen or _holds(seen, start))
            return _holds(parts, next(starts, -1))

        coverage = (
            (max(part[0], seen[0]), min(part[1], seen[1]))
            for seen in self.relation_coverage
            for part in parts
            if overlaps(seen, part)
        )
        return tuple(filter(belongs, self.relations)), tuple(coverage)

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
        return Content(spans, self.pairs, tuple(coverage), relations, self.relation_coverage, decided)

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
        return Content(self.spans, self.pairs, self.coverage, tuple(relations), tuple(coverage), self.decided)

    def with_ends_relabelled(self, ends: Collection[End], label: str) -> "Content":
        """Its relations keep their number and order, even if two become the same, so that `reverted` can part them."""

        def label_for(place: Range, old: str | None) -> str | None:
            return label if (place, old) in ends else old

        return replace(self, relations=tuple(with_end_labels(relation, label_for) for relation in self.relations))

    def completed_by(self, other: "Content", merged: Mapping[str, str], decided: Collection[End] = ()) -> "Content":
        """With the other's relations where it did not look for any, and the other's attributes on spans that have none.

        Both follow a span that has only changed its label. The spans in `decided` are meant to have no attributes.
        """
        if other.is_plain:
            return self
        succession = Succession(other.spans, self.spans, merged)
        offered: dict[End, Attributes] = {}
        for span in (span for span in other.spans if span.attributes):
            heir = span.range, succession.label_after(span.range, span.label or "")
            offered[heir] = _united(offered.get(heir, ()), span.attributes)
        spans = (
            replace(span, attributes=offered[end])
            if (end := (span.range, span.label)) in offered and not span.attributes and end not in decided
            else span
            for span in self.spans
        )
        relations, coverage = other._relations_in(without(self.ranges, self.relation_coverage))
        return Content(
            tuple(spans),
            self.pairs,
            self.coverage,
            tuple(dict.fromkeys([*self.relations, *map(succession.followed, relations)])),
            tuple(sorted([*self.relation_coverage, *coverage])),
            self.decided,
        )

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
        if before.relations != after.relations:
            versions = zip(self.relations, before.relations, after.relations, strict=True)
            restored = replace(restored, relations=tuple(starmap(_ends_reverted, versions)))
        return restored.reviewed_for(fewer=gained)

    def _reviewed_labels(self) -> frozenset[str]:
        return frozenset[str]().union(*(reviewed.labels for reviewed in self.coverage))

    def check_inside(self, passage: Range) -> None:
        places = [("span", span.range) for span in self.spans]
        places += [("abbreviation", pair.abbreviation) for pair in self.pairs]
        for what, (start, end) in places:
            check_range(what, start, end, max(start, end))
            if not contains(passage, (start, end)):
                raise BynameError(f"The {what} {start}-{end} is not inside the passage, {passage[0]}-{passage[1]}.")
        for pair in self.pairs:
            check_range("full name", *pair.full, max(pair.full))
            if pair.full == pair.abbreviation:
                raise BynameError("A pair cannot join a name to itself.")

    def check_limits(self) -> None:
        """Of what is said about one passage. A pair's names are copied into the glossary, so their length counts."""
        if len(self.spans) > MAX_SPANS or len(self.pairs) > MAX_PAIRS:
            raise BynameError(f"A passage may have at most {MAX_SPANS:,} spans and {MAX_PAIRS:,} pairs.")
        if len(self.relations) > MAX_RELATIONS or sum([len(span.attributes) for span in self.spans]) > MAX_ATTRIBUTES:
            raise BynameError(
                f"A passage may have at most {MAX_RELATIONS:,} relations and {MAX_ATTRIBUTES:,} attributes."
            )
        lengths = [end - start for pair in self.pairs for start, end in (pair.full, pair.abbreviation)]
        if lengths and (max(lengths) > MAX_PAIR_NAME or sum(lengths) > MAX_PAIR_NAMES):
            raise BynameError(
                f"A name in a pair may have at most {MAX_PAIR_NAME:,} characters,"
                f" and those of one passage {MAX_PAIR_NAMES:,} in all."
            )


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


def _holds(ranges: Iterable[Range], offset: int) -> bool:
    return any(start <= offset < end for start, end in ranges)


def without(ranges: Iterable[Range], taken: Iterable[Range]) -> list[Range]:
    """What is left of the ranges."""
    left = list(ranges)
    for low, high in taken:
        sides = (side for start, end in left for side in ((start, min(end, low)), (max(start, high), end)))
        left = [(start, end) for start, end in sides if start < end]
    return left
