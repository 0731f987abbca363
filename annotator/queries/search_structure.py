"""What a search needs to know of relations and attributes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.models import Document, Passage, Project
from annotator.queries.corpus import Reader, gold_of
from annotator.queries.document_records import DocumentRelater
from annotator.shapes.corpus import HitRelation
from annotator.store import document_revisions
from annotator.store.corpus import StoredDocument
from annotator.store.declared import Declared
from annotator.store.derived import attribute_mark, mark
from annotator.store.settling import Piece, Standing
from annotator.store.vocabulary import vocabulary_of
from models_ml.formats.flags import choice_text
from models_ml.records import Range, Record, Span

_Mention = tuple[Range, str | None]  # a span's offsets, and its label's name


def own_work(standing: Standing, name: str) -> list[Piece]:
    """What one person accepted, and what they ruled."""
    rulings = standing.pieces(lambda stretch: stretch.ruling)
    return [*standing.accepted_by(name), *(piece for piece in rulings if piece.opinion.name == name)]


class WantedValue(NamedTuple):
    """Of an attribute, as it is stored. None is any choice."""

    key: str
    value: str | bool | None

    def fits(self, value: str | bool | None) -> bool:
        return value is not None and self.value in (None, value)

    def may_be_in(self) -> Q:
        """A flag that is off need not be stored, so it leaves no mark."""
        return Q() if self.value is False else Q(marks__contains=attribute_mark(self.key, self.value))


def attribute_terms(declared: Declared) -> Iterator[tuple[str, str, WantedValue]]:
    """Each way to ask for an attribute's value: as a request spells it, as a page words it, and what it means."""
    for key, row in declared.attributes.items():
        if row.choices:
            yield row.name, _("{attribute}: any").format(attribute=row.name), WantedValue(key, None)
            for code, choice in row.choices.items():
                yield (
                    f"{row.name}={choice}",
                    _("{attribute}: {choice}").format(attribute=row.name, choice=choice),
                    WantedValue(key, code),
                )
        else:
            for is_on, words in (True, _("{attribute}: on")), (False, _("{attribute}: off")):
                yield f"{row.name}={choice_text(is_on)}", words.format(attribute=row.name), WantedValue(key, is_on)


def wanted_value(declared: Declared, term: str) -> WantedValue | None:
    """A flag's name alone asks for those that are on. None if the project has no such thing."""
    meanings = {spelling: wanted for spelling, _words, wanted in attribute_terms(declared)}
    return meanings.get(term) or meanings.get(f"{term}=true")


class RelatedSpans:
    """The spans at the ends of one type's relations, in the gold or in one person's work.

    Documents are read whole, as for an export, since an end may lie in any passage. With `heads_only`, each relation
    is found once: at its head, or at the first mention of that.
    """

    def __init__(self, project: Project, type_name: str, owner: str, heads_only: bool) -> None:
        self._project, self._owner, self._heads_only = project, owner, heads_only
        types = vocabulary_of(project).declared.types.values()
        self._type = next((row for row in types if row.name == type_name), None)
        self._by_document: dict[int, dict[_Mention, list[HitRelation]]] = {}

    def may_be_in(self) -> Q:
        if self._type is None:
            return Q(pk__in=[])
        key = str(self._type.id)
        marked = Passage.objects.filter(project=self._project, marks__contains=mark("type", key))
        linked = document_revisions.with_type(document_revisions.visible_in(self._project.pk), key)
        return Q(document__in=marked.values("document")) | Q(document__in=linked.values("document"))

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._project)

    @cached_property
    def _relater(self) -> DocumentRelater:
        return DocumentRelater(self._reader)

    def turn_to(self, documents: Collection[int], afresh: bool = False) -> None:
        """Forgets all others."""
        known = {} if afresh else {pk: self._by_document[pk] for pk in documents if pk in self._by_document}
        self._by_document = {pk: {} for pk in documents} | known
        if unread := self._by_document.keys() - known.keys():
            for document in self._reader.documents(Document.objects.filter(pk__in=unread)):
                self._by_document[document.id] = self._ends_in(self._record(document))

    def in_document(self, document: int) -> dict[_Mention, list[HitRelation]]:
        if document not in self._by_document:
            self.turn_to([document])
        return self._by_document[document]

    def _record(self, document: StoredDocument) -> Record:
        owner = self._owner
        chosen = [own_work(part.standing, owner) for part in document.parts] if owner else gold_of(document)
        record = self._reader.record(document, chosen, owner)
        self._relater.complete(document, record, owner, name_all=bool(self._type and self._type.of_document))
        return record

    def _ends_in(self, record: Record) -> dict[_Mention, list[HitRelation]]:
        mentions: dict[Range | str | None, list[Span]] = defaultdict(list)
        for span in record.spans or ():
            for end in {span.range, span.entity, span.concept}:
                mentions[end].append(span)

        def words(end: Range | str) -> str:
            return record.text[slice(*mentions[end][0].range)] if mentions[end] else str(end)

        related: dict[_Mention, list[HitRelation]] = defaultdict(list)
        for relation in record.relations or ():
            if self._type and self._reader.relation_ids.get(relation.label) == self._type.id:
                shown = HitRelation(
                    label=relation.label,
                    head=words(relation.head),
                    tail=words(relation.tail),
                    directed=self._type.directed,
                )
                ends = (relation.head, relation.head_label), (relation.tail, relation.tail_label)
                spans = [span for end, label in ends for span in mentions[end] if label in (None, span.label)]
                for span in spans[:1] if self._heads_only else spans:
                    related[span.range, span.label].append(shown)
        return dict(related)
