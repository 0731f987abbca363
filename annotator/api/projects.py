"""Projects, their labels and their models."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.replies import validated
from annotator.api.serializers import LabelSerializer, ModelVersionSerializer, ProjectSerializer
from annotator.queries.access import project_or_404, projects_of, user_of
from annotator.services.projects import add_label, create_project, update_label, update_project


@extend_schema(methods=["GET"], operation_id="projects_list", responses=ProjectSerializer(many=True))
@extend_schema(methods=["POST"], request=ProjectSerializer, responses={201: ProjectSerializer})
@api_view(["GET", "POST"])
def projects(request: Request) -> Response:
    """Your projects."""
    if request.method == "GET":
        return Response(ProjectSerializer(projects_of(request).prefetch_related("labels"), many=True).data)
    created = create_project(owner=user_of(request), **validated(ProjectSerializer, request.data))
    return Response(ProjectSerializer(created).data, 201)


@extend_schema(request=ProjectSerializer, responses=ProjectSerializer)
@api_view(["GET", "PATCH"])
def project(request: Request, id: int) -> Response:
    found = project_or_404(request, id)
    if request.method == "PATCH":
        changes = validated(ProjectSerializer, request.data, partial=True)
        with transaction.atomic():
            for name in changes.pop("labels", []):
                if not found.labels.filter(name=name).exists():
                    add_label(project=found, name=name)
            update_project(project=found, **changes)
    return Response(ProjectSerializer(found).data)


@extend_schema(methods=["GET"], responses=LabelSerializer(many=True))
@extend_schema(methods=["POST"], request=LabelSerializer, responses={201: LabelSerializer})
@api_view(["GET", "POST"])
def labels(request: Request, id: int) -> Response:
    """A new label is unknown, not absent, in the passages that were accepted before it."""
    found = project_or_404(request, id)
    if request.method == "GET":
        return Response(LabelSerializer(found.labels.all(), many=True).data)
    return Response(LabelSerializer(add_label(project=found, **validated(LabelSerializer, request.data))).data, 201)


@extend_schema(request=LabelSerializer, responses=LabelSerializer)
@api_view(["PATCH"])
def label(request: Request, id: int, label_id: int) -> Response:
    found = get_object_or_404(project_or_404(request, id).labels, pk=label_id)
    changed = update_label(label=found, **validated(LabelSerializer, request.data, partial=True))
    return Response(LabelSerializer(changed).data)


@extend_schema(responses=ModelVersionSerializer(many=True))
@api_view(["GET"])
def models(request: Request, id: int) -> Response:
    """Model versions, newest first, with their scores on held-out documents."""
    versions = project_or_404(request, id).model_versions.defer("revision_ids")
    return Response(ModelVersionSerializer(versions, many=True).data)
