"""Showing, cancelling and fetching the result of background work."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.schema import shaped
from annotator.models import Job
from annotator.models.projects import MANAGER
from annotator.queries.access import (
    job_or_404,
    project_or_404,
)
from annotator.services import jobs
from annotator.shapes.reports import Report


class JobSerializer(s.ModelSerializer[Job]):
    report = shaped(Report)
    file = s.SerializerMethodField(help_text="Where to fetch what it made: an export, or an import's rejected records.")

    class Meta:
        model = Job
        fields = [
            "id",
            "project",
            "kind",
            "state",
            "progress",
            "step",
            "report",
            "error",
            "file",
            "created",
            "finished",
        ]
        read_only_fields = fields

    def get_file(self, job: Job) -> str | None:
        return f"/api/v1/jobs/{job.pk}/file/" if job.file else None


STARTS_JOB = {202: JobSerializer}
# A file in some other tool's format. Of those, only Label Studio's is one JSON value.
_TASK = {"type": "object", "properties": {"data": {"type": "object", "additionalProperties": {}}}, "required": ["data"]}
FILE = {(200, "application/json"): {"type": "array", "items": _TASK}, (200, "*/*"): bytes}


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


@extend_schema(responses=JobSerializer(many=True))
@api_view(["GET"])
def recent(request: Request, id: int) -> Response:
    """The project's last hundred jobs."""
    listed = project_or_404(request, id, MANAGER).jobs.exclude(kind=Job.Kind.TRIAL)
    return Response(JobSerializer(listed[:100], many=True).data)


@extend_schema(responses=JobSerializer)
@api_view(["GET"])
def job(request: Request, id: int) -> Response:
    return Response(JobSerializer(job_or_404(request, id)).data)


@extend_schema(request=None, responses=JobSerializer)
@api_view(["POST"])
def cancel(request: Request, id: int) -> Response:
    """Stop a job. One that has ended stays as it is."""
    found = job_or_404(request, id)
    jobs.cancel(job=found)
    return Response(JobSerializer(found).data)


@extend_schema(responses=FILE)
@api_view(["GET"])
def file(request: Request, id: int) -> FileResponse:
    """It is kept for a week."""
    found = job_or_404(request, id)
    if not found.file:
        raise Http404(_("This job has no file."))
    name = found.options.get("name", "rejected.jsonl")
    return FileResponse(default_storage.open(found.file), as_attachment=True, filename=name)
