"""The one Celery task: claim a job, run it, and record how it ended."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import override

from annotator.errors import DISK_FULL, is_disk_full
from annotator.models import Job, Project
from annotator.services.jobs import TASK, Attempt, Superseded, send_next
from annotator.services.removal import clear_up
from annotator.services.suggesters import clear_editions
from annotator.services.trainings import train_if_due
from annotator.services.trust import relearn_if_any
from annotator.services.versions import remove_unfinished
from annotator.shapes.reports import NoReport
from models_ml.errors import BynameError
from models_ml.report_keys import UNEXPECTED_ERROR
from worker.supervision import Ending, Supervisor

logger = logging.getLogger(__name__)

# By name, because torch is large: a worker loads it only when it first needs it.
RUNNERS: dict[str, str] = {
    Job.Kind.IMPORT: "annotator.services.imports.run_import",
    Job.Kind.EXPORT: "annotator.services.exports.run_export",
    Job.Kind.SNAPSHOT: "annotator.services.snapshots.run_snapshot",
    Job.Kind.CLEANUP: "worker.tasks.run_cleanup",
    Job.Kind.TRAINING: "worker.training.run_training",
    Job.Kind.MISTAKES: "worker.mistakes.run_mistake_search",
    Job.Kind.SCORING: "worker.scoring.run_scoring",
    Job.Kind.PREDICTION: "worker.versions.run_prediction",
    Job.Kind.ARCHIVE: "worker.versions.run_archive",
    Job.Kind.GRAPH: "worker.graphs.run_graph",
    Job.Kind.MATCHING: "annotator.services.suggesting.run_matching",
    Job.Kind.SUGGESTING: "worker.suggesting.run_suggesting",
    Job.Kind.REGISTER: "annotator.services.register.run_update",
    Job.Kind.TAGGING: "worker.tagging.run_tagging",
    Job.Kind.ENTITIES: "annotator.services.register_exports.run_export",
    Job.Kind.PACKAGE: "worker.deployment.run_package",
    Job.Kind.TRIAL: "worker.versions.run_prediction",
    Job.Kind.EXAMPLES: "worker.examples.run_examples",
}


@shared_task(name=TASK)
def run_job(pk: int) -> None:
    attempt = Attempt.claim(pk)
    if attempt is None:
        return
    logger.info("Job %s started: %s, attempt %s", pk, attempt.job.kind, attempt.job.attempt)
    supervisor = Supervisor.current
    with _heartbeat(attempt):
        ending = supervisor.run(attempt) if supervisor else run_attempt(attempt)
    if supervisor and ending is Ending.TAKEN:
        # Clearing up after half a large import takes minutes, which the next job must not wait for.
        threading.Thread(target=_follow_up_aside, args=[attempt], daemon=True).start()
    elif ending is not Ending.LOST:
        _follow_up(attempt)


def run_attempt(attempt: Attempt) -> Ending:
    """Under a supervisor, this is the part that runs in its child. The attempt reaches it pickled."""
    with override(attempt.language):
        return _run(attempt)


def _run(attempt: Attempt) -> Ending:
    try:
        import_string(RUNNERS[attempt.job.kind])(attempt)
    except Superseded:
        return Ending.TAKEN
    except BynameError as error:
        attempt.fail(str(error))
    except Exception as error:
        logger.exception("Job %s failed", attempt.job.pk)
        if is_disk_full(error):
            attempt.fail(str(DISK_FULL))
        elif isinstance(error, OperationalError | InterfaceError):
            connection.close()
            return Ending.LOST  # the database is away; a sweeper will find the job silent and run it again
        else:
            attempt.fail(_(UNEXPECTED_ERROR).format(error=f"{type(error).__name__}: {error!s:.300}"))
    return Ending.OWN


def _follow_up(attempt: Attempt) -> None:
    if project := Project.objects.filter(pk=attempt.job.project_id).first():
        clear_up(project)
        clear_editions(project)
        if attempt.job.kind == Job.Kind.TRAINING:  # a process that was ended could not clear up after itself
            remove_unfinished(attempt.job)
        send_next(attempt.job)
        if attempt.job.kind in (Job.Kind.IMPORT, Job.Kind.TRAINING):
            train_if_due(project)


def _follow_up_aside(attempt: Attempt) -> None:
    try:
        _follow_up(attempt)
    except Exception:  # what is left stays hidden, and goes after the project's next job
        logger.exception("Could not clear up after job %s", attempt.job.pk)
    finally:
        connection.close()


def run_cleanup(attempt: Attempt) -> None:
    clear_up(attempt.job.project)
    clear_editions(attempt.job.project)
    relearn_if_any(attempt.job.project)  # an import that was undone may have taught it
    attempt.finish(NoReport())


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
            except (DatabaseError, InterfaceError):
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
