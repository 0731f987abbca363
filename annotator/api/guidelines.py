"""The guidelines of a project, and of its labels, relation types and attributes."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.guidelines import guideline_json, guidelines_of, subject_or_404
from annotator.services.guidelines import write_guidelines
from annotator.shapes.guidelines import GuidelineJson


class WritingSerializer(Shape):
    text = s.CharField(allow_blank=True, trim_whitespace=False, help_text="Markdown.")
    version = s.CharField(default=None, help_text="Of the text that you edited: 409 if someone has changed it since.")


@extend_schema(operation_id="projects_guidelines_list", responses=reply(list[GuidelineJson]))
@api_view(["GET"])
def guidelines(request: Request, id: int) -> Response:
    """The project's, then each label's, relation type's and attribute's, even if they are empty."""
    return Response(guidelines_of(project_or_404(request, id)))


@extend_schema(request=WritingSerializer, responses=reply(GuidelineJson))
@api_view(["PUT"])
def guideline(request: Request, id: int, kind: str, subject_id: int = 0) -> Response:
    """Replace these guidelines. A 409 has the present `text` and `version`."""
    project = project_or_404(request, id, MANAGER)
    subject = subject_or_404(project, kind, subject_id)
    write_guidelines(
        project=project, subject=subject, user=user_of(request), **validated(WritingSerializer, request.data)
    )
    return Response(guideline_json(subject, project))
