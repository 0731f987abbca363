"""The page of model versions and the knowledge graph."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from annotator.api.learning import GraphUploadSerializer, TrainingSerializer
from annotator.models import Job, Project
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.jobs import jobs_to_show, last_search, model_downloads
from annotator.queries.mistakes import open_mistakes
from annotator.queries.overview import scores_now, served_queues
from annotator.services.graphs import detach_graph, start_graph
from annotator.services.pasted import MAX_PASTED
from annotator.services.trainings import start_mistake_search, start_training
from annotator.services.versions import start_archive, start_package, update_version
from annotator.views.example_cards import tested_versions
from annotator.views.forms import checked, errors_shown, form_data, numbers
from annotator.views.scores import has_given_spans, on_new_names, overall, score_table
from models_ml.active.advice import FEWEST_SPANS

_SHOWN_JOBS = (Job.Kind.TRAINING, Job.Kind.GRAPH, Job.Kind.MISTAKES, Job.Kind.ARCHIVE, Job.Kind.PACKAGE)


@require_GET
def versions(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, REVIEWER)
    every = project.model_versions.defer("revision_ids").select_related("graph", "snapshot", "job")
    ids = numbers(request.GET, "model")
    active = [project.active_model_id] if project.active_model_id else []
    chosen = list(every.filter(pk__in=ids or active)[:2])[::-1]
    scores = [scores_now(version, project) for version in chosen]
    listed = list(every[:100])
    context = {
        "project": project,
        "versions": [(version, overall(version.scores), on_new_names(version.scores)) for version in listed],
        "usable": [version for version in listed if not version.pruned],
        "max_pasted": MAX_PASTED,
        "chosen": chosen,
        "comparison": score_table(*scores),
        "has_given_spans": has_given_spans(*scores),
        "fewest_spans": FEWEST_SPANS,
        "jobs": _jobs(project) if project.can_manage else [],
        "search": last_search(project),
        "mistakes": open_mistakes(project).count(),
        "tested": tested_versions(project, request.GET.get("versions")),
        "served": served_queues(),
    }
    return render(request, "annotator/models.html", context)


def _jobs(project: Project) -> list[Job]:
    return [job for kind in _SHOWN_JOBS for job in jobs_to_show(project, kind)] + model_downloads(project)


@require_POST
def train(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    with errors_shown(request):
        if "mistakes" in request.POST:
            start_mistake_search(project=project, author=user_of(request))
        else:
            snapshot, choices = checked(TrainingSerializer, request.POST)
            start_training(project=project, author=user_of(request), choices=choices, snapshot=snapshot)
    return redirect("models", pk) if {"mistakes", "snapshot"} & request.POST.keys() else redirect(project)


@require_POST
def version(request: HttpRequest, pk: int, model_id: int) -> HttpResponse:
    found = get_object_or_404(project_or_404(request, pk, MANAGER).model_versions, pk=model_id)
    action = request.POST.get("action", "")
    with errors_shown(request):
        if action.startswith("archive"):
            start_archive(version=found, author=user_of(request), with_encoder=action != "archive")
        elif action == "package":
            start_package(version=found, author=user_of(request))
        else:
            pinned = {"pin": True, "unpin": False}.get(action)
            update_version(version=found, user=user_of(request), pinned=pinned, active=action == "activate")
    return redirect("models", pk)


@require_POST
def graph(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    with errors_shown(request):
        if "detach" in request.POST:
            detach_graph(project=project, user=user_of(request))
        else:
            start_graph(project=project, author=user_of(request), **checked(GraphUploadSerializer, form_data(request)))
    return redirect("models", pk)
