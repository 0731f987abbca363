"""Where a project stands."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import TypeVar, cast

from django.conf import settings
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from annotator.models import Annotator, ChangeSet, Job, Label, ModelVersion, Project, Revision, Worker
from annotator.queries.whole import wholeness
from annotator.shapes.reports import Scores
from annotator.shapes.team import Advice, CurvePoint, Learning, Progress, Speed, Totals
from annotator.store import tallies
from annotator.store.declared import Declared
from annotator.store.vocabulary import vocabulary_of
from models_ml.active.advice import FEWEST_SPANS, Point, advise
from models_ml.records import ACCEPTED
from models_ml.text import tokenize

RECENT = 200  # passages that speed is measured on
Row = TypeVar("Row")


def totals(project: Project) -> Totals:
    imports = project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, complete=True)
    sums = imports.aggregate(documents=Sum("document_count", default=0), passages=Sum("passage_count", default=0))
    groups = list(tallies.begun_passages(project).values_list("accepted", "open").annotate(count=Count("*")))
    return Totals(
        documents=sums["documents"],
        passages=sums["passages"],
        accepted=sum(count for is_accepted, _, count in groups if is_accepted),
        left=sums["passages"] - sum(count for _, is_open, count in groups if not is_open),
    )


def label_counts(project: Project) -> list[tuple[Label, int]]:
    """Each label with its number of gold spans."""
    merged = vocabulary_of(project).merged
    counts: Counter[str] = Counter()
    for key, count in tallies.shown_gold_spans(project).items():
        counts[merged.get(key, key)] += count
    return [(label, counts[str(label.pk)]) for label in project.labels.all()]


def progress(project: Project) -> Progress:
    spans = {label.name: count for label, count in label_counts(project)}
    counts = totals(project)
    return Progress(**counts, **wholeness(project, counts["documents"]), spans=spans, **learning(project))


def scores_now(version: ModelVersion, project: Project) -> Scores | None:
    """Under present names. Labels that have been merged since are still told apart."""
    if not version.scores:
        return None
    scores = _with_present_declarations(version, vocabulary_of(project).declared)
    labels = vocabulary_of(project).labels
    present = {name: labels[str(pk)].name for name, pk in version.label_ids.items() if str(pk) in labels}
    names = {name: present.get(name, name) for name in scores["labels"]}
    if len(set(names.values())) < len(names):
        return scores
    renamed = scores.copy()
    renamed["labels"] = {names[name]: measures for name, measures in scores["labels"].items()}
    renamed["confusion"] = {
        names.get(gold, gold): {names.get(guess, guess): count for guess, count in row.items()}
        for gold, row in scores["confusion"].items()
    }
    return renamed


def _with_present_declarations(version: ModelVersion, declared: Declared) -> Scores:
    def renamed(rows: dict[str, Row], ids: dict[str, int] | None) -> dict[str, Row]:
        present = {name: declared.rows[str(pk)].name for name, pk in (ids or {}).items() if str(pk) in declared.rows}
        named = {present.get(name, name): row for name, row in rows.items()}
        return named if len(named) == len(rows) else rows  # a new one may have taken the name of a deleted one

    scores = cast(Scores, version.scores).copy()
    for key in ("relations", "document_relations"):
        if key in scores:
            scores[key] = scores[key].copy()
            scores[key]["types"] = renamed(scores[key]["types"], version.relation_ids)
    if "attributes" in scores:
        scores["attributes"] = renamed(scores["attributes"], version.attribute_ids)
    return scores


def timed_work(project: Project, annotator: Annotator | None = None) -> QuerySet[Revision]:
    """What people did here, as opposed to what was imported or changed in bulk."""
    people = [annotator] if annotator else list(project.annotators.exclude(served=0))
    return Revision.objects.filter(annotator__in=people, seconds__gt=0)


def hours_behind(project: Project, revision_ids: Collection[int]) -> float:
    """The time that went into these revisions: all that anyone spent on their passages, up to each of them."""
    learned = set(revision_ids)
    timed = Revision.objects.filter(annotator__project=project, seconds__gt=0).values("passage")
    history = list(Revision.objects.filter(passage__in=timed).order_by("pk").values_list("pk", "passage", "seconds"))
    last = {passage: pk for pk, passage, _ in history if pk in learned}
    return round(sum(seconds or 0 for pk, passage, seconds in history if pk <= last.get(passage, 0)) / 3600, 3)


def speed(project: Project, annotator: Annotator | None = None) -> Speed | None:
    recent = timed_work(project, annotator).filter(status=ACCEPTED).order_by("-pk")[:RECENT]
    work = list(recent.values_list("seconds", "passage__text"))
    if len(work) < 5:
        return None
    hours = sum(seconds or 0 for seconds, _ in work) / 3600
    tokens = sum(len(tokenize(text)) for _, text in work)
    return Speed(passages=round(len(work) / hours), tokens=round(tokens / hours))


def _curve(project: Project) -> list[CurvePoint]:
    """A model takes the place of earlier ones that learned from as much or more, but not of the active one."""
    curve: list[CurvePoint] = []
    active = None
    for pk, point in _points(project):
        if active and active["tokens"] == point["tokens"]:
            continue
        curve = [earlier for earlier in curve if earlier["tokens"] < point["tokens"] or earlier is active]
        curve.append(point)
        if pk == project.active_model_id:
            active = point
    return sorted(curve, key=lambda point: point["tokens"])


def _points(project: Project) -> Iterator[tuple[int, CurvePoint]]:
    """Oldest first, each with its version's id. A version that never took over counts only while it is made active."""
    versions = project.model_versions.filter(scores__isnull=False, snapshot=None).order_by("pk")
    columns = ("pk", "number", "report", "hours", "scores", "job__state")
    for pk, number, report, hours, scores, state in versions.values_list(*columns):
        if not scores or not scores["support"] or report.get("snapshot_deleted"):
            continue
        # The first release kept the version of a training that was stopped late.
        never_took_over = report.get("rejected") or state in (Job.State.CANCELLED, Job.State.FAILED)
        if pk == project.active_model_id or not never_took_over:
            f1, interval, support = scores["f1"], scores["interval"], scores["support"]
            tokens = report["tokens"]
            yield pk, CurvePoint(model=number, tokens=tokens, hours=hours, f1=f1, interval=interval, support=support)


def learning(project: Project) -> Learning:
    """Held-out F1 by labelled tokens and hours, and what another hour should add."""
    curve, pace = _curve(project), speed(project)
    points = [Point(point["tokens"], point["f1"], point["support"]) for point in curve]
    # A share of that hour goes on held-out passages, from which no model learns.
    advice = advise(points, pace["tokens"] * (1 - project.holdout)) if pace else None
    return Learning(
        curve=curve,
        enough=bool(curve) and curve[-1]["support"] >= FEWEST_SPANS,
        speed=pace,
        advice=Advice(gain=advice.gain, low=advice.low, high=advice.high, go_on=advice.go_on) if advice else None,
    )


def live_workers() -> QuerySet[Worker]:
    recently = timezone.now() - timedelta(seconds=max(30, 6 * settings.SWEEP_SECONDS))
    return Worker.objects.filter(seen__gte=recently)


def served_queues() -> set[str]:
    return set(live_workers().values_list("queue", flat=True))
