"""What follows from a passage's revisions: whose word stands, and what is gold. Nothing here touches the database.

A revision speaks only of the ranges that it covers. Most cover their whole passage, which is then one stretch. After
a join, each half is a stretch that is settled by itself, until people have saved the whole.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from models_ml.content import Content
from models_ml.disputes import differ
from models_ml.records import ACCEPTED, DRAFT, Range, contains, overlaps

_AS_SPOKEN = attrgetter("act", "id")


@dataclass(slots=True, eq=False)
class Opinion:
    """A revision, as far as settling needs it."""

    annotator: int
    name: str  # the annotator's; empty for labels that were imported with none
    status: str
    content: Content
    final: bool = False
    from_file: bool = False
    id: int = 0
    # The revision that its annotator saved. Opinions are ordered by this, so a copy overtakes only its own source.
    act: int = 0
    copy_of: int | None = None
    number: int = 0
    deleted: frozenset[str] = frozenset()  # the project's relation types and attributes that were, when it was read

    def carried(self, content: Content) -> "Opinion":
        """A copy that says this instead, and stands exactly where the original does."""
        return replace(self, content=content, id=0, copy_of=self.id, number=0)


@dataclass(slots=True)
class Stretch:
    """A range of a passage on which the same revisions count."""

    range: Range
    latest: dict[int, Opinion]  # by annotator: the newest of any kind
    words: dict[int, Opinion]  # by annotator: their last acceptance or skip
    ruling: Opinion | None
    people: list[Opinion]  # the acceptances of named annotators, oldest first
    imported: Opinion | None  # an acceptance with no name
    gold: Opinion | None = None

    @property
    def settled(self) -> bool:
        """No more annotators are wanted."""
        return self.ruling is not None or self.imported is not None

    @property
    def opinions(self) -> int:
        return len(self.people) + (self.ruling is not None) + (self.imported is not None)

    @property
    def conflict(self) -> bool:
        return self.gold is None and bool(self.people)


class Piece(NamedTuple):
    """The part of an opinion that counts on some neighbouring stretches."""

    opinion: Opinion
    content: Content


class Standing:
    """A passage's stretches, in reading order."""

    __slots__ = ("stretches",)

    def __init__(self, stretches: list[Stretch]) -> None:
        self.stretches = stretches

    def pieces(self, choose: Callable[[Stretch], Opinion | None]) -> list[Piece]:
        return [
            Piece(opinion, opinion.content if opinion.content.is_all_about(part) else opinion.content.clip(part))
            for part, opinion in self.runs(choose)
            if opinion
        ]

    def runs(self, choose: Callable[[Stretch], Opinion | None]) -> list[tuple[Range, Opinion | None]]:
        """Neighbouring stretches for which the same opinion is chosen, or none, as one range."""
        if len(self.stretches) == 1:
            return [(self.stretches[0].range, choose(self.stretches[0]))]
        groups = ((opinion, list(run)) for opinion, run in groupby(self.stretches, choose))
        return [((run[0].range[0], run[-1].range[1]), opinion) for opinion, run in groups]

    def gold(self) -> list[Piece]:
        return self.pieces(attrgetter("gold"))

    def accepted_by(self, name: str) -> list[Piece]:
        """What one annotator accepted on their own, apart from any ruling of theirs."""
        return self.pieces(lambda stretch: next((word for word in stretch.people if word.name == name), None))

    def rulings(self) -> list[Opinion]:
        return _in_order(stretch.ruling for stretch in self.stretches)

    def standing(self) -> list[Opinion]:
        return _in_order(word for stretch in self.stretches for word in (*stretch.words.values(), stretch.ruling))

    def latest(self) -> list[Opinion]:
        return _in_order(opinion for stretch in self.stretches for opinion in stretch.latest.values())

    def current(self) -> list[Opinion]:
        """All that counts for anything. The rest is history."""
        return _in_order([*self.standing(), *self.latest()])

    def in_use(self) -> list[Opinion]:
        """Acceptances that stand, and drafts that their annotators have not replaced."""
        accepted = (opinion for opinion in self.standing() if opinion.status == ACCEPTED)
        return _in_order([*accepted, *(opinion for opinion in self.latest() if opinion.status == DRAFT)])

    def has_finished(self, annotator: int) -> bool:
        return all(annotator in stretch.words or stretch.settled for stretch in self.stretches)

    @property
    def conflict(self) -> bool:
        return any(stretch.conflict for stretch in self.stretches)


