"""Where a project stands."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from annotator.models import Annotator, ChangeSet, Label, Passage, Project, Revision, Span, Worker
from models_ml.active.advice import FEWEST_SPANS, Point, advise
from models_ml.records import ACCEPTED
from models_ml.text import tokenize

RECENT = 200  # passages that speed is measured on


@dataclass
class Totals:
    documents: int
    passages: int
    accepted: int  # by anyone
    left: int  # in the queue


def _unfinished(project: Project) -> list[int]:
    return list(project.change_sets.filter(complete=False).values_list("pk", flat=True))


def totals(project: Project) -> Totals:
    imports = project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, complete=True)
    sums = imports.aggregate(documents=Sum("document_count", default=0), passages=Sum("passage_count", default=0))
    accepted = Passage.objects.filter(project=project, accepted=True)
    if hidden := _unfinished(project):
        accepted = accepted.exclude(document__change_set__in=hidden)
    done, half_done = accepted.count(), accepted.filter(open=True).count() if project.annotators_per_passage > 1 else 0
    return Totals(sums["documents"], sums["passages"], done, sums["passages"] - done + half_done)


def label_counts(project: Project) -> list[tuple[Label, int]]:
    """Each label with its number of gold spans."""
    labels = list(project.labels.all())
    spans = Span.objects.filter(label__in=labels, gold=True)
    if hidden := _unfinished(project):
        spans = spans.exclude(revision__passage__document__change_set__in=hidden)
    counts = dict(spans.order_by().values_list("label").annotate(count=Count("*")))
    return [(label, counts.get(label.pk, 0)) for label in labels]


def timed_work(project: Project, annotator: Annotator | None = None) -> QuerySet[Revision]:
    """What people did here, as opposed to what was imported or changed in bulk."""
    people = [annotator] if annotator else list(project.annotators.exclude(served=0))
    return Revision.objects.filter(annotator__in=people, seconds__gt=0)


class Speed(NamedTuple):
    passages: int  # an hour
    tokens: int


def speed(project: Project, annotator: Annotator | None = None) -> Speed | None:
    recent = timed_work(project, annotator).filter(status=ACCEPTED).order_by("-pk")[:RECENT]
    work = list(recent.values_list("seconds", "passage__text"))
    if len(work) < 5:
        return None
    hours = sum(seconds or 0 for seconds, _ in work) / 3600
    return Speed(round(len(work) / hours), round(sum(len(tokenize(text)) for _, text in work) / hours))


def learning(project: Project) -> dict[str, Any]:
    """Held-out F1 by labelled tokens and hours, and what another hour should add."""
    versions = project.model_versions.filter(scores__isnull=False, snapshot=None).order_by("pk")
    by_tokens = {
        report["tokens"]: {"model": number, "tokens": report["tokens"], "hours": hours}
        | {key: scores[key] for key in ("f1", "interval", "support")}
        for number, report, hours, scores in versions.values_list("number", "report", "hours", "scores")
        if scores and scores["support"] and not report.get("rejected")
    }
    curve = [by_tokens[tokens] for tokens in sorted(by_tokens)]
    pace = speed(project)
    advice = pace and advise([Point(one["tokens"], one["f1"], one["support"]) for one in curve], pace.tokens)
    return {
        "curve": curve,
        "enough": bool(curve) and curve[-1]["support"] >= FEWEST_SPANS,
        "speed": pace and pace._asdict(),
        "advice": advice and advice._asdict() | {"go_on": advice.go_on},
    }


def served_queues() -> set[str]:
    recently = timezone.now() - timedelta(seconds=max(30, 6 * settings.SWEEP_SECONDS))
    return set(Worker.objects.filter(seen__gte=recently).values_list("queue", flat=True))
