"""Model versions: storing, activating and pruning them, and putting their predictions into the queue."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Max, Sum

from annotator import sql
from annotator.models import Job, Mistake, ModelVersion, Passage, Project, Revision, Suggestion
from annotator.queries.overview import timed_work
from annotator.services.activity import log
from annotator.services.documents import suggested_spans
from annotator.services.files import folder_of, remove_folder
from annotator.services.jobs import Attempt, create_job
from annotator.services.projects import label_ids, lock
from models_ml.active.strategies import Choice
from models_ml.errors import BynameError
from models_ml.records import Span

AUTOMATIC_KEPT = 3


class Scored(NamedTuple):
    passage: int
    spans: list[Span]
    choice: Choice | None  # None for one that is not ranked: it is held out, or accepted


def store_version(*, attempt: Attempt, files: Mapping[str, bytes], **fields: Any) -> ModelVersion:
    """The row is written after its files, so it never points to half a model."""
    job, project = attempt.job, attempt.job.project
    folder = f"{folder_of(project.pk)}/models/{job.pk}-{job.attempt}"
    try:
        for name, content in files.items():
            default_storage.save(f"{folder}/{name}", ContentFile(content))
        hours = timed_work(project).aggregate(total=Sum("seconds", default=0))["total"] / 3600
        with attempt.writing():
            lock(project)
            number = project.model_versions.aggregate(last=Max("number", default=0))["last"] + 1
            if not fields["snapshot"]:
                Project.objects.filter(pk=project.pk).update(trained_on=fields["report"]["passages"])
            return project.model_versions.create(job=job, number=number, folder=folder, hours=round(hours, 3), **fields)
    except BaseException:
        remove_folder(folder)
        raise


def publish(*, attempt: Attempt, version: ModelVersion, scored: Sequence[Scored], report: dict[str, Any]) -> None:
    """Replace the model's suggestions and the queue's order, make the version active and end the job, all at once."""
    project = Project.objects.get(pk=version.project_id)
    this_round, labels = project.round + 1, label_ids(project)
    with attempt.writing():
        # Some may have been joined to others, or accepted, since they were read.
        passages = Passage.objects.filter(pk__in=[one.passage for one in scored])
        now = {
            pk: (document, accepted) for pk, document, accepted in passages.values_list("pk", "document", "accepted")
        }
        scored = [one for one in scored if one.passage in now and not (one.choice and now[one.passage][1])]
        Suggestion.objects.filter(passage__in=[one.passage for one in scored], source=Suggestion.Source.MODEL).delete()
        shared = {"source": Suggestion.Source.MODEL.value, "model_version_id": version.pk}
        sql.insert(
            Suggestion,
            [shared | {"passage_id": one.passage, "spans": suggested_spans(one.spans, labels)} for one in scored],
        )
        choices = {one.passage: one.choice for one in scored if one.choice}
        scores = {pk: choice.score for pk, choice in choices.items()}
        if project.order == Project.Order.DOCUMENTS:
            scores = _by_document(scores, {pk: document for pk, (document, _) in now.items()})
        rows = [
            (this_round + 0.99 * min(1, scores[pk]), min(1, one.score), one.reason, this_round, pk)
            for pk, one in choices.items()
        ]
        sql.update(Passage, ["priority", "uncertainty", "reason", "scored"], rows)
        changes: dict[str, Any] = {"round": this_round}
        if attempt.job.kind == Job.Kind.TRAINING:
            changes |= {"active_model": version, "model_round": this_round}
        Project.objects.filter(pk=project.pk).update(**changes)
        attempt.finish(report | {"predicted": len(scored)})


def _by_document(scores: dict[int, float], documents: dict[int, int]) -> dict[int, float]:
    groups = defaultdict(list)
    for pk, score in scores.items():
        groups[documents[pk]].append(score)
    means = {document: fmean(own) for document, own in groups.items()}
    return {pk: means[documents[pk]] for pk in scores}


def _check_weights(version: ModelVersion) -> None:
    if version.pruned:
        raise BynameError(f"{version} has no weights any more. Pin a version to keep them.")


@transaction.atomic
def update_version(*, version: ModelVersion, user: User, pinned: bool | None = None, active: bool = False) -> None:
    project = version.project
    lock(project)
    version.refresh_from_db()
    if active or pinned:
        _check_weights(version)
    if active or pinned is not None:
        version.pinned = active or bool(pinned)
        version.save(update_fields=["pinned"])
    if active:
        Project.objects.filter(pk=project.pk).update(active_model=version, model_round=F("round") + 1)
        create_job(project=project, author=user, kind=Job.Kind.SCORING, options={"version": version.pk})
        log(project, user, "training", f"Made {version} active")


def start_archive(*, version: ModelVersion, author: User, with_encoder: bool = False) -> Job:
    _check_weights(version)
    log(version.project, author, "export", f"Exported {version}")
    options = {"version": version.pk, "with_encoder": with_encoder, "name": f"model-{version.number}.zip"}
    return create_job(project=version.project, author=author, kind=Job.Kind.ARCHIVE, options=options)


def prune(versions: Iterable[ModelVersion]) -> None:
    """Their rows stay, with their scores and what they learned from."""
    for version in versions:
        ModelVersion.objects.filter(pk=version.pk).update(pruned=True, pinned=False)
        remove_folder(version.folder)


def prune_automatic(project: Project) -> None:
    active = Project.objects.filter(pk=project.pk).exclude(active_model=None).values("active_model")
    spare = project.model_versions.filter(pinned=False, pruned=False).exclude(pk__in=active)
    prune(spare.only("folder", "project")[AUTOMATIC_KEPT:])


def replace_mistakes(*, attempt: Attempt, found: Sequence[Mistake]) -> None:
    with attempt.writing():
        Mistake.objects.filter(revision__annotator__project=attempt.job.project).delete()
        still = set(
            Revision.objects.filter(pk__in=[one.revision_id for one in found], gold=True).values_list("pk", flat=True)
        )
        Mistake.objects.bulk_create(one for one in found if one.revision_id in still)
        attempt.finish({"mistakes": len(still)})
