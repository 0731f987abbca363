"""What a project's home page says to do next."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.models import Project
from annotator.shapes.team import Advice, Totals, Wholeness
from models_ml.active.rounds import FIRST_MODEL


class Step(NamedTuple):
    text: str
    action: str
    address: str


def hold_up(project: Project, counts: Totals, waiting: dict[str, int]) -> Step | None:
    """What stands in the way, which comes before anything else."""
    if waiting.get("conflicts"):
        text = _("Passages where people disagree are left out until settled.")
        return _step(project, text, _("Settle"), "review", "?queue=conflicts")
    if counts["left"] and waiting.get("stalled") == counts["left"]:
        text = _("Everyone has done or skipped the passages that are left.")
        return _step(project, text, _("See what waits"), "team", "#waiting")
    return None


def next_step(project: Project, counts: Totals, whole: Wholeness, advice: Advice | None) -> Step:
    """A corpus is not finished when a model has learned enough, so the advice counts only towards a model."""
    if project.wants_a_corpus and whole["lacking_labels"] and not counts["left"] and project.can_review:
        text = _("Some documents are not whole, because a label was added after they were accepted.")
        return _step(project, text, _("Catch up"), "review", "?queue=labels")
    if not counts["left"]:
        text = _("Every passage has been reviewed.")
        if project.can_manage:
            return _step(project, text, _("Export"), "export")
        return _step(project, text, _("See the documents"), "documents")
    if project.can_manage and advice and not advice["go_on"] and not project.wants_a_corpus:
        return _step(project, _("More labelling has stopped paying."), _("Export"), "export")
    return _step(project, review_advice(project, counts), _("Review"), "review")


def review_advice(project: Project, counts: Totals) -> str:
    if project.active_model_id is None and project.auto_train and counts["accepted"] < FIRST_MODEL:
        return _("Accept about {count} passages, and a model begins to suggest labels.").format(count=FIRST_MODEL)
    if project.wants_a_corpus:
        return _("Correct what is suggested. Each document comes from start to end.")
    return _("Correct what is suggested. The most useful passages come first.")


def _step(project: Project, text: str, action: str, page: str, query: str = "") -> Step:
    return Step(text, action, reverse(page, args=[project.pk]) + query)
