"""The card that follows a job."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotator.queries.access import (
    job_or_404,
)
from annotator.queries.overview import served_queues
from annotator.services import jobs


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
