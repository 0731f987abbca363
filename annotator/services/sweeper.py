"""Finds jobs whose message or worker was lost."""

from collections.abc import Sequence

from django.utils import timezone

from annotator.models import Job, Worker
from annotator.services.imports import clear_up
from annotator.services.jobs import send

MAX_ATTEMPTS = 3
SWEEPS_SILENT = 12  # before a running job counts as lost
SWEEPS_WAITING = 2  # before a job that an idle worker has not picked up is sent again


class Sweeper:
    """It counts its own sweeps and never compares clocks, so a laptop that slept has not lost its job."""

    def __init__(self, name: str, queues: Sequence[str]) -> None:
        self.name, self.queues = name, queues
        self._unchanged: dict[tuple[object, ...], int] = {}

    def sweep(self) -> None:
        for queue in self.queues:
            Worker.objects.update_or_create(queue=queue, name=self.name, defaults={"seen": timezone.now()})
        jobs = list(Job.objects.filter(state__in=Job.OPEN, queue__in=self.queues).order_by("pk"))
        busy = {job.queue for job in jobs if job.state == Job.State.RUNNING}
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


def _recover(job: Job) -> None:
    lost = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt, heartbeat=job.heartbeat)
    if job.attempt < MAX_ATTEMPTS:
        if lost.update(state=Job.State.QUEUED):
            send(job)
        return
    error = f"The worker stopped {MAX_ATTEMPTS} times while running this job. It may be running out of memory."
    if lost.update(state=Job.State.FAILED, error=error, finished=timezone.now()):
        clear_up(job.project)
