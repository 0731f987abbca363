"""Trying a model on pasted text. The text is its author's alone, and is kept only until they have seen the result."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.models import Job, ModelVersion, Project
from annotator.services.jobs import create_job
from annotator.services.versions import check_weights
from annotator.shapes.jobs import TrialJob
from annotator.store.locks import writing
from models_ml.errors import BynameError

MAX_PASTED = 20_000  # characters
# For a page that was closed: how long its text may wait for a worker, and its result for a reader.
LONGEST_WAIT, RESULT_KEPT = timedelta(hours=1), timedelta(minutes=5)


def start_trial(*, version: ModelVersion, author: User, text: str) -> Job:
    """In place of the author's last one in this project."""
    text = text.replace("\r\n", "\n")  # a form sends each line break as two characters
    if not text.strip():
        raise BynameError(_("Type or paste some text first."))
    if len(text) > MAX_PASTED:
        raise BynameError(
            _("The box takes {most:,} characters, and this text has {length:,}.").format(
                most=MAX_PASTED, length=len(text)
            )
        )
    check_weights(version)
    forget_abandoned_trials()
    with writing(version.project_id):
        _trials_of(version.project, author).delete()
        return create_job(version.project, author, TrialJob(version.pk, [text.replace("\0", "\ufffd")]))


def collect_trial(*, project: Project, author: User, pk: int) -> Job | None:
    """The job as it stands, or None if it is gone. One that has ended is given only once."""
    job = _trials_of(project, author).filter(pk=pk).first()
    if job and not job.is_open:
        drop_trial(project=project, author=author, pk=pk)
    return job


def drop_trial(*, project: Project, author: User, pk: int) -> None:
    _trials_of(project, author).filter(pk=pk).delete()


def forget_abandoned_trials() -> None:
    now = timezone.now()
    is_old = Q(created__lt=now - LONGEST_WAIT) | Q(finished__lt=now - RESULT_KEPT)
    Job.objects.filter(is_old, kind=Job.Kind.TRIAL).delete()


def _trials_of(project: Project, author: User) -> QuerySet[Job]:
    return project.jobs.filter(kind=Job.Kind.TRIAL, author=author)
