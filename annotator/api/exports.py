"""The corpus, streamed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.http import Http404, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from annotator.api.replies import download
from annotator.models import Project
from annotator.queries.access import project_or_404
from annotator.queries.corpus import exported_records
from models_ml.formats.files import WRITERS

CHUNK = 1 << 16  # characters in one write to the client


@extend_schema(
    parameters=[OpenApiParameter("kind", str, "path", enum=list(WRITERS))],
    responses={(200, "text/plain"): str},
)
@api_view(["GET"])
def export(request: Request, id: int, kind: str) -> StreamingHttpResponse:
    """Every document that has accepted work, with that work alone."""
    project = project_or_404(request, id)
    if kind not in WRITERS:
        raise Http404(f"There is no format called {kind}. Use one of {', '.join(WRITERS)}.")
    media = "application/x-ndjson" if kind == "jsonl" else "text/plain"
    return download(_chunks(project, kind), media, project.name, kind)


def _chunks(project: Project, format: str) -> Iterator[str]:
    records = exported_records(project)
    if format == "jsonl":  # sentences are the user's data only where they came with tokens
        records = (record if record.tokens else replace(record, sentences=None) for record in records)
    pending, size = [], 0
    for text in WRITERS[format](records, Counter()):
        pending.append(text)
        if (size := size + len(text)) > CHUNK:
            yield "".join(pending)
            pending, size = [], 0
    yield "".join(pending)
