"""Search with bulk changes, and the activity log from which those are undone."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.api.search import BulkSerializer, SearchSerializer
from annotator.models.projects import MANAGER
from annotator.models.revisions import SOURCES
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.queries.search import STATUSES, Search, results
from annotator.services.bulk import change_in_bulk
from annotator.services.projects import annotator_of
from annotator.services.undoing import undo_change
from annotator.views.forms import checked, errors_shown, number

ROLE_NAMES = {"F": "Full name", "A": "Abbreviation", "S": "Single form"}
ENTRIES = 100


def search(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER) if request.method == "POST" else project_or_404(request, pk)
    annotator = annotator_of(project, user_of(request))
    people = project.annotators.exclude(name="").values_list("name", flat=True) if project.can_review else []
    filters = {
        "label": {name: name for name in project.labels.values_list("name", flat=True)},
        "role": ROLE_NAMES,
        "status": {name: name.title() for name in STATUSES if project.can_review or name != "conflict"},
        "source": {name: name.title() for name in SOURCES},
        "annotator": {name: name for name in people},
    }
    selects = [(name, list(options.items()), request.GET.get(name)) for name, options in filters.items() if options]
    context: dict[str, Any] = {"project": project, "selects": selects}
    with errors_shown(request):
        given = checked(SearchSerializer, request.GET)
        wanted = context["search"] = Search(annotator, **given)
        if any(value for key, value in given.items() if key != "whole"):
            context["page"] = results(wanted, number(request.GET, "after"))
        if request.method == "POST":
            what = {
                key: value
                for key, value in checked(BulkSerializer, request.POST).items()
                if key in ("action", "to", "preview")
            }
            done = change_in_bulk(search=wanted, user=user_of(request), **what)
            if not what["preview"]:
                messages.success(request, f"Changed {done['passages']:,} passages. You can undo it here.")
                return redirect("activity", pk)
            context["preview"] = done | what
    return render(request, "annotator/search.html", context)


def activity(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    if request.method == "POST":
        with errors_shown(request):
            change = get_object_or_404(project.change_sets, pk=number(request.POST, "undo"))
            kept = undo_change(change=change, user=user_of(request))["kept"]
            messages.success(
                request, "Undone." + f" Passages saved since then stay as they are: {kept:,}." * bool(kept)
            )
        return redirect("activity", pk)
    entries = project.activities.select_related("change_set").defer("change_set__details")
    page = list((entries.filter(pk__lt=before) if (before := number(request.GET, "before")) else entries)[:ENTRIES])
    older = page[-1].pk if len(page) == ENTRIES else None
    return render(request, "annotator/activity.html", {"project": project, "entries": page, "older": older})
