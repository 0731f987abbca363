"""A project's glossary."""

import json
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, row_id, whole
from annotator.api.replies import download, validated
from annotator.api.schema import reply, schema_of
from annotator.models import Entry
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import project_or_404
from annotator.queries.glossary import entries_of, entry_json, entry_row
from annotator.services.glossary import update_entry
from annotator.services.glossary_imports import import_glossary
from annotator.shapes.corpus import EntryJson, EntryRow, GlossaryImport
from annotator.shapes.requests import EntryChange
from models_ml.formats.tables.glossary import MAX_FULL_NAME
from models_ml.formats.tables.rows import csv_lines

COLUMNS = ("abbreviation", "full_name", "label", "state", "found", "accepted", "refused")


class GlossaryFilterSerializer(Shape):
    q = s.CharField(required=False, allow_blank=True, help_text="Part of either name, in any letter case.")
    state = s.ChoiceField(Entry.State.values, required=False, allow_blank=True)
    label = s.CharField(required=False, allow_blank=True)  # type: ignore[assignment]
    ambiguous = s.BooleanField(default=False, help_text="Only abbreviations with several meanings.")


class GlossaryPageSerializer(GlossaryFilterSerializer):
    offset = whole(default=0)
    limit = s.IntegerField(min_value=1, max_value=1000, default=100)


class EntrySerializer(Shape):
    full_name = s.CharField(required=False, max_length=MAX_FULL_NAME)
    label = s.CharField(required=False, allow_blank=True, allow_null=True)  # type: ignore[assignment]
    state = s.ChoiceField(Entry.State.values, required=False)
    merge_into = row_id(required=False, help_text="An entry with the same abbreviation.")
    separate = s.BooleanField(default=False, help_text="Undo this entry's merge.")

    def validate_label(self, label: str | None) -> str:
        return label or ""

    def validate(self, data: dict[str, Any]) -> EntryChange:
        return EntryChange(**data)


class GlossaryImportSerializer(Shape):
    file = s.FileField(allow_empty_file=True)
    encoding = s.CharField(required=False, allow_blank=True, max_length=40)


@extend_schema(operation_id="glossary_list", parameters=[GlossaryPageSerializer], responses=reply(list[EntryJson]))
@api_view(["GET"])
def entries(request: Request, id: int) -> Response:
    project = project_or_404(request, id, REVIEWER)
    filters = validated(GlossaryPageSerializer, request.query_params)
    offset, limit = filters.pop("offset"), filters.pop("limit")
    page = entries_of(project, **filters)[offset : offset + limit]
    return Response([entry_json(one, with_examples=False) for one in page])


@extend_schema(request=EntrySerializer, responses=reply(EntryJson))
@api_view(["GET", "PATCH"])
def entry(request: Request, id: int, entry_id: int) -> Response:
    """One entry, with examples. After a correction or a merge, the reply is the entry that now stands for it."""
    project = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER)
    found = get_object_or_404(project.entries, pk=entry_id)
    if request.method == "PATCH":
        found = update_entry(found, validated(EntrySerializer, request.data))
    found = found.merged_into or found
    return Response(entry_json(found, with_examples=True))


@extend_schema(request=GlossaryImportSerializer, responses=reply(GlossaryImport))
@api_view(["POST"])
@parser_classes([MultiPartParser])
def imports(request: Request, id: int) -> Response:
    """A CSV file of abbreviations or terms. Its names are suggested wherever they occur."""
    project = project_or_404(request, id, MANAGER)
    options = validated(GlossaryImportSerializer, request.data)
    file = options.pop("file")
    return Response(import_glossary(project=project, name=file.name, stream=file.file, **options))


@extend_schema(
    parameters=[OpenApiParameter("kind", str, "path", enum=["csv", "json"]), GlossaryFilterSerializer],
    responses={(200, "text/csv"): str, (200, "application/json"): schema_of(list[EntryRow])},
)
@api_view(["GET"])
def export(request: Request, id: int, kind: str) -> StreamingHttpResponse:
    project = project_or_404(request, id, MANAGER)
    rows = map(entry_row, entries_of(project, **validated(GlossaryFilterSerializer, request.query_params)).iterator())
    name = f"{project.name} glossary"  # untranslated: a file's name
    if kind == "csv":
        table = chain([COLUMNS], map(itemgetter(*COLUMNS), rows))
        return download(csv_lines(table), "text/csv", name, kind)
    if kind == "json":
        return download(_array(rows), "application/json", name, kind)
    raise Http404(_("There is no format called {kind}. Use csv or json.").format(kind=kind))


def _array(rows: Iterator[EntryRow]) -> Iterator[str]:
    yield "["
    for index, row in enumerate(rows):
        yield f"{',' if index else ''}\n{json.dumps(row, ensure_ascii=False)}"
    yield "\n]\n"
