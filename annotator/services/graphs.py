"""Attaching a knowledge graph to a project. It is built in `worker`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.models import Graph, Job, Project
from annotator.services.activity import log
from annotator.services.files import store_folder
from annotator.services.imports import store_uploads
from annotator.services.jobs import Attempt, create_job


def start_graph(*, project: Project, author: User, files: Sequence["File[Any]"] = (), path: str = "") -> Job:
    """From uploads, from a path on the worker's machine, or with neither, the starter graph."""
    if path and not author.is_superuser:
        raise PermissionDenied("Only an administrator may name a path on the server.")
    options = {"files": store_uploads(project, files), "path": path}
    return create_job(project=project, author=author, kind=Job.Kind.GRAPH, options=options)


def attach_graph(*, attempt: Attempt, name: str, folder: Path, report: dict[str, Any]) -> Graph:
    """The project keeps its present graph until this one is whole."""
    project = attempt.job.project
    graph = project.graphs.filter(digest=folder.name).first()
    graph = graph or Graph(
        project=project, digest=folder.name, file=store_folder(project.pk, "graphs", folder), report=report
    )
    with attempt.writing():
        graph.name = name
        graph.save()
        Project.objects.filter(pk=project.pk).update(graph=graph)
        log(project, attempt.job.author, "graph", f"Attached the graph {name}")
    _drop_unused(project, graph)
    return graph


def detach_graph(*, project: Project, user: User) -> None:
    """Models that were trained with it keep it. Automatic training goes back to taner."""
    options = {key: value for key, value in project.training_options.items() if key != "model"}
    Project.objects.filter(pk=project.pk).update(graph=None, training_options=options)
    log(project, user, "graph", "Detached the graph")
    _drop_unused(project, None)


def _drop_unused(project: Project, kept: Graph | None) -> None:
    if not project.jobs.filter(kind=Job.Kind.TRAINING, state=Job.State.RUNNING).exists():
        for graph in project.graphs.filter(model_versions=None).exclude(pk=kept.pk if kept else 0):
            graph.delete()
            default_storage.delete(graph.file)
