"""Routes that start, show and cancel background work."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.replies import validated
from annotator.api.serializers import ImportSerializer, JobSerializer, TrainingSerializer
from annotator.queries.access import job_or_404, project_or_404, user_of
from annotator.services import jobs
from annotator.services.imports import start_import
from annotator.services.trainings import start_training


@extend_schema(request=ImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def imports(request: Request, id: int) -> Response:
    """Import files. Good records are kept; the job's report gives each bad one's file, line and cause."""
    project = project_or_404(request, id)
    options = validated(ImportSerializer, request.data)
    started = start_import(project=project, author=user_of(request), files=options.pop("file"), **options)
    return Response(JobSerializer(started).data, 202)


@extend_schema(request=TrainingSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def trainings(request: Request, id: int) -> Response:
    """Train a model. When the job is done, its predictions are in the queue."""
    project = project_or_404(request, id)
    started = start_training(project=project, author=user_of(request), **validated(TrainingSerializer, request.data))
    return Response(JobSerializer(started).data, 202)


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
