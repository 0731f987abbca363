from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.queries.access import project_or_404, user_of
from annotator.queries.overview import totals


@ensure_csrf_cookie
def review(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    labels = list(project.labels.values("name", "colour", "key"))
    # The time tells this project from one with the same id in another installation at this address.
    scope = f"{user_of(request).pk}:{project.pk}:{project.created.timestamp():.0f}"
    config = {"project": project.pk, "scope": scope, "labels": labels}
    context = {"project": project, "labels": labels, "config": config, "totals": totals(project)}
    return render(request, "annotator/review.html", context)
