"""The home page of a project."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_GET

from annotator.models import Job, Project
from annotator.queries.access import project_or_404
from annotator.queries.jobs import jobs_to_show
from annotator.queries.mistakes import open_mistakes
from annotator.queries.overview import label_counts, learning, scores_now, served_queues, totals
from annotator.queries.team import stalled
from annotator.queries.walks import lacking_labels, open_conflicts
from annotator.shapes.team import Advice, CurvePoint, Totals
from annotator.views.scores import confusion_of, has_given_spans, overall, score_table
from models_ml.active.advice import FEWEST_SPANS
from models_ml.active.chart import Mark, curve_svg
from models_ml.active.rounds import FIRST_MODEL


@require_GET
def home(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    counts, labels, state = totals(project), label_counts(project), learning(project)
    queues: dict[str, int] = {"labels": lacking_labels(project).exists()}
    if project.can_review:
        queues["conflicts"] = open_conflicts(project).count()
        queues["mistakes"] = open_mistakes(project).count()
    if project.can_manage:
        queues["stalled"] = stalled(project)
    queues["flagged"] = project.passages.filter(flagged=True).count()
    scores = scores_now(project.active_model, project) if project.active_model else None
    jobs = project.jobs.all() if project.can_manage else project.jobs.none()
    trainings = jobs_to_show(project, Job.Kind.TRAINING) if project.can_manage else []
    context = {
        "project": project,
        "totals": counts,
        "labels": labels,
        "most": max((count for _, count in labels), default=0),
        "waiting": queues,
        "step": _next_step(project, counts, bool(labels), queues, state["advice"]),
        "learning": state,
        "charts": _charts(state["curve"]),
        "imports": jobs.filter(kind=Job.Kind.IMPORT, state__in=Job.OPEN),
        "trainings": trainings,
        "is_training": any(job.is_open for job in trainings),
        "model": project.active_model,
        "score": overall(scores),
        "score_table": score_table(scores),
        "has_given_spans": has_given_spans(scores),
        "fewest_spans": FEWEST_SPANS,
        "confusion": confusion_of(scores),
        "served": served_queues(),
    }
    return render(request, "annotator/home.html", context)


def _charts(curve: list[CurvePoint]) -> dict[str, str]:
    """By what the horizontal axis counts. A score on too few spans is no point on a curve."""
    points = [point for point in curve if point["support"] >= FEWEST_SPANS]
    axes = (
        ("tokens", "labelled tokens", [point["tokens"] for point in points]),
        ("hours", "hours of labelling", [point["hours"] for point in points]),
    )
    charts: dict[str, str] = {}
    for name, unit, places in axes:
        if len(set(places)) > 1:
            marks = [Mark(x, point["f1"], point["interval"]) for x, point in zip(places, points, strict=True)]
            charts[name] = mark_safe(curve_svg(sorted(marks, key=lambda mark: mark.x), unit))
    return charts


def _next_step(
    project: Project, counts: Totals, has_labels: bool, waiting: dict[str, int], advice: Advice | None
) -> dict[str, str]:
    def step(text: str, action: str, page: str, query: str = "") -> dict[str, str]:
        return {"text": text, "action": action, "address": reverse(page, args=[project.pk]) + query}

    if project.can_manage and not counts["passages"]:
        return step("Bring in some text: files, a table, or another tool's export.", "Import text", "import")
    if project.can_manage and not has_labels:
        return step("A label is a kind of name, such as Person or Disease.", "Add a label", "settings")
    if waiting.get("conflicts"):
        return step(
            "Passages where people disagree are left out until settled.", "Settle", "review", "?queue=conflicts"
        )
    if counts["left"] and waiting.get("stalled") == counts["left"]:
        return step("Everyone has done or skipped the passages that are left.", "See what waits", "team", "#waiting")
    if project.can_manage and (not counts["left"] or (advice and not advice["go_on"])):
        text = "More labelling has stopped paying." if counts["left"] else "Every passage has been reviewed."
        return step(text, "Export", "export")
    if project.active_model_id is None and project.auto_train and counts["accepted"] < FIRST_MODEL:
        return step(f"Accept about {FIRST_MODEL} passages, and a model begins to suggest labels.", "Review", "review")
    return step("Correct what is suggested. The most useful passages come first.", "Review", "review")
