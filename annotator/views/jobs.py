"""The card that follows a job."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, retarget

from annotator.models import Job
from annotator.queries.access import job_or_404
from annotator.queries.overview import served_queues
from annotator.services import jobs


def job(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by its card. A POST cancels the job."""
    found = job_or_404(request, pk)
    if request.method == "POST" and not jobs.cancel(job=found) and found.state != Job.State.CANCELLED:
        messages.warning(
            request,
            _("The {kind} had already ended, and was not cancelled.").format(kind=found.get_kind_display().lower()),
        )
    if "HX-Request" not in request.headers:
        page = request.headers.get("Referer", "") if request.method == "POST" else ""
        is_ours = url_has_allowed_host_and_scheme(page, {request.get_host()})
        return HttpResponseRedirect(page if is_ours else found.project.get_absolute_url())
    if not found.is_open and request.GET.get("then") == "refresh":
        return HttpResponseClientRefresh()
    context = {"job": found, "served": served_queues(), "then": request.GET.get("then")}
    if found.is_open and request.GET.get("shown") == found.state:
        return render(request, "annotator/_job_progress.html", context)
    return retarget(render(request, "annotator/_job.html", context), "closest .job")
