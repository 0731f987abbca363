"""The relations between a document's entities."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, row_id, whole
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.api.submissions import EndField, RelationSerializer
from annotator.queries.access import document_or_404, user_of, viewer_of
from annotator.queries.document_relations import relations_history, relations_view
from annotator.services.document_relations import desk_for, save_relations
from annotator.services.members import annotator_of
from annotator.shapes.document_relations import DocumentHistory, DocumentRelations, DocumentSubmission
from models_ml.content_checks import MAX_RELATIONS
from models_ml.records import ACCEPTED, DRAFT

MOST_TYPES = 2000  # named in one save


class SavedEntityRelationSerializer(RelationSerializer):
    head = EndField(help_text="An entity's id, or the offsets of one of its mentions.")


class DocumentSubmissionSerializer(Shape):
    revision = whole(help_text="Your own revision that you edited; 0 at first.")
    status = s.RegexField(
        rf"^({ACCEPTED}|{DRAFT})\Z",
        default=ACCEPTED,
        error_messages={"invalid": gettext_lazy("Use accepted or draft.")},
    )
    relations = SavedEntityRelationSerializer(  # type: ignore[call-arg]
        many=True, max_length=MAX_RELATIONS, help_text="[] says that there are none."
    )
    relation_ids = s.DictField(
        child=row_id(), required=False, help_text="The id of each type that you looked for, by name. By default, all."
    )
    final = s.BooleanField(default=False, help_text="For reviewers: settle them, whatever others have said.")
    ruling = row_id(required=False, help_text="As you saw it: 409 if someone else has settled them since.")
    if_wanted = s.BooleanField(default=False, help_text="409 if others have finished them, and no more is wanted.")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(ids := data.get("relation_ids"), dict) and len(ids) > MOST_TYPES:
            raise s.ValidationError({"relation_ids": [_("Give at most {most:,}.").format(most=MOST_TYPES)]})
        return super().to_internal_value(data)

    def validate(self, data: dict[str, Any]) -> DocumentSubmission:
        return DocumentSubmission(**data)


@extend_schema(request=DocumentSubmissionSerializer, responses=reply(DocumentRelations))
@api_view(["GET", "PUT"])
def relations(request: Request, id: int) -> Response:
    """Its entities, and the relations between them that you may see. PUT saves yours. The id is a `document_id`."""
    document, user = document_or_404(request, id), user_of(request)
    if request.method == "GET":
        return Response(relations_view(desk_for(document, viewer_of(document.project, user))))
    submission = validated(DocumentSubmissionSerializer, request.data)
    desk = desk_for(document, annotator_of(document.project, user))
    save_relations(desk, submission)
    return Response(relations_view(desk))


@extend_schema(responses=reply(DocumentHistory))
@api_view(["GET"])
def history(request: Request, id: int) -> Response:
    """The revisions of its relations that you may see."""
    document = document_or_404(request, id)
    return Response(relations_history(desk_for(document, viewer_of(document.project, user_of(request)))))
