"""The entities of one document, and which of them each stored end of a relation means just now."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from annotator.store.document_links import End, Link, Place
from models_ml.records import Range, Span, overlaps
from models_ml.text import folded

MOST_NAMESAKES = 50  # stored with one end

# It gives the same spans, each with its `entity` and with any concept that it was linked to in the register.
Grouping = Callable[[Sequence[Span]], list[Span]]


class LabelKeys(NamedTuple):
    names: Mapping[str, str]  # by key, as the spans have them
    keys: Mapping[str, str]  # by name


class DocumentEntities:
    """An entity's id is the concept that its mentions have, or else their `entity`."""

    def __init__(self, spans: Iterable[Span], group: Grouping, labels: LabelKeys, text: str) -> None:
        self._given = sorted((span for span in spans if span.label), key=lambda span: span.range)
        self._group, self._labels, self._text = group, labels, text
        self._longest = max((span.end - span.start for span in self._given), default=0)
        self._ends: dict[str, End] = {}

    @cached_property
    def _grouped(self) -> list[Span]:
        return self._group(self._given)

    @cached_property
    def _ids(self) -> list[str]:
        """For each span. One with no concept takes that of its entity's other mentions, if they agree."""
        concepts = defaultdict(set)
        for span in self._grouped:
            if span.concept:
                concepts[span.entity].add(span.concept)
        agreed = {entity: own.pop() for entity, own in concepts.items() if entity and len(own) == 1}
        return [span.concept or agreed.get(span.entity or "") or span.entity or "" for span in self._grouped]

    @cached_property
    def mentions(self) -> dict[str, list[Span]]:
        """By entity, in reading order."""
        mentions = defaultdict(list)
        for entity, span in zip(self._ids, self._grouped, strict=True):
            if entity:
                mentions[entity].append(span)
        return dict(mentions)

    def is_concept(self, entity: str) -> bool:
        """An id that no mention has is taken for a concept's."""
        return entity not in self.mentions or any(span.concept == entity for span in self.mentions[entity])

    def entity_at(self, place: Range, label: str | None = None) -> str | None:
        """Of the mention with just these offsets."""
        for index in self._overlapping(place):
            if self._given[index].range == place and label in (None, self._given[index].label):
                return self._ids[index]
        return None

    def _overlapping(self, place: Range) -> list[int]:
        first, last = (
            bisect_left(self._given, start, key=lambda span: span.start)
            for start in (place[0] - self._longest, place[1])
        )
        return [index for index in range(first, last) if overlaps(self._given[index].range, place)]

    @cached_property
    def _by_spelling(self) -> dict[str, list[int]]:
        spellings = defaultdict(list)
        for index, span in enumerate(self._given):
            spellings[folded(self._text[span.start : span.end])].append(index)
        return dict(spellings)

    def _spelt_like(self, place: Range) -> list[int]:
        return self._by_spelling.get(folded(self._text[slice(*place)]), [])

    def end_for(self, entity: str) -> End:
        """How to store it."""
        if entity in self.mentions and entity not in self._ends:
            concept = entity if self.is_concept(entity) else None
            anchor = self._place(next(span for span in self.mentions[entity] if span.concept == concept or not concept))
            namesakes = [index for index in self._spelt_like(anchor.range) if self._ids[index] != entity]
            others = dict.fromkeys([*self._overlapping(anchor.range), *namesakes[:MOST_NAMESAKES]])
            near = (self._place(self._given[index]) for index in others)
            self._ends[entity] = End(concept or "", anchor, tuple(place for place in near if place != anchor))
        return self._ends.get(entity) or End(entity)

    def _place(self, span: Span) -> Place:
        return Place(span.start, span.end, self._labels.keys.get(span.label or "", ""))

    def find(self, links: Iterable[Link]) -> dict[End, str]:
        """The entity that each of their ends means. An end whose entity has no mention here is left out."""
        ends = dict.fromkeys(end for link in links for end in (link.head, link.tail))
        entities = {end: entity for end in ends if (entity := self._by_concept(end.concept) or self._by_anchor(end))}
        named = self._by_name([end for end in ends if end not in entities])
        for end in (end for end in ends if end not in entities):
            if entity := self._heir_of(end, named.get(end)):
                entities[end] = entity
        return entities

    def _heir_of(self, end: End, by_name: str | None) -> str | None:
        """For an anchor that was deleted. Its other mentions may have been relabelled, but a namesake is no heir."""
        if end.anchor is None:
            return None
        others = {place.range for place in end.beside}
        if by_name and any(span.range not in others for span in self.mentions.get(by_name, ())):
            return by_name
        alike = (index for index in self._spelt_like(end.anchor.range) if self._given[index].range not in others)
        return next((self._ids[index] for index in alike), None)

    @cached_property
    def _relinked(self) -> dict[str, str]:
        """The concepts whose mentions the register has all linked anew."""
        moves = [(span.concept, entity) for span, entity in zip(self._given, self._ids, strict=True) if span.concept]
        kept = {old for old, new in moves if old == new}
        return {old: new for old, new in reversed(moves) if old not in kept}

    def _by_concept(self, concept: str) -> str | None:
        return self._relinked.get(concept) or (concept if concept in self.mentions else None)

    def _by_anchor(self, end: End) -> str | None:
        """That of the anchor itself, or of the span that has taken its place with other borders or another label."""
        if end.anchor is None:
            return None
        place, label = end.anchor.range, self._labels.names.get(end.anchor.label)
        beside = {(other.range, self._labels.names.get(other.label)) for other in end.beside} - {(place, label)}

        def likeness(index: int) -> tuple[bool, bool, int]:
            span = self._given[index]
            return span.range == place, span.label == label, min(span.end, place[1]) - max(span.start, place[0])

        near = [at for at in self._overlapping(place) if (self._given[at].range, self._given[at].label) not in beside]
        return self._ids[max(near, key=likeness)] if near else None

    def _by_name(self, ends: Sequence[End]) -> dict[End, str]:
        """For anchors that were deleted: the entities that they would belong to if they were still there."""
        deleted = {
            end: Span(*end.anchor.range, self._labels.names[end.anchor.label])
            for end in ends
            if end.anchor and end.anchor.label in self._labels.names
        }
        if not deleted or not self._given:
            return {}
        grouped = self._group([*self._given, *deleted.values()])
        present = {span.entity: entity for span, entity in zip(grouped, self._ids, strict=False) if span.entity}
        restored = zip(deleted, grouped[len(self._given) :], strict=True)
        return {end: present[span.entity] for end, span in restored if span.entity in present}
