"""Search with bulk changes, and the activity log from which those are undone."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.api.search import BulkSerializer, SearchSerializer
from annotator.models import Activity, ChangeSet
from annotator.models.projects import MANAGER
from annotator.models.revisions import SOURCES
from annotator.queries.access import project_or_404, user_of, viewer_of
from annotator.queries.search import Search, results, totals_of
from annotator.queries.search_structure import attribute_terms
from annotator.queries.walks import count_passages, reviewed_for_one
from annotator.services.bulk import change_in_bulk
from annotator.services.undoing import UNDOABLE, undo_change
from annotator.shapes.activity import worded
from annotator.shapes.corpus import Undone
from annotator.shapes.requests import SEARCH_STATUSES
from annotator.store.vocabulary import vocabulary_of
from annotator.views.forms import checked, errors_shown, number
from models_ml.wording import counted

ROLE_NAMES = {"F": "Full name", "A": "Abbreviation", "S": "Single form"}
ENTRIES = 100


def search(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER) if request.method == "POST" else project_or_404(request, pk)
    viewer = viewer_of(project, user_of(request))
    people = project.annotators.exclude(name="").values_list("name", flat=True) if project.can_review else []
    declared = vocabulary_of(project).declared
    filters = {
        "label": {name: name for name in project.labels.values_list("name", flat=True)},
        "relation": {row.name: row.name for row in declared.types.values()},
        "attribute": {spelling: words for spelling, words, _ in attribute_terms(declared)},
        "role": ROLE_NAMES,
        "status": {name: name.title() for name in SEARCH_STATUSES if project.can_review or name != "conflict"},
        "source": {name: name.title() for name in SOURCES},
        "annotator": {name: name for name in people},
    }
    selects = [(name, list(options.items()), request.GET.get(name)) for name, options in filters.items() if options]
    context: dict[str, Any] = {"project": project, "selects": selects, "has_scheme": bool(declared)}
    with errors_shown(request):
        terms = checked(SearchSerializer, request.GET)
        wanted = context["search"] = Search(viewer, terms)
        if "HX-Request" in request.headers:  # counting takes longer, so the first page does not wait for it
            return render(request, "annotator/_search_totals.html", {"totals": totals_of(wanted)})
        if not terms.asks_only_for():
            page = context["page"] = results(wanted, number(request.GET, "after"))
            context["hits"] = [{**hit, "attributes": hit.get("attributes", {}).items()} for hit in page["results"]]
        if request.method == "POST":
            change = replace(checked(BulkSerializer, request.POST), terms=terms)
            done = change_in_bulk(viewer, user_of(request), change)
            if change.preview:
                context["preview"] = {**done, "action": change.action, "to": change.to}
            elif done["change"]:
                messages.success(request, f"Changed {counted(done['passages'], 'passage')}. You can undo it here.")
                return redirect("activity", pk)
            else:
                messages.warning(request, "Nothing was left to change.")
    return render(request, "annotator/search.html", context)


def activity(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    if request.method == "POST":
        with errors_shown(request):
            change = get_object_or_404(project.change_sets, pk=number(request.POST, "undo"), kind__in=UNDOABLE)
            messages.success(request, _undone_text(undo_change(change, user_of(request))))
        return redirect("activity", pk)
    entries = project.activities.prefetch_related("change_set")
    page = list((entries.filter(pk__lt=before) if (before := number(request.GET, "before")) else entries)[:ENTRIES])
    older = page[-1].pk if len(page) == ENTRIES else None
    rows = [(entry, worded(entry), _to_revisit(entry)) for entry in page]
    return render(request, "annotator/activity.html", {"project": project, "entries": rows, "older": older})


def _undone_text(undone: Undone) -> str:
    text = f"Undone in {counted(undone['undone'], 'passage')}." if undone["undone"] else "Undone."
    kept = undone["kept"]
    return f"{text} Left as people have saved them since: {counted(kept, 'passage')}." if kept else text


def _to_revisit(entry: Activity) -> int:
    """After a merge, the passages that were reviewed for only one of its labels."""
    change = entry.change_set
    if change is None or change.kind != ChangeSet.Kind.LABEL:
        return 0
    change.project = entry.project
    return count_passages(reviewed_for_one(change))
