"""What a record says of the relations of its whole document, and which of that a project takes."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext_noop

from annotator.queries.document_entities import DocumentEntities, LabelKeys
from annotator.store.document_links import Link
from annotator.store.document_settling import DocumentOpinion, DocumentStanding, TypeStanding, Word
from models_ml.records import ACCEPTED, SKIPPED, Record, Relation, Span

_REPEATED = gettext_noop("relations of a whole document that are repeated, or are in skipped work, left out")
_OWN_STANDS = gettext_noop("known documents where relations that were saved here stand, and the file's were not added")
_UNNAMED = gettext_noop(
    "known documents whose relations annotators have accepted, where those with no name were not added"
)


class FileScheme(NamedTuple):
    types: Mapping[str, str]  # the keys of those that the file speaks of, by its names
    undirected: Collection[str]  # keys
    labels: LabelKeys


class _Work(NamedTuple):
    annotator: str  # empty for the record's own
    status: str
    spans: list[Span]
    relations: list[Relation]
    unknown: frozenset[str]  # the types that only this annotator did not review, by name


class Statement(NamedTuple):
    annotator: str
    status: str
    links: list[Link]
    reviewed_for: frozenset[str]

    def claims(self, key: str) -> frozenset[object]:
        return frozenset(link.claim for link in self.links if link.type == key)


@dataclass(frozen=True)
class FileRelations:
    works: list[_Work]  # the record's own comes last
    unknown: frozenset[str]  # types, by name
    # Both are empty if no work has a relation:
    spans: list[Span]  # of any kind
    text: str

    @classmethod
    def of(cls, record: Record) -> "FileRelations | None":
        """None if nobody has looked for relations. It keeps only the spans that relations can end in."""
        given = [(layer.annotator, layer.status, layer.spans, layer.relations) for layer in record.annotations]
        works, unknown = [], {layer.annotator: frozenset(layer.unknown_relations) for layer in record.annotations}
        for annotator, status, spans, relations in [*given, ("", ACCEPTED, record.spans, record.relations)]:
            if relations is not None:
                whole = [relation for relation in relations if not relation.ranges]
                named = _named(spans or ()) if whole else []
                works.append(_Work(annotator, status, named, whole, unknown.get(annotator, frozenset())))
        if not works:
            return None
        others = (*record.accepted, *(record.suggestions or ()), *(record.spans or ()))
        every = [*others, *(span for layer in record.annotations for span in layer.spans)]
        spans, text = (_named(every), record.text) if any(work.relations for work in works) else ([], "")
        return cls(works, frozenset(record.unknown_relations), spans, text)

    def statements(self, scheme: FileScheme, standing: DocumentStanding, notes: Counter[str]) -> list[Statement]:
        """A relation that somebody already has is stored as theirs is, so that people who mean the same agree."""
        current = (word for own in standing.types.values() for word in (own.imported, own.ruling, *own.people) if word)
        earlier = [link for opinion in standing.opinions for link in opinion.links]
        earlier += [link for word in current for link in word.links]  # again, since the last counts
        linked = []
        for work in self.works:
            # The importer has counted those whose types it had no room for.
            typed = [replace(one, label=scheme.types[one.label]) for one in work.relations if one.label in scheme.types]
            links = [] if work.status == SKIPPED else self._links(work.spans, typed, scheme, earlier)
            notes[_REPEATED] += len(typed) - len(links)
            earlier += links
            if work.status != SKIPPED:
                reviewed_for = frozenset(key for name, key in scheme.types.items() if name not in work.unknown)
                linked.append(Statement(work.annotator, work.status, links, reviewed_for))
        # An export calls a type unknown where its annotators differ, though each of them has reviewed it.
        unknown = {key for name, key in scheme.types.items() if name in self.unknown}
        named = [one for one in linked if one.annotator]
        disputed = {key for key in unknown if len({one.claims(key) for one in named if key in one.reviewed_for}) > 1}
        return [
            one._replace(reviewed_for=one.reviewed_for - (unknown - disputed if one.annotator else unknown))
            for one in linked
        ]

    def _links(
        self, spans: list[Span], relations: list[Relation], scheme: FileScheme, earlier: list[Link]
    ) -> list[Link]:
        """The rest of the record's spans stand in for an entity that these lack."""
        if not relations:
            return []
        own = {name for span in spans for name in (span.entity, span.concept)}
        needed = {end for relation in relations for end in (relation.head, relation.tail)} - own
        borrowed = [span for span in self.spans if span.entity in needed or span.concept in needed]
        links = _FileEntities(self.text, [*spans, *borrowed], scheme).links(relations, earlier)
        return list({link.claim: link for link in links}.values())


