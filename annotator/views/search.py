"""Search with bulk changes, and the activity log from which those are undone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import regex
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy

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
from annotator.views.selects import Select
from models_ml.text import UNSPACED

ROLE_NAMES = {"F": gettext_lazy("Full name"), "A": gettext_lazy("Abbreviation"), "S": gettext_lazy("Single form")}
STATUS_NAMES = {
    "unreviewed": gettext_lazy("Unreviewed"),
    "accepted": gettext_lazy("Accepted"),
    "draft": gettext_lazy("Draft"),
    "skipped": gettext_lazy("Skipped"),
    "flagged": gettext_lazy("Flagged"),
    "conflict": gettext_lazy("Conflict"),
}
SOURCE_NAMES = {
    "person": pgettext_lazy("source of a span", "Person"),
    "rule": pgettext_lazy("source of a span", "Rule"),
    "model": pgettext_lazy("source of a span", "Model"),
    "propagation": pgettext_lazy("source of a span", "Propagation"),
    "glossary": pgettext_lazy("source of a span", "Glossary"),
    "import": pgettext_lazy("source of a span", "Import"),
    "bulk": pgettext_lazy("source of a span", "Bulk"),
    "suggester": pgettext_lazy("source of a span", "Suggester"),
    "verdict": pgettext_lazy("source of a span", "Verdict"),
}
ENTRIES = 100
_UNSPACED_END = regex.compile(f"^[{UNSPACED}]|[{UNSPACED}]$")


def search(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER) if request.method == "POST" else project_or_404(request, pk)
    viewer = viewer_of(project, user_of(request))
    people = project.annotators.exclude(name="").values_list("name", flat=True) if project.can_review else []
    declared = vocabulary_of(project).declared
    filters: dict[str, Mapping[str, object]] = {
        "label": {name: name for name in project.labels.values_list("name", flat=True)},
        "relation": {row.name: row.name for row in declared.types.values()},
        "attribute": {spelling: words for spelling, words, _meaning in attribute_terms(declared)},
        "role": ROLE_NAMES,
        "status": {name: STATUS_NAMES[name] for name in SEARCH_STATUSES if project.can_review or name != "conflict"},
        "source": {name: SOURCE_NAMES[name] for name in SOURCES},
        "annotator": {name: name for name in people},
    }
    selects = [Select(name, options, request.GET.get(name)) for name, options in filters.items() if options]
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
                spellings = list(done["spellings"].items())  # a template would take a text “items” for the method
                context["preview"] = {**done, "spellings": spellings, "action": change.action, "to": change.to}
                context["preview"]["is_unspaced"] = bool(_UNSPACED_END.search(terms.q.strip()))
            elif done["change"]:
                changed = ngettext(
                    "Changed {count:,} passage. You can undo it here.",
                    "Changed {count:,} passages. You can undo it here.",
                    done["passages"],
                )
                messages.success(request, changed.format(count=done["passages"]))
                return redirect("activity", pk)
            else:
                messages.warning(request, _("Nothing was left to change."))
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
    count, kept = undone["undone"], undone["kept"]
    text = _("Undone.")
    if count:
        text = ngettext("Undone in {count:,} passage.", "Undone in {count:,} passages.", count).format(count=count)
    if not kept:
        return text
    left = ngettext(
        "Left as people have saved them since: {count:,} passage.",
        "Left as people have saved them since: {count:,} passages.",
        kept,
    )
    return f"{text} {left.format(count=kept)}"


def _to_revisit(entry: Activity) -> int:
    """After a merge, the passages that were reviewed for only one of its labels."""
    change = entry.change_set
    if change is None or change.kind != ChangeSet.Kind.LABEL:
        return 0
    change.project = entry.project
    return count_passages(reviewed_for_one(change))
