"""The register's pages: the list of entities, one entity, the likely duplicates, and people's decisions."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from annotator.api.entities import EntityFilterSerializer, MentionFilterSerializer
from annotator.models import Job, Project
from annotator.models.entities import Entity
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries import register as queries
from annotator.queries.access import project_or_404
from annotator.queries.glossary import entries_named
from annotator.queries.graphs import concept_by_id, concepts_for, search_concepts
from annotator.queries.jobs import jobs_to_show
from annotator.queries.overview import served_queues
from annotator.queries.register_history import described, history_of
from annotator.services.register import AT_A_GLANCE, Currency, catch_up, find_duplicates, open_register
from annotator.shapes.concepts import Concept
from annotator.store.register_duplicates import undecided
from annotator.views.forms import checked, errors_shown, number
from models_ml.errors import BynameError
from models_ml.records import MAX_NAME

PAGE = 50  # entities, mentions or decisions
FEW = 8  # documents, decisions, choices or duplicates beside something else
EXAMPLES = 5  # mentions of each of two likely duplicates

_SELECTS = (
    (
        "state",
        gettext_lazy("Mentions"),
        {
            "": gettext_lazy("Any mentions"),
            "accepted": gettext_lazy("Some accepted"),
            "unreviewed": gettext_lazy("Some predicted"),
            "predicted": gettext_lazy("Only predicted"),
        },
    ),
    (
        "link",
        gettext_lazy("Link"),
        {
            "": gettext_lazy("Any link"),
            "linked": gettext_lazy("Linked"),
            "unlinked": gettext_lazy("Not linked"),
            "in_no_graph": gettext_lazy("In no graph"),
        },
    ),
    (
        "sort",
        pgettext_lazy("of a list", "Order"),
        {
            "": gettext_lazy("Most mentions"),
            "documents": gettext_lazy("Most documents"),
            "predicted": gettext_lazy("Most predicted"),
            "name": gettext_lazy("By name"),
        },
    ),
)


def _opened(request: HttpRequest, pk: int) -> Project:
    project = project_or_404(request, pk, REVIEWER)
    open_register(project)
    return project


def _context(request: HttpRequest, project: Project, currency: Currency) -> dict[str, Any]:
    """`done` is the decision that led to the page, as it stands now."""
    done = described(list(project.decisions.filter(pk=number(request.GET, "done")).select_related("author")))
    return {
        "project": project,
        "currency": currency,
        "served": served_queues(),
        "done": done[0] if done else None,
        "colours": dict(project.labels.values_list("name", "colour")),
    }


def _with_colours(context: dict[str, Any], entities: list[Any]) -> list[Any]:
    return [entity | {"colour": context["colours"].get(entity["label"])} for entity in entities]


def entities(request: HttpRequest, pk: int) -> HttpResponse:
    project = _opened(request, pk)
    context = _context(request, project, catch_up(project, AT_A_GLANCE))
    found = project.entities.none()
    with errors_shown(request):
        found = queries.entities_of(project, **checked(EntityFilterSerializer, request.GET))
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    context |= {
        "page": page,
        "entities": _with_colours(context, queries.entities_json(project, list(page))),
        "selects": [(name, title, options.items(), request.GET.get(name, "")) for name, title, options in _SELECTS],
        "totals": queries.totals_of(project),
        "taggings": jobs_to_show(project, Job.Kind.TAGGING),
        "tagged": project.jobs.filter(kind=Job.Kind.TAGGING, state=Job.State.DONE).first(),
    }
    return render(request, "annotator/entities.html", context)


def entity(request: HttpRequest, pk: int, entity_id: int) -> HttpResponse:
    project = _opened(request, pk)
    context = _context(request, project, catch_up(project, AT_A_GLANCE))
    shown = queries.present_entity(get_object_or_404(project.entities, pk=entity_id))
    if shown is None:
        messages.warning(request, _("Entity {entity_id} has no mentions any more.").format(entity_id=entity_id))
        return redirect("entities", pk)
    if shown.pk != entity_id:
        messages.info(request, _("Entity {entity_id} is now part of this one.").format(entity_id=entity_id))
        return redirect("entity", pk, shown.pk)
    mentions = project.mentions.none()
    with errors_shown(request):
        mentions = queries.mentions_of(shown, **checked(MentionFilterSerializer, request.GET))
    page = Paginator(mentions, PAGE).get_page(request.GET.get("page"))
    detail = queries.entity_detail(project, shown)
    context |= {
        "entity": _with_colours(context, [detail])[0],
        "entries": entries_named(project, {shown.name, *(name["stands_for"] for name in detail["names"])}),
        "page": page,
        "mentions": queries.mentions_json(project, list(page)),
        "documents": queries.documents_of(shown, FEW),
        "other_concepts": [f"{concept} ({count:,})" for concept, count in queries.other_concepts(shown)[:5]],
        "decisions": history_of(project, shown.pk, 0, FEW),
    }
    return render(request, "annotator/entity.html", context)


def choices(request: HttpRequest, pk: int, entity_id: int) -> HttpResponse:
    """Other entities as someone types, to merge this one with or to move its mentions to."""
    project = project_or_404(request, pk, MANAGER)
    own, words = get_object_or_404(project.entities, pk=entity_id), _typed(request)
    found = list(queries.entities_of(project, words).exclude(pk=own.pk)[:FEW]) if words else []
    context = {"choices": queries.entities_json(project, found), "words": words, "moving": "moving" in request.GET}
    return render(request, "annotator/_entity_choices.html", context)


def concepts(request: HttpRequest, pk: int, entity_id: int) -> HttpResponse:
    """Its concept and the graph's candidates, or what a search finds. Opening a graph must not hold up the page."""
    project = project_or_404(request, pk, REVIEWER)
    own, words = get_object_or_404(project.entities, pk=entity_id), _typed(request)
    context: dict[str, Any] = {"project": project, "entity": own, "words": words}
    try:
        context["concepts"] = search_concepts(project, words) if words else _candidates(project, own)
    except BynameError as error:
        context["fault"] = str(error)
    return render(request, "annotator/_entity_concepts.html", context)


