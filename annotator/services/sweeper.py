"""Finds jobs whose message or worker was lost, and changes whose process was, and clears away what is old."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import override

from annotator.models import FailedLogin, Job, Project, Worker
from annotator.models.jobs import GPU_QUEUE, SHORT_QUEUE, TRAINING_QUEUE
from annotator.queries.overview import served_queues
from annotator.services.deliveries import forget_old_deliveries
from annotator.services.erasure import erase_project, forget_vectors
from annotator.services.jobs import end, language_of, send
from annotator.services.pasted import forget_abandoned_trials
from annotator.services.removal import RESTORABLE, clear_up, drop_job_files
from annotator.store import changes

MAX_ATTEMPTS = 3
JOB_FILES_KEPT = timedelta(days=7)
SWEEPS_SILENT = 12  # before a running job counts as lost
SWEEPS_HOUSEKEEPING = 720
SWEEPS_WAITING = 2  # before a job that an idle worker has not picked up is sent again


class Sweeper:
    """It counts its own sweeps and never compares clocks, so a laptop that slept has not lost its job."""

    def __init__(self, name: str, queues: Sequence[str], device: str = "cpu") -> None:
        self.name, self.queues, self.device = name, queues, device
        self._sweeps = 0
        self._unchanged: dict[tuple[object, ...], int] = {}

    def sweep(self, memory: int = 0) -> None:
        for queue in self.queues:
            state = {"seen": timezone.now(), "device": self.device, "memory": memory}
            Worker.objects.update_or_create(queue=queue, name=self.name, defaults=state)
        if TRAINING_QUEUE in self.queues and GPU_QUEUE not in served_queues():  # its workers have gone
            Job.objects.filter(state__in=Job.OPEN, queue=GPU_QUEUE).update(queue=TRAINING_QUEUE)
        forget_vectors()
        forget_abandoned_trials()
        self._sweeps += 1
        if SHORT_QUEUE in self.queues and self._sweeps % SWEEPS_HOUSEKEEPING == 1:
            keep_house()
        if SHORT_QUEUE in self.queues:
            changes.conclude_lost()
        jobs = list(Job.objects.filter(state__in=Job.OPEN, queue__in=self.queues).order_by("pk"))
        running = Counter(job.queue for job in jobs if job.state == Job.State.RUNNING)
        alive = Worker.objects.filter(seen__gte=timezone.now() - timedelta(minutes=1))
        busy = {queue for queue, count in running.items() if count >= alive.filter(queue=queue).count()}
        before, self._unchanged = self._unchanged, {}
        for job in jobs:
            sign = job.pk, job.state, job.attempt, job.heartbeat
            count = before.get(sign, 0) + 1
            if job.state == Job.State.RUNNING and count > SWEEPS_SILENT:
                _recover(job)
            elif job.state == Job.State.QUEUED and count > SWEEPS_WAITING and job.queue not in busy:
                send(job)
            else:
                self._unchanged[sign] = count

    def leave(self) -> None:
        Worker.objects.filter(name=self.name).delete()


def keep_house() -> None:
    now = timezone.now()
    Worker.objects.filter(seen__lt=now - timedelta(days=1)).delete()
    for project in Project.objects.filter(deleted__lt=now - RESTORABLE):
        erase_project(project=project, confirm=project.name)
    drop_job_files(old := Job.objects.filter(finished__lt=now - JOB_FILES_KEPT))
    old.filter(kind__in=[Job.Kind.PREDICTION, Job.Kind.SCORING]).delete()
    FailedLogin.objects.filter(created__lt=now - timedelta(days=1)).delete()
    forget_old_deliveries()


def _recover(job: Job) -> None:
    lost = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt, heartbeat=job.heartbeat)
    if job.attempt < MAX_ATTEMPTS:
        if lost.update(state=Job.State.QUEUED):
            send(job)
        return
    with override(language_of(job)):
        error = _("The worker stopped {count} times while running this job. It may be running out of memory.").format(
            count=MAX_ATTEMPTS
        )
    if end(job, lost, Job.State.FAILED, error=error):
        clear_up(job.project)
