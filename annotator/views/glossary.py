"""The glossary page, and the row that opens to show and change one entry."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotator.api.glossary import EntrySerializer, GlossaryFilterSerializer
from annotator.models import Entry, Project
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import project_or_404
from annotator.queries.glossary import entries_of, examples_of
from annotator.queries.occurrences import occurrences_of
from annotator.services.glossary import update_entry
from annotator.services.glossary_imports import import_glossary
from annotator.views.forms import checked, errors_shown
from models_ml.errors import Problem

PAGE = 50
_PROBLEMS = 8  # that the page shows of an import


def glossary(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER if request.method == "POST" else REVIEWER)
    if request.method == "POST":
        _import(request, project)
        return redirect("glossary", pk)
    entries = project.entries.none()
    with errors_shown(request):
        entries = entries_of(project, **checked(GlossaryFilterSerializer, request.GET))
    page = Paginator(entries, PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "states": Entry.State.choices, "labels": project.labels.all()}
    occurrences = occurrences_of(project, page)
    context["rows"] = [(entry, occurrences.get(entry.pk)) for entry in page]
    context["occurrences"] = next(iter(occurrences.values()), None)  # all have searched as far
    context["has_entries"] = entries_of(project).exists()
    return render(request, "annotator/glossary.html", context)


def _import(request: HttpRequest, project: Project) -> None:
    file = request.FILES.get("file")
    if file is None or file.file is None:
        messages.error(request, _("Choose a file."))
        return
    with errors_shown(request):
        report = import_glossary(project=project, name=file.name or "", stream=file.file)
        messages.success(
            request,
            _("Entries imported: {entries:,}. Rows rejected: {rejected:,}.").format(
                entries=report["entries"], rejected=report["rejected"]
            ),
        )
        for problem in report["problems"][:_PROBLEMS]:
            messages.warning(request, str(Problem(problem["file"], problem["line"], problem["cause"])))
        if len(report["problems"]) > _PROBLEMS:
            messages.warning(
                request, _("Only the first {count} remarks on the file are shown.").format(count=_PROBLEMS)
            )


def entry(request: HttpRequest, pk: int, entry_id: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER if request.method == "POST" else REVIEWER)
    found = get_object_or_404(project.entries, pk=entry_id)
    if request.method == "POST":
        with errors_shown(request):
            found = update_entry(found, checked(EntrySerializer, request.POST.dict()))
        if "HX-Request" in request.headers:
            occurrences = occurrences_of(project, [found]).get(found.pk)
            context = {"project": project, "entry": found, "occurrences": occurrences}
            return render(request, "annotator/_entry.html", context)
    if request.method == "POST" or found.merged_into_id:
        return redirect("entry", pk, found.merged_into_id or found.pk)
    others = project.entries.exclude(state="").exclude(pk=found.pk).filter(short_word=found.short_word)
    occurrences = occurrences_of(project, [found]).get(found.pk)
    shown = {
        "project": project,
        "entry": found,
        "occurrences": occurrences,
        "examples": occurrences.examples if occurrences else list(examples_of(found, 10)),
        "others": others.filter(abbreviation=found.abbreviation).exclude(abbreviation=""),
    }
    return render(request, "annotator/entry.html", shown)
