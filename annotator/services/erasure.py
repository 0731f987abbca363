"""Erasing a document or a project for good, with every copy of it that Byname keeps."""

import json
import shutil
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import override

from annotator.errors import without_quotations
from annotator.models import (
    Backup,
    ChangeSet,
    Document,
    Erasure,
    Graph,
    Job,
    ModelVersion,
    Project,
    Revision,
    Snapshot,
    Verdict,
)
from annotator.services import events
from annotator.services.activity import log
from annotator.services.declaring_erasure import forget_choices
from annotator.services.files import folder_of, remove_folder, spooled, store
from annotator.services.jobs import cancel_all
from annotator.services.register_erasure import forgetting
from annotator.services.removal import RESTORABLE, clear_up, drop_job_files
from annotator.services.suggesters import forget_documents
from annotator.services.versions import prune
from annotator.shapes.corpus import Erased
from annotator.store import database, entries, register_removal, removal
from annotator.store.locks import writing
from models_ml.errors import BynameError
from models_ml.formats.flags import choice_text
from models_ml.formats.source import Source


class _Work(NamedTuple):
    """The ids of what people have said of some text."""

    revisions: set[int]
    verdicts: set[int]

    def reaches(self, version: ModelVersion) -> bool:
        return bool(
            self.revisions.intersection(version.revision_ids) or self.verdicts.intersection(version.verdict_ids or ())
        )


def erase_project(*, project: Project, confirm: str) -> Erased:
    if confirm.split() != project.name.split():
        raise BynameError(_("To erase a project for good, give its name."))
    with writing(project.pk):
        # As if its time were up, so that a sweeper finishes the erasure if this is cut short.
        Project.objects.filter(pk=project.pk).update(deleted=timezone.now() - RESTORABLE)
        cancel_all(project.jobs.all())
    models = list(project.model_versions.values_list("number", flat=True))
    snapshots = list(project.snapshots.values_list("name", flat=True))
    digests, created = set(project.graphs.values_list("digest", flat=True)), project.created
    for change in list(project.change_sets.filter(kind=ChangeSet.Kind.IMPORT).values_list("pk", flat=True)):
        removal.remove_documents(project.pk, change)
    removal.remove_unused_entries(project.pk, sorted(project.entries.values_list("pk", flat=True)))
    remove_folder(folder_of(project.pk))
    register_removal.remove_register(project.pk)
    project.delete()
    for digest in digests.difference(Graph.objects.values_list("digest", flat=True)):
        shutil.rmtree(settings.DATA_DIR / "graphs" / digest, ignore_errors=True)
    return Erased(models=models, snapshots=snapshots, backups=_wipe(created))


def erase_document(*, document: Document, user: User) -> Erased:
    """Models that learned from it lose their weights, which may hold its words.

    The document itself goes last, so an erasure that is cut short can be asked for again.
    """
    project, imported = document.project, document.change_set
    cancel_all(project.jobs.exclude(kind=Job.Kind.IMPORT))
    revisions, verdicts = (
        set(rows.filter(passage__document=document).values_list("pk", flat=True))
        for rows in (Revision.objects.all(), Verdict.objects.all())
    )
    work = _Work(revisions, verdicts)
    # Any snapshot may hold it, even one from before its import: that may have been undone, and made again.
    snapshots = [snapshot for snapshot in project.snapshots.all() if _erase_from(snapshot, document, work)]
    since = min([imported.created, *(snapshot.created for snapshot in snapshots)])
    versions = [one for one in project.model_versions.iterator() if _may_have_learned(one, work, snapshots, imported)]
    with writing(project.pk):
        Project.objects.filter(pk=project.pk, active_model__in=versions).update(active_model=None, trained_up_to=0)
    prune(versions)
    drop_job_files(project.jobs.all())
    _forget_quotations(project, document)
    with forgetting(document), writing(project.pk):
        hidden = removal.hide(document)
        log(project, user, "document-erased")
        events.document_erased(document)
    named = entries.used_by(hidden.pk)
    forget_choices(hidden)
    clear_up(project)
    removal.remove_unused_entries(project.pk, named)
    forget_documents(project)
    numbers, names = [version.number for version in versions], [snapshot.name for snapshot in snapshots]
    return Erased(models=numbers, snapshots=names, backups=_wipe(since))


