"""The queue, and saving work."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.replies import validated
from annotator.api.serializers import AnnotationSerializer, NextSerializer, PassageSerializer, SavedSerializer
from annotator.queries.access import passage_or_404, project_or_404, user_of
from annotator.queries.review import passage_view
from annotator.services.annotations import save_annotation
from annotator.services.projects import annotator_of
from annotator.services.queue import lease_next


@extend_schema(
    request=NextSerializer, responses={200: PassageSerializer, 204: OpenApiResponse(description="None left")}
)
@api_view(["POST"])
def next_passage(request: Request, id: int) -> Response:
    """Your oldest open lease, else the least certain passage that nobody holds."""
    annotator = annotator_of(project_or_404(request, id), user_of(request))
    found = lease_next(annotator=annotator, **validated(NextSerializer, request.data))
    return Response(passage_view(found, annotator)) if found else Response(status=204)


@extend_schema(responses=PassageSerializer)
@api_view(["GET"])
def passage(request: Request, id: int) -> Response:
    """A passage with your own work on it, else its gold labels, else its suggestions."""
    found = passage_or_404(request, id)
    return Response(passage_view(found, annotator_of(found.project, user_of(request))))


@extend_schema(
    request=AnnotationSerializer,
    responses={200: SavedSerializer, 409: OpenApiResponse(description="A stale revision")},
)
@api_view(["PUT"])
def annotation(request: Request, id: int) -> Response:
    """Save your work as a new revision. The same request again is harmless."""
    found = passage_or_404(request, id)
    saved = save_annotation(passage=found, user=user_of(request), **validated(AnnotationSerializer, request.data))
    return Response(SavedSerializer(saved).data)
