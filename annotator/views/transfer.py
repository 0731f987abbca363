"""Exporting, and snapshots."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.api.exports import ExportSerializer, SnapshotSerializer
from annotator.models import Job
from annotator.models.projects import MANAGER
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.queries.overview import served_queues, totals
from annotator.queries.snapshots import IN_NO_GRAPH, compare_snapshots
from annotator.queries.whole import wholeness
from annotator.services.exports import start_export
from annotator.services.snapshots import delete_snapshot, start_snapshot
from annotator.shapes.corpus import Difference
from annotator.store.vocabulary import vocabulary_of
from annotator.views.forms import checked, errors_shown, number
from models_ml.formats.catalogue import WRITERS

DIFFERENCES = 100  # between two snapshots, on one page
_CHANGES = {
    ("span", "added"): gettext_lazy("Span added"),
    ("span", "removed"): gettext_lazy("Span removed"),
    ("pair", "added"): gettext_lazy("Pair added"),
    ("pair", "removed"): gettext_lazy("Pair removed"),
    ("relation", "added"): gettext_lazy("Relation added"),
    ("relation", "removed"): gettext_lazy("Relation removed"),
    ("role", "changed"): gettext_lazy("Role changed"),
    ("concept", "changed"): gettext_lazy("Concept changed"),
    ("full name", "changed"): gettext_lazy("Full name changed"),  # untranslated: a key
    ("attributes", "changed"): gettext_lazy("Attributes changed"),
}


def exports(request: HttpRequest, pk: int) -> HttpResponse:
    project, user = project_or_404(request, pk, MANAGER), user_of(request)
    if request.method == "POST":
        with errors_shown(request):
            if "delete" in request.POST:
                snapshot = get_object_or_404(project.snapshots, pk=number(request.POST, "delete"))
                delete_snapshot(snapshot=snapshot, user=user)
                messages.success(request, _("Deleted the snapshot {name}.").format(name=snapshot.name))
            elif "name" in request.POST:
                start_snapshot(project=project, author=user, **checked(SnapshotSerializer, request.POST))
            else:
                format, selection = checked(ExportSerializer, request.POST)
                start_export(project=project, author=user, format=format, selection=selection)
        return redirect("export", pk)
    snapshots = project.snapshots.defer("revision_ids", "held_out")
    two = [snapshots.filter(pk=number(request.GET, name)).first() for name in ("old", "new")]
    freezing = project.jobs.filter(kind=Job.Kind.SNAPSHOT).first()
    counts = totals(project)
    context = {
        "project": project,
        "totals": counts,
        "wholeness": wholeness(project, counts["documents"]),
        "formats": WRITERS,
        "has_scheme": bool(vocabulary_of(project).declared),
        "people": project.annotators.exclude(name=""),
        "jobs": project.jobs.filter(kind=Job.Kind.EXPORT)[:3],
        "freezing": freezing if freezing and freezing.state != Job.State.DONE else None,
        "snapshots": snapshots,
        "compared": two,
        "served": served_queues(),
    }
    if two[0] and two[1]:
        after = number(request.GET, "after")
        comparison = compare_snapshots(two[0], two[1], after, DIFFERENCES)
        context |= {
            "comparison": comparison,
            "differences": list(map(_worded, comparison["differences"])),
            "after": after,
            "previous": max(0, after - DIFFERENCES),
        }
    elif "old" in request.GET:
        messages.warning(request, _("One of those snapshots is no longer there."))
    return render(request, "annotator/export.html", context)


def _worded(difference: Difference) -> tuple[str, Difference]:
    """With what kind of change it is. Programs read a difference too, so it comes in English."""
    shown = difference.copy()
    if difference["what"] == "concept":
        shown["old"], shown["new"] = (
            _(IN_NO_GRAPH) if side == IN_NO_GRAPH else side for side in (shown["old"], shown["new"])
        )
    return str(_CHANGES[difference["what"], difference["change"]]), shown
