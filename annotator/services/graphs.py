"""Attaching a knowledge graph to a project. It is built in `worker`."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotator.models import Graph, Job, Project
from annotator.services.activity import log
from annotator.services.files import store_folder
from annotator.services.jobs import Attempt, create_job
from annotator.services.uploads import Files, store_uploads
from annotator.shapes.jobs import GraphJob
from annotator.shapes.reports import GraphReport


def start_graph(*, project: Project, author: User, files: Files = (), path: str = "") -> Job:
    """From uploads, from a path on the worker's machine, or with neither, the starter graph."""
    if path and not author.is_superuser:
        raise PermissionDenied(_("Only an administrator may name a path on the server."))
    return create_job(project, author, GraphJob(store_uploads(project, files), path))


def attach_graph(*, attempt: Attempt, name: str, folder: Path, report: GraphReport) -> Graph:
    """The project keeps its present graph until this one is whole."""
    project, digest = attempt.job.project, _digest_of(folder)
    graph = project.graphs.filter(digest=digest).first()
    graph = graph or Graph(
        project=project, digest=digest, file=store_folder(project.pk, "graphs", folder), report=report
    )
    with attempt.writing():
        graph.name = name
        graph.save()
        now = Project.objects.get(pk=project.pk)
        if now.graph_id is None and now.training_options.get("model") == "taner":  # there was nothing to choose from
            del now.training_options["model"]
        now.graph = graph
        now.save(update_fields=["graph", "training_options"])
        log(project, attempt.job.author, "graph-attached", {"name": name})
    _drop_unused(project, graph)
    return graph


def _digest_of(folder: Path) -> str:
    """A folder in the cache is named by its digest. One that was built elsewhere may have any name, such as graph."""
    if folder.parent == settings.DATA_DIR / "graphs":
        return folder.name
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def detach_graph(*, project: Project, user: User) -> None:
    """Models that were trained with it keep it. Automatic training goes back to taner."""
    options = {key: value for key, value in project.training_options.items() if key != "model"}
    Project.objects.filter(pk=project.pk).update(graph=None, training_options=options)
    log(project, user, "graph-detached")
    _drop_unused(project, None)


def _drop_unused(project: Project, kept: Graph | None) -> None:
    if not project.jobs.filter(kind=Job.Kind.TRAINING, state=Job.State.RUNNING).exists():
        for graph in project.graphs.filter(model_versions=None).exclude(pk=kept.pk if kept else 0):
            graph.delete()
            default_storage.delete(graph.file)
