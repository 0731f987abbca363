"""Other tools' relations, which carry both Byname's relations and its abbreviation pairs."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import regex

from models_ml.formats.source import Source
from models_ml.records import MAX_NAME, Layer, Pair, Record, Relation, Span
from models_ml.wording import gettext_noop

PAIR_RELATION = "abbreviation_of"  # from the abbreviation to its full name
_PAIR_RELATIONS = regex.compile(
    r"abbrev|acronym|short.?(form|name|for)|stands.?for|(long|full).?(form|name)|简称|缩写", regex.I
)

# A span, a concept's id, or None for something that the file names and that was not read as a span.
End = Span | str | None


class Link(NamedTuple):
    """Between two spans, by their indices."""

    head: int
    tail: int
    label: str


def is_a_pairs_type(name: str) -> bool:
    return bool(_PAIR_RELATIONS.search(name))


def read_links(source: Source, work: Record | Layer, links: Iterable[tuple[End, End, str]]) -> None:
    """Add each head, tail and type to the work, which already has its spans. People draw a pair's arrow either way."""
    at_each_range = Counter(span.range for span in work.spans or [])
    pairs, relations = list(work.pairs or []), list(work.relations or [])
    for head, tail, kind in links:
        if not head or not tail or not 0 < len(kind.strip()) <= MAX_NAME:
            source.note(gettext_noop("relations with no type, or with an end that is not a span, left out"))
        elif isinstance(head, Span) and isinstance(tail, Span) and head.range != tail.range and is_a_pairs_type(kind):
            is_backwards = head.end - head.start > tail.end - tail.start and kind != PAIR_RELATION
            pairs.append(Pair(head.range, tail.range) if is_backwards else Pair(tail.range, head.range))
        else:
            first, second = (end if isinstance(end, str) else end.range for end in (head, tail))
            head_label, tail_label = (
                end.label if isinstance(end, Span) and at_each_range[end.range] > 1 else None for end in (head, tail)
            )
            relations.append(Relation(first, second, kind.strip(), head_label, tail_label))
    work.pairs = list(dict.fromkeys(pairs)) or work.pairs
    work.relations = list(dict.fromkeys(relations)) or work.relations


def links_of(work: Record | Layer, lost: Counter[str]) -> list[Link]:
    """Its pairs, and its relations between spans. A link needs a span at both ends."""
    places = {(span.range, label): index for index, span in enumerate(work.spans or []) for label in (None, span.label)}
    pairs = [((pair.abbreviation, None), (pair.full, None), PAIR_RELATION) for pair in work.pairs or []]
    relations = [
        ((one.ranges[0], one.head_label), (one.ranges[-1], one.tail_label), one.label)
        for one in work.relations or []
        if len(one.ranges) == 2
    ]
    links = []
    for what, given in (
        (gettext_noop("pairs that are not entities"), pairs),
        (gettext_noop("relations whose ends are not spans"), relations),
    ):
        found = [
            Link(places[head], places[tail], label) for head, tail, label in given if {head, tail} <= places.keys()
        ]
        lost[what] += len(given) - len(found)
        links += found
    lost[gettext_noop("relations whose type would be read as a pair's")] += sum(
        is_a_pairs_type(label) for *_, label in relations
    )
    return links
