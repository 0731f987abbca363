"""The corpus, streamed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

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
    response = StreamingHttpResponse(_chunks(project, kind), content_type=f"{media}; charset=utf-8")
    name = f"{slugify(project.name, allow_unicode=True) or 'corpus'}.{kind}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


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
