"""The queue, and the work on one passage."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, optional_choice, row_id, whole
from annotator.api.replies import validated
from annotator.api.search import SearchSerializer
from annotator.api.shapes import AnnotationSerializer, PassageSerializer, SavedSerializer
from annotator.models import Annotator, Comment, Passage
from annotator.queries.access import (
    passage_or_404,
    project_or_404,
    user_of,
)
from annotator.queries.review import comments_on, history_of, passage_view
from annotator.queries.walks import WALKS, next_in
from annotator.services.annotations import add_comment, save_annotation, set_flag
from annotator.services.borders import join_passages, split_passage
from annotator.services.bulk import suggest_repeats
from annotator.services.projects import annotator_of
from annotator.services.queue import lease_next
from models_ml.records import MAX_NAME


class NextSerializer(Shape):
    exclude = s.ListField(child=row_id(), required=False, max_length=500)
    fresh = s.BooleanField(default=False, help_text="First give back your leases that are not in `exclude`.")
    queue = optional_choice(WALKS, "Another queue than the main one.")
    search = SearchSerializer(required=False, help_text="For the queue `search`.")
    after = row_id(default=0, help_text="For the queue `search`: the id of the last passage that you were given.")


class FlagSerializer(Shape):
    flagged = s.BooleanField()


class CommentSerializer(s.ModelSerializer[Comment]):
    annotator = s.CharField(read_only=True)
    text = s.CharField(max_length=5000)

    class Meta:
        model = Comment
        fields = ["id", "annotator", "text", "created"]


class JoinSerializer(Shape):
    side = s.ChoiceField(["before", "after"], default="after")


class SplitSerializer(Shape):
    at = whole(help_text="The offset where the second passage begins.")


class RepeatSerializer(Shape):
    start = whole()
    end = whole()
    label = s.CharField(max_length=MAX_NAME)  # type: ignore[assignment]


def _opened(request: Request, id: int) -> tuple[Passage, Annotator]:
    found = passage_or_404(request, id)
    return found, annotator_of(found.project, user_of(request))


@extend_schema(
    request=NextSerializer, responses={200: PassageSerializer, 204: OpenApiResponse(description="None left")}
)
@api_view(["POST"])
def next_passage(request: Request, id: int) -> Response:
    """Your oldest open lease, else the most useful passage that nobody holds. A lease lasts 30 minutes."""
    annotator = annotator_of(project_or_404(request, id), user_of(request))
    given = validated(NextSerializer, request.data) if request.data else {}
    exclude = given.get("exclude", [])
    if given.get("queue"):
        view = next_in(given["queue"], annotator, exclude, given.get("search", {}), given["after"])
    else:
        found = lease_next(annotator=annotator, exclude=exclude, fresh=given.get("fresh", False))
        view = passage_view(found, annotator) if found else None
    return Response(view) if view else Response(status=204)


@extend_schema(request=FlagSerializer, responses=PassageSerializer)
@api_view(["GET", "PATCH"])
def passage(request: Request, id: int) -> Response:
    """A passage with the work on it that you may see, or else its suggestions."""
    found, annotator = _opened(request, id)
    if request.method == "PATCH":
        set_flag(passage=found, **validated(FlagSerializer, request.data))
    return Response(passage_view(found, annotator))


@extend_schema(request=AnnotationSerializer, responses=SavedSerializer)
@api_view(["PUT"])
def annotation(request: Request, id: int) -> Response:
    """Save your work as a new revision. The same request again is harmless, and a stale one gets 409."""
    found = passage_or_404(request, id)
    saved = save_annotation(passage=found, user=user_of(request), **validated(AnnotationSerializer, request.data))
    return Response({"revision": saved.number, "status": saved.status})


@extend_schema(responses={200: {"type": "array", "items": {"type": "object"}}})
@api_view(["GET"])
def history(request: Request, id: int) -> Response:
    """Its revisions, newest first. To restore one, save its spans and pairs again."""
    return Response(history_of(*_opened(request, id)))


@extend_schema(methods=["GET"], responses=CommentSerializer(many=True))
@extend_schema(methods=["POST"], request=CommentSerializer, responses={201: CommentSerializer})
@api_view(["GET", "POST"])
def comments(request: Request, id: int) -> Response:
    found, annotator = _opened(request, id)
    if request.method == "GET":
        return Response(CommentSerializer(comments_on(found, annotator), many=True).data)
    added = add_comment(passage=found, user=user_of(request), **validated(CommentSerializer, request.data))
    return Response(CommentSerializer(added).data, 201)


@extend_schema(request=JoinSerializer, responses=PassageSerializer)
@api_view(["POST"])
def join(request: Request, id: int) -> Response:
    """Join it with a neighbour. The result has the id of whichever came first."""
    found, annotator = _opened(request, id)
    joined = join_passages(passage=found, user=user_of(request), **validated(JoinSerializer, request.data))
    return Response(passage_view(joined, annotator))


@extend_schema(request=SplitSerializer, responses=PassageSerializer(many=True))
@api_view(["POST"])
def split(request: Request, id: int) -> Response:
    found, annotator = _opened(request, id)
    halves = split_passage(passage=found, user=user_of(request), **validated(SplitSerializer, request.data))
    return Response([passage_view(half, annotator) for half in halves])


@extend_schema(request=RepeatSerializer, responses=dict)
@api_view(["POST"])
def repeats(request: Request, id: int) -> Response:
    """Suggest a label wherever the same words recur in the document."""
    found, annotator = _opened(request, id)
    return Response(suggest_repeats(passage=found, annotator=annotator, **validated(RepeatSerializer, request.data)))