def _typed(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:MAX_NAME]


def _candidates(project: Project, own: Entity) -> list[Concept]:
    present = concept_by_id(project, own.concept) if own.concept else None
    offered = []
    if project.can_manage and own.name:
        offered = concepts_for(project, own.name, label=own.label.name if own.label else "")
    return [*([present] if present else []), *(one for one in offered if one["id"] != own.concept)]


def duplicates(request: HttpRequest, pk: int) -> HttpResponse:
    """One pair at a time. `at` counts those that were skipped."""
    project = _opened(request, pk)
    context = _context(request, project, find_duplicates(project, AT_A_GLANCE))
    pairs, at = undecided(project.pk), number(request.GET, "at")
    shown = queries.duplicates_json(project, pairs[at : at + 1 + FEW])
    sides = _with_colours(context, [shown[0]["one"], shown[0]["other"]] if shown else [])
    for side in sides:
        mentions = queries.mentions_of(Entity(pk=side["id"], project=project))[:EXAMPLES]
        side["examples"] = queries.mentions_json(project, list(mentions))
    context |= {"pairs": shown, "sides": sides, "at": at, "count": len(pairs)}
    return render(request, "annotator/duplicates.html", context)


def decisions(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, REVIEWER)
    page = Paginator(project.decisions.select_related("author").order_by("-pk"), PAGE).get_page(request.GET.get("page"))
    context = _context(request, project, Currency(True)) | {"page": page, "decisions": described(list(page))}
    return render(request, "annotator/decisions.html", context)


def state(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled while the register catches up. Only a page with nothing on it is loaded again unasked."""
    project = project_or_404(request, pk, REVIEWER)
    job = project.jobs.filter(kind=Job.Kind.REGISTER).first()
    is_empty = "empty" in request.GET
    if is_empty and not (job and job.is_open):
        return HttpResponseClientRefresh()
    context = {"project": project, "currency": Currency(False, job), "served": served_queues(), "empty": is_empty}
    return render(request, "annotator/_register_state.html", context)
