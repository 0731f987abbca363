"""The list of documents, and assigning or erasing a selection of them."""

from collections.abc import Sequence
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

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
from annotator.views.selects import Select
from models_ml.errors import BynameError

# At once. Each is a transaction of its own, and an erasure also reads every snapshot.
MOST_ASSIGNED, MOST_ERASED = 2000, 100


class _Refusals(NamedTuple):
    too_many: str
    list_changed: str
    none_ticked: str


_NOT_ASSIGNED = _Refusals(
    gettext_noop("Nothing was assigned. At most {most:,} documents can be assigned at once; narrow the list."),
    gettext_noop("Nothing was assigned, since other documents match now. Look at the list again."),
    gettext_noop("Nothing was assigned. Tick some documents first."),
)
_NOT_ERASED = _Refusals(
    gettext_noop("Nothing was erased. At most {most:,} documents can be erased at once; narrow the list."),
    gettext_noop("Nothing was erased, since other documents match now. Look at the list again."),
    gettext_noop("Nothing was erased. Tick some documents first."),
)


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
        "status": {name: _(text) for name, text in STATUSES.items() if project.can_review or name != "conflict"},
        "assignee": {NOBODY: _("Not assigned")} | {name: name for name in members} if len(members) > 1 else {},
        "label": {name: name for name in labels},
        "relations": {name: _(text) for name, text in RELATIONS.items() if project.can_review or name != "conflict"}
        if document_types(vocabulary_of(project))
        else {},
    }
    context = {
        "project": project,
        "members": members,
        "wanted": wanted,
        "is_filtered": wanted != DocumentFilter(order=wanted.order),
        "selects": [Select(name, options, getattr(wanted, name)) for name, options in filters.items() if options],
        "orders": ORDERS.items(),
        "page": document_page(project, wanted, number(request.GET, "after")),
        "totals": totals_of(project, wanted),
    }
    return render(request, "annotator/documents.html", context)


def _act(request: HttpRequest, project: Project) -> str:
    user, names = user_of(request), request.POST.getlist("assignees")
    if "erase" in request.POST:
        chosen = _selection(request, project, MOST_ERASED, _NOT_ERASED)
        erasures = [erase_document(document=one, user=user) for one in list(Document.objects.filter(pk__in=chosen))]
        erased = ngettext("Erased {count:,} document.", "Erased {count:,} documents.", len(erasures))
        return erasure_text(erased.format(count=len(erasures)), erasures)
    if "assign" in request.POST and not names:
        raise BynameError(_("Nothing was assigned. Tick the people as well as the documents."))
    names = [] if "unassign" in request.POST else names
    chosen = _selection(request, project, MOST_ASSIGNED, _NOT_ASSIGNED)
    for document in list(visible_documents(project).filter(pk__in=chosen).only("project")):
        assign(document=document, usernames=names, by=user)
    count = len(chosen)
    if names:
        done = ngettext("Assigned {count:,} document to {names}.", "Assigned {count:,} documents to {names}.", count)
    else:
        done = ngettext(
            "Assigned {count:,} document to nobody in particular.",
            "Assigned {count:,} documents to nobody in particular.",
            count,
        )
    return done.format(count=count, names=_(", ").join(names))


def _selection(request: HttpRequest, project: Project, most: int, refusals: _Refusals) -> list[int]:
    """Those that are ticked; or all that match, if there are still as many as the page said."""
    if shown := number(request.POST, "all"):
        found = matching(project, checked(DocumentFilterSerializer, request.GET))
    else:
        found = visible_documents(project).filter(pk__in=numbers(request.POST, "document"))
    ids = list(found.order_by("pk").values_list("pk", flat=True)[: most + 1])
    if len(ids) > most:
        raise BynameError(_(refusals.too_many).format(most=most))
    if shown and shown != len(ids):
        raise BynameError(_(refusals.list_changed))
    if not ids:
        raise BynameError(_(refusals.none_ticked))
    return ids


def erasure_text(opening: str, erasures: Sequence[Erased]) -> str:
    """What else went, and where the text still is, after a sentence that says what was erased."""
    lists: dict[str, list[object]] = {
        _("Models removed: {items}."): [number for erased in erasures for number in erased["models"]],
        _("Snapshots touched: {items}."): [name for erased in erasures for name in erased["snapshots"]],
        _("Backups that still hold the text: {items}."): [path for erased in erasures for path in erased["backups"]],
    }
    sentences = [
        sentence.format(items=_(", ").join(map(str, dict.fromkeys(items))))
        for sentence, items in lists.items()
        if items
    ]
    if keeps_deleted_text():
        sentences.append(_("PostgreSQL keeps the text as free space until an administrator runs byname compact."))
    return " ".join([opening, *sentences])