def _named(spans: Sequence[Span]) -> list[Span]:
    named = (span for span in spans if span.label and (span.concept or span.entity))
    return [Span(*span.range, span.label, concept=span.concept, entity=span.entity or span.concept) for span in named]


class _FileEntities:
    """As the file groups its mentions."""

    def __init__(self, text: str, spans: Sequence[Span], scheme: FileScheme) -> None:
        self._text, self._undirected = text, scheme.undirected
        self.entities = DocumentEntities(spans, self._grouped, scheme.labels, text)

    def _grouped(self, spans: Sequence[Span]) -> list[Span]:
        """Somebody's anchor that the file does not have goes with the mentions that are spelt alike."""
        spelt = {(self._text[span.start : span.end], span.label): span.entity for span in spans if span.entity}
        return [
            span if span.entity else replace(span, entity=spelt.get((self._text[span.start : span.end], span.label)))
            for span in spans
        ]

    @cached_property
    def ids(self) -> dict[str, str]:
        """What each string that an end may have is called here: an `entity` may have a concept."""
        mentions = self.entities.mentions
        of_entities = {span.entity: entity for entity, spans in mentions.items() for span in spans if span.entity}
        return of_entities | {entity: entity for entity in mentions}

    def links(self, relations: Sequence[Relation], earlier: Sequence[Link]) -> list[Link]:
        """For relations whose labels are keys. One that is among the `earlier` links is given as that is."""
        meant = self.entities.find(earlier) if relations else {}
        stored = {self._claim(link.type, meant.get(link.head), meant.get(link.tail)): link for link in earlier}
        links = []
        for relation in relations:
            head, tail = (self.ids.get(str(end), str(end)) for end in (relation.head, relation.tail))
            new = Link(relation.label, self.entities.end_for(head), self.entities.end_for(tail))
            new = new.undirected() if new.type in self._undirected else new
            links.append(stored.get(self._claim(new.type, head, tail), new)._replace(confidence=relation.confidence))
        return links

    def _claim(self, key: str, head: str | None, tail: str | None) -> tuple[str, object]:
        return key, frozenset((head, tail)) if key in self._undirected else (head, tail)


def opinions_from(
    statements: Sequence[Statement], standing: DocumentStanding, annotators: Mapping[str, int], notes: Counter[str]
) -> list[DocumentOpinion]:
    """Of each statement, the types for which it is news and nothing stands in its way. `standing` hears them."""
    opinions: list[DocumentOpinion] = []
    obstacles: set[str] = set()
    named = [one for one in statements if one.annotator and one.status == ACCEPTED]
    for statement in statements:
        spoken_of = statement.reviewed_for.union(link.type for link in statement.links)
        news = {key for key in spoken_of if not _is_said(statement, key, standing.of(key))}
        # The record's own relations overrule its annotators', where they do more than repeat those.
        is_final = not statement.annotator and any(one.reviewed_for & statement.reviewed_for & news for one in named)
        opinion = DocumentOpinion(
            annotators[statement.annotator], statement.annotator, statement.status, (), frozenset(), is_final, True
        )
        blocked = {key: obstacle for key in news if (obstacle := _obstacle(opinion, standing.of(key)))}
        obstacles.update(blocked.values())
        if taken := news - blocked.keys():
            opinion.links = tuple(link._replace(confidence=None) for link in statement.links if link.type in taken)
            opinion.reviewed_for = statement.reviewed_for & taken
            standing.hear(opinion)
            opinions.append(opinion)
    notes.update(obstacles)
    return opinions


def _is_said(statement: Statement, key: str, standing: TypeStanding) -> bool:
    """Whether its annotator says just that already. For relations with no name, the gold will do too."""
    claims = statement.claims(key)
    if key not in statement.reviewed_for:
        return standing.gold is not None or claims <= {link.claim for link in standing.known_links}
    own: list[Word | None] = [word for word in standing.latest.values() if word.opinion.name == statement.annotator]
    if statement.annotator:
        return any(word and word.opinion.status == statement.status and word.claims == claims for word in own)
    return any(word and word.claims == claims for word in (standing.gold, *own))


def _obstacle(new: DocumentOpinion, standing: TypeStanding) -> str | None:
    """A file replaces only what a file brought: it may be an old export of work that has been corrected since."""
    current = (word.opinion for word in (*standing.latest.values(), *standing.people, standing.ruling) if word)
    if any(not opinion.from_file and (new.final or opinion.annotator == new.annotator) for opinion in current):
        return _OWN_STANDS
    if not new.name and not new.final and (standing.accepted or standing.ruling):
        return _UNNAMED
    return None
