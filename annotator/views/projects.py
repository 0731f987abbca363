"""The home page of a project."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotator.models import Job, Project
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404
from annotator.queries.first_steps import first_steps
from annotator.queries.jobs import jobs_to_show
from annotator.queries.mistakes import open_mistakes
from annotator.queries.overview import label_counts, learning, scores_now, served_queues, totals
from annotator.queries.team import stalled
from annotator.queries.walks import lacking_labels, open_conflicts
from annotator.queries.whole import wholeness
from annotator.services.projects import pass_suggesters
from annotator.shapes.team import CurvePoint
from annotator.views.next_step import hold_up, next_step, review_advice
from annotator.views.scores import confusion_of, has_given_spans, overall, score_table
from models_ml.active.advice import FEWEST_SPANS
from models_ml.active.chart import Mark, curve_svg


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
    trainings = jobs_to_show(project, Job.Kind.TRAINING) if project.can_manage else []
    whole, steps = wholeness(project, counts["documents"]), first_steps(project, counts, bool(labels))
    step = hold_up(project, counts, queues) or (None if steps else next_step(project, counts, whole, state["advice"]))
    context = {
        "project": project,
        "totals": counts,
        "labels": labels,
        "most": max((count for _, count in labels), default=0),
        "waiting": queues,
        "wholeness": whole,
        "steps": steps,
        "review_advice": review_advice(project, counts),
        "step": step,
        "learning": state,
        "charts": _charts(state["curve"]),
        "imports": _imports_to_show(project, is_empty=not counts["passages"]),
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


def _imports_to_show(project: Project, is_empty: bool) -> list[Job]:
    """Those under way. A project that is still empty also says why, if its last import ended badly."""
    if not project.can_manage:
        return []
    if is_empty:
        return jobs_to_show(project, Job.Kind.IMPORT)
    return list(project.jobs.filter(kind=Job.Kind.IMPORT, state__in=Job.OPEN))


@require_POST
def pass_over_suggesters(request: HttpRequest, pk: int) -> HttpResponse:
    pass_suggesters(project=project_or_404(request, pk, MANAGER))
    return redirect("project", pk)


def _charts(curve: list[CurvePoint]) -> dict[str, str]:
    """By what the horizontal axis counts. A score on too few spans is no point on a curve."""
    points = [point for point in curve if point["support"] >= FEWEST_SPANS]
    axes = (
        ("tokens", _("labelled tokens"), [point["tokens"] for point in points]),
        ("hours", _("hours of labelling"), [point["hours"] for point in points]),
    )
    charts: dict[str, str] = {}
    for name, unit, places in axes:
        if len(set(places)) > 1:
            marks = [Mark(x, point["f1"], point["interval"]) for x, point in zip(places, points, strict=True)]
            charts[name] = mark_safe(curve_svg(sorted(marks, key=lambda mark: mark.x), unit))
    return charts
