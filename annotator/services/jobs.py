"""A job's life: queued, claimed, reported on, and finished. Any message may be lost or arrive twice."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import celery
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.models import Job, Project
from annotator.models.jobs import GPU_QUEUE, SHORT_QUEUE, TRAINING_QUEUE
from annotator.queries.overview import served_queues
from annotator.services.projects import lock
from models_ml.errors import BynameError

logger = logging.getLogger(__name__)
TASK = "byname.run_job"


class Superseded(Exception):
    """This attempt must stop: the job was cancelled, deleted or given to another worker."""


def queue_for(kind: str) -> str:
    if kind in Job.SHORT:
        return SHORT_QUEUE
    return GPU_QUEUE if GPU_QUEUE in served_queues() else TRAINING_QUEUE


def create_job(*, project: Project, author: User | None, kind: Job.Kind, options: dict[str, Any]) -> Job:
    job = project.jobs.create(author=author, kind=kind, queue=queue_for(kind), options=options)
    transaction.on_commit(lambda: send(job))
    return job


def send(job: Job) -> None:
    try:
        celery.current_app.send_task(TASK, [job.pk], queue=job.queue, retry=False)
    except Exception as error:  # whatever the broker's trouble, the row is safe and a sweeper sends it again
        logger.warning("Job %s could not be sent: %s", job.pk, error)


def cancel_all(jobs: QuerySet[Job]) -> None:
    jobs.filter(state__in=Job.OPEN).update(state=Job.State.CANCELLED, finished=timezone.now())


def cancel(*, job: Job) -> None:
    cancel_all(Job.objects.filter(pk=job.pk))
    job.refresh_from_db()


def retry(*, job: Job) -> None:
    """Run a failed or cancelled job again."""
    if any("path" not in file for file in job.options.get("files", [])):
        raise BynameError("Its uploads have been cleared away. Send them again.")
    if job.state not in (Job.State.FAILED, Job.State.CANCELLED):
        raise BynameError("Only a job that failed or was cancelled can be run again.")
    create_job(project=job.project, author=job.author, kind=Job.Kind(job.kind), options=job.options)


class Attempt:
    """A worker's hold on a job. Each write checks that it still has it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported = 0.0

    @classmethod
    def claim(cls, pk: int) -> "Attempt | None":
        with transaction.atomic():
            queued = Job.objects.filter(pk=pk, state=Job.State.QUEUED)
            if job := queued.filter(kind__in=Job.RANKING).first():
                lock(job.project)
                if job.project.jobs.filter(kind__in=Job.RANKING, state=Job.State.RUNNING).exists():
                    return None  # it is sent again when that one ends
            if queued.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now(), progress=0):
                return cls(Job.objects.select_related("project").get(pk=pk))
        return None

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)

    def beat(self, **fields: Any) -> None:
        if not self._held().update(heartbeat=timezone.now(), **fields):
            raise Superseded

    def report(self, step: str, percent: float) -> None:
        """Cheap enough to call in an inner loop."""
        if step != self.job.step or time.monotonic() - self._reported > 0.5:
            self.job.step, self._reported = step, time.monotonic()
            self.beat(step=step, progress=round(percent, 1))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction during which the job cannot be cancelled or taken away."""
        with transaction.atomic():
            self.beat()
            yield

    def finish(self, report: dict[str, Any], **fields: Any) -> None:
        self.beat(state=Job.State.DONE, progress=100, step="", report=report, finished=timezone.now(), **fields)

    def fail(self, error: str) -> None:
        self._held().update(state=Job.State.FAILED, error=error, finished=timezone.now())
