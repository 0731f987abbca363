"""Taking back someone's leases, from the Team page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.api.leases import HolderNameSerializer
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404
from annotator.services.queue import free_leases_of
from annotator.views.forms import checked, errors_shown


@require_POST
def free(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    with errors_shown(request):
        name = checked(HolderNameSerializer, request.POST)["annotator"]
        free_leases_of(project, name)
        messages.success(request, _("The passages that {name} held can now be served to anyone.").format(name=name))
    return redirect("team", pk)
