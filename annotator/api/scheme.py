"""A project's relation types and attributes."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, row_id
from annotator.api.replies import validated
from annotator.api.schema import reply, schema_of
from annotator.models import Project
from annotator.models.projects import MANAGER, Declaration
from annotator.queries.access import project_or_404, require, user_of
from annotator.services.labels import MAX_LABELS
from annotator.services.scheme import InUse, add_declaration, delete_declaration, edit_declaration
from annotator.shapes.scheme import AttributeJson, DeclarationFields, RelationTypeJson
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError
from models_ml.records import MAX_NAME

_NAME = s.CharField(max_length=MAX_NAME)


@extend_schema_field(schema_of(str | bool))
class ValueField(s.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        return data if isinstance(data, bool) else _NAME.run_validation(data)


def _label_ids(help_text: str) -> s.ListField:
    return s.ListField(child=row_id(), required=False, max_length=MAX_LABELS, help_text=help_text)


class _DeclarationSerializer(Shape):
    name = s.CharField(max_length=MAX_NAME)
    key = s.CharField(required=False, allow_blank=True, max_length=1, help_text="By default, the next free digit.")

    def validate(self, data: dict[str, Any]) -> DeclarationFields:
        return DeclarationFields(**data)


class RelationTypeSerializer(_DeclarationSerializer):
    directed = s.BooleanField(default=True)
    of_document = s.BooleanField(default=False, help_text="It joins two entities for a whole document.")
    heads = _label_ids("The ids of the labels allowed at its head. With none, any is.")
    tails = _label_ids("Likewise at its tail.")


class AttributeSerializer(_DeclarationSerializer):
    labels = _label_ids("The ids of the labels whose spans have it. With none, all do.")
    choices = s.ListField(child=s.CharField(max_length=MAX_NAME), required=False, help_text="With none, it is a flag.")
    default = ValueField(required=False, help_text="By default, the first choice, or false.")
    renamed_choices = s.DictField(
        child=s.CharField(max_length=MAX_NAME),
        required=False,
        help_text="From old names to new. Work that has such a choice has it under its new name.",
    )


class DeletionSerializer(Shape):
    even_if_used = s.BooleanField(default=False, help_text="Work then keeps it unseen, until the deletion is undone.")


_SERIALIZERS = {Declaration.Kind.RELATION: RelationTypeSerializer, Declaration.Kind.ATTRIBUTE: AttributeSerializer}


def _listed(project: Project, kind: Declaration.Kind) -> list[RelationTypeJson] | list[AttributeJson]:
    declared = vocabulary_now(project.pk).declared
    return declared.types_json() if kind == Declaration.Kind.RELATION else declared.attributes_json()


def _shown(project: Project, kind: Declaration.Kind, pk: int) -> RelationTypeJson | AttributeJson | None:
    return next((one for one in _listed(project, kind) if one["id"] == pk), None)


def _all(request: Request, id: int, kind: Declaration.Kind) -> Response:
    project = project_or_404(request, id)
    if request.method == "GET":
        return Response(_listed(project, kind))
    require(project, MANAGER)
    added = add_declaration(project, user_of(request), kind, validated(_SERIALIZERS[kind], request.data))
    return Response(_shown(project, kind, added.pk), 201)


def _one(request: Request, id: int, kind: Declaration.Kind, pk: int) -> Response:
    project = project_or_404(request, id, MANAGER)
    declaration = get_object_or_404(project.declarations, kind=kind, pk=pk)
    if request.method == "PATCH":
        edit_declaration(declaration, user_of(request), validated(_SERIALIZERS[kind], request.data, partial=True))
        return Response(_shown(project, kind, pk))
    try:
        delete_declaration(declaration, user_of(request), **validated(DeletionSerializer, request.query_params))
    except InUse as error:
        raise BynameError(
            _("{error} To delete it all the same, which can be undone, add ?even_if_used=true.").format(error=error)
        ) from None
    return Response(status=204)


@extend_schema(methods=["GET"], responses=reply(list[RelationTypeJson]))
@extend_schema(methods=["POST"], request=RelationTypeSerializer, responses=reply(RelationTypeJson, 201))
@api_view(["GET", "POST"])
def relation_types(request: Request, id: int) -> Response:
    """A new relation type is unknown, not absent, in the passages that were accepted before it."""
    return _all(request, id, Declaration.Kind.RELATION)


@extend_schema(methods=["PATCH"], request=RelationTypeSerializer, responses=reply(RelationTypeJson))
@extend_schema(methods=["DELETE"], parameters=[DeletionSerializer], responses={204: None})
@api_view(["PATCH", "DELETE"])
def relation_type(request: Request, id: int, type_id: int) -> Response:
    """Relations that it no longer allows stay as they are. While in use, it can lose its direction, but get none."""
    return _one(request, id, Declaration.Kind.RELATION, type_id)


@extend_schema(methods=["GET"], responses=reply(list[AttributeJson]))
@extend_schema(methods=["POST"], request=AttributeSerializer, responses=reply(AttributeJson, 201))
@api_view(["GET", "POST"])
def attributes(request: Request, id: int) -> Response:
    """A new attribute is unknown in the passages that were accepted before it: they do not get its default."""
    return _all(request, id, Declaration.Kind.ATTRIBUTE)


@extend_schema(methods=["PATCH"], request=AttributeSerializer, responses=reply(AttributeJson))
@extend_schema(methods=["DELETE"], parameters=[DeletionSerializer], responses={204: None})
@api_view(["PATCH", "DELETE"])
def attribute(request: Request, id: int, attribute_id: int) -> Response:
    """Work keeps its values. A choice that is in use can be renamed, but not removed."""
    return _one(request, id, Declaration.Kind.ATTRIBUTE, attribute_id)
