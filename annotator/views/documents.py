"""The list of documents, and assigning or erasing a selection of them."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.api.documents import DocumentFilterSerializer
from annotator.models import Document, Project
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, require, user_of, visible_documents
from annotator.queries.document_list import document_page, matching, totals_of
from annotator.queries.document_types import document_types
from annotator.services.erasure import erase_document
from annotator.services.members import assign
from annotator.shapes.corpus import Erased
from annotator.shapes.documents import NOBODY, ORDERS, RELATIONS, STATUSES, DocumentFilter
from annotator.store.database import keeps_deleted_text
from annotator.store.vocabulary import vocabulary_of
from annotator.views.forms import checked, errors_shown, number, numbers
from models_ml.errors import BynameError
from models_ml.wording import counted

# At once. Each is a transaction of its own, and an erasure also reads every snapshot.
MOST_ASSIGNED, MOST_ERASED = 2000, 100


def documents(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    if request.method == "POST":
        with errors_shown(request):
            messages.success(request, _act(request, require(project, MANAGER)))
        return redirect(request.get_full_path())
    wanted = DocumentFilter()
    with errors_shown(request):
        wanted = checked(DocumentFilterSerializer, request.GET)
    members = list(project.memberships.order_by("user__username").values_list("user__username", flat=True))
    labels = project.labels.values_list("name", flat=True) if project.can_review else []
    filters = {
        "status": {name: text for name, text in STATUSES.items() if project.can_review or name != "conflict"},
        "assignee": {NOBODY: "Not assigned"} | {name: name for name in members} if len(members) > 1 else {},
        "label": {name: name for name in labels},
        "relations": {name: text for name, text in RELATIONS.items() if project.can_review or name != "conflict"}
        if document_types(vocabulary_of(project))
        else {},
    }
    context = {
        "project": project,
        "members": members,
        "wanted": wanted,
        "is_filtered": wanted != DocumentFilter(order=wanted.order),
        "selects": [(name, options.items(), getattr(wanted, name)) for name, options in filters.items() if options],
        "orders": ORDERS.items(),
        "page": document_page(project, wanted, number(request.GET, "after")),
        "totals": totals_of(project, wanted),
    }
    return render(request, "annotator/documents.html", context)


def _act(request: HttpRequest, project: Project) -> str:
    user, names = user_of(request), request.POST.getlist("assignees")
    if "erase" in request.POST:
        chosen = _selection(request, project, MOST_ERASED, "erased")
        erasures = [erase_document(document=one, user=user) for one in list(Document.objects.filter(pk__in=chosen))]
        return erasure_text(counted(len(erasures), "document"), erasures)
    if "assign" in request.POST and not names:
        raise BynameError("Nothing was assigned. Tick the people as well as the documents.")
    names = [] if "unassign" in request.POST else names
    chosen = _selection(request, project, MOST_ASSIGNED, "assigned")
    for document in list(visible_documents(project).filter(pk__in=chosen).only("project")):
        assign(document=document, usernames=names, by=user)
    return f"Assigned {counted(len(chosen), 'document')} to {', '.join(names) or 'nobody in particular'}."


def _selection(request: HttpRequest, project: Project, most: int, done: str) -> list[int]:
    """Those that are ticked; or all that match, if there are still as many as the page said."""
    if shown := number(request.POST, "all"):
        found = matching(project, checked(DocumentFilterSerializer, request.GET))
    else:
        found = visible_documents(project).filter(pk__in=numbers(request.POST, "document"))
    ids = list(found.order_by("pk").values_list("pk", flat=True)[: most + 1])
    if len(ids) > most:
        raise BynameError(f"Nothing was {done}. At most {most:,} documents can be {done} at once; narrow the list.")
    if shown and shown != len(ids):
        raise BynameError(f"Nothing was {done}, since other documents match now. Look at the list again.")
    if not ids:
        raise BynameError(f"Nothing was {done}. Tick some documents first.")
    return ids


def erasure_text(what: str, erasures: Sequence[Erased]) -> str:
    lists: dict[str, list[object]] = {
        "Models removed": [number for erased in erasures for number in erased["models"]],
        "Snapshots touched": [name for erased in erasures for name in erased["snapshots"]],
        "Backups that still hold the text": [path for erased in erasures for path in erased["backups"]],
    }
    sentences = [f"{title}: {', '.join(map(str, dict.fromkeys(items)))}." for title, items in lists.items() if items]
    if keeps_deleted_text():
        sentences.append("PostgreSQL keeps the text as free space until an administrator runs byname compact.")
    return " ".join([f"Erased {what}.", *sentences])
