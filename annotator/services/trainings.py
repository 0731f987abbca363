"""Asking for work from a model: by a person, or as the loop needs it. The work itself runs in `worker`."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max

from annotator import sql
from annotator.models import Annotator, Job, Passage, Project, Revision, Span
from annotator.services.activity import log
from annotator.services.jobs import create_job
from annotator.services.projects import lock
from models_ml.active.rounds import next_training
from models_ml.errors import BynameError
from models_ml.settings import NO_ENCODER

_KEPT = ("model", "encoder", "wide")  # what automatic trainings take over from the last one that was asked for
LOOK_AHEAD = 50  # passages that should have the active model's suggestions before anyone gets to them
_NEW_WORK = """SELECT count(*) FROM (SELECT 1 FROM annotator_annotator a
JOIN annotator_revision r ON r.annotator_id = a.id JOIN annotator_passage p ON p.id = r.passage_id
LEFT JOIN annotator_changeset c ON c.id = r.change_set_id
WHERE a.project_id = %s AND r.id > %s AND r.gold AND NOT p.held_out AND coalesce(c.complete, TRUE) LIMIT %s) AS new"""


def usual_options(project: Project) -> dict[str, Any]:
    return {"encoder": settings.ENCODER or None, "language": project.language_code, **project.training_options}


@transaction.atomic
def start_training(*, project: Project, author: User, snapshot: int | None = None, **options: Any) -> Job:
    """Takes the fields of `Settings`. Asking again while the same training waits gives that job."""
    if options.get("encoder", NO_ENCODER) != NO_ENCODER and not author.is_superuser:
        raise PermissionDenied("Only an administrator may name an encoder, since the server will load it.")
    if snapshot is None:
        _check_ready(project)
    elif not project.snapshots.filter(pk=snapshot).exists():
        raise BynameError("The project has no such snapshot.")
    lock(project)
    project.training_options = {key: options[key] for key in _KEPT if key in options}
    project.save(update_fields=["training_options"])
    options = usual_options(project) | options | ({} if snapshot is None else {"snapshot": snapshot})
    waiting = project.jobs.filter(kind=Job.Kind.TRAINING, state=Job.State.QUEUED)
    if same := next((job for job in waiting if job.options == options), None):
        return same
    log(project, author, "training", f"Started training {options.get('model', 'taner')}")
    return _queue_training(project, author, options)


def _queue_training(project: Project, author: User | None, options: dict[str, Any]) -> Job:
    if "snapshot" not in options:
        project.trained_up_to = Revision.objects.aggregate(last=Max("pk", default=0))["last"]
        project.save(update_fields=["trained_up_to"])
    return create_job(project=project, author=author, kind=Job.Kind.TRAINING, options=options)


def _check_ready(project: Project) -> None:
    if not project.passages.filter(accepted=True, document__change_set__complete=True).exists():
        raise BynameError("There is nothing to learn from yet: accept some passages, or import labelled text.")
    spans = Span.objects.filter(
        label__project=project, gold=True, revision__passage__document__change_set__complete=True
    )
    if not spans.exists():
        raise BynameError("No accepted passage has a labelled span yet. Label a few, then train.")
    if not spans.filter(revision__passage__held_out=False).exists():
        raise BynameError("Every labelled span so far is held out. Label a few more, then train.")


def train_if_due(project: Project) -> None:
    """Start a training if there is enough new work, something left to suggest for, and none under way."""

    def is_due() -> bool:
        needed = next_training(project.trained_on)
        return project.auto_train and sql.rows(_NEW_WORK, [project.pk, project.trained_up_to, needed])[0][0] >= needed

    under_way = project.jobs.filter(kind=Job.Kind.TRAINING, state__in=Job.OPEN)
    if not is_due() or under_way.exists() or not project.passages.filter(open=True, held_out=False).exists():
        return
    with transaction.atomic():
        lock(project)
        project.refresh_from_db()
        try:
            _check_ready(project)
        except BynameError:
            return
        if is_due() and not under_way.exists() and not project.deleted:
            _queue_training(project, None, usual_options(project) | {"automatic": True})


def score_if_stale(annotator: Annotator, served: Passage) -> None:
    """Have more of the pool scored if the queue is about to reach passages that the active model has not seen."""
    project = annotator.project
    if project.active_model_id is None or served.held_out or served.accepted:
        return
    stale = served.scored < project.model_round
    if not stale and not annotator.served % 10:
        ahead = project.passages.filter(open=True, held_out=False).order_by("-priority", "id")[:LOOK_AHEAD]
        stale = any(
            scored < project.model_round and not done for scored, done in ahead.values_list("scored", "accepted")
        )
    if stale:
        start_scoring(project)


@transaction.atomic
def start_scoring(project: Project) -> None:
    lock(project)
    last = project.jobs.filter(kind__in=Job.RANKING).first()
    # If the model cannot be loaded, asking again at each passage would only fill the list of jobs.
    broken = last and last.state == Job.State.FAILED and last.options.get("version") == project.active_model_id
    if not broken and not (last and last.is_open):
        create_job(project=project, author=None, kind=Job.Kind.SCORING, options={"version": project.active_model_id})


def start_prediction(*, project: Project, author: User, texts: Sequence[str]) -> Job:
    if project.active_model_id is None:
        raise BynameError("The project has no model yet. Train one first.")
    options = {"version": project.active_model_id, "texts": texts}
    return create_job(project=project, author=author, kind=Job.Kind.PREDICTION, options=options)


def start_mistake_search(*, project: Project, author: User) -> Job:
    _check_ready(project)
    waiting = project.jobs.filter(kind=Job.Kind.MISTAKES, state__in=Job.OPEN).first()
    return waiting or create_job(project=project, author=author, kind=Job.Kind.MISTAKES, options=usual_options(project))
