"""What the Guidelines page does with examples: changing one, and listing the work and the models that differ."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from annotator.api.examples import ExampleChangeSerializer, ExceptionSerializer, example_or_404
from annotator.models import Job, Project
from annotator.models.examples import Example
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import project_or_404, require, user_of
from annotator.queries.contradictions import contradictions
from annotator.queries.example_results import example_results
from annotator.queries.examples import example_rows, in_force, visible_examples
from annotator.queries.jobs import jobs_to_show
from annotator.queries.overview import served_queues
from annotator.services.examples import change_example, forget_exceptions, set_exception, start_test
from annotator.views.example_cards import Painter
from annotator.views.forms import checked, errors_shown, number

LISTED = 50  # contradictions, after which the page waits to be asked for more


def removed_example(request: HttpRequest, project: Project) -> Example | None:
    """The one that the address says was just removed, so that the page can offer to bring it back."""
    return example_rows(project).filter(pk=number(request.GET, "removed"), removed=True).first()


def example(request: HttpRequest, pk: int, example_id: int) -> HttpResponse:
    """One example, with the form that changes it."""
    project = project_or_404(request, pk, REVIEWER)
    row = example_or_404(project, example_id)
    if request.method == "POST":
        with errors_shown(request):
            return _change(request, row)
        if request.headers.get("HX-Request"):
            return HttpResponseClientRefresh()  # to show why. A redirect would put the whole page inside the form
    elif cards := Painter(project).cards(known for known in visible_examples(project) if known.row.pk == row.pk):
        return render(request, "annotator/guidelines/example.html", {"project": project, "card": cards[0]})
    return redirect(reverse("guidelines", args=[pk], query={"removed": row.pk} if row.removed else None))


def _change(request: HttpRequest, row: Example) -> HttpResponse:
    action, page = request.POST.get("action"), reverse("guidelines", args=[row.project_id])
    if action == "remove":
        change_example(example=row, removed=True)
        return redirect(f"{page}?removed={row.pk}")
    if action in ("except", "unexcept"):
        return _except(request, row, action == "except")
    if action == "restore":
        change_example(example=row, removed=False)
        messages.success(request, _("The example is back."))
    elif action == "forget":
        forget_exceptions(example=row)
        messages.success(request, _("The example has no exceptions now."))
    else:
        given = {"note": request.POST.get("note", "").replace("\r\n", "\n"), "elsewhere": "elsewhere" in request.POST}
        change_example(example=row, **checked(ExampleChangeSerializer, given))
        messages.success(request, _("The example is saved."))
    return redirect(page)


def _except(request: HttpRequest, row: Example, excepted: bool) -> HttpResponse:
    given = checked(ExceptionSerializer, request.POST)
    set_exception(example=row, spot=(given["document_id"], *given["place"]), excepted=excepted)
    if not request.headers.get("HX-Request"):
        return redirect(reverse("guidelines", args=[row.project_id], fragment="contradictions"))
    context = {"project": row.project, "found": given | {"example": row.pk}, "excepted": excepted}
    return render(request, "annotator/guidelines/_exception.html", context)


def contradictions_context(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The page reads on by itself until it has listed enough."""
    found = contradictions(project, number(request.GET, "after"))
    listed = number(request.GET, "listed") + len(found["results"])
    return {"contradictions": found, "listed": listed, "reads_on": listed < LISTED}


@require_GET
def contradicting(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, REVIEWER)
    context = contradictions_context(request, project) | {"project": project}
    return render(request, "annotator/guidelines/_contradictions.html", context)


def results(request: HttpRequest, pk: int, model_id: int) -> HttpResponse:
    """The examples that one model version gets wrong."""
    project = project_or_404(request, pk, REVIEWER)
    version = get_object_or_404(project.model_versions.defer("revision_ids"), pk=model_id)
    if request.method == "POST":
        require(project, MANAGER)
        with errors_shown(request):
            start_test(version=version, author=user_of(request))
        return redirect(request.path)
    examples = in_force(visible_examples(project))
    outcome = example_results(project, version, examples)
    rows = list(zip(Painter(project).cards(examples), outcome["results"], strict=True))
    jobs = jobs_to_show(project, Job.Kind.EXAMPLES) if project.can_manage else []
    context = {
        "project": project,
        "version": version,
        "outcome": outcome,
        "rows": {name: [row for row in rows if row[1]["outcome"] == name] for name in ("wrong", "untried", "right")},
        "jobs": [job for job in jobs if job.options["version"] == version.pk],
        "served": served_queues(),
    }
    return render(request, "annotator/guidelines/results.html", context)
