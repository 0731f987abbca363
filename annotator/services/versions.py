"""Model versions: storing, activating and pruning them, and putting their predictions into the queue."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, cast

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import F, Max
from django.utils.translation import gettext as _

from annotator.models import Job, ModelVersion, Passage, Project, Revision, Suggestion
from annotator.queries.model_names import ModelNames
from annotator.queries.overview import hours_behind
from annotator.queries.sample import SCORED
from annotator.services import events
from annotator.services.activity import log
from annotator.services.files import folder_of, remove_folder
from annotator.services.jobs import Attempt, create_job
from annotator.shapes.jobs import ArchiveJob, PackageJob, ScoringJob, TrainingJob
from annotator.shapes.reports import ScoringReport, TrainingReport
from annotator.store import document_suggestions, queue, suggestions
from annotator.store.document_links import Link
from annotator.store.locks import writing
from annotator.store.queue import Rank
from annotator.store.suggestions import NewSuggestion
from models_ml.active.strategies import Choice
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Range, Span

AUTOMATIC_KEPT = 3


class Scored(NamedTuple):
    passage: int
    range: Range
    content: Content  # with the model's own names for the labels
    choice: Choice | None  # None for one that is not ranked: it is held out, or accepted
    revisit: Content | None = None  # the relations and attributes of its accepted spans


class Round(NamedTuple):
    """What a model says in one round of scoring."""

    passages: Sequence[Scored]
    documents: Mapping[int, Sequence[Link]]  # the relations of whole ones, by id


def add_version(
    attempt: Attempt,
    version: ModelVersion,
    files: Mapping[str, bytes],
    scored: Round | None,
    held_out: Mapping[int, Sequence[Span]] | None = None,
) -> None:
    """End a training. With `scored`, the new version becomes the active one.

    `held_out` is what it found on the passages that it was scored on, each under the id of a gold revision.

    Its row is written after its files, and in the transaction that ends the job. So it never points to half a model,
    and a training that is cancelled or fails leaves nothing.
    """
    job, project = attempt.job, attempt.job.project
    version.project, version.job, version.folder = project, job, _folder_of(job, job.attempt)
    version.hours = hours_behind(project, version.revision_ids)
    packed, forecasts = rows_of(version, scored.passages if scored else ()), _forecasts(version, held_out or {})
    try:
        for name, content in files.items():
            default_storage.save(f"{version.folder}/{name}", ContentFile(content))
        with attempt.writing():
            version.number = project.model_versions.aggregate(last=Max("number", default=0))["last"] + 1
            version.save()
            _remember(version, attempt.options(TrainingJob))
            report = cast(TrainingReport, {"model_version": version.number, **version.report, "scores": version.scores})
            if scored is not None:
                report["predicted"] = _show(version, scored, packed, activate=True)
                _keep_forecasts(version, forecasts)
            log(project, job.author, "trained", {"number": version.number, "passages": report["passages"]})
            attempt.finish(report)
    except Exception:
        remove_unfinished(job)
        raise


def _folder_of(job: Job, attempt: int) -> str:
    return f"{folder_of(job.project_id)}/models/{job.pk}-{attempt}"


def remove_unfinished(training: Job) -> None:
    """The files of its attempts so far that gave no version. They may hold the words of people's text."""
    folders = {_folder_of(training, attempt) for attempt in range(1, training.attempt + 1)}
    in_use = ModelVersion.objects.filter(project=training.project_id, folder__in=folders)
    for folder in folders.difference(in_use.values_list("folder", flat=True)):
        remove_folder(folder)


def _remember(version: ModelVersion, training: TrainingJob) -> None:
    """What the next automatic training goes by."""
    project = Project.objects.filter(pk=version.project_id)
    if training.snapshot is None:
        project.update(trained_on=version.report["passages"])
    if training.kept is not None:
        options = dict(training.kept)
        if version.graph and project.filter(graph=None).exists():  # it was detached meanwhile
            options.pop("model", None)
        project.update(training_options=options)


def publish(attempt: Attempt, version: ModelVersion, scored: Round) -> None:
    """End a round of scoring by a version that is already stored."""
    packed = rows_of(version, scored.passages)
    with attempt.writing():
        predicted = _show(version, scored, packed, activate=False)
        attempt.finish(ScoringReport(model_version=version.number, predicted=predicted))


class Rows(NamedTuple):
    """Packed contents, by passage."""

    guesses: dict[int, str]
    revisits: dict[int, str]


def rows_of(version: ModelVersion, scored: Sequence[Scored]) -> Rows:
    """It takes long enough to be done before the project is held."""
    stored = ModelNames(version).stored
    return Rows(
        {one.passage: suggestions.packed(stored(one.content)) for one in scored},
        {one.passage: suggestions.packed(stored(one.revisit)) for one in scored if one.revisit},
    )


