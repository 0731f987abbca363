"""What can be wrong with an installation. Each check gives the fault in a line, or nothing."""

import shutil
import uuid
import zipfile
from collections.abc import Callable, Iterable

import celery
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator.models import Graph, ModelVersion, Project
from annotator.models.jobs import GPU_QUEUE, SHORT_QUEUE, TRAINING_QUEUE
from annotator.queries.overview import served_queues
from annotator.services.backups import newer_database
from annotator.store import changes, checks, database, turns
from models_ml.checksums import check_folder
from models_ml.errors import BynameError
from models_ml.wording import counted

LOW_DISK = 1 << 30


def _database() -> str | None:
    executor = database.migrations()
    behind = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return newer_database(executor) or ("it is not migrated; run byname serve" if behind else None)


def _broker() -> None:
    with celery.current_app.connection_for_write(connect_timeout=2) as broker:
        broker.ensure_connection(max_retries=0)


def _storage() -> None:
    default_storage.delete(default_storage.save(f"check-{uuid.uuid4()}", ContentFile(b"ok")))


def _disk() -> str | None:
    free = shutil.disk_usage(settings.DATA_DIR).free
    return f"only {free >> 20} MB is free in {settings.DATA_DIR}" if free < LOW_DISK else None


def _workers() -> str | None:
    served = served_queues()
    missing = {SHORT_QUEUE, TRAINING_QUEUE} - served - ({TRAINING_QUEUE} if GPU_QUEUE in served else set())
    return f"none serves the queue {' or '.join(sorted(missing))}; run byname worker" if missing else None


def _models() -> str | None:
    projects = Project.objects.filter(deleted=None).select_related("active_model__graph").order_by("pk")
    faults = []
    for project in projects:
        if project.active_model and (fault := _model_fault(project.active_model)):
            faults.append(f"in project {project.pk}, {fault}")
    return "; ".join(faults) or None


def _model_fault(version: ModelVersion) -> str | None:
    from models_ml.tagging.stored import FILES, StoredModel  # NumPy is large for a web process

    files = {}
    for name in FILES:
        if default_storage.exists(f"{version.folder}/{name}"):
            with default_storage.open(f"{version.folder}/{name}") as stream:
                files[name] = stream.read()
    if not files:
        return "the active model's files are missing; train again"
    try:
        StoredModel(str(version), files).matchers()
    except BynameError as error:
        return f"{error}; train again"
    return _graph_fault(version.graph) if version.graph else None


def _graph_fault(graph: Graph) -> str | None:
    """It is stored as a zip, which has checksums of its own, and unpacked on each machine that uses it."""
    try:
        with default_storage.open(graph.file) as stream, zipfile.ZipFile(stream) as archive:
            if name := archive.testzip():
                return f"the stored graph is damaged: {name} does not match its checksum; attach it again"
    except (FileNotFoundError, zipfile.BadZipFile, EOFError):
        return f"the stored graph {graph.file} is missing or damaged; attach it again"
    copy = settings.DATA_DIR / "graphs" / graph.digest
    try:
        check_folder(f"the graph in {copy}", copy)
    except BynameError as error:
        return f"{error}; delete that copy and restart Byname"
    return None


def _ledger() -> str | None:
    cut_short = set(turns.lost().values_list("project", flat=True))
    faults = [f"project {pk} has a large change that was cut short" for pk in sorted(cut_short)]
    for project in Project.objects.exclude(pk__in=cut_short).order_by("pk"):
        passages, entries = checks.check(project)
        if passages or entries:
            glossary = counted(len(entries), "glossary entry", "glossary entries")
            counts = f"{counted(len(passages), 'passage')} and {glossary}"
            faults.append(f"project {project.pk} has {counts} out of step with people's work")
        if documents := checks.check_documents(project):
            faults.append(f"project {project.pk} has the conflicts of {counted(len(documents), 'document')} wrong")
    return f"{'; '.join(faults)}; run byname doctor --mend" if faults else None


def mend_ledger() -> None:
    changes.conclude_lost()
    for project in Project.objects.order_by("pk"):
        checks.check(project, mend=True)
        checks.check_documents(project, mend=True)


CHECKS: dict[str, Callable[[], str | None]] = {
    "database": _database,
    "broker": _broker,
    "storage": _storage,
    "disk": _disk,
    "workers": _workers,
    "models": _models,
    "ledger": _ledger,
}
NEEDED_TO_SERVE = ("database", "storage")  # without a broker, jobs only wait


def faults(names: Iterable[str]) -> dict[str, str | None]:
    found = {}
    for name in names:
        try:
            found[name] = CHECKS[name]()
        except Exception as error:  # whatever it is, it is the finding
            found[name] = f"{type(error).__name__}: {' '.join(str(error).split())}"
    return found
