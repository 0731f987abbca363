"""The Guidelines page, the form that writes them, and their panel in the editor."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from annotator.api.guidelines import WritingSerializer
from annotator.errors import Conflict
from annotator.models import Project
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.examples import Known, about, in_force, visible_examples
from annotator.queries.guidelines import (
    Guided,
    guideline_json,
    guidelines_at_hand,
    guidelines_of,
    is_too_long,
    subject_or_404,
    tidied,
)
from annotator.queries.markdown import markdown_html, plain_html
from annotator.queries.practice import own_practice
from annotator.services.guidelines import check_length, limit_for, write_guidelines
from annotator.shapes.guidelines import MAX_PROJECT_GUIDELINES, GuidelineJson
from annotator.views.example_cards import Painter, tested_versions
from annotator.views.examples import contradictions_context, removed_example
from annotator.views.forms import checked, number
from annotator.views.practice import practice_rows
from models_ml.errors import BynameError

EXAMPLES_A_PAGE = 20
EXAMPLES_AT_HAND = 3  # of each kind, for the label or the relation type that the panel is about


class Topic(NamedTuple):
    """A label, relation type or attribute, with the guidelines of the labels that were merged into it."""

    guideline: GuidelineJson
    merged: list[GuidelineJson]
    colour: str
    examples: int
    query: str  # that narrows the page's examples to its own


def _topics(project: Project, guidelines: Sequence[GuidelineJson], examples: Sequence[Known]) -> list[Topic]:
    colours = dict(project.labels.values_list("pk", "colour"))
    counts = Counter(("label", key) for known in examples for key in known.subjects[0])
    counts.update(("declaration", key) for known in examples for key in known.subjects[1])
    topics: list[Topic] = []
    for guideline in guidelines:
        field, pk = "label" if guideline["kind"] == "label" else "declaration", guideline["id"]
        if guideline["merged_into"]:
            topics[-1].merged.append(guideline)
        else:
            colour = colours.get(pk, "") if field == "label" else ""
            topics.append(Topic(guideline, [], colour, counts[field, str(pk)], f"{field}={pk}"))
    return topics


@require_GET
def page(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    (general, *particular), examples = guidelines_of(project), visible_examples(project)
    topics = _topics(project, particular, examples)
    wanted = {name: number(request.GET, name) for name in ("label", "declaration")}
    shown = Paginator(about(examples, **wanted)[::-1], EXAMPLES_A_PAGE).get_page(request.GET.get("page"))
    queries = {f"{name}={pk}" for name, pk in wanted.items()}
    context: dict[str, Any] = {
        "project": project,
        "general": general,
        "topics": topics,
        "narrowed_to": next((topic.guideline["name"] for topic in topics if topic.query in queries), None),
        "page": shown,
        "cards": Painter(project).cards(shown),
        "has_examples": bool(examples),
        "own": own_practice(project, user_of(request))["practice"],
    }
    if project.can_review:
        context |= contradictions_context(request, project)
        context["tested"] = tested_versions(project, request.GET.get("versions"), examples)
        context["removed"] = removed_example(request, project)
    if project.can_manage:
        context["practices"] = practice_rows(project)
    return render(request, "annotator/guidelines/page.html", context)


@require_GET
def panel(request: HttpRequest, pk: int) -> HttpResponse:
    """For the label and the relation type that the person is working with."""
    project = project_or_404(request, pk)
    examples, painter = in_force(visible_examples(project)), Painter(project)
    label, relation_type = number(request.GET, "label"), number(request.GET, "type")
    sections = []
    for topic in _topics(project, guidelines_at_hand(project, label, relation_type), examples):
        subject, is_label = topic.guideline["id"], topic.guideline["kind"] == "label"
        own = about(examples, label=subject) if is_label else about(examples, declaration=subject)
        if is_label or subject == relation_type:
            sections.append((topic, painter.cards(_newest(own))))
        elif own or topic.guideline["text"]:
            sections.append((topic, painter.cards(own[-1:])))
    unlabelled = [known for known in examples if not known.subjects[0]]
    context = {"project": project, "general": guideline_json(project, project), "sections": sections}
    return render(request, "annotator/guidelines/_panel.html", context | {"cards": painter.cards(_newest(unlabelled))})


def _newest(examples: Sequence[Known]) -> list[Known]:
    kinds = ([known for known in examples if known.case.is_counter == is_counter] for is_counter in (False, True))
    return [known for kind in kinds for known in kind[::-1][:EXAMPLES_AT_HAND]]


def edit(request: HttpRequest, pk: int, kind: str, subject_id: int = 0) -> HttpResponse:
    """Whatever is refused comes back in the box."""
    project = project_or_404(request, pk, MANAGER)
    subject = subject_or_404(project, kind, subject_id)
    guideline = guideline_json(subject, project)
    context = {"project": project, "guideline": guideline, "limit": limit_for(subject)}
    context |= {"text": guideline["text"], "version": guideline["version"]}
    context["exceeded"] = is_too_long(guideline["text"]) and MAX_PROJECT_GUIDELINES
    if request.method == "POST":
        context |= {"text": request.POST.get("text", ""), "version": request.POST.get("version", "")}
        try:
            if "preview" not in request.POST:
                return _save(request, project, subject, guideline)
            check_length(subject, text := tidied(request.POST.get("text", "")))
            context["preview"] = plain_html(text) if is_too_long(text) else markdown_html(text)
        except Conflict as conflict:
            context |= {"theirs": conflict.details["text"], "version": conflict.details["version"], "is_conflict": True}
        except BynameError as error:
            messages.error(request, _("Nothing was saved. {reason}").format(reason=error))
    return render(request, "annotator/guidelines/edit.html", context)


def _save(request: HttpRequest, project: Project, subject: Guided, guideline: GuidelineJson) -> HttpResponse:
    write_guidelines(
        project=project, subject=subject, user=user_of(request), **checked(WritingSerializer, request.POST)
    )
    if getattr(subject, "retired", False) and not guideline["merged_into"]:
        message = _("{name} has been deleted. Its guidelines are saved, and show if that is undone.")
        messages.warning(request, message.format(name=subject.name))
    else:
        messages.success(request, _("The guidelines are saved."))
    return redirect(reverse("guidelines", args=[project.pk]))
