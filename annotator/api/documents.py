"""Documents, by the user's own ids."""

from collections import Counter
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, optional_choice, optional_text, whole
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import (
    document_or_404,
    project_or_404,
    user_of,
    viewer_of,
    visible_documents,
)
from annotator.queries.document_list import document_page, totals_of
from annotator.queries.documents import stretch_of
from annotator.queries.exports import exported_records
from annotator.services.erasure import erase_document
from annotator.services.members import assign
from annotator.shapes.corpus import Erased
from annotator.shapes.documents import NOBODY, ORDERS, RELATIONS, STATUSES, DocumentFilter, DocumentPage, DocumentRecord
from annotator.shapes.records import record_json
from annotator.shapes.requests import Selection
from annotator.shapes.review import Passage


class AssignmentSerializer(Shape):
    assignees = s.ListField(child=s.CharField(), help_text="Usernames. With none, it is everyone's.")


class DocumentFilterSerializer(Shape):
    q = optional_text("Its id, or a part of its text, title or file's name.")
    status = optional_choice(STATUSES)
    assignee = optional_text(f"A username, or `{NOBODY}`.")
    label = optional_text("One that its gold spans have. For reviewers.")
    meta = optional_text("key=value, or a key alone.", 500)
    relations = optional_choice(RELATIONS, "Those of the whole document: they want your review, or are in conflict.")
    relation_type = optional_text("With `relations`: only those of this type.")
    order = s.ChoiceField(list(ORDERS), default="oldest")

    def validate(self, data: dict[str, Any]) -> DocumentFilter:
        return DocumentFilter(**data)


class DocumentPageSerializer(PageSerializer):
    totals = s.BooleanField(default=False, help_text="Count all that match.")


class StretchSerializer(Shape):
    start = whole(default=0, help_text="Passages that reach past this offset.")
    end = whole(required=False, help_text="In its place: the last passages before this offset.")
    limit = s.IntegerField(min_value=1, max_value=500, default=60)


@extend_schema(
    operation_id="documents_list",
    parameters=[DocumentFilterSerializer, DocumentPageSerializer],
    responses=reply(DocumentPage),
)
@api_view(["GET"])
def documents(request: Request, id: int) -> Response:
    project, wanted = project_or_404(request, id), validated(DocumentFilterSerializer, request.query_params)
    paging = validated(DocumentPageSerializer, request.query_params)
    page = document_page(project, wanted, paging["after"], paging["limit"])
    if paging["totals"]:
        page["totals"] = totals_of(project, wanted)
    return Response(page)


@extend_schema(methods=["GET", "PATCH"], request=AssignmentSerializer, responses=reply(DocumentRecord))
@extend_schema(methods=["DELETE"], responses=reply(Erased))
@api_view(["GET", "PATCH", "DELETE"])
def document(request: Request, id: int, key: str) -> Response:
    """Its record, with the gold labels. DELETE erases it for good, and lists the models and backups that it touched."""
    project = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER)
    found = get_object_or_404(visible_documents(project), key=key.replace("\x00", "\ufffd"))
    if request.method == "DELETE":
        return Response(erase_document(document=found, user=user_of(request)))
    if request.method == "PATCH":
        usernames = validated(AssignmentSerializer, request.data)["assignees"]
        assign(document=found, usernames=usernames, by=user_of(request))
    record = next(exported_records(project, Selection("all", document=found.key), Counter()))
    assignees = [user.username for user in found.assignees.all()]
    return Response(DocumentRecord(**record_json(record), document_id=found.pk, assignees=assignees))


@extend_schema(operation_id="documents_passages_list", parameters=[StretchSerializer], responses=reply(list[Passage]))
@api_view(["GET"])
def passages(request: Request, id: int) -> Response:
    """A stretch of passages in reading order. The id is a `document_id`."""
    found = document_or_404(request, id)
    viewer = viewer_of(found.project, user_of(request))
    return Response(stretch_of(found, viewer, **validated(StretchSerializer, request.query_params)))
