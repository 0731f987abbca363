"""Putting each span's entity, and that entity's concept, on the records of an export."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import Q

from annotator.models import Project
from annotator.store.register_mentions import digest
from annotator.store.vocabulary import vocabulary_now
from models_ml.entities.keys import names_in
from models_ml.records import Pair, Range, Record, Span


class _Link(NamedTuple):
    concept: str
    in_no_graph: bool
    outranks: bool  # the links on its spans, since a person made it in the register


def entity_key(entity: int) -> str:
    """What an entity is called in files."""
    return f"e{entity}"


def _unregistered(key: str) -> str:
    """The same for one that the register does not have, by the key of its name."""
    return f"n{digest(key) % 2**48:012x}"


def grouped_by_name(
    document: int, text: str, pairs: Sequence[Pair] | None, label_keys: Mapping[str, str], spans: Sequence[Span]
) -> list[Span]:
    """Without the register, which would group a document's mentions alike until people decide otherwise."""
    names = names_in(text, spans, pairs, document=str(document), label_ids=label_keys)
    return [_with_entity(span, _unregistered(name.key), None) for span, name in zip(spans, names, strict=True)]


class EntityNamer:
    """It keeps to the entities as they were when it was made, so that a merge meanwhile cannot give one two names."""

    def __init__(self, project: Project, only_concepts: bool = False, document: int | None = None) -> None:
        """`only_concepts` is for a format that has no place for an entity. With a `document`, it knows no other."""
        self._project, self._only_concepts = project, only_concepts
        self._keys = vocabulary_now(project.pk).keys
        aliases, linked = project.aliases.exclude(entity=None), project.entities.filter(~Q(concept="") | Q(linked=True))
        if document:
            aliases = aliases.filter(pk__in=project.mentions.filter(document=document).values("alias"))
            linked = linked.filter(pk__in=aliases.values("entity"))
        self._entities: dict[int, int] = dict(aliases.values_list("pk", "entity"))
        rows = linked.values_list("pk", "concept", "in_no_graph", "linked")
        self._links = {entity_key(pk): _Link._make(link) for pk, *link in rows}
        self._by_key: dict[str, str] = {}
        self._places: dict[int, dict[tuple[Range, str | None], str]] = {}

    def turn_to(self, documents: Sequence[int]) -> None:
        """Those whose records come next."""
        self._places = defaultdict(dict)
        rows = self._project.mentions.filter(document__in=documents).order_by()
        for document, start, end, alias, label in rows.values_list("document", "start", "end", "alias", "alias__label"):
            if entity := self._entities.get(alias):
                places = self._places[document]
                places[(start, end), str(label)] = places[(start, end), None] = entity_key(entity)

    def name(self, document: int, record: Record, is_gold: bool, has_entity_ends: bool = False) -> None:
        """One person's own work keeps the concepts that they gave it. Relations that end in entities need their ids."""

        def named(given: Sequence[Span], with_links: bool, pairs: Sequence[Pair] | None = record.pairs) -> list[Span]:
            spans = self.grouped(document, record.text, pairs, with_links, given)
            is_bare = self._only_concepts and not has_entity_ends
            return [_with_entity(span, None, None) for span in spans] if is_bare else spans

        record.spans = record.spans and named(record.spans, is_gold)
        record.accepted = record.accepted and named(record.accepted, True)
        record.suggestions = record.suggestions and named(record.suggestions, True)
        for layer in record.annotations:
            layer.spans = named(layer.spans, False, layer.pairs)

    def grouped(
        self, document: int, text: str, pairs: Sequence[Pair] | None, with_links: bool, spans: Sequence[Span]
    ) -> list[Span]:
        places, keys = self._places[document], self._keys
        entities = [
            places.get((span.range, keys.get(span.label or ""))) or places.get((span.range, None), "") for span in spans
        ]
        if not all(entities):
            names = names_in(text, spans, pairs, document=str(document), label_ids=keys)
            entities = [entity or self._entity_for(name.key) for entity, name in zip(entities, names, strict=True)]
        links = self._links if with_links else {}
        return [_with_entity(span, entity, links.get(entity)) for span, entity in zip(spans, entities, strict=True)]

    def _entity_for(self, key: str) -> str:
        """For a span that is not among the register's mentions, such as one side of a conflict."""
        if key not in self._by_key:
            aliases = self._project.aliases.filter(key=key, placed=None).values_list("mentions", "pk")
            known = [self._entities[pk] for _, pk in sorted(aliases, reverse=True) if pk in self._entities]
            self._by_key[key] = entity_key(known[0]) if known else _unregistered(key)
        return self._by_key[key]


def _with_entity(span: Span, entity: str | None, link: _Link | None) -> Span:
    concept, in_no_graph = span.concept, span.in_no_graph
    if link and (link.outranks or not (concept or in_no_graph)):
        concept, in_no_graph = link.concept or None, link.in_no_graph
    return Span(  # as `dataclasses.replace`, in a quarter of its time
        span.start,
        span.end,
        span.label,
        span.role,
        concept,
        span.full_name,
        span.confidence,
        span.source,
        span.attributes,
        entity,
        span.suggesters,
        in_no_graph,
    )