def _in_order(opinions: Iterable[Opinion | None]) -> list[Opinion]:
    return sorted({opinion for opinion in opinions if opinion}, key=_AS_SPOKEN)


def settle(passage: Range, text: str, opinions: Sequence[Opinion], merged: Mapping[str, str]) -> Standing:
    """`text` is the passage's, and `merged` maps each label that was merged away to the one in its place."""
    if len(opinions) > 1:
        opinions = sorted(opinions, key=_AS_SPOKEN)
    if all(opinion.content.is_all_about(passage) for opinion in opinions):
        whole = [_stretch(passage, opinions)]
        _decide(whole, merged)
        return Standing(whole)
    stretches: list[Stretch] = []
    for part in _parts(passage, text, opinions):
        stretch = _stretch(part, [opinion for opinion in opinions if opinion.content.covers(part)])
        if stretches and _same_opinions(stretches[-1], stretch):
            stretches[-1].range = stretches[-1].range[0], part[1]
        else:
            stretches.append(stretch)
    # A draft or a skip can part two stretches, but must have no bearing on the gold, so those are decided as one.
    groups = [list(group) for _, group in groupby(stretches, attrgetter("ruling", "people"))]
    for group in groups:
        _decide(group, merged)
    standing = Standing(stretches)
    _withhold_cut_spans(standing, groups)
    return standing


def _parts(passage: Range, text: str, opinions: Sequence[Opinion]) -> list[Range]:
    """The passage, cut wherever a revision's coverage begins or ends, less the white space between two halves."""
    start, end = passage
    borders = {border for opinion in opinions for part in opinion.content.ranges for border in part}
    parts = pairwise([start, *sorted(border for border in borders if start < border < end), end])
    return [
        part
        for part in parts
        if text[part[0] - start : part[1] - start].strip()
        or any(contains(part, span.range) for opinion in opinions for span in opinion.content.spans)
    ] or [passage]


def _stretch(part: Range, opinions: Sequence[Opinion]) -> Stretch:
    stretch = Stretch(part, {}, {}, None, [], None)
    for opinion in opinions:
        stretch.latest[opinion.annotator] = opinion
        if opinion.final:
            stretch.ruling = opinion
        elif opinion.status != DRAFT:
            stretch.words.pop(opinion.annotator, None)  # so that the words stay in the order that they were said
            stretch.words[opinion.annotator] = opinion
    for word in stretch.words.values():
        if word.status == ACCEPTED and word.name:
            stretch.people.append(word)
        elif word.status == ACCEPTED:
            stretch.imported = word
    return stretch


def _same_opinions(one: Stretch, other: Stretch) -> bool:
    return (one.latest, one.words, one.ruling) == (other.latest, other.words, other.ruling)


def _decide(group: Sequence[Stretch], merged: Mapping[str, str]) -> None:
    """Of neighbours with the same ruling and acceptances.

    Gold is the ruling; else what all the annotators accepted; else, if there are none, what was imported with no name.
    """
    people, extent = group[0].people, (group[0].range[0], group[-1].range[1])
    if group[0].ruling or not people:
        for stretch in group:
            stretch.gold = stretch.ruling or stretch.imported
    elif len(people) == 1 or _agree(people, extent, merged):
        for stretch in group:
            stretch.gold = people[-1]


def _agree(people: Sequence[Opinion], part: Range, merged: Mapping[str, str]) -> bool:
    """On the spans, and on each relation type and attribute that any two of them have both reviewed."""
    if len({word.content.claims(part, merged) for word in people}) > 1:
        return False
    pairs = combinations(people, 2)
    return not any(
        differ(one.content, other.content, part, merged, one.deleted | other.deleted) for one, other in pairs
    )


def _withhold_cut_spans(standing: Standing, groups: Sequence[Sequence[Stretch]]) -> None:
    """A span that is gold only in part would leave the export, and its words pass for no entity. That is a conflict."""
    while cut := [
        (opinion, span.range)
        for part, opinion in standing.runs(attrgetter("gold"))
        if opinion
        for span in opinion.content.spans
        if overlaps(part, span.range) and not contains(part, span.range)
    ]:
        for group in groups:
            if any(one.gold is opinion and overlaps(one.range, place) for one in group for opinion, place in cut):
                for stretch in group:
                    stretch.gold = None
