"""Adding, replacing, switching and deleting a project's suggesters, and keeping them up with its queue."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from annotator.errors import Conflict, without_quotations
from annotator.models import Annotator, Job, Project
from annotator.models.suggesters import Edition, Suggester
from annotator.queries.sample import AHEAD, about_to_be_seen
from annotator.services.activity import log
from annotator.services.finders import KINDS, Reach
from annotator.services.jobs import cancel_all, create_job
from annotator.services.trainings import train_if_due
from annotator.services.trust import relearn, relearn_if_any
from annotator.services.uploads import Files, store_uploads
from annotator.shapes.jobs import CleanupJob
from annotator.store import editions, labels, roster
from annotator.store.locks import writing
from annotator.store.queue import Served
from models_ml.errors import BynameError

MAX_SUGGESTERS = 30  # in a project
JOB_KINDS = (Job.Kind.MATCHING, Job.Kind.SUGGESTING)
_LOOK_EVERY = 10  # passages that someone is served


def start_suggester(
    *,
    project: Project,
    author: User,
    name: str,
    kind: str,
    settings: dict[str, Any],
    files: Files = (),
    add_labels: bool = False,
) -> Job:
    """Once the job is done, it replaces any suggester of that name."""
    if project.suggesters.exclude(name=name).count() >= MAX_SUGGESTERS:
        raise BynameError(
            _("A project may have at most {most} suggesters. Delete or replace one.").format(most=MAX_SUGGESTERS)
        )
    if check := KINDS[kind].check:
        import_string(check)(project, author, settings)
    return create_job(project, author, KINDS[kind].job(name, kind, settings, store_uploads(project, files), add_labels))


def switch_suggester(*, suggester: Suggester, user: User, enabled: bool) -> None:
    """One that is off keeps its suggestions and its scores, but offers and reads nothing.

    Switching one on that is on already has it read what a failed or cancelled job left unread.
    """
    project = suggester.project
    with writing(project.pk):
        edition = _edition_of(suggester)
        is_changed = Suggester.objects.filter(pk=suggester.pk).exclude(enabled=enabled).update(enabled=enabled)
        if is_changed:
            note_change(project, edition.kind)
            log(project, user, "suggester-on" if enabled else "suggester-off", {"name": suggester.name})
        if not enabled:
            cancel_all(readings_of(edition))
        elif KINDS[edition.kind].reach is Reach.HEAD or is_behind(edition):
            read_on(edition)
    if is_changed:
        follow_change(project)


def delete_suggester(*, suggester: Suggester, user: User) -> None:
    """With any replacement that is being made. Spans that people have accepted stay."""
    project = suggester.project
    with writing(project.pk):
        edition = _edition_of(suggester)
        under_way = project.jobs.filter(kind__in=JOB_KINDS, state__in=Job.OPEN)
        cancel_all(under_way.filter(pk__in=[job.pk for job in under_way if job.options["suggester"] == suggester.name]))
        log(project, user, "suggester-deleted", {"name": suggester.name})
        suggester.delete()
        note_change(project, edition.kind)
        create_job(project, user, CleanupJob())
    follow_change(project)


def _edition_of(suggester: Suggester) -> Edition:
    """As it is now. Hold the project first."""
    if (edition := Edition.objects.filter(suggester=suggester).first()) is None:
        raise Conflict(_("{suggester} has just been deleted.").format(suggester=suggester))
    return edition


def note_change(project: Project, kind: str) -> None:
    """Hold the project first. Matches are the network's inputs, so all the accepted work is worth learning again."""
    roster.restamp(project)
    if kind in Suggester.MATCHING:
        Project.objects.filter(pk=project.pk).exclude(active_model=None).update(trained_up_to=0)


def follow_change(project: Project) -> None:
    """After the transaction of `note_change`."""
    relearn(project)
    project.refresh_from_db(fields=["trained_up_to", "active_model"])
    if project.active_model_id:
        train_if_due(project)


