"""Verdicts on single spans, and the lines of one entity that wait for them."""

from typing import Any, get_args

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, row_id, whole
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import REVIEWER
from annotator.queries.access import project_of_passage, project_or_404, user_of, viewer_of
from annotator.queries.lines import lines_of, waiting_entities
from annotator.queries.register import entity_or_404
from annotator.queries.review import passage_or_404
from annotator.queries.verdicts import given_by, verdicts_on
from annotator.services.members import annotator_of
from annotator.services.register import AT_A_GLANCE, catch_up
from annotator.services.verdicts import MOST_VERDICTS, give_verdicts
from annotator.shapes.verdicts import (
    Kind,
    Named,
    NewVerdict,
    Outcome,
    PastVerdict,
    PastVerdicts,
    Screen,
    WaitingEntities,
)
from models_ml.records import MAX_NAME


class VerdictSerializer(Shape):
    document_id = row_id()
    start = whole()
    end = whole()
    verdict = s.ChoiceField(get_args(Kind), help_text="To reject is to say that no span has just these borders.")
    label = s.CharField(required=False, max_length=MAX_NAME, help_text="Of an accepted span.")  # type: ignore[assignment]
    label_id = row_id(required=False, help_text="What that name meant to you, if the label may have been renamed.")
    replaces = row_id(default=0, help_text="The id of the verdict that you saw there, if any.")
    restores = row_id(default=0, help_text="With `withdrawn`: the id of an earlier verdict there, to stand again.")

    def validate(self, data: dict[str, Any]) -> NewVerdict:
        if data["start"] >= data["end"]:
            raise s.ValidationError({"end": _("It must be after the start.")})
        if data["verdict"] == "accepted" and "label" not in data:
            raise s.ValidationError({"label": _("Give the label that it is accepted with.")})
        return NewVerdict(**data)


class VerdictsSerializer(Shape):
    verdicts = VerdictSerializer(many=True, max_length=MOST_VERDICTS)  # type: ignore[call-arg]


class WaitingSerializer(Shape):
    limit = s.IntegerField(min_value=1, max_value=500, default=20)


@extend_schema(parameters=[WaitingSerializer], responses=reply(WaitingEntities))
@api_view(["GET"])
def waiting(request: Request, id: int) -> Response:
    """The entities with suggested mentions that wait for a verdict, by their expected errors for each line."""
    project, limit = project_or_404(request, id, REVIEWER), validated(WaitingSerializer, request.query_params)["limit"]
    is_current = catch_up(project, AT_A_GLANCE).is_current
    return Response(WaitingEntities(results=waiting_entities(project, limit), current=is_current))


@extend_schema(responses=reply(Screen))
@api_view(["GET"])
def lines(request: Request, id: int, entity_id: int) -> Response:
    """A screen of the entity's mentions that wait for a verdict, the least certain first."""
    project = project_or_404(request, id, REVIEWER)
    is_current = catch_up(project, AT_A_GLANCE).is_current
    entity = entity_or_404(project, entity_id)
    found, left = lines_of(project, entity)
    return Response(Screen(entity=Named(id=entity.pk, name=entity.name), lines=found, left=left, current=is_current))


@extend_schema(methods=["GET"], parameters=[PageSerializer], responses=reply(PastVerdicts))
@extend_schema(methods=["POST"], request=VerdictsSerializer, responses=reply(list[Outcome]))
@api_view(["GET", "POST"])
def verdicts(request: Request, id: int) -> Response:
    """Your verdicts, newest first; or give some, each of which is stored or refused by itself."""
    project, user = project_or_404(request, id, REVIEWER), user_of(request)
    if request.method == "POST":
        wanted = validated(VerdictsSerializer, request.data)["verdicts"]
        return Response(give_verdicts(annotator_of(project, user), wanted))
    page = validated(PageSerializer, request.query_params)
    return Response(given_by(viewer_of(project, user), page["after"], page["limit"]))


@extend_schema(responses=reply(list[PastVerdict]))
@api_view(["GET"])
def of_passage(request: Request, id: int) -> Response:
    """The verdicts on its single spans that you may see, newest first."""
    viewer = viewer_of(project_of_passage(request, id), user_of(request))
    return Response(verdicts_on(passage_or_404(viewer.project, id), viewer))
