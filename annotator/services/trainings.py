"""Asking for work from a model: by a person, or as the loop needs it. The work itself runs in `worker`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotator.models import Annotator, Job, Project
from annotator.queries.document_types import document_types
from annotator.queries.sample import awaiting_relations
from annotator.queries.untrained import has_new_document_work, passages_needed
from annotator.queries.walks import lacking_labels
from annotator.services.activity import log
from annotator.services.jobs import create_job
from annotator.shapes.jobs import MistakesJob, PredictionJob, ScoringJob, TrainingJob
from annotator.shapes.requests import ModelChoices
from annotator.store import ledger, tallies, verdicts
from annotator.store.locks import writing
from annotator.store.queue import Served
from annotator.store.vocabulary import vocabulary_of
from models_ml.errors import BynameError
from models_ml.settings import BETTER_MODEL, MODELS, NO_ENCODER, Settings

_KEPT = ("model", "encoder", "wide")  # what automatic trainings take over from the last model that was asked for
LOOK_AHEAD = 50  # passages that should have the active model's suggestions before anyone gets to them


def _default_settings(project: Project) -> Settings:
    return Settings(encoder=settings.ENCODER or None, language=project.language_code)


def usual_settings(project: Project) -> Settings:
    return replace(_default_settings(project), **project.training_options)


def start_training(*, project: Project, author: User, choices: ModelChoices, snapshot: int | None = None) -> Job:
    """Asking again while the same training waits gives that job."""
    permitted = (NO_ENCODER, project.training_options.get("encoder"))  # an administrator has named that one
    if choices.get("encoder", NO_ENCODER) not in permitted and not author.is_superuser:
        raise PermissionDenied(_("Only an administrator may name an encoder, since the server will load it."))
    if snapshot is None:
        _check_ready(project)
    chooses = False
    if choices.get("model") == BETTER_MODEL:
        choices = cast(ModelChoices, {key: value for key, value in choices.items() if key != "model"})
        chooses = project.graph_id is not None
    kept = cast(ModelChoices, {key: value for key, value in choices.items() if key in _KEPT})
    chosen = replace(_default_settings(project), **choices)
    training = TrainingJob(chosen, snapshot=snapshot, kept=kept, chooses=chooses)
    with writing(project.pk):
        if snapshot is not None and not project.snapshots.filter(pk=snapshot).exists():
            raise BynameError(_("The project has no such snapshot."))
        waiting = project.jobs.filter(kind=Job.Kind.TRAINING, state=Job.State.QUEUED)
        if same := next((job for job in waiting if TrainingJob.from_json(job.options) == training), None):
            return same
        log(project, author, "training-started", {"model": "/".join(MODELS) if chooses else chosen.model})
        return _queue_training(project, author, training)


def retrain(*, project: Project, author: User, model: str) -> Job:
    """With the encoder and the use of pairs that the project has."""
    choices = cast(ModelChoices, project.training_options | {"model": model})
    return start_training(project=project, author=author, choices=choices)


def _queue_training(project: Project, author: User | None, training: TrainingJob) -> Job:
    if training.snapshot is None:
        project.trained_up_to, project.trained_up_to_verdict = ledger.last_revision_id(), verdicts.last_id()
        project.save(update_fields=["trained_up_to", "trained_up_to_verdict"])
    return create_job(project, author, training)


def _check_ready(project: Project) -> None:
    begun = tallies.begun_passages(project)
    if not begun.exists():
        raise BynameError(_("There is nothing to learn from yet: accept some passages, or import labelled text."))
    if not begun.exclude(tally="").exists():
        raise BynameError(_("No accepted passage has a labelled span yet. Label a few, then train."))
    if not begun.exclude(tally="").filter(held_out=False).exists():
        raise BynameError(_("Every labelled span so far is held out. Label a few more, then train."))


def is_training_due(project: Project) -> bool:
    """Whether there is enough new work, and no training under way. Every save of a passage asks.

    It is one query, unless the project has relation types or attributes.
    """
    if not project.auto_train:
        return False
    needed = passages_needed(project)
    return ledger.count_untrained(project.pk, project.trained_up_to, needed) >= needed


def _is_any_training_due(project: Project) -> bool:
    return is_training_due(project) or (project.auto_train and has_new_document_work(project))


def _is_anything_left(project: Project) -> bool:
    """That a model could suggest for."""
    if project.passages.filter(open=True, held_out=False).exists():
        return True
    if not (vocabulary := vocabulary_of(project)).declared:
        return False
    return lacking_labels(project).exists() or awaiting_relations(project, document_types(vocabulary)).exists()


def train_if_due(project: Project) -> None:
    """Start a training if one is due, and there is something left to suggest for."""
    if not _is_any_training_due(project) or not _is_anything_left(project):
        return
    try:
        _check_ready(project)
    except BynameError:
        return
    with writing(project.pk):
        project.refresh_from_db()
        if _is_any_training_due(project) and not project.deleted:
            chooses = project.graph_id is not None and "model" not in project.training_options
            _queue_training(project, None, TrainingJob(usual_settings(project), automatic=True, chooses=chooses))


def score_if_stale(annotator: Annotator, served: Served) -> None:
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
    if stale and _may_score(project):
        with writing(project.pk):
            if _may_score(project):
                create_job(project, None, ScoringJob(project.active_model_id))


def _may_score(project: Project) -> bool:
    last = project.jobs.filter(kind__in=Job.RANKING).only("state", "options", "project").first()
    # If the model cannot be loaded, asking again at each passage would only fill the list of jobs.
    broken = last and last.state == Job.State.FAILED and last.options.get("version") == project.active_model_id
    return not broken and not (last and last.is_open)


def start_prediction(*, project: Project, author: User, texts: Sequence[str]) -> Job:
    if project.active_model_id is None:
        raise BynameError(_("The project has no model yet. Train one first."))
    return create_job(project, author, PredictionJob(project.active_model_id, texts))


def start_mistake_search(*, project: Project, author: User) -> Job:
    _check_ready(project)
    with writing(project.pk):
        waiting = project.jobs.filter(kind=Job.Kind.MISTAKES, state__in=Job.OPEN).first()
        return waiting or create_job(project, author, MistakesJob(usual_settings(project)))