def readings_of(edition: Edition) -> QuerySet[Job]:
    """The jobs that read for it, newest first."""
    own = Q(pk=edition.job_id) | Q(options__edition=edition.pk)
    return Job.objects.filter(own, project=edition.project_id, kind__in=JOB_KINDS)


def is_behind(edition: Edition) -> bool:
    """Whether it should read every document, and some have come since it last did."""
    reads_all = KINDS[edition.kind].reach is Reach.EVERY
    return reads_all and bool(editions.documents_after(edition.project_id, edition.read_up_to))


def is_stalled(edition: Edition) -> bool:
    """Whether it reads the queue's head, and waits for a person because its last job failed or was cancelled."""
    last = readings_of(edition).values_list("state", flat=True)
    return KINDS[edition.kind].reach is Reach.HEAD and last.first() in (Job.State.FAILED, Job.State.CANCELLED)


def read_on(edition: Edition) -> None:
    """Have it read what it has yet to, unless a job is at that. Hold the project first."""
    if "stopped" not in edition.report and not readings_of(edition).filter(state__in=Job.OPEN).exists():
        job = KINDS[edition.kind].job(str(edition.suggester), edition.kind, edition=edition.pk)
        create_job(edition.project, None, job)


def before_import(project: Project) -> None:
    """A restored database hands out again the ids of documents that were removed. Hold the project first."""
    if roster.roster_now(project).every:
        last = project.documents.aggregate(last=Max("pk", default=0))["last"]
        if project.editions.filter(read_up_to__gt=last).update(read_up_to=last):
            roster.restamp(project)


def after_import(project: Project) -> None:
    """In the transaction that shows it."""
    for edition in project.editions.filter(suggester__enabled=True) if roster.roster_now(project).every else ():
        if _may_read_on(edition) if KINDS[edition.kind].reach is Reach.HEAD else is_behind(edition):
            read_on(edition)


def read_ahead(annotator: Annotator, served: Served) -> None:
    """Have the costly suggesters read on, if the queue is about to reach passages that they have not seen."""
    project = annotator.project
    costly = [one.edition for one in roster.roster_of(project).enabled if KINDS[one.kind].reach is Reach.HEAD]
    if not costly or (served.held_out and project.blind_holdout):
        return
    is_time = not annotator.served % _LOOK_EVERY
    ids = about_to_be_seen(project, AHEAD // 2) if is_time else [served.id]
    behind = [pk for pk in costly if editions.unread_among(pk, ids)]
    for edition in filter(_may_read_on, project.editions.filter(pk__in=behind)):
        with writing(project.pk):
            if project.editions.filter(pk=edition.pk, suggester__enabled=True).exists():
                read_on(edition)


def _may_read_on(edition: Edition) -> bool:
    """After a failure, asking again at each passage would only fill the list of jobs."""
    if "stopped" in edition.report:
        return False
    if (until := edition.report.get("paused_until")) and datetime.fromisoformat(until) > timezone.now():
        return False
    return not is_stalled(edition) and not readings_of(edition).filter(state__in=Job.OPEN).exists()


def clear_editions(project: Project) -> None:
    """Remove those that were replaced or deleted, and those that a job left unfinished."""
    for edition in project.editions.filter(suggester=None).exclude(job__state=Job.State.RUNNING):
        editions.remove_rows(project.pk, edition.pk)
        labels.remove_hidden(project, edition.hidden_labels)
        if edition.file:
            default_storage.delete(edition.file)
        with writing(project.pk):
            Edition.objects.filter(pk=edition.pk).delete()


def forget_documents(project: Project) -> None:
    """After an erasure: the trust holds words that people accepted or rejected, and reports quote pushed records."""
    pushed = Suggester.Kind.PUSHED
    for edition in project.editions.filter(kind=pushed, report__has_key="problems"):
        project.editions.filter(pk=edition.pk).update(report=edition.report | {"problems": []})
    for job in project.jobs.filter(kind__in=JOB_KINDS, options__kind=pushed):
        project.jobs.filter(pk=job.pk).update(report=job.report | {"problems": []}, error=without_quotations(job.error))
    relearn_if_any(project)
