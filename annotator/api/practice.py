"""Practice on the examples: a manager sets it, and a member answers its questions."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.examples import LabellingSerializer
from annotator.api.fields import Shape, row_id
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.practice import askable, marked, own_practice, practice_json, practices_in, questions_of
from annotator.services.practice import answer, set_practice, set_practice_first, waive_practice
from annotator.shapes.guidelines import Labelling, Marked, OwnPractice, PracticeJson, Practices


class AttemptSerializer(LabellingSerializer):
    question = row_id(help_text="Its id.")

    def validate(self, data: dict[str, Any]) -> tuple[int, Labelling]:
        return data.pop("question"), super().validate(data)


class NewPracticeSerializer(Shape):
    username = s.CharField(max_length=150)


class PracticeRuleSerializer(Shape):
    practice_first = s.BooleanField(help_text="Whether each annotator who joins from now on is set a practice.")


@extend_schema(methods=["GET"], operation_id="projects_practices_list", responses=reply(Practices))
@extend_schema(methods=["PATCH"], request=PracticeRuleSerializer, responses=reply(Practices))
@extend_schema(methods=["POST"], request=NewPracticeSerializer, responses=reply(PracticeJson, 201))
@api_view(["GET", "PATCH", "POST"])
def practices(request: Request, id: int) -> Response:
    """Every member's, oldest first. While someone has one due, `next` gives them 409."""
    project = project_or_404(request, id, MANAGER)
    if request.method == "POST":
        practice = set_practice(project=project, by=user_of(request), **validated(NewPracticeSerializer, request.data))
        return Response(practice_json(practice, askable(project)), 201)
    if request.method == "PATCH":
        set_practice_first(project=project, is_wanted=validated(PracticeRuleSerializer, request.data)["practice_first"])
    examples = askable(project)
    listed = [practice_json(practice, examples) for practice in practices_in(project)]
    return Response(Practices(practice_first=project.practice_first, results=listed))


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def waiver(request: Request, id: int, practice_id: int) -> Response:
    """Waive the rest of it. What was answered keeps its score."""
    project = project_or_404(request, id, MANAGER)
    practice = get_object_or_404(practices_in(project), pk=practice_id)
    waive_practice(project=project, by=user_of(request), practice=practice)
    return Response(status=204)


@extend_schema(responses=reply(OwnPractice))
@api_view(["GET"])
def own(request: Request, id: int) -> Response:
    return Response(own_practice(project_or_404(request, id), user_of(request)))


@extend_schema(request=AttemptSerializer, responses=reply(Marked))
@api_view(["POST"])
def attempt(request: Request, id: int) -> Response:
    """Answer a question of your own practice. The first attempt counts, and any other gets the same reply."""
    project = project_or_404(request, id)
    question_id, labelling = validated(AttemptSerializer, request.data)
    question = get_object_or_404(questions_of(project, user_of(request)), pk=question_id)
    answer(project=project, question=question, labelling=labelling)
    return Response(marked(project, question))
