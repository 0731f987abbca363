"""A project's documents in a list, and one document's passages a stretch at a time."""

from typing import Any

from django.db.models import Count, Q
from django.db.models.functions import Substr

from annotator.models import Annotator, Document, Passage, Project
from annotator.queries.access import visible_documents
from annotator.queries.review import passage_views


def document_page(project: Project, after: int = 0, limit: int = 50) -> dict[str, Any]:
    documents = (
        visible_documents(project)
        .filter(pk__gt=after)
        .order_by("pk")
        .only("key", "key_is_number", "file_name", "project")
    )
    page = list(documents.annotate(opening=Substr("text", 1, 120)).prefetch_related("assignees")[: limit + 1])
    passages = Passage.objects.filter(document__in=page).values("document")
    counts = {row["document"]: row for row in passages.annotate(all=Count("pk"), ready=Count("pk", Q(accepted=True)))}
    rows = [
        {"id": one.record_id, "document_id": one.pk, "file_name": one.file_name, "opening": one.opening}
        | {"passages": counts[one.pk]["all"], "accepted": counts[one.pk]["ready"]}
        | {"assignees": [user.username for user in one.assignees.all()]}
        for one in page[:limit]
    ]
    return {"results": rows, "next": page[limit - 1].pk if len(page) > limit else None}


def stretch_of(
    document: Document, annotator: Annotator, start: int = 0, end: int | None = None, limit: int = 60
) -> list[dict[str, Any]]:
    """The first passages that reach past `start`; or, with `end`, the last ones before that."""
    if end is None:
        passages = list(document.passages.filter(end__gt=start).order_by("start")[:limit])
    else:
        passages = list(document.passages.filter(start__lt=end).order_by("-start")[:limit])[::-1]
    return passage_views(passages, annotator) if passages else []
