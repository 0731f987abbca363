"""Projects and their labels."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Finite, Shape, row_id
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models import Label, Project
from annotator.models.projects import MANAGER, ORDER_FOR_GOAL
from annotator.queries import overview
from annotator.queries.access import (
    any_project_or_404,
    project_or_404,
    projects_of,
    require,
    user_of,
)
from annotator.services.erasure import erase_project
from annotator.services.labels import add_label, delete_label, edit_label, merge_labels
from annotator.services.projects import create_project, update_project
from annotator.services.removal import delete_project, restore_project
from annotator.shapes.corpus import Erased, Merged
from annotator.shapes.requests import LabelFields
from annotator.shapes.team import Progress
from models_ml.records import MAX_NAME

SETTINGS = (
    *("name", "language", "guidelines", "generic_entities"),
    *("auto_train", "strategy", "order", "holdout", "blind_holdout"),
    *("annotators_per_passage", "overlap_share", "unassisted_share"),
)


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class LabelNames(s.ListField):
    child = s.CharField(max_length=MAX_NAME)

    def to_representation(self, labels: Any) -> list[Any]:
        return [label.name for label in labels.all()]


class ProjectSerializer(s.ModelSerializer[Project]):
    labels = LabelNames(required=False, help_text="In a PATCH, names that are new are added; none is removed.")
    role = s.CharField(read_only=True, help_text="Yours.")
    goal = s.ChoiceField(
        list(ORDER_FOR_GOAL), required=False, help_text="It sets `order`: `passages` for a model, else `documents`."
    )
    holdout = Finite(min_value=0, max_value=0.9, required=False)
    overlap_share = Finite(min_value=0, max_value=1, required=False)
    unassisted_share = Finite(min_value=0, max_value=1, required=False)
    # With no default here, a form that leaves these out would turn them off.
    auto_train = s.BooleanField(default=True)
    blind_holdout = s.BooleanField(default=True)

    class Meta:
        model = Project
        fields = ["id", "labels", *SETTINGS, "goal", "role", "created"]


def _with_goal_as_order(settings: Any, present_order: str = "") -> Any:
    """A client may send back all that it read, with one of the two changed. Then that one counts."""
    if goal := settings.pop("goal", None):
        order = ORDER_FOR_GOAL[goal]
        if not present_order and settings.get("order", order) != order:
            raise s.ValidationError({"goal": _("This goal goes with another order. Give only one of the two.")})
        if order != present_order:
            settings["order"] = order
    return settings


class LabelSerializer(s.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = ["id", "name", "colour", "key"]
        extra_kwargs = {"colour": {"required": False}}

    def validate(self, data: dict[str, Any]) -> LabelFields:
        return LabelFields(**data)


class MergeSerializer(Shape):
    into = row_id(help_text="A label's id.")


class ErasureSerializer(Shape):
    confirm = s.CharField(help_text="The project's name.")


@extend_schema(methods=["GET"], operation_id="projects_list", responses=ProjectSerializer(many=True))
@extend_schema(methods=["POST"], request=ProjectSerializer, responses={201: ProjectSerializer})
@api_view(["GET", "POST"])
def projects(request: Request) -> Response:
    """Your projects."""
    if request.method == "GET":
        return Response(ProjectSerializer(projects_of(request).prefetch_related("labels"), many=True).data)
    settings = _with_goal_as_order(validated(ProjectSerializer, request.data))
    created = create_project(owner=user_of(request), labels=settings.pop("labels", ()), settings=settings)
    return Response(ProjectSerializer(created).data, 201)


@extend_schema(request=ProjectSerializer, responses=ProjectSerializer)
@extend_schema(methods=["DELETE"], responses={204: None}, description="It can be restored for 30 days.")
@api_view(["GET", "PATCH", "DELETE"])
def project(request: Request, id: int) -> Response:
    found = project_or_404(request, id)
    if request.method == "DELETE":
        delete_project(project=require(found, MANAGER), user=user_of(request))
        return Response(status=204)
    if request.method == "PATCH":
        require(found, MANAGER)
        settings = _with_goal_as_order(validated(ProjectSerializer, request.data, partial=True), found.order)
        update_project(project=found, labels=settings.pop("labels", ()), settings=settings)
    return Response(ProjectSerializer(found).data)


@extend_schema(request=None, responses=ProjectSerializer)
@api_view(["POST"])
def restore(request: Request, id: int) -> Response:
    restore_project(project=(found := any_project_or_404(request, id)), user=user_of(request))
    return Response(ProjectSerializer(found).data)


@extend_schema(request=ErasureSerializer, responses=reply(Erased))
@api_view(["POST"])
def erase(request: Request, id: int) -> Response:
    """Erase it for good. The reply lists the models and snapshots that went, and the backups that still hold it."""
    found = any_project_or_404(request, id)
    return Response(erase_project(project=found, **validated(ErasureSerializer, request.data)))


@extend_schema(responses=reply(Progress))
@api_view(["GET"])
def progress(request: Request, id: int) -> Response:
    """Totals, spans by label, speed, the learning curve, and the gain to expect from another hour."""
    return Response(overview.progress(project_or_404(request, id)))


@extend_schema(methods=["GET"], responses=LabelSerializer(many=True))
@extend_schema(methods=["POST"], request=LabelSerializer, responses={201: LabelSerializer})
@api_view(["GET", "POST"])
def labels(request: Request, id: int) -> Response:
    """A new label is unknown, not absent, in the passages that were accepted before it."""
    found = project_or_404(request, id)
    if request.method == "GET":
        return Response(LabelSerializer(found.labels.all(), many=True).data)
    added = add_label(require(found, MANAGER), validated(LabelSerializer, request.data))
    return Response(LabelSerializer(added).data, 201)


@extend_schema(request=LabelSerializer, responses=LabelSerializer)
@extend_schema(methods=["DELETE"], responses={204: None}, description="Only a label that no current work uses.")
@api_view(["PATCH", "DELETE"])
def label(request: Request, id: int, label_id: int) -> Response:
    found = get_object_or_404(project_or_404(request, id, MANAGER).labels, pk=label_id)
    if request.method == "DELETE":
        delete_label(found, user_of(request))
        return Response(status=204)
    changed = edit_label(found, user_of(request), validated(LabelSerializer, request.data, partial=True))
    return Response(LabelSerializer(changed).data)


@extend_schema(request=MergeSerializer, responses=reply(Merged))
@api_view(["POST"])
def merge(request: Request, id: int, label_id: int) -> Response:
    """A passage that was reviewed for either label counts as reviewed for the merged one."""
    own = project_or_404(request, id, MANAGER).labels
    found = get_object_or_404(own, pk=label_id)
    into = get_object_or_404(own, pk=validated(MergeSerializer, request.data)["into"])
    return Response(merge_labels(found, into, user_of(request)))
