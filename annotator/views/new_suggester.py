"""The forms that add or replace a suggester, with patterns tried and classes found as they are typed."""

import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotator.api.suggester_requests import MAX_BRANCHES, MAX_TRIED
from annotator.api.suggesters import REQUESTS, patterns_in, start
from annotator.models import Project
from annotator.models.projects import MANAGER
from annotator.models.suggesters import Suggester
from annotator.queries.access import project_or_404, user_of
from annotator.queries.graphs import concept_by_id, search_concepts
from annotator.queries.trials import try_patterns
from annotator.services import outside
from annotator.views.forms import checked, errors_shown, form_data, number
from models_ml.errors import BynameError

Rows = list[dict[str, str]]


@require_http_methods(["GET", "POST"])
def new(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    asked = request.POST if request.method == "POST" else request.GET
    if (kind := asked.get("kind", Suggester.Kind.TERMS)) not in REQUESTS:
        raise Http404
    given: dict[str, Any] = {}
    if request.method == "POST":
        given = {**request.POST.dict(), "patterns": _patterns(request.POST), "branches": _branches(request.POST)}
        if "again" not in request.POST:
            with errors_shown(request):
                patterns_in(given["patterns"])  # its message names the pattern
                start(project, user_of(request), checked(REQUESTS[kind], _as_request(request, given)))
                return redirect("suggesters", pk)
    elif old := project.editions.filter(suggester=number(request.GET, "replace"), kind=kind).first():
        given = {"name": str(old.suggester), "replaces": str(old.suggester), **old.settings}
    context = {"project": project, **form_context(request, project, kind, given)}
    return render(request, "annotator/suggesters/new.html", context)


def form_context(
    request: HttpRequest, project: Project, kind: str, given: dict[str, Any] | None = None
) -> dict[str, Any]:
    """`given` fills the form in: what was just sent, or the settings of the suggester that it is to replace."""
    given, context = given or {}, outside.form_context(project, user_of(request))
    unavailable = dict(context.get("unavailable", {}))
    if project.graph_id is None:
        unavailable[Suggester.Kind.GRAPH] = _("The project has no graph. Attach one on the Models page.")
    patterns = given.get("patterns", [])
    blank = {"label": patterns[-1]["label"] if patterns else str(project.labels.first() or ""), "pattern": ""}
    context |= {
        "kind": kind,
        "kinds": Suggester.Kind.choices,
        "fields": f"annotator/suggesters/_{kind}.html",
        "unavailable": unavailable.get(kind),
        "labels": project.labels.all(),
        "given": given,
        "patterns": [*patterns, blank],
    }
    if kind == Suggester.Kind.GRAPH and project.graph_id:
        context |= _classes(project, given.get("branches", {}), given.get("q", ""))
    return context


def _patterns(posted: QueryDict) -> Rows:
    rows = zip(posted.getlist("pattern_label"), posted.getlist("pattern"), strict=False)
    return [{"label": label.strip(), "pattern": pattern} for label, pattern in rows if pattern.strip()]


def _branches(posted: QueryDict) -> dict[str, list[str]]:
    branches: dict[str, list[str]] = {}
    for label, concept in zip(posted.getlist("branch_label"), posted.getlist("branch"), strict=False):
        if label.strip():
            branches.setdefault(label.strip(), []).append(concept)
    return branches


def _as_request(request: HttpRequest, given: dict[str, Any]) -> QueryDict:
    data = form_data(request)
    data["patterns"], data["branches"] = json.dumps(given["patterns"]), json.dumps(given["branches"])
    if request.POST.get("kind") == Suggester.Kind.GRAPH and not given["branches"]:
        raise BynameError(_("Find a class, and give it a label."))
    return data


@require_POST
def trial(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    context: dict[str, Any] = {"project": project}
    try:
        if labelled := [row | {"label": row["label"] or _("no label yet")} for row in _patterns(request.POST)]:
            context["trial"] = try_patterns(project, patterns_in(labelled[-MAX_TRIED:]))
            context["untried"] = max(0, len(labelled) - MAX_TRIED)
    except BynameError as error:
        context["fault"] = str(error)
    return render(request, "annotator/suggesters/_trial.html", context)


@require_POST
def branches(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    context = _classes(project, _branches(request.POST), request.POST.get("q", ""))
    return render(request, "annotator/suggesters/_classes.html", context)


def _classes(project: Project, chosen: dict[str, list[str]], query: str) -> dict[str, Any]:
    """Those that have been given a label stay at the top, whatever is searched for next."""
    labels = dict([(pk, label) for label, ids in chosen.items() for pk in ids][:MAX_BRANCHES])
    try:
        kept = [(concept, label) for pk, label in labels.items() if (concept := concept_by_id(project, pk))]
        found = search_concepts(project, query[:200], classes=True) if query.strip() else []
    except BynameError as error:
        return {"fault": str(error)}
    others = [(concept, "") for concept in found if concept["id"] not in labels]
    return {"classes": kept + others, "nothing_found": bool(query.strip()) and not found}
