"""A project's documents as records: what export and training read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop

from annotator.models import Document, Passage, Project, Verdict
from annotator.queries.access import visible_documents
from annotator.queries.completing import completed_gold
from annotator.store import corpus
from annotator.store.corpus import Part, StoredDocument
from annotator.store.settling import Piece
from annotator.store.verdicts import content_of
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml.content import Content, as_accepted, distinct
from models_ml.moves import followed
from models_ml.records import ACCEPTED, Layer, Range, Record, Relation, Span, overlaps
from models_ml.relations import attached, loose, renamed
from models_ml.text import trim

# For each passage of a document in turn, the work that a record is to hold.
Chosen = Sequence[Sequence[Piece]]
_LOOSE = gettext_noop("relations with an end that is not among the spans")
_OWN_LOOSE = gettext_noop("annotators' own relations with an end that is not among the spans")


def with_passages(project: Project, such_that: Q) -> QuerySet[Document]:
    return visible_documents(project).filter(Exists(Passage.objects.filter(such_that, document=OuterRef("pk"))))


def with_accepted_work(project: Project) -> QuerySet[Document]:
    """On a passage, or as a verdict on a single span."""
    decided = Verdict.objects.filter(annotator__project=project, standing=True).values("passage__document")
    begun = Passage.objects.filter(opinions__gt=0, document=OuterRef("pk"))
    return visible_documents(project).filter(Exists(begun) | Q(pk__in=decided))


def gold_of(document: StoredDocument) -> list[list[Piece]]:
    return [completed_gold(part.standing, document.merged) for part in document.parts]


class Reader:
    """Reads a project under one set of label names, so that a label that is renamed meanwhile does not become two."""

    def __init__(self, project: Project, model_names: Mapping[str, int] | None = None) -> None:
        """With a model's names for the labels, records have those and not the present ones."""
        self.project = project
        vocabulary = vocabulary_now(project.pk)
        given = {str(pk): name for name, pk in (model_names or {}).items()}
        self.names = {
            key: given.get(key) or given.get(vocabulary.merged.get(key, key), name)
            for key, name in vocabulary.names.items()
        }
        self.label_ids = {self.names[key]: int(key) for key in vocabulary.keys.values()}
        declared = vocabulary.declared
        self.scheme, self.renaming = declared.scheme_with(self.names), declared.to_names
        self.relation_ids, self.attribute_ids = declared.relation_ids, declared.attribute_ids
        self._stored_scheme, self._has_had_declarations = declared.stored_scheme, bool(declared.rows)
        self.left_out: Counter[str] = Counter()  # of the records and layers that it has given
        self._missing: dict[frozenset[str], list[str]] = {}

    def pages(
        self, documents: QuerySet[Document], characters: int = corpus.PAGE_CHARACTERS
    ) -> Iterator[list[StoredDocument]]:
        for page in corpus.pages(self.project.pk, documents, characters):
            self._learn(page.vocabulary)
            yield page.documents

    def documents(self, documents: QuerySet[Document]) -> Iterator[StoredDocument]:
        return (document for page in self.pages(documents) for document in page)

    def _learn(self, vocabulary: Vocabulary) -> None:
        self._has_had_declarations = bool(vocabulary.declarations)
        for key in vocabulary.names.keys() - self.names.keys():
            self.names[key] = vocabulary.names[key]
            self.label_ids.setdefault(self.names[key], int(key))
            self._missing.clear()

    def spans(self, content: Content) -> list[Span]:
        """Under their names, and without who found them, which is no part of a corpus."""
        names = self.names
        spans = [as_accepted(span, names[span.label]) for span in content.spans if span.label in names and span.label]
        has_twins = len({span.start for span in spans}) < len(spans)  # as merging two labels can leave
        spans = distinct(spans) if has_twins else spans
        return self.renaming.spans(spans) if self._has_had_declarations else spans

    def _relations(self, content: Content, spans: list[Span], loss: str) -> list[Relation] | None:
        if not content.relation_coverage:
            return None
        declared = [relation for relation in content.relations if relation.label in self.renaming.types]
        named = renamed(followed(declared, content.spans, content.moved, self.names), self.names)
        if count := len(declared) - len(named) + len(loose(named, spans)):
            self.left_out[loss] += count
        return self.renaming.relations(attached(named, spans))

    def missing_from(self, keys: frozenset[str]) -> list[str]:
        if keys not in self._missing:
            reviewed = {self.names.get(key) for key in keys}
            self._missing[keys] = [name for name in self.label_ids if name not in reviewed]
        return self._missing[keys]

    def record(self, document: StoredDocument, chosen: Chosen, annotator: str = "") -> Record:
        """Name the `annotator` if the work is theirs, and not the gold."""
        record = Record(
            document.text, document.key, meta=document.meta, tokens=document.tokens, columns=document.columns
        )
        sentences = list(sentences_of(document, chosen))
        record.sentences = [sentence.range for sentence in sentences]
        if contents := [piece.content for pieces in chosen for piece in pieces]:
            content = Content.join(contents)
            record.spans, record.pairs = self.spans(content), content.known_pairs
            record.relations = self._relations(content, record.spans, _LOOSE)
            record.reviewed = _reviewed(sentences)
            for sentence in (sentence for sentence in sentences if sentence.pieces):
                for label in self.missing_from(sentence.pieces[0].content.coverage[0].labels):
                    record.unknown_labels.setdefault(label, []).append(sentence.range)
                if self._stored_scheme:
                    self._note_unknown(record, sentence)
        if decisions := [one for part in document.parts for one in part.standing_decisions]:
            decided = content_of(one for one in decisions if annotator in ("", one.name)).relabel(self.names)
            record.accepted, record.rejected = decided.accepted, decided.rejected(self.label_ids)
        return record

    def _note_unknown(self, record: Record, sentence: "Sentence") -> None:
        """The relation types and attributes that it was not reviewed for."""
        contents = [piece.content for piece in sentence.pieces]
        for relation_type in self._stored_scheme.relation_types if record.relations is not None else ():
            if not all(content.is_reviewed_for(relation_type) for content in contents):
                record.unknown_relations.setdefault(self.renaming.types[relation_type.name], []).append(sentence.range)
        known = [(span.label or "", content.known_of(span)) for content in contents for span in content.spans]
        for attribute in self._stored_scheme.attributes:
            if any(attribute.name not in names and attribute.applies_to(label) for label, names in known):
                record.unknown_attributes.setdefault(self.renaming.attributes[attribute.name], []).append(
                    sentence.range
                )

    def relating(self, document: StoredDocument) -> list[str]:
        """The names of those who have accepted relations of the whole document."""
        standings = (own for key, own in document.of_whole.types.items() if key in self.renaming.types)
        return sorted({word.opinion.name for own in standings for word in own.people})

    def layers(self, document: StoredDocument) -> list[Layer]:
        """Each named annotator's accepted work, if there are several. It may be only relations of the whole."""
        stretches = [stretch for part in document.parts for stretch in part.standing.stretches]
        people = dict.fromkeys([word.name for stretch in stretches for word in stretch.people])
        people |= dict.fromkeys(self.relating(document))
        layers = []
        for name in people if len(people) > 1 else ():
            chosen = [part.standing.accepted_by(name) for part in document.parts]
            content = Content.join([piece.content for pieces in chosen for piece in pieces])
            reviewed = _reviewed(list(sentences_of(document, chosen)))
            spans = self.spans(content)
            relations = self._relations(content, spans, _OWN_LOOSE)
            layers.append(Layer(name, ACCEPTED, spans, content.known_pairs, reviewed, relations))
        return layers


