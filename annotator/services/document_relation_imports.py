"""Importing the relations of whole documents, for new documents and for those that are already there."""

import io
import pickle
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import IO, NamedTuple

from annotator.models import ChangeSet
from annotator.queries.document_entities import LabelKeys
from annotator.services.document_relation_files import FileRelations, FileScheme, Statement, opinions_from
from annotator.services.documents import Importer
from annotator.shapes.reports import ImportReport
from annotator.store import changes, document_ledger, document_revisions, document_suggestions
from annotator.store.document_links import Link
from annotator.store.document_settling import DocumentOpinion, DocumentStanding
from annotator.store.vocabulary import vocabulary_now
from models_ml.records import Record

_BATCH_BYTES = 400_000  # of spooled records, in one transaction


class _Spooled(NamedTuple):
    document: int
    said: FileRelations
    as_work: bool  # or else as suggestions
    is_repeat: bool  # its document was there before this record


class RelationImport:
    """It keeps what the records say in a temporary file until all has been read: only then are the types known."""

    def __init__(self, importer: Importer, known_documents: str, spool: IO[bytes]) -> None:
        self._importer, self._project = importer, importer.project
        self._known_documents, self._spool = known_documents, spool
        self._of_new: list[int] = []  # positions in the spool
        self._of_older: list[int] = []
        self._types_used: set[str] = set()
        self._annotators: set[str] = set()
        self._notes: Counter[str] = Counter()

    def take(self, batch: Sequence[Record], known: Sequence[Record]) -> None:
        """After the importer has added the batch, and given back those records that were `known`."""
        repeats = set(map(id, known))
        speaking = [(record, said) for record in batch if (said := FileRelations.of(record))]
        if self._known_documents == "keep":
            speaking = [(record, said) for record, said in speaking if id(record) not in repeats]
        if not speaking:
            return
        documents = self._project.documents.filter(key__in=[str(record.id) for record, _ in speaking])
        rows = {row[0]: row[1:] for row in documents.values_list("key", "pk", "text", "change_set")}
        for record, said in speaking:
            document, text, change = rows.get(str(record.id), (0, None, 0))
            if text != record.text:  # the record was rejected
                continue
            is_repeat = id(record) in repeats
            as_work = self._known_documents == "work" if is_repeat else self._importer.accept
            positions = self._of_new if change == self._importer.change.pk else self._of_older
            positions.append(self._spool.seek(0, io.SEEK_END))
            pickle.dump(_Spooled(document, said, as_work, is_repeat), self._spool)
            self._types_used.update(relation.label for work in said.works for relation in work.relations)
            self._annotators.update(work.annotator for work in said.works if as_work)

    @property
    def has_older_documents(self) -> bool:
        return bool(self._of_older and self._types_used)

    def write_to_new_documents(self, report: ImportReport) -> None:
        self._write(self._of_new, self._importer.change)
        self._note(report)

    def write_to_older_documents(self, addition: ChangeSet, report: ImportReport) -> None:
        """Under a change that hides them."""
        if self.has_older_documents and (changed := self._write(self._of_older, addition)):
            report["related"] = changed
        self._note(report)

    def _note(self, report: ImportReport) -> None:
        """Each count is the whole so far."""
        report["notes"].update(+self._notes)

    def _write(self, positions: Sequence[int], change: ChangeSet) -> int:
        """It gives the number of documents that got any."""
        if not positions or not self._importer.document_type_keys:
            return 0
        annotators, changed = self._importer.annotator_ids(sorted(self._annotators)), set()
        for batch in self._batches(positions):
            with self._importer.attempt.writing_a_batch():
                if change.kind == ChangeSet.Kind.ADDITION:
                    changes.beat(change)
                changed |= self._write_batch(batch, change, annotators)
        return len(changed)

    def _batches(self, positions: Sequence[int]) -> Iterator[list[_Spooled]]:
        batch: list[_Spooled] = []
        size = 0
        for position in positions:
            self._spool.seek(position)
            batch.append(pickle.load(self._spool))
            size += self._spool.tell() - position
            if len(batch) == document_ledger.BATCH or size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _write_batch(self, batch: list[_Spooled], change: ChangeSet, annotators: dict[str, int]) -> set[int]:
        there = self._project.documents.filter(pk__in=[spooled.document for spooled in batch])
        documents = set(there.values_list("pk", flat=True))  # one may just have been erased
        standings = document_revisions.read(documents, [change.pk])
        offered = {
            document: {link.claim for one in proposed if not one.is_the_models for link in one.links}
            for document, proposed in document_suggestions.of_documents(sorted(documents)).items()
        }
        work: list[tuple[int, DocumentOpinion]] = []
        suggested: list[tuple[int, Sequence[Link]]] = []
        for document, said, as_work, is_repeat in (spooled for spooled in batch if spooled.document in documents):
            standing = standings[document]
            statements = self._statements(said, standing, is_repeat)
            if as_work:
                opinions = opinions_from(statements, standing, annotators, self._notes)
                work += [(document, opinion) for opinion in opinions]
            elif links := _news(statements, standing, offered[document]):
                suggested.append((document, links))
        document_ledger.append(self._project.pk, work, change.author_id, change.pk)
        document_suggestions.add_of_import(suggested, change.pk)
        return {document for document, _ in (*work, *suggested)}

    def _statements(self, said: FileRelations, standing: DocumentStanding, is_repeat: bool) -> list[Statement]:
        """A file takes no relations from a known document unless it has their type, since few formats hold them."""
        every = self._importer.document_type_keys
        types = {name: key for name, key in every.items() if name in self._types_used} if is_repeat else every
        return said.statements(FileScheme(types, self._undirected, self._labels), standing, self._notes)

    @cached_property
    def _labels(self) -> LabelKeys:
        """Under the names that the files have, once they have all been read."""
        keys = self._importer.label_keys
        return LabelKeys({key: name for name, key in keys.items()}, keys)

    @cached_property
    def _undirected(self) -> set[str]:
        return {key for key, row in vocabulary_now(self._project.pk).declarations.items() if not row.directed}


def _news(statements: Sequence[Statement], standing: DocumentStanding, offered: Collection[object]) -> list[Link]:
    """Those that are not suggested already, of the types that have no gold."""
    links = {link.claim: link for statement in statements for link in statement.links}
    return [link for claim, link in links.items() if claim not in offered and not standing.of(link.type).gold]
