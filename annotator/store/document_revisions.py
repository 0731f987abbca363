"""Reading the revisions of whole documents."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.models.document_relations import DocumentRevision
from annotator.store import sql
from annotator.store.document_links import unpack_links
from annotator.store.document_settling import DocumentOpinion, DocumentStanding

SHOWS = Q(change_set=None) | Q(change_set__complete=True)
_COLUMNS = (
    *("r.document_id", "r.annotator_id", "a.name", "r.status", "r.links", "r.reviewed_for"),
    *("r.final", "r.from_file", "r.id", "r.number"),
)
_REVISIONS = """FROM annotator_documentrevision r JOIN annotator_annotator a ON a.id = r.annotator_id
LEFT JOIN annotator_changeset c ON c.id = r.change_set_id
WHERE r.document_id IN ({}) AND (c.id IS NULL OR c.complete OR c.id IN ({}))"""
_UNDIRECTED = """FROM annotator_declaration
WHERE NOT directed AND project_id IN (SELECT project_id FROM annotator_document WHERE id IN ({}))"""


def query_for(documents: Collection[int], hidden_changes: Collection[int] = ()) -> sql.Query:
    return sql.Query(_COLUMNS, _REVISIONS.format(sql.listed(documents), sql.listed(hidden_changes)))


def standings_from(rows: Iterable[sql.Row], undirected: Collection[str]) -> dict[int, DocumentStanding]:
    """By document, from the rows of `query_for`. One with no revision has an empty standing.

    A type may have become `undirected` since its links were stored, and people who gave them both ways round now agree.
    """
    opinions = defaultdict(list)
    for document, annotator, name, status, links, reviewed_for, final, from_file, pk, number in rows:
        own = unpack_links(json.loads(links))
        if undirected:
            own = tuple(dict.fromkeys(link.undirected() if link.type in undirected else link for link in own))
        said = own, frozenset(reviewed_for.split())
        opinions[document].append(
            DocumentOpinion(annotator, name, status, *said, bool(final), bool(from_file), pk, number)
        )
    return defaultdict(DocumentStanding, {document: DocumentStanding(own) for document, own in opinions.items()})


def read(documents: Collection[int], hidden_changes: Collection[int] = ()) -> dict[int, DocumentStanding]:
    """A change that is being written names itself, to see its own revisions."""
    undirected = sql.Query(("id",), _UNDIRECTED.format(sql.listed(documents)))
    rows, types = sql.together(query_for(documents, hidden_changes), undirected)
    return standings_from(rows, {str(pk) for (pk,) in types})


def visible_in(project: int) -> QuerySet[DocumentRevision]:
    return DocumentRevision.objects.filter(SHOWS, project=project, document__change_set__complete=True)


def with_type(revisions: QuerySet[DocumentRevision], key: str) -> QuerySet[DocumentRevision]:
    """Those that have a relation of this type. PostgreSQL writes a space after each comma, and SQLite may."""
    written = revisions.alias(written=Cast("links", TextField()))
    return written.filter(Q(written__contains=f'["{key}",["') | Q(written__contains=f'["{key}", ["'))
