"""Importing and training from the browser, and the card that follows a job."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.api.serializers import ImportSerializer
from annotator.models import Job
from annotator.queries.access import job_or_404, project_or_404, user_of
from annotator.queries.overview import served_queues
from annotator.services import jobs
from annotator.services.imports import start_import
from annotator.services.trainings import start_training
from annotator.views.forms import errors_shown


def imports(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    if request.method == "POST":
        data = request.POST.copy()
        data.update(request.FILES)  # type: ignore[arg-type]
        form = ImportSerializer(data=data)
        if form.is_valid():
            options = dict(form.validated_data)
            with errors_shown(request):
                start_import(project=project, author=user_of(request), files=options.pop("file"), **options)
        else:
            messages.error(request, "Choose at least one file, and one of the formats in the list.")
        return redirect("import", pk)
    recent = project.jobs.filter(kind=Job.Kind.IMPORT)[:10]
    return render(request, "annotator/import.html", {"project": project, "jobs": recent, "served": served_queues()})


@require_POST
def train(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    options = {"encoder": "none"} if request.POST.get("encoder") == "none" else {}
    with errors_shown(request):
        start_training(project=project, author=user_of(request), **options)
    return redirect(project)


def job(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by its card. A POST cancels the job."""
    found = job_or_404(request, pk)
    if request.method == "POST":
        jobs.cancel(job=found)
    if "HX-Request" not in request.headers:
        return redirect(found.project)
    if not found.is_open and request.GET.get("then") == "refresh":
        return HttpResponseClientRefresh()
    context = {"job": found, "served": served_queues(), "then": request.GET.get("then")}
    return render(request, "annotator/_job.html", context)
