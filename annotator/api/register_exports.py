"""Downloading the register of entities."""

from django.http import Http404, StreamingHttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from annotator.api.entities import EntityFilterSerializer
from annotator.api.jobs import FILE
from annotator.api.replies import download, validated
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404
from annotator.services.register_exports import KINDS, ROWS, export_register


class RegisterExportSerializer(EntityFilterSerializer):
    rows = s.ChoiceField(ROWS, default=ROWS[0], help_text="What each row stands for. A graph has only entities.")


@extend_schema(
    operation_id="entities_export",
    parameters=[OpenApiParameter("kind", str, "path", enum=KINDS), RegisterExportSerializer],
    responses=FILE,
)
@api_view(["GET"])
def export(request: Request, id: int, kind: str) -> StreamingHttpResponse:
    """The entities that the filters find. While the register is catching up, the reply is 409, with its `job`."""
    project = project_or_404(request, id, MANAGER)
    if kind not in KINDS:
        raise Http404(_("There is no format called {kind}. Use {formats}.").format(kind=kind, formats=", ".join(KINDS)))
    filters = validated(RegisterExportSerializer, request.query_params)
    return download(*export_register(project=project, kind=kind, rows=filters.pop("rows"), filters=filters))
