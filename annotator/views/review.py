"""The pages with an editor: one passage at a time, or a document straight through."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET

from annotator.api.search import SearchSerializer
from annotator.models import Project
from annotator.models.projects import REVIEWER
from annotator.queries.access import (
    document_or_404,
    project_or_404,
    require,
)
from annotator.queries.document_list import title_of
from annotator.queries.overview import totals
from annotator.queries.practice import must_practise
from annotator.shapes.requests import QUEUES, SearchTerms
from annotator.store.vocabulary import vocabulary_of
from annotator.views.forms import checked, errors_shown, number


def editor_context(project: Project, **config: Any) -> dict[str, Any]:
    labels, vocabulary = list(project.labels.values("id", "name", "colour", "key")), vocabulary_of(project)
    # For drafts in the browser, which may be older than a rename or a merge.
    config["merged"] = {key: int(into) for key, into in vocabulary.merged.items()}
    config["formerNames"] = vocabulary.former_names
    config |= {"labels": labels, "graph": bool(project.graph_id)}
    config |= {"relationTypes": vocabulary.declared.types_json(), "attributes": vocabulary.declared.attributes_json()}
    span_types = [declared for declared in config["relationTypes"] if not declared["of_document"]]
    return {"project": project, "labels": labels, "config": config, "span_relation_types": span_types}


@require_GET
@ensure_csrf_cookie
def review(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    if must_practise(project):
        return redirect("practice", pk)
    queue, search = request.GET.get("queue", ""), SearchTerms()
    if queue in ("mistakes", "conflicts"):
        require(project, REVIEWER)
    with errors_shown(request):
        search = checked(SearchSerializer, request.GET)
    context = editor_context(
        project,
        queue=queue if queue in QUEUES else "",
        search=asdict(search),
        change=number(request.GET, "change"),
        declaration=number(request.GET, "declaration"),
    )
    return render(request, "annotator/review.html", context | {"totals": totals(project)})


@require_GET
@ensure_csrf_cookie
def document(request: HttpRequest, pk: int) -> HttpResponse:
    found = document_or_404(request, pk)
    if must_practise(found.project):
        return redirect("practice", found.project_id)
    context = editor_context(found.project, document=found.pk, at=number(request.GET, "at"))
    return render(request, "annotator/document.html", context | {"document": found, "title": title_of(found)})
