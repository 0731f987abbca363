"""The queue, and the work on one passage."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, optional_choice, row_id, whole
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.api.search import SearchSerializer
from annotator.api.submissions import AnnotationSerializer
from annotator.models import Annotator
from annotator.queries.access import project_of_passage, project_or_404, user_of, viewer_of
from annotator.queries.history import history_of
from annotator.queries.review import passage_or_404, passage_view
from annotator.queries.walks import next_in_walk
from annotator.services.annotations import save
from annotator.services.borders import join_passages, split_passage
from annotator.services.comments import set_flag
from annotator.services.members import annotator_of
from annotator.services.practice import require_no_practice
from annotator.services.queue import lease_next
from annotator.services.repeats import suggest_repeats
from annotator.shapes.requests import FINISHING, QUEUES, NextPassage
from annotator.shapes.review import Passage, Repeats, RevisionJson, Saved
from models_ml.records import MAX_NAME, Span


class NextSerializer(Shape):
    exclude = s.ListField(child=row_id(), required=False, max_length=500)
    fresh = s.BooleanField(default=False, help_text="First give back your leases that are not in `exclude`.")
    queue = optional_choice(QUEUES, "Another queue than the main one. Only `finishing` hands out leases too.")
    search = SearchSerializer(required=False, help_text="For the queue `search`.")
    after = row_id(default=0, help_text="For the queue `search`: the id of the last passage that you were given.")
    change = row_id(default=0, help_text="For the queue `merged`: the `change` that merged two labels.")
    declaration = row_id(default=0, help_text="For the queue `labels`: only for this relation type or attribute.")

    def validate(self, data: dict[str, Any]) -> NextPassage:
        return NextPassage(**data)


class FlagSerializer(Shape):
    flagged = s.BooleanField()


class JoinSerializer(Shape):
    side = s.ChoiceField(["before", "after"], default="after")


class SplitSerializer(Shape):
    at = whole(help_text="The offset where the second passage begins.")


class RepeatSerializer(Shape):
    start = whole()
    end = whole()
    label = s.CharField(max_length=MAX_NAME)  # type: ignore[assignment]
    label_id = row_id(required=False, help_text="What that name meant to you, if the label may have been renamed.")


def _viewer(request: Request, passage: int) -> Annotator:
    return viewer_of(project_of_passage(request, passage), user_of(request))


def _annotator(request: Request, passage: int) -> Annotator:
    return annotator_of(project_of_passage(request, passage), user_of(request))


def _view(passage: int, viewer: Annotator) -> Passage:
    return passage_view(passage_or_404(viewer.project, passage), viewer)


@extend_schema(request=NextSerializer, responses={**reply(Passage), 204: OpenApiResponse(description="None left")})
@api_view(["POST"])
def next_passage(request: Request, id: int) -> Response:
    """Your oldest open lease, else the most useful passage that nobody holds. A lease lasts 30 minutes."""
    project = project_or_404(request, id)
    require_no_practice(project)
    wanted = validated(NextSerializer, request.data) if request.data else NextPassage()
    if wanted.queue not in ("", FINISHING):
        view = next_in_walk(viewer_of(project, user_of(request)), wanted)
    else:
        annotator = annotator_of(project, user_of(request))
        state = lease_next(annotator, wanted)
        view = passage_view(state, annotator, just_leased=True) if state else None
    return Response(view) if view else Response(status=204)


@extend_schema(request=FlagSerializer, responses=reply(Passage))
@api_view(["GET", "PATCH"])
def passage(request: Request, id: int) -> Response:
    """A passage with the work on it that you may see, or else its suggestions."""
    viewer = _viewer(request, id)
    if request.method == "PATCH":
        set_flag(id, validated(FlagSerializer, request.data)["flagged"])
    return Response(_view(id, viewer))


@extend_schema(request=AnnotationSerializer, responses=reply(Saved))
@api_view(["PUT"])
def annotation(request: Request, id: int) -> Response:
    """Save your work as a new revision. The same request again is harmless, and a stale one gets 409."""
    annotator = _annotator(request, id)
    return Response(save(id, annotator, validated(AnnotationSerializer, request.data)))


@extend_schema(responses=reply(list[RevisionJson]))
@api_view(["GET"])
def history(request: Request, id: int) -> Response:
    """Its revisions, newest first. To restore one, save its spans, pairs and relations again."""
    viewer = _viewer(request, id)
    return Response(history_of(passage_or_404(viewer.project, id), viewer))


@extend_schema(request=JoinSerializer, responses=reply(Passage))
@api_view(["POST"])
def join(request: Request, id: int) -> Response:
    """Join it with a neighbour. The result has the id of whichever came first, and each half keeps its work."""
    annotator = _annotator(request, id)
    return Response(_view(join_passages(id, annotator, validated(JoinSerializer, request.data)["side"]), annotator))


@extend_schema(request=SplitSerializer, responses=reply(list[Passage]))
@api_view(["POST"])
def split(request: Request, id: int) -> Response:
    annotator = _annotator(request, id)
    halves = split_passage(id, annotator, validated(SplitSerializer, request.data)["at"])
    return Response([_view(half, annotator) for half in halves])


@extend_schema(request=RepeatSerializer, responses=reply(Repeats))
@api_view(["POST"])
def repeats(request: Request, id: int) -> Response:
    """Suggest a label wherever the same words recur in the document."""
    annotator = _annotator(request, id)
    state, given = passage_or_404(annotator.project, id), validated(RepeatSerializer, request.data)
    span = Span(given["start"], given["end"], given["label"])
    return Response(suggest_repeats(state, annotator, span, given.get("label_id")))