def _may_have_learned(version: ModelVersion, work: _Work, snapshots: list[Snapshot], imported: ChangeSet) -> bool:
    if work.reaches(version):
        return True
    if version.report.get("links") and any(work) and version.created > imported.created:
        return True  # it remembers the linked names of the whole project, held out or not
    # The revisions of an earlier import of it are gone, so whatever was trained while one may have stood is counted.
    earlier = (snapshot for snapshot in snapshots if snapshot.created < imported.created)
    return any(_Work(set(one.revision_ids), set(one.verdict_ids or ())).reaches(version) for one in earlier)


def _erase_from(snapshot: Snapshot, document: Document, work: _Work) -> bool:
    """Under its id; or its very text, under an id that the project no longer has."""
    old, erased = snapshot.file, []

    def stays(line: bytes) -> bool:
        record = json.loads(line)
        key = str(record["id"])
        is_same_text = record["text"] == document.text and not document.project.documents.filter(key=key).exists()
        if key == document.key or is_same_text:
            erased.append(key)
            _uncount_values(snapshot, record)
            return False
        return True

    with default_storage.open(old) as stream, spooled(filter(stays, stream)) as file:
        if not erased:
            return False
        snapshot.sha256, snapshot.file = Source(old, file).digest(), store(snapshot.project_id, "snapshots", file)
    snapshot.held_out = {key: ranges for key, ranges in snapshot.held_out.items() if key not in erased}
    snapshot.revision_ids = [pk for pk in snapshot.revision_ids if pk not in work.revisions]
    snapshot.verdict_ids = [pk for pk in snapshot.verdict_ids or () if pk not in work.verdicts] or None
    snapshot.sheet["erased_documents"] = snapshot.sheet.get("erased_documents", 0) + len(erased)
    snapshot.save()
    default_storage.delete(old)
    return True


def _uncount_values(snapshot: Snapshot, record: dict[str, Any]) -> None:
    """The data sheet names each value that it counts, and one may quote the document."""
    counts = snapshot.sheet.get("attribute_values", {})
    for name, value in (item for span in record.get("spans", ()) for item in span.get("attributes", {}).items()):
        if name in counts:
            counts[name] = dict(Counter(counts[name]) - Counter([choice_text(value)]))
            snapshot.sheet["attributes"] -= 1


def _forget_quotations(project: Project, document: Document) -> None:
    """What bulk changes searched for, what imports said of bad records, and the name of the document's file."""
    project.change_sets.filter(kind=ChangeSet.Kind.BULK).exclude(description="").update(description="")
    project.jobs.filter(kind__in=[Job.Kind.PREDICTION, Job.Kind.TRIAL]).delete()
    names = {document.file_name} - {""}
    if job := document.change_set.job:
        names.update(file["name"] for file in job.options["files"] if file["name"] in document.file_name)
    for job in project.jobs.filter(kind=Job.Kind.IMPORT).exclude(state__in=Job.OPEN):
        with override(job.language or None):
            erased = {"name": _("an erased file")}
        files = [file | erased if file["name"] in names else file for file in job.options["files"]]
        project.jobs.filter(pk=job.pk).update(
            options=job.options | {"files": files},
            report=job.report and job.report | {"problems": [], "questions": []},
            error=without_quotations(job.error),
            step="",
        )
    _forget_file_names(project, names)


def _forget_file_names(project: Project, names: Iterable[str]) -> None:
    for activity in project.activities.filter(kind="import"):
        if any(name in activity.values.get("files", activity.text) for name in names):
            activity.values.pop("files", None)
            activity.code = activity.code and "imported-unnamed"
            activity.text = activity.text.partition(" from ")[0]
            activity.save()


def _wipe(since: datetime) -> list[str]:
    """Empty the caches and the database's log. Backups are everyone's, so they are named and left alone."""
    Erasure.objects.create()
    forget_vectors()
    database.forget_deleted()
    return list(Backup.objects.filter(created__gte=since).values_list("path", flat=True))


def forget_vectors() -> None:
    """Empty this machine's cache, if anything was erased since it last did."""
    folder, last = settings.VECTOR_CACHE[0], Erasure.objects.order_by("pk").last()
    if last and folder.exists() and not (marker := folder / f"erased-{last.pk}").exists():
        import diskcache

        with diskcache.Cache(folder, sqlite_secure_delete=1) as cache:
            cache.clear(retry=True)
        marker.touch()
