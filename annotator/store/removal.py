"""Removing documents and glossary entries, in transactions that stay short however large one of them is."""

from collections.abc import Iterator, Sequence

from django.db.models import F

from annotator.models import ChangeSet, Document
from annotator.store import entries, passages, sql
from annotator.store.locks import writing_a_batch

_BATCH_CHARACTERS = 4_000_000  # of documents' text, which SQLite overwrites as it deletes
_OF_DOCUMENTS = (
    *("document_assignees", "paidanswer", "documentrevision", "documentconflict", "documentsuggestion"),
    *("example", "question"),
)


def hide(document: Document) -> ChangeSet:
    """Take it out of its import, into one that does not show. Hold the project first."""
    counts = {
        "document_count": F("document_count") - 1,
        "passage_count": F("passage_count") - document.passages.count(),
    }
    ChangeSet.objects.filter(pk=document.change_set_id).update(**counts)
    hidden = ChangeSet.objects.create(project_id=document.project_id, kind=ChangeSet.Kind.IMPORT)
    Document.objects.filter(pk=document.pk).update(change_set=hidden)
    return hidden


def remove_documents(project: int, change: int) -> None:
    """Delete an import's documents, and all that belongs to them."""
    some = f"SELECT id FROM annotator_document WHERE change_set_id = %s ORDER BY id LIMIT {passages.BATCH_PASSAGES}"
    while found := sql.rows(some, [change]):
        documents = sql.listed(pk for (pk,) in found)
        own = sql.rows(f"SELECT id FROM annotator_passage WHERE document_id IN ({documents}) ORDER BY id")
        for batch in passages.batches([pk for (pk,) in own]):
            with writing_a_batch(project):
                _delete_passages(sql.listed(batch))
        for batch in _by_size(documents):
            with writing_a_batch(project):
                sql.write(
                    f"UPDATE annotator_annotator SET document_id = NULL WHERE document_id IN ({sql.listed(batch)})"
                )
                for table in _OF_DOCUMENTS:
                    sql.write(f"DELETE FROM annotator_{table} WHERE document_id IN ({sql.listed(batch)})")
                sql.write(f"DELETE FROM annotator_document WHERE id IN ({sql.listed(batch)})")


def remove_unused_entries(project: int, ids: Sequence[int]) -> None:
    """Those of them that no pair has, with the entries that were merged into those."""
    is_unused = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM annotator_{table} p WHERE p.entry_id = e.id)" for table in ("foundpair", "pair")
    )

    def unused(column: str, among: Sequence[int]) -> list[int]:
        query = f"SELECT id FROM annotator_entry e WHERE {column} IN ({sql.listed(among)}) AND {is_unused}"
        return [pk for (pk,) in sql.rows(query)]

    for first in range(0, len(ids), 2 * entries.BATCH):
        with writing_a_batch(project):
            own = unused("id", ids[first : first + 2 * entries.BATCH])
            doomed = sql.listed([*own, *unused("merged_into_id", own)])
            sql.write(f"UPDATE annotator_entry SET merged_into_id = NULL WHERE merged_into_id IN ({doomed})")
            sql.write(f"DELETE FROM annotator_entry WHERE id IN ({doomed})")


def _by_size(documents: str) -> Iterator[list[int]]:
    batch, total = [], 0
    for pk, size in sql.rows(f"SELECT id, length(text) FROM annotator_document WHERE id IN ({documents})"):
        batch.append(pk)
        if (total := total + size) > _BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _delete_passages(ids: str) -> None:
    revisions = f"SELECT id FROM annotator_revision WHERE passage_id IN ({ids})"
    sql.write(f"DELETE FROM annotator_mistake WHERE revision_id IN ({revisions})")
    for table in ("revision", "pair", "foundpair", "suggestion", "comment", "lease", "verdict"):
        sql.write(f"DELETE FROM annotator_{table} WHERE passage_id IN ({ids})")
    sql.write(f"DELETE FROM annotator_joinedpassage WHERE into_id IN ({ids})")
    sql.write(f"DELETE FROM annotator_passage WHERE id IN ({ids})")
