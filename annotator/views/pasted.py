"""The box on the Models page that tags pasted text."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.models import Job, Project
from annotator.models.projects import REVIEWER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.jobs import running_ahead_of
from annotator.queries.overview import served_queues
from annotator.services.pasted import collect_trial, drop_trial, start_trial
from annotator.views.forms import number
from annotator.views.painting import painting_of
from models_ml.errors import BynameError

_TEMPLATE = "annotator/_pasted_result.html"
_GONE = gettext_lazy("This text is no longer kept: you have tagged another since, or it waited too long. Tag it again.")


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, REVIEWER)
    try:
        if (version := project.model_versions.filter(pk=number(request.POST, "model")).first()) is None:
            raise BynameError(_("The project has no such model."))
        job = start_trial(version=version, author=user_of(request), text=request.POST.get("text", ""))
    except BynameError as error:
        return render(request, _TEMPLATE, {"error": str(error)})
    return _waiting(request, project, job)


@require_POST
def result(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by the box. It is a POST because showing the result deletes it."""
    project, job_id = project_or_404(request, pk, REVIEWER), number(request.POST, "job")
    if "cancel" in request.POST:
        drop_trial(project=project, author=user_of(request), pk=job_id)
        return render(request, _TEMPLATE)
    job = collect_trial(project=project, author=user_of(request), pk=job_id)
    if job is None:
        return render(request, _TEMPLATE, {"error": _GONE})
    if job.is_open:
        return _waiting(request, project, job)
    if job.state != Job.State.DONE:
        return render(request, _TEMPLATE, {"error": job.error or _("The tagging was cancelled.")})
    painting = painting_of(job.report["records"][0], dict(project.labels.values_list("name", "colour")))
    return render(request, _TEMPLATE, {"painting": painting, "number": job.report["model_version"]})


def _waiting(request: HttpRequest, project: Project, job: Job) -> HttpResponse:
    """Nothing is drawn anew while the state is the one shown, since a click on a button that is replaced is lost."""
    state = _state_of(job)
    if request.POST.get("shown") == state:
        return HttpResponse(status=204)
    return render(request, _TEMPLATE, {"project": project, "job": job, "state": state})


def _state_of(job: Job) -> str:
    if job.queue not in served_queues():
        return "no-worker"
    if job.state == Job.State.RUNNING:
        return "running"
    if (ahead := running_ahead_of(job)) is None:
        return "queued"
    return "behind-training" if ahead == Job.Kind.TRAINING else "behind"
