"""A relation of a whole document as it is stored: a link, whose ends name no group that a machine has made."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from models_ml.records import Range


class Place(NamedTuple):
    """Where a span is, and its label's key."""

    start: int
    end: int
    label: str

    @property
    def range(self) -> Range:
        return self.start, self.end


class End(NamedTuple):
    """A concept, or else the entity of one mention. A concept has an anchor too, to follow if it is linked anew."""

    concept: str = ""
    anchor: Place | None = None  # None if the document did not mention the concept
    beside: tuple[Place, ...] = ()  # spans never to take for it: those that overlapped it, and namesakes' mentions

    @property
    def identity(self) -> str | Range:
        return self.concept or (self.anchor.range if self.anchor else "")


class Link(NamedTuple):
    type: str  # its key
    head: End
    tail: End
    confidence: float | None = None  # of a suggestion

    @property
    def claim(self) -> tuple[str, str | Range, str | Range]:
        """What people must share to agree on it."""
        return self.type, self.head.identity, self.tail.identity

    def undirected(self) -> "Link":
        """The same whichever way round it was given."""
        head, tail = sorted((self.head, self.tail), key=lambda end: (end.concept, end.anchor or ()))
        return self._replace(head=head, tail=tail)


def pack_links(links: Iterable[Link]) -> list[list[Any]]:
    return [
        [link.type, _end_row(link.head), _end_row(link.tail), *([] if link.confidence is None else [link.confidence])]
        for link in links
    ]


def _end_row(end: End) -> list[Any]:
    """The concept, then the anchor, then the places beside it."""
    return [end.concept, *(map(list, (end.anchor, *end.beside)) if end.anchor else ())]


def unpack_links(rows: Iterable[list[Any]]) -> tuple[Link, ...]:
    return tuple([Link(key, _end_from(head), _end_from(tail), *rest) for key, head, tail, *rest in rows])


def _end_from(row: list[Any]) -> End:
    places = [Place(*place) for place in row[1:]]
    return End(row[0], places[0], tuple(places[1:])) if places else End(row[0])