def _show(version: ModelVersion, said: Round, packed: Rows, activate: bool) -> int:
    """Replace the model's suggestions and the queue's order, and say for how many passages. Hold the project first."""
    project, source = Project.objects.get(pk=version.project_id), Suggestion.Source.MODEL.value
    this_round, (scored, rows) = project.round + 1, _still_wanted(said.passages)
    learned = {one.passage for one in scored if rows[one.passage].opinions and not rows[one.passage].held_out}
    suggestions.keep_as_forecasts(learned)
    suggestions.remove_of_the_model([one.passage for one in scored])
    new = (NewSuggestion(one.passage, source, packed.guesses[one.passage], version.pk) for one in scored)
    suggestions.add([row._replace(hindsight=True) if row.passage_id in learned else row for row in new])
    _replace_revisits(version, [one.passage for one in scored], packed.revisits)
    document_suggestions.replace(said.documents, version.pk)
    choices = {one.passage: one.choice for one in scored if one.choice}
    scores = {pk: choice.score for pk, choice in choices.items()}
    if project.order == Project.Order.DOCUMENTS:
        scores = _by_document(scores, {pk: row.document for pk, row in rows.items()})
    priorities = {
        pk: rows[pk].priority if project.goes_by_chance else this_round + 0.99 * min(1, score)
        for pk, score in scores.items()
    }
    queue.rank(
        [(pk, Rank.of(priorities[pk], min(1, one.score), one.reason, this_round)) for pk, one in choices.items()]
    )
    project.round = this_round
    if activate:
        project.active_model, project.model_round = version, this_round
        events.model_activated(version)
    project.save(update_fields=["round", "active_model", "model_round"])
    return len(scored)


def _replace_revisits(version: ModelVersion, passages: Sequence[int], revisits: Mapping[int, str]) -> None:
    if version.relation_ids or version.attribute_ids:
        source = Suggestion.Source.REVISIT.value
        suggestions.remove_of_the_model(passages, source)
        suggestions.add([NewSuggestion(pk, source, revisits[pk], version.pk) for pk in passages if pk in revisits])


class _Present(NamedTuple):
    """A passage as it is now."""

    start: int
    end: int
    accepted: bool
    opinions: int
    held_out: bool
    document: int
    priority: float


def _still_wanted(scored: Sequence[Scored]) -> tuple[list[Scored], dict[int, _Present]]:
    """Less those that were joined, split or accepted since they were read."""
    now = Passage.objects.filter(pk__in=[one.passage for one in scored])
    rows = {pk: _Present(*rest) for pk, *rest in now.values_list("pk", *_Present._fields)}
    unchanged = (one for one in scored if one.passage in rows and rows[one.passage][:2] == one.range)
    return [one for one in unchanged if not (one.choice and rows[one.passage].accepted)], rows


def _forecasts(version: ModelVersion, held_out: Mapping[int, Sequence[Span]]) -> dict[int, Content]:
    """The newest of them, by revision."""
    stored = ModelNames(version).stored
    return {pk: stored(Content.of(held_out[pk])) for pk in sorted(held_out)[-SCORED:]}


def _keep_forecasts(version: ModelVersion, forecasts: Mapping[int, Content]) -> None:
    """For the scoreboard, in place of an earlier model's. Hold the project first."""
    rows = Revision.objects.filter(pk__in=forecasts, gold=True).values_list("pk", "passage")
    source = Suggestion.Source.FORECAST.value
    new = [NewSuggestion(passage, source, suggestions.packed(forecasts[pk]), version.pk) for pk, passage in rows]
    suggestions.remove_of_the_model([row.passage_id for row in new], source)
    suggestions.add(new)


def _by_document(scores: dict[int, float], documents: dict[int, int]) -> dict[int, float]:
    groups = defaultdict(list)
    for pk, score in scores.items():
        groups[documents[pk]].append(score)
    means = {document: fmean(own) for document, own in groups.items()}
    return {pk: means[documents[pk]] for pk in scores}


def check_weights(version: ModelVersion) -> None:
    if version.pruned:
        raise BynameError(_("{version} has no weights any more. Pin a version to keep them.").format(version=version))


def update_version(*, version: ModelVersion, user: User, pinned: bool | None = None, active: bool = False) -> None:
    project = version.project
    with writing(project.pk):
        version.refresh_from_db()
        if active or pinned:
            check_weights(version)
        if active or pinned is not None:
            version.pinned = active or bool(pinned)
            version.save(update_fields=["pinned"])
        if active:
            if not Project.objects.filter(pk=project.pk, active_model=version).exists():
                events.model_activated(version)
            Project.objects.filter(pk=project.pk).update(active_model=version, model_round=F("round") + 1)
            create_job(project, user, ScoringJob(version.pk))
            log(project, user, "model-activated", {"number": version.number})


def start_archive(*, version: ModelVersion, author: User, with_encoder: bool = False) -> Job:
    check_weights(version)
    log(version.project, author, "exported-model", {"number": version.number})
    return create_job(version.project, author, ArchiveJob(version.pk, with_encoder, f"model-{version.number}.zip"))


def start_package(*, version: ModelVersion, author: User) -> Job:
    """Asking again while it is being built gives that job."""
    project = version.project
    check_weights(version)
    with writing(project.pk):
        under_way = project.jobs.filter(kind=Job.Kind.PACKAGE, state__in=Job.OPEN, options__version=version.pk)
        if job := under_way.first():
            return job
        log(project, author, "exported-model", {"number": version.number})
        return create_job(project, author, PackageJob(version.pk, version.number))


def prune(versions: Iterable[ModelVersion]) -> None:
    """Their rows stay, with their scores and what they learned from."""
    for version in versions:
        ModelVersion.objects.filter(pk=version.pk).update(pruned=True, pinned=False)
        remove_folder(version.folder)


def prune_automatic(project: Project) -> None:
    active = Project.objects.filter(pk=project.pk).exclude(active_model=None).values("active_model")
    spare = project.model_versions.filter(pinned=False, pruned=False).exclude(pk__in=active)
    prune(spare.only("folder", "project")[AUTOMATIC_KEPT:])
