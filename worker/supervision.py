"""A worker runs its jobs in a child process, because only a process can be stopped inside a native call."""

import logging
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any, ClassVar

from celery.concurrency import solo
from celery.worker import state as worker_state
from django.db import DatabaseError, InterfaceError, connection

from annotator.models import Job
from annotator.services.jobs import Attempt

logger = logging.getLogger(__name__)

# In seconds. Together they are well under the ten in which a cancel stops any job.
BETWEEN_LOOKS = 0.5  # at the job's row
TO_NOTICE = 2  # a job that stops at its next report keeps its process, and with it torch and the encoder
TO_UNWIND = 2  # between SIGTERM and SIGKILL


class Ending(Enum):
    OWN = auto()  # it is done, or it failed
    TAKEN = auto()  # it was cancelled, deleted or given to another worker
    LOST = auto()  # its process or the database went away; a sweeper will find it silent and run it again


class Pool(solo.TaskPool):
    """Celery runs the task in the worker itself, where it only supervises. A pool of processes would cost one more."""

    def terminate_job(self, pid: int, signal: int | None = None) -> None:
        """Celery calls this as it shuts down, and the solo pool would raise. The supervisor stops the job."""


class Supervisor:
    """Keeps one child for job after job, and replaces it when it has to be killed."""

    current: ClassVar["Supervisor | None"] = None  # set in `byname worker`; elsewhere, jobs run in the caller

    def __init__(self, command: Sequence[str], ready: bool) -> None:
        """With `ready`, a child always waits for the next job. Without, it starts when a job needs it."""
        self._command, self._ready = command, ready
        self._child: _Child | None = None

    def __enter__(self) -> None:
        Supervisor.current = self
        if self._ready:
            self._living_child()

    def __exit__(self, *_: object) -> None:
        Supervisor.current = None
        if self._child:
            self._child.stop()

    def run(self, attempt: Attempt) -> Ending:
        with _scratch_folder() as scratch:
            child = self._living_child()
            try:
                child.pipe.send((attempt, scratch))
                ending = _watch(child, attempt.job)
            except (EOFError, OSError):
                child.stop()
                logger.warning("The process of job %s ended with status %s", attempt.job.pk, child.process.returncode)
                ending = Ending.LOST
        if self._ready and not _shutting_down():
            self._living_child()
        return ending

    def _living_child(self) -> "_Child":
        if self._child is None or self._child.process.poll() is not None:
            self._child = _Child(self._command)
        return self._child


class _Child:
    def __init__(self, command: Sequence[str]) -> None:
        ours, theirs = socket.socketpair()
        self.pipe: Connection[Any, Any] = Connection(ours.detach())
        with theirs:
            arguments = [*command, str(theirs.fileno())]
            self.process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(TO_UNWIND)
        self.process.kill()
        self.process.wait()
        self.pipe.close()


def _watch(child: _Child, job: Job) -> Ending:
    deadline: float | None = None
    while not child.pipe.poll(BETWEEN_LOOKS):
        if _shutting_down():
            child.stop()
            return Ending.LOST
        if deadline is None and _is_taken(job):
            deadline = time.monotonic() + TO_NOTICE
        if deadline is not None and time.monotonic() >= deadline:
            logger.info("Job %s did not stop by itself, so its process is replaced", job.pk)
            child.stop()
            return Ending.TAKEN
    answer: tuple[Ending, bool] = child.pipe.recv()
    ending, is_spent = answer
    if is_spent:
        logger.warning("The GPU failed during job %s, so its process is replaced", job.pk)
        child.stop()
    return ending


def _is_taken(job: Job) -> bool:
    """Only a read, which no writer holds up. A job that is done may still be tidying, and is left to."""
    try:
        own = Job.objects.filter(pk=job.pk, attempt=job.attempt, state__in=[Job.State.RUNNING, Job.State.DONE])
        return not own.exists()
    except (DatabaseError, InterfaceError):
        connection.close()
        return False


def _shutting_down() -> bool:
    """After SIGQUIT or a second Ctrl-C, which do not wait for the job."""
    return worker_state.should_terminate is not None


@contextmanager
def _scratch_folder() -> Iterator[str | None]:
    """For the job's temporary files, which hold people's text, and which a killed process cannot remove."""
    with ExitStack() as stack:
        folder = None
        with suppress(OSError):  # the job says that the disk is full, if that matters to it
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="byname-job-", ignore_cleanup_errors=True))
        yield folder
