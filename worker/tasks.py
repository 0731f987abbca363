"""The one Celery task: claim a job, run it, and record how it ended."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError, connection

from annotator.models import Job
from annotator.services.imports import clear_up, run_import
from annotator.services.jobs import TASK, Attempt, Superseded
from models_ml.errors import BynameError

logger = logging.getLogger(__name__)


def _run_training(attempt: Attempt) -> None:
    from worker.training import run_training  # torch is large: a worker loads it when it first trains

    run_training(attempt)


RUNNERS: dict[str, Callable[[Attempt], None]] = {
    Job.Kind.IMPORT: run_import,
    Job.Kind.TRAINING: _run_training,
}


@shared_task(name=TASK)
def run_job(pk: int) -> None:
    attempt = Attempt.claim(pk)
    if attempt is None:
        return
    try:
        with _heartbeat(attempt):
            RUNNERS[attempt.job.kind](attempt)
    except Superseded:
        pass
    except BynameError as error:
        attempt.fail(str(error))
    except Exception as error:
        logger.exception("Job %s failed", pk)
        attempt.fail(f"{type(error).__name__}: {error!s:.300}. The worker's log has the details.")
    clear_up(attempt.job.project)


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    """Beat from a thread, because one step, such as a download, can be silent for minutes."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(settings.SWEEP_SECONDS):
            try:
                attempt.beat()
            except Superseded:
                break
            except DatabaseError:
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
