"""Putting the relations of whole documents on their records."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext_noop

from annotator.queries.corpus import Reader
from annotator.queries.document_entities import DocumentEntities, LabelKeys
from annotator.queries.register_records import EntityNamer, grouped_by_name
from annotator.store.corpus import StoredDocument
from annotator.store.document_links import Link
from annotator.store.document_settling import Word
from models_ml.records import Layer, Pair, Record, Relation, Span

NO_MENTION = gettext_noop("relations of a whole document with an entity that has no mention among the spans")
ONE_ENTITY = gettext_noop("relations of a whole document whose two ends have become one entity")
_OWN_NO_MENTION = gettext_noop(
    "annotators' own relations of a whole document with an entity that has no mention among the spans"
)
_OWN_ONE_ENTITY = gettext_noop("annotators' own relations of a whole document whose two ends have become one entity")
NO_PASSAGE = gettext_noop("relations of a document that has no exported passage")
IN_CONFLICT = gettext_noop("documents with an open conflict about their relations")


class DocumentRelater:
    """It counts what it leaves out in its reader's `left_out`. Without a `namer`, mentions are grouped by name."""

    def __init__(self, reader: Reader, namer: EntityNamer | None = None) -> None:
        self._reader, self._namer = reader, namer
        # With the types of spans, since a file may use one name for both kinds.
        self._declared = {str(reader.relation_ids[one.name]): one for one in reader.scheme.relation_types}
        self.types = {key: declared for key, declared in self._declared.items() if declared.of_document}
        self._of_spans = [declared.name for declared in self._declared.values() if not declared.of_document]

    def complete(
        self,
        document: StoredDocument,
        record: Record,
        annotator: str = "",
        among: Collection[int] | None = None,
        name_all: bool = False,
    ) -> bool:
        """With the gold relations or one `annotator`'s, from revisions `among` those ids, and with each layer's.

        It says whether any of them ends in an `entity`. The spans then carry theirs, unless a namer is to name them.
        """
        if not self.types and not document.of_whole.types:
            return False
        links, reviewed = self._chosen(document, annotator, among)
        if record.spans is None:
            self._count(NO_PASSAGE, len(links))
            has_entity_ends = False
        else:
            has_entity_ends = self._complete_own(document, record, links, reviewed, is_gold=not annotator)
        if record.annotations:
            has_entity_ends |= self._complete_layers(document, record)
        if name_all and record.spans:
            record.spans = self.named(document, record.spans, record.pairs)
        elif has_entity_ends and not self._namer:
            works: Sequence[Record | Layer] = (record, *record.annotations)
            for work in (work for work in works if work.spans):
                work.spans = self._group(document, work.pairs, False, work.spans or ())
        return has_entity_ends

    def _chosen(
        self, document: StoredDocument, annotator: str, among: Collection[int] | None
    ) -> tuple[list[Link], set[str]]:
        """The links, and the types that have no others."""
        links: list[Link] = []
        reviewed = set()
        standings = {key: standing for key, standing in document.of_whole.types.items() if key in self._declared}
        for key, standing in sorted(standings.items(), key=lambda item: int(item[0])):
            word: Word | None = standing.accepted_by(annotator) if annotator else standing.gold
            if word and (among is None or word.opinion.id in among):
                links += word.links
                reviewed.add(key)
            elif not annotator and among is None:
                links += standing.known_links
        self._count(IN_CONFLICT, not annotator and any(standing.conflict for standing in standings.values()))
        return links, reviewed

    def _complete_own(
        self, document: StoredDocument, record: Record, links: list[Link], reviewed: set[str], is_gold: bool
    ) -> bool:
        if record.relations is None:
            if not links and not reviewed:
                return False
            record.unknown_relations |= {name: list(record.reviewed_ranges()) for name in self._of_spans}
        for key in (key for key in self.types if key not in reviewed):
            record.unknown_relations[self.types[key].name] = [(0, len(record.text))]
        return self._add(record, links, self._entities(document, record.spans or (), record.pairs, is_gold))

    def _complete_layers(self, document: StoredDocument, record: Record) -> bool:
        """People may relate entities that they did not label themselves, so an end may be among the record's spans."""
        gold = self._entities(document, record.spans or (), record.pairs, True)
        whole, has_entity_ends = [(0, len(record.text))], False
        has_none = record.relations is None and all(layer.relations is None for layer in record.annotations)
        for layer in record.annotations:
            said = {key: document.of_whole.of(key).accepted_by(layer.annotator) for key in self._declared}
            if words := [word for word in said.values() if word]:
                links = [link for word in words for link in word.links]
                own = self._entities(document, layer.spans, layer.pairs, False)
                has_entity_ends |= self._add(layer, links, own, gold)
            if layer.relations is not None:
                layer.unknown_relations = {one.name: whole for key, one in self.types.items() if not said[key]}
        if has_none and any(layer.relations is not None for layer in record.annotations):
            record.unknown_relations |= dict.fromkeys(self._of_spans, whole)
        return has_entity_ends

    def _add(
        self,
        work: Record | Layer,
        links: Sequence[Link],
        entities: DocumentEntities,
        others: DocumentEntities | None = None,
    ) -> bool:
        """A concept needs no mention: corpora relate those that only a composite mention names."""
        concepts = {span.concept for span in work.spans or ()}
        ends = (end for link in links for end in (link.head, link.tail))
        # Grouping takes longer than the rest of an export, and only the register could move a concept that is there.
        are_as_stored = not self._namer and all(end.concept in concepts or not end.anchor for end in ends)
        meant, relations, has_entity_ends = {} if are_as_stored else entities.find(links), [], False
        if others and not are_as_stored:
            meant = others.find(link for link in links if link.head not in meant or link.tail not in meant) | meant
        is_own = isinstance(work, Layer)
        for link in links:
            head, tail = (meant.get(end, end.concept) for end in (link.head, link.tail))
            if not head or not tail:
                self._count(_OWN_NO_MENTION if is_own else NO_MENTION)
            elif head == tail and link.head.identity != link.tail.identity:
                self._count(_OWN_ONE_ENTITY if is_own else ONE_ENTITY)
            else:
                declared = self._declared[link.type]
                head, tail = (head, tail) if declared.directed else sorted((head, tail))
                relations.append(Relation(head, tail, declared.name))
                has_entity_ends |= not are_as_stored and not all(
                    among.is_concept(end) for among in (entities, others) if among for end in (head, tail)
                )
        work.relations = [*(work.relations or ()), *dict.fromkeys(relations)]
        return has_entity_ends

    def _count(self, what: str, count: int = 1) -> None:
        if count:
            self._reader.left_out[what] += count

    @property
    def _labels(self) -> LabelKeys:
        return LabelKeys(self._reader.names, {name: str(pk) for name, pk in self._reader.label_ids.items()})

    def _group(
        self, document: StoredDocument, pairs: Sequence[Pair] | None, with_links: bool, spans: Sequence[Span]
    ) -> list[Span]:
        if self._namer:
            return self._namer.grouped(document.id, document.text, pairs, with_links, spans)
        return grouped_by_name(document.id, document.text, pairs, self._labels.keys, spans)

    def _entities(
        self, document: StoredDocument, spans: Iterable[Span], pairs: Sequence[Pair] | None, with_links: bool
    ) -> DocumentEntities:
        return DocumentEntities(spans, partial(self._group, document, pairs, with_links), self._labels, document.text)

    def named(self, document: StoredDocument, spans: Iterable[Span], pairs: Sequence[Pair] | None = None) -> list[Span]:
        """For a model, in reading order: each span's `entity` is what a relation calls it, be that a concept or not."""
        mentions = self._entities(document, spans, pairs, True).mentions
        named = (replace(span, entity=entity) for entity, own in mentions.items() for span in own)
        return sorted(named, key=lambda span: span.range)

    def links(
        self, text: str, spans: Sequence[Span], relations: Iterable[Relation], keys: dict[str, str] | None = None
    ) -> list[Link]:
        """A model's relations between the entities of `named` spans. `keys` has its types, if by other names."""
        keys = {declared.name: key for key, declared in self.types.items()} if keys is None else keys
        entities = DocumentEntities(spans, list, self._labels, text)
        return [
            Link(keys[one.label], entities.end_for(one.head), entities.end_for(one.tail), one.confidence)
            for one in relations
            if isinstance(one.head, str) and isinstance(one.tail, str) and one.label in keys
        ]
