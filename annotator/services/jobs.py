"""A job's life: queued, claimed, reported on, and finished. Any message may be lost or arrive twice."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import celery
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotator.models import Job, Project
from annotator.models.jobs import GPU_QUEUE, SHORT_QUEUE, TRAINING_QUEUE
from annotator.queries.overview import served_queues
from annotator.services import events
from annotator.shapes.jobs import JobOptions
from annotator.shapes.reports import Report
from annotator.store import changes, locks
from models_ml.errors import BynameError

logger = logging.getLogger(__name__)
TASK = "byname.run_job"
# A project runs one job of each group at a time. Two imports would take each other's documents for duplicates.
TAKING_TURNS = (Job.RANKING, (Job.Kind.IMPORT,))

Options = TypeVar("Options", bound=JobOptions)


class Superseded(Exception):
    """This attempt must stop: the job was cancelled, deleted or given to another worker."""


def queue_for(kind: str) -> str:
    if kind in Job.SHORT:
        return SHORT_QUEUE
    return GPU_QUEUE if GPU_QUEUE in served_queues() else TRAINING_QUEUE


def create_job(project: Project, author: User | None, options: JobOptions) -> Job:
    return _queued(Job(project=project, author=author, kind=options.KIND, options=options.as_json()))


def _queued(job: Job) -> Job:
    job.queue = queue_for(job.kind)
    if job.author:
        job.language = get_language() or ""
    job.save()
    transaction.on_commit(lambda: send(job))
    return job


def language_of(job: Job) -> str:
    """A job that nobody asked for speaks the language of the last one in its project that somebody did ask for."""
    if job.language:
        return job.language
    asked_for = Job.objects.filter(project=job.project_id).exclude(language="")
    return asked_for.values_list("language", flat=True).first() or settings.LANGUAGE_CODE


def send(job: Job) -> None:
    try:
        celery.current_app.send_task(TASK, [job.pk], queue=job.queue, retry=False)
    except Exception as error:  # whatever the broker's trouble, the row is safe and a sweeper sends it again
        logger.warning("Job %s could not be sent: %s", job.pk, error)


def _rivals(job: Job) -> QuerySet[Job]:
    group = next((kinds for kinds in TAKING_TURNS if job.kind in kinds), ())
    return Job.objects.filter(project=job.project_id, kind__in=group).exclude(pk=job.pk)


def send_next(ended: Job) -> None:
    """The job that has waited longest for this one's turn to end."""
    if waiting := _rivals(ended).filter(state=Job.State.QUEUED).last():
        send(waiting)


@transaction.atomic
def end(job: Job, if_among: QuerySet[Job], state: Job.State, **outcome: object) -> bool:
    """The one way in which a job ends, so that it makes one event. False if it is no longer among those."""
    has_ended = if_among.filter(pk=job.pk).update(state=state, finished=timezone.now(), **outcome)
    if has_ended:
        events.job_finished(job, state)
    return bool(has_ended)


def cancel_all(jobs: QuerySet[Job]) -> int:
    still_open = Job.objects.filter(state__in=Job.OPEN)
    with transaction.atomic():
        wanted = jobs.filter(state__in=Job.OPEN).only("project", "kind").order_by("pk")
        return sum(end(job, still_open, Job.State.CANCELLED) for job in wanted)


def cancel(*, job: Job) -> bool:
    """False if it had already ended."""
    stopped = cancel_all(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()
    return bool(stopped)


def retry(*, job: Job) -> Job:
    """Run a failed or cancelled job again."""
    if any("path" not in file for file in job.options.get("files", [])):
        raise BynameError(_("Its uploads have been cleared away. Send them again."))
    if job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        raise BynameError(_("Only a job that failed or was cancelled can be run again."))
    return _queued(Job(project=job.project, author=job.author, kind=job.kind, options=job.options))


class Attempt:
    """A worker's hold on a job. Each write checks that it still has it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.language = language_of(job)
        self._reported = 0.0

    @classmethod
    def claim(cls, pk: int) -> "Attempt | None":
        """A job whose turn has not come is left queued, and keeps no worker waiting. It is sent again later."""
        queued = Job.objects.filter(pk=pk, state=Job.State.QUEUED)
        if (job := queued.first()) is None:
            return None
        with locks.writing(job.project_id):
            was_interrupted = Q(state=Job.State.QUEUED, attempt__gt=0, pk__lt=pk)
            if _rivals(job).filter(Q(state=Job.State.RUNNING) | was_interrupted).exists():
                return None
            if queued.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now(), progress=0):
                return cls(Job.objects.select_related("project").get(pk=pk))
        return None

    def options(self, kind: type[Options]) -> Options:
        return kind.from_json(self.job.options)

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)

    def beat(self) -> None:
        _check(self._held().update(heartbeat=timezone.now()))

    def report(self, step: str, percent: float) -> None:
        """Cheap enough to call in an inner loop."""
        if step != self.job.step or time.monotonic() - self._reported > 0.5:
            self.job.step, self._reported = step, time.monotonic()
            _check(self._held().update(heartbeat=timezone.now(), step=step, progress=round(percent, 1)))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that holds the project, during which the job cannot be cancelled or taken away."""
        with locks.writing(self.job.project_id):
            self.beat()
            yield

    @contextmanager
    def writing_between_changes(self) -> Iterator[None]:
        """For showing work that a large change, which began by looking at what showed, would otherwise overlook."""
        with changes.between_changes(self.job.project_id):
            self.beat()
            yield

    @contextmanager
    def writing_a_batch(self) -> Iterator[None]:
        with locks.writing_a_batch(self.job.project_id):
            self.beat()
            yield

    def keep(self, report: Report, file: str) -> None:
        """What there is to show even if the job then fails. `file` is in Django's storage."""
        _check(self._held().update(report=report, file=file))

    def forget_input(self, options: JobOptions) -> None:
        """Keep only these options."""
        _check(self._held().update(options=options.as_json()))

    def finish(self, report: Report, file: str | None = None) -> None:
        made = F("file") if file is None else file
        _check(end(self.job, self._held(), Job.State.DONE, progress=100, step="", report=report, file=made))

    def fail(self, error: str) -> None:
        end(self.job, self._held(), Job.State.FAILED, error=error)


def _check(rows_held: int) -> None:
    if not rows_held:
        raise Superseded
