"""Relations that are proposed for whole documents. They are kept apart from people's work."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from annotator.models import Document
from annotator.models.document_relations import DocumentSuggestion
from annotator.store import sql
from annotator.store.document_links import Link, pack_links, unpack_links
from annotator.store.document_revisions import SHOWS
from annotator.store.packing import compact_json


class _Columns(NamedTuple):
    document_id: int
    links: str
    model_version_id: int | None
    change_set_id: int | None


class Proposed(NamedTuple):
    links: tuple[Link, ...]
    is_the_models: bool


def replace(links: Mapping[int, Sequence[Link]], model_version: int | None) -> None:
    """The model's, by document. With no links, a document's earlier ones are only removed. Hold the project."""
    if links:
        own = f"document_id IN ({sql.listed(links)}) AND change_set_id IS NULL"
        sql.write(f"DELETE FROM annotator_documentsuggestion WHERE {own}")
        _insert(links.items(), model_version, None)


def add_of_import(links: Sequence[tuple[int, Sequence[Link]]], change: int) -> None:
    """Each with its document. Hold the project."""
    _insert(links, None, change)


def _insert(links: Iterable[tuple[int, Sequence[Link]]], model_version: int | None, change: int | None) -> None:
    rows = [_Columns(pk, compact_json(pack_links(own)), model_version, change) for pk, own in links if own]
    documents = Document.objects.filter(pk__in=[row.document_id for row in rows])
    still_there = set(documents.values_list("pk", flat=True))
    sql.insert(DocumentSuggestion, [row for row in rows if row.document_id in still_there])


def of_documents(documents: Sequence[int]) -> dict[int, list[Proposed]]:
    """Oldest first."""
    rows = DocumentSuggestion.objects.filter(SHOWS, document__in=documents).order_by("pk")
    proposed: dict[int, list[Proposed]] = {document: [] for document in documents}
    for document, links, change in rows.values_list("document", "links", "change_set"):
        proposed[document].append(Proposed(unpack_links(links), change is None))
    return proposed
