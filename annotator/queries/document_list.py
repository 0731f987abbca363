"""A project's documents: filtered, sorted and counted."""

from functools import reduce
from operator import or_
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import (
    Avg,
    Count,
    Exists,
    FloatField,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce, Lower, NullIf, Substr, Trim
from django.utils.translation import gettext as _

from annotator.models import Document, Passage, Project
from annotator.queries import overview
from annotator.queries.access import visible_documents
from annotator.queries.document_queue import in_conflict, waiting_for_review
from annotator.queries.document_types import document_types
from annotator.queries.search import with_metadata
from annotator.queries.whole import count_whole, is_whole
from annotator.shapes.documents import NOBODY, DocumentFilter, DocumentPage, DocumentRow, DocumentTotals
from annotator.store.vocabulary import vocabulary_of
from models_ml.searching import expression_for, search_key

# untranslated: keys of the metadata
TITLE_KEYS = ("title", "Title", "TITLE", "headline", "Headline", "subject", "Subject")
OPENING = 120  # characters
_OWN_PASSAGES = Passage.objects.filter(document=OuterRef("pk"))


def _title() -> Substr:
    values = (Cast(KeyTextTransform(key, "meta"), TextField()) for key in TITLE_KEYS)
    # SQLite spells JSON's null out.
    named = (NullIf(NullIf(value, Value("null")), Value(""), output_field=TextField()) for value in values)
    return Substr(Coalesce(*named, Trim(Substr("text", 1, 2 * OPENING)), output_field=TextField()), 1, OPENING)


def title_of(document: Document) -> str:
    return " ".join(Document.objects.values_list(_title(), flat=True).get(pk=document.pk).split())


def _has(*conditions: Q, **more: Any) -> Q:
    return Q(Exists(_OWN_PASSAGES.filter(*conditions, **more)))


def matching(project: Project, wanted: DocumentFilter) -> QuerySet[Document]:
    if not project.can_review and (wanted.label or "conflict" in (wanted.status, wanted.relations)):
        raise PermissionDenied(_("Only a project's reviewers may search other people's work."))
    found = with_metadata(visible_documents(project), "meta", wanted.meta)
    if wanted.q:
        words = expression_for(wanted.q)
        is_named = Q(key=wanted.q) | Q(file_name__regex=words) | Q(title__regex=words)
        found = found.alias(title=_title()).filter(is_named | _has(folded__contains=search_key(wanted.q)))
    if wanted.status:
        is_begun, is_unfinished = _has(opinions__gt=0), _has(accepted=False)
        by_progress = {"unstarted": ~is_begun, "begun": is_begun & is_unfinished, "done": ~is_unfinished}
        by_progress |= {"whole": is_whole(project), "not-whole": ~is_whole(project)}
        found = found.filter(by_progress.get(wanted.status) or _has(Q((wanted.status, True))))
    if wanted.assignee:
        found = found.filter(Q(assignees=None) if wanted.assignee == NOBODY else Q(assignees__username=wanted.assignee))
    if wanted.label:
        keys = [key for key, name in vocabulary_of(project).names.items() if name == wanted.label]
        in_gold = (Q(tally__startswith=f"{key}:") | Q(tally__contains=f" {key}:") for key in keys)
        found = found.filter(_has(reduce(or_, in_gold))) if keys else found.none()
    return _by_relations(found, project, wanted) if wanted.relations else found


def _by_relations(documents: QuerySet[Document], project: Project, wanted: DocumentFilter) -> QuerySet[Document]:
    types = document_types(vocabulary_of(project))
    keys = [key for key, declared in types.items() if wanted.relation_type in ("", declared.name)]
    return (
        in_conflict(documents, keys) if wanted.relations == "conflict" else waiting_for_review(documents, project, keys)
    )


def _ordering(order: str) -> list[Any]:
    each = _OWN_PASSAGES.values("document")
    share_done = Subquery(each.annotate(share=Avg(Cast("accepted", IntegerField()))).values("share"), FloatField())
    orderings: dict[str, list[Any]] = {
        "newest": ["-pk"],
        "title": [Lower(_title()), "pk"],
        "longest": [Subquery(each.annotate(count=Count("pk")).values("count")).desc(), "pk"],
        "least-done": [share_done.asc(), "pk"],
        "most-done": [share_done.desc(), "pk"],
    }
    return orderings[order]


def document_page(project: Project, wanted: DocumentFilter, after: int = 0, limit: int = 50) -> DocumentPage:
    """In the order of import `after` is an id, so that paging through a million is quick. Otherwise it is a count."""
    ids = matching(project, wanted).values_list("pk", flat=True)
    if wanted.order == "oldest":
        page = list(ids.filter(pk__gt=after).order_by("pk")[: limit + 1])
    else:
        page = list(ids.order_by(*_ordering(wanted.order))[min(after, 2**31) :][: limit + 1])
    if len(page) <= limit:
        return DocumentPage(results=_rows(project, page), next=None)
    return DocumentPage(
        results=_rows(project, page[:limit]), next=page[limit - 1] if wanted.order == "oldest" else after + limit
    )


def _rows(project: Project, ids: list[int]) -> list[DocumentRow]:
    slim = Document.objects.only("key", "key_is_number", "file_name").prefetch_related("assignees")
    documents = slim.annotate(title=_title(), opening=Substr("text", 1, OPENING)).in_bulk(ids)
    whole = set(Document.objects.filter(is_whole(project), pk__in=ids).values_list("pk", flat=True))
    by_document = Passage.objects.filter(document__in=ids).values_list("document")
    counts = {pk: both for pk, *both in by_document.annotate(Count("pk"), ready=Count("pk", Q(accepted=True)))}
    return [
        DocumentRow(
            id=document.record_id,
            document_id=pk,
            file_name=document.file_name,
            title=" ".join(document.title.split()),
            opening=document.opening,
            passages=counts[pk][0],
            accepted=counts[pk][1],
            whole=pk in whole,
            assignees=[user.username for user in document.assignees.all()],
        )
        for pk in ids
        if (document := documents.get(pk)) and pk in counts  # unless it has just been erased
    ]


def totals_of(project: Project, wanted: DocumentFilter) -> DocumentTotals:
    if wanted == DocumentFilter(order=wanted.order):
        kept = overview.totals(project)
        whole = count_whole(project, kept["documents"])
        return DocumentTotals(
            documents=kept["documents"], whole=whole, passages=kept["passages"], accepted=kept["accepted"]
        )
    counts = Passage.objects.filter(project=project, document__in=matching(project, wanted)).aggregate(
        documents=Count("document", distinct=True), passages=Count("pk"), ready=Count("pk", Q(accepted=True))
    )
    whole = matching(project, wanted).filter(is_whole(project)).count()
    return DocumentTotals(
        documents=counts["documents"], whole=whole, passages=counts["passages"], accepted=counts["ready"]
    )
