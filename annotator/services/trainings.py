"""Starting a training, and storing what it produces. The training itself runs in `worker`."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from annotator.models import Job, ModelVersion, Passage, Project, Span, Suggestion
from annotator.queries.access import visible_passages
from annotator.services.documents import suggested_spans
from annotator.services.jobs import Attempt, create_job
from annotator.services.projects import lock
from models_ml import records
from models_ml.errors import BynameError
from models_ml.settings import NO_ENCODER


@transaction.atomic
def start_training(*, project: Project, author: User, **options: Any) -> Job:
    """Takes the fields of `Settings`. Asking again while the same training waits gives that job."""
    if options.get("encoder", NO_ENCODER) != NO_ENCODER and not author.is_superuser:
        raise PermissionDenied("Only an administrator may name an encoder, since the server will load it.")
    _check_ready(project)
    options = {"encoder": settings.ENCODER or None, "language": project.language_code, **options}
    lock(project)
    waiting = project.jobs.filter(kind=Job.Kind.TRAINING, state=Job.State.QUEUED)
    same = next((job for job in waiting if job.options == options), None)
    return same or create_job(project=project, author=author, kind=Job.Kind.TRAINING, options=options)


def _check_ready(project: Project) -> None:
    accepted = visible_passages().filter(project=project, accepted=True)
    if not accepted.exists():
        raise BynameError("There is nothing to learn from yet: accept some passages, or import labelled text.")
    spans = Span.objects.filter(revision__gold=True, revision__passage__in=accepted)
    if not spans.exists():
        raise BynameError("No accepted passage has a labelled span yet. Label a few, then train.")
    if not spans.filter(revision__passage__document__held_out=False).exists():
        raise BynameError("Every labelled span so far is in a held-out document. Label a few more, then train.")


def store_version(*, attempt: Attempt, files: Mapping[str, bytes], **fields: Any) -> ModelVersion:
    """The row is written after its files, so it never points to half a model."""
    job = attempt.job
    folder = f"models/{job.project_id}/{job.pk}-{job.attempt}"
    for name, content in files.items():
        default_storage.save(f"{folder}/{name}", ContentFile(content))
    with attempt.writing():
        lock(job.project)
        number = (job.project.model_versions.aggregate(last=Max("number"))["last"] or 0) + 1
        return job.project.model_versions.create(job=job, number=number, folder=folder, **fields)


def publish_predictions(
    *,
    attempt: Attempt,
    version: ModelVersion,
    label_ids: dict[str, int],
    predictions: Sequence[tuple[int, list[records.Span], float]],
) -> int:
    """Replace the model's suggestions on the passages, given by id with spans and uncertainty, that are still open."""
    with attempt.writing():
        waiting = Passage.objects.filter(pk__in=[pk for pk, _, _ in predictions], accepted=False)
        passages = waiting.only("pk").in_bulk()
        rows = []
        for pk, spans, uncertainty in predictions:
            if pk in passages:
                passages[pk].uncertainty = passages[pk].priority = uncertainty
                stored = suggested_spans(spans, label_ids)
                rows.append(
                    Suggestion(passage_id=pk, source=Suggestion.Source.MODEL, spans=stored, model_version=version)
                )
        Suggestion.objects.bulk_create(
            rows,
            update_conflicts=True,
            unique_fields=["passage", "source"],
            update_fields=["spans", "model_version"],
        )
        Passage.objects.bulk_update(passages.values(), ["uncertainty", "priority"])
    return len(rows)


def activate(*, attempt: Attempt, version: ModelVersion, report: dict[str, Any]) -> None:
    with attempt.writing():
        Project.objects.filter(pk=version.project_id).update(active_model=version)
        attempt.finish(report)
