"""What follows from a document's revisions, by the rules of `settling`. Nothing here touches the database.

Each relation type is settled by itself, as each stretch of a passage is.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from annotator.store.document_links import Link
from models_ml.records import ACCEPTED


@dataclass(slots=True, eq=False)
class DocumentOpinion:
    """A document's revision, as far as settling needs it."""

    annotator: int
    name: str  # the annotator's; empty for what was imported with none
    status: str
    links: tuple[Link, ...]
    reviewed_for: frozenset[str]  # the types' keys
    final: bool = False
    from_file: bool = False
    id: int = 0
    number: int = 0


class Word(NamedTuple):
    """What one revision says of one type."""

    opinion: DocumentOpinion
    links: tuple[Link, ...]

    @property
    def claims(self) -> frozenset[object]:
        return frozenset(link.claim for link in self.links)


@dataclass(slots=True)
class TypeStanding:
    latest: dict[int, Word] = field(default_factory=dict)  # by annotator: the newest of any kind
    accepted: dict[int, Word] = field(default_factory=dict)  # by named annotator, in the order that they were said
    ruling: Word | None = None
    imported: Word | None = None  # an acceptance with no name
    partial: Word | None = None  # relations from a file that says that there may be more

    @property
    def people(self) -> list[Word]:
        return list(self.accepted.values())

    @property
    def settled(self) -> bool:
        """No more annotators are wanted."""
        return self.ruling is not None or self.imported is not None

    @property
    def gold(self) -> Word | None:
        """The ruling; else what all the annotators accepted; else, if there are none, what was imported."""
        if self.ruling or not self.accepted:
            return self.ruling or self.imported
        people = self.people
        return people[-1] if len({word.claims for word in people}) == 1 else None

    @property
    def conflict(self) -> bool:
        return bool(self.accepted) and self.gold is None

    @property
    def known_links(self) -> tuple[Link, ...]:
        """The gold; or, where there is none, those that hold whatever else may: all sides of a conflict have them."""
        if gold := self.gold:
            return gold.links
        if not self.accepted:
            return self.partial.links if self.partial else ()
        first, *others = self.people
        shared = first.claims.intersection(*(word.claims for word in others))
        return tuple(link for link in first.links if link.claim in shared)

    def accepted_by(self, name: str) -> Word | None:
        return next((word for word in self.accepted.values() if word.opinion.name == name), None)

    def hear(self, word: Word, is_reviewed: bool) -> None:
        opinion = word.opinion
        if not is_reviewed:
            self.partial = word if opinion.status == ACCEPTED else self.partial
            return
        self.latest[opinion.annotator] = word
        if opinion.final:
            self.ruling = word
        elif opinion.status == ACCEPTED and opinion.name:
            self.accepted.pop(opinion.annotator, None)
            self.accepted[opinion.annotator] = word
        elif opinion.status == ACCEPTED:
            self.imported = word


class DocumentStanding:
    def __init__(self, opinions: Iterable[DocumentOpinion] = ()) -> None:
        self.opinions: list[DocumentOpinion] = []  # oldest first
        self.types: dict[str, TypeStanding] = {}  # by key, those that anyone has spoken of
        for opinion in sorted(opinions, key=attrgetter("id")):
            self.hear(opinion)

    def hear(self, opinion: DocumentOpinion) -> None:
        """One that is newer than all the others."""
        self.opinions.append(opinion)
        links = defaultdict(list)
        for link in opinion.links:
            links[link.type].append(link)
        for key in opinion.reviewed_for.union(links):
            word = Word(opinion, tuple(links[key]))
            self.types.setdefault(key, TypeStanding()).hear(word, key in opinion.reviewed_for)

    def of(self, key: str) -> TypeStanding:
        return self.types.get(key) or TypeStanding()

    def last_of(self, annotator: int) -> DocumentOpinion | None:
        own = (opinion for opinion in self.opinions if opinion.annotator == annotator)
        return max(own, key=attrgetter("number"), default=None)

    @property
    def conflicts(self) -> set[str]:
        return {key for key, standing in self.types.items() if standing.conflict}

    @property
    def revision_ids(self) -> list[int]:
        """Of those that the gold comes from."""
        words = (standing.gold for standing in self.types.values())
        return sorted({word.opinion.id for word in words if word})