class Sentence(NamedTuple):
    """A passage or, if it is not all reviewed for the same things, a part of it that is."""

    range: Range
    part: Part
    pieces: Sequence[Piece]  # none if it is unreviewed


def sentences_of(document: StoredDocument, chosen: Chosen) -> Iterator[Sentence]:
    for part, pieces in zip(document.parts, chosen, strict=True):
        if not pieces or len(part.standing.stretches) == 1:
            yield Sentence(part.range, part, pieces)
        else:
            yield from _divided(document.text, part, pieces)


def _divided(text: str, part: Part, pieces: Sequence[Piece]) -> Iterator[Sentence]:
    def piece_on(stretch: Range) -> Piece | None:
        return next((piece for piece in pieces if any(overlaps(stretch, own) for own in piece.content.ranges)), None)

    placed = [(stretch.range, piece_on(stretch.range)) for stretch in part.standing.stretches]
    for _, group in groupby(placed, lambda place: place[1] and _asked(place[1].content)):
        ranges, own = zip(*group, strict=True)
        whole = ranges[0][0], ranges[-1][1]
        reviewed = list({piece.opinion: piece for piece in own if piece}.values())
        yield Sentence(whole if reviewed else trim(text, *whole), part, reviewed)


def _asked(content: Content) -> tuple[object, ...]:
    reviewed = content.coverage[0]
    types = reviewed.scheme.relation_types if content.relation_coverage else ()
    return reviewed.labels, set(types), set(reviewed.scheme.attributes)


def _reviewed(sentences: Sequence[Sentence]) -> list[Range] | None:
    ranges = [sentence.range for sentence in sentences if sentence.pieces]
    return None if len(ranges) == len(sentences) else ranges
