"""Deleting a project, which can be undone for a while; clearing up; and erasing for good."""

import json
import shutil
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotator import sql
from annotator.models import (
    Backup,
    ChangeSet,
    Document,
    Entry,
    Erasure,
    FailedLogin,
    Graph,
    Job,
    Project,
    Revision,
    Snapshot,
)
from annotator.services.activity import log
from annotator.services.entries import recount
from annotator.services.files import folder_of, remove_folder, spooled, store
from annotator.services.jobs import cancel_all
from annotator.services.versions import prune
from models_ml.errors import BynameError
from models_ml.formats.source import Source

RESTORABLE, JOB_FILES_KEPT = timedelta(days=30), timedelta(days=7)


@transaction.atomic
def delete_project(*, project: Project, user: User) -> None:
    Project.objects.filter(pk=project.pk).update(deleted=timezone.now())
    cancel_all(project.jobs.all())
    log(project, user, "project", "Deleted the project")


def restore_project(*, project: Project, user: User) -> None:
    if Project.objects.filter(pk=project.pk).exclude(deleted=None).update(deleted=None):
        log(project, user, "project", "Restored the project")


def _delete_documents(documents: QuerySet[Document]) -> None:
    while ids := list(documents.values_list("pk", flat=True)[:200]):
        Document.objects.filter(pk__in=ids).only("pk").delete()


def clear_up(project: Project) -> None:
    """Remove what jobs that have ended left behind: uploads, and the documents of an unfinished or undone import."""
    for change in project.change_sets.filter(complete=False).exclude(job__state__in=Job.OPEN):
        _delete_documents(change.documents.all())
        change.delete()
    for job in project.jobs.filter(options__files__0__has_key="path").exclude(state__in=Job.OPEN):
        for file in job.options["files"]:
            default_storage.delete(file.pop("path"))
        project.jobs.filter(pk=job.pk).update(options=job.options)


def _drop_job_files(jobs: QuerySet[Job]) -> None:
    for pk, file in jobs.exclude(file="").values_list("pk", "file"):
        Job.objects.filter(pk=pk).update(file="")
        default_storage.delete(file)


def keep_house() -> None:
    now = timezone.now()
    for project in Project.objects.filter(deleted__lt=now - RESTORABLE):
        erase_project(project=project, confirm=project.name)
    _drop_job_files(old := Job.objects.filter(finished__lt=now - JOB_FILES_KEPT))
    old.filter(kind__in=[Job.Kind.PREDICTION, Job.Kind.SCORING]).delete()
    FailedLogin.objects.filter(created__lt=now - timedelta(days=1)).delete()


def erase_project(*, project: Project, confirm: str) -> dict[str, Any]:
    if confirm.split() != project.name.split():
        raise BynameError("To erase a project for good, give its name.")
    Project.objects.filter(pk=project.pk).update(
        deleted=timezone.now() - RESTORABLE
    )  # if cut short, it is finished later
    cancel_all(project.jobs.all())
    touched = {
        "models": list(project.model_versions.values_list("number", flat=True)),
        "snapshots": list(project.snapshots.values_list("name", flat=True)),
    }
    digests, folder = set(project.graphs.values_list("digest", flat=True)), folder_of(project.pk)
    _delete_documents(project.documents.all())
    remove_folder(folder)
    created = project.created
    project.delete()
    for digest in digests.difference(Graph.objects.values_list("digest", flat=True)):
        shutil.rmtree(settings.DATA_DIR / "graphs" / digest, ignore_errors=True)
    return touched | _wipe(created)


def erase_document(*, document: Document, user: User) -> dict[str, Any]:
    """Models that learned from it lose their weights, which may hold its words."""
    project, since = document.project, document.change_set.created
    cancel_all(project.jobs.exclude(kind=Job.Kind.IMPORT))
    revisions = set(Revision.objects.filter(passage__document=document).values_list("pk", flat=True))
    snapshots = [one for one in project.snapshots.filter(created__gte=since) if _erase_from(one, document, revisions)]
    versions = [one for one in project.model_versions.iterator() if revisions.intersection(one.revision_ids)]
    with transaction.atomic():
        named = Q(foundpairs__document=document) | Q(pairs__document=document)
        entries = project.entries.filter(pk__in=list(Entry.objects.filter(named).values_list("pk", flat=True)))
        counts = {
            "document_count": F("document_count") - 1,
            "passage_count": F("passage_count") - document.passages.count(),
        }
        ChangeSet.objects.filter(pk=document.change_set_id).update(**counts)
        document.delete()
        recount(entries)
        unused = entries.filter(foundpairs=None, pairs=None)
        Entry.objects.filter(Q(pk__in=unused) | Q(merged_into__in=unused)).delete()
        # These may quote it: what bulk changes searched for, and what imports said of bad records.
        project.change_sets.filter(kind=ChangeSet.Kind.BULK, created__gte=since).update(description="")
        for job in project.jobs.filter(kind=Job.Kind.IMPORT, finished__gte=since):
            project.jobs.filter(pk=job.pk).update(
                report=job.report | {"problems": []}, error=job.error.partition(".")[0]
            )
        project.jobs.filter(kind=Job.Kind.PREDICTION).delete()
        Project.objects.filter(pk=project.pk, active_model__in=versions).update(active_model=None, trained_up_to=0)
        log(project, user, "erasure", "Erased a document")
    prune(versions)
    _drop_job_files(project.jobs.all())
    return {"models": [one.number for one in versions], "snapshots": [one.name for one in snapshots], **_wipe(since)}


def _erase_from(snapshot: Snapshot, document: Document, revisions: set[int]) -> bool:
    old = snapshot.file
    with (
        default_storage.open(old) as stream,
        spooled(line for line in stream if str(json.loads(line)["id"]) != document.key) as file,
    ):
        if (digest := Source(old, file).digest()) == snapshot.sha256:
            return False
        snapshot.file, snapshot.sha256 = store(snapshot.project_id, "snapshots", file), digest
    snapshot.held_out.pop(document.key, None)
    snapshot.revision_ids = [pk for pk in snapshot.revision_ids if pk not in revisions]
    snapshot.sheet["erased_documents"] = snapshot.sheet.get("erased_documents", 0) + 1
    snapshot.save()
    default_storage.delete(old)
    return True


def _wipe(since: datetime) -> dict[str, list[str]]:
    """Empty the caches and the database's free space. Backups are everyone's, so they are named and left alone."""
    Erasure.objects.create()
    forget_vectors()
    if connection.in_atomic_block:
        pass
    elif connection.vendor == "sqlite":  # `secure_delete` has zeroed the pages, but the log still has their past
        sql.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    else:
        tables = ", ".join(name for name in connection.introspection.table_names() if name.startswith("annotator_"))
        sql.rows(f"VACUUM (FULL, ANALYZE) {tables}")
    return {"backups": list(Backup.objects.filter(created__gte=since).values_list("path", flat=True))}


def forget_vectors() -> None:
    """Empty this machine's cache, if anything was erased since it last did."""
    folder, last = settings.VECTOR_CACHE[0], Erasure.objects.order_by("pk").last()
    if last and folder.exists() and not (marker := folder / f"erased-{last.pk}").exists():
        import diskcache

        with diskcache.Cache(folder, sqlite_secure_delete=1) as cache:
            cache.clear(retry=True)
        marker.touch()
