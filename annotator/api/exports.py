"""Taking the corpus out, as it is now or as a snapshot froze it."""

from collections import Counter
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import override
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, optional_choice, optional_text, whole
from annotator.api.imports import FormatField
from annotator.api.jobs import FILE, STARTS_JOB, started
from annotator.api.replies import download, validated
from annotator.api.schema import reply, shaped
from annotator.models import Snapshot
from annotator.models.projects import MANAGER
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.queries.exports import written
from annotator.queries.snapshots import compare_snapshots, snapshot_records
from annotator.services.activity import log_download
from annotator.services.exports import start_export, stream_export
from annotator.services.snapshots import delete_snapshot, start_snapshot
from annotator.shapes.corpus import Comparison, DataSheet
from annotator.shapes.requests import EXPORT_STATUSES, PARTS, Selection
from models_ml.errors import BynameError
from models_ml.formats.catalogue import NEEDS_WORKER, WRITERS, format_name

_KIND = OpenApiParameter("kind", str, "path", enum=sorted(WRITERS.keys() - NEEDS_WORKER))


class FiltersSerializer(Shape):
    status = optional_choice(
        EXPORT_STATUSES, "Documents with accepted work (the default), with none, all, or the whole ones."
    )
    label = s.ListField(child=s.CharField(), required=False, help_text="Keep only these labels' spans.")  # type: ignore[assignment]
    annotator = optional_text("This person's own layer, in place of the gold.")
    since = s.DateField(required=False, allow_null=True, help_text="Only work saved on this day (UTC) or later.")
    until = s.DateField(required=False, allow_null=True)
    suggestions = s.BooleanField(default=False, help_text="Add the model's spans for unreviewed text, marked as such.")
    entities = s.BooleanField(
        required=False,
        allow_null=True,
        help_text="Give each span its entity, and its entity's concept. By default, only once the register was opened.",
    )
    split = s.RegexField(r"^\d{1,3}([,/]\d{1,3}){1,2}$", required=False, allow_blank=True, help_text="As in 80,10,10.")
    part = optional_choice(PARTS, "One part of the split.")
    seed = whole(required=False, help_text="Of the split.")

    def validate(self, data: dict[str, Any]) -> Any:
        given = {key: value.isoformat() if key in ("since", "until") else value for key, value in data.items() if value}
        if "split" in given:
            given["split"] = [int(share) for share in given["split"].replace("/", ",").split(",")]
            if not any(given["split"]):
                raise s.ValidationError({"split": _("At least one share must be above 0.")})
        if "suggestions" in given:
            given.setdefault("status", "all")
        given["entities"] = data.get("entities")  # false is not the same as unsaid
        return Selection(**given)


class ExportSerializer(FiltersSerializer):
    format = FormatField(list(WRITERS))

    def validate(self, data: dict[str, Any]) -> tuple[str, Selection]:
        return data.pop("format"), super().validate(data)


class SnapshotSerializer(s.ModelSerializer[Snapshot]):
    sheet = shaped(DataSheet)

    class Meta:
        model = Snapshot
        fields = ["id", "name", "sha256", "sheet", "created"]
        read_only_fields = ["sha256"]


def _streamed(kind: str) -> str:
    if (kind := format_name(kind)) not in WRITERS:
        raise Http404(_("There is no such format. Use one of {formats}.").format(formats=", ".join(WRITERS)))
    if kind in NEEDS_WORKER:
        raise BynameError(_("The format {kind} needs a worker: ask for it with POST exports/.").format(kind=kind))
    return kind


@extend_schema(parameters=[_KIND, FiltersSerializer], responses=FILE)
@api_view(["GET"])
def export(request: Request, id: int, kind: str) -> StreamingHttpResponse:
    """Streamed. The activity log counts what the format cannot hold, and says so if there was nothing to write."""
    project = project_or_404(request, id, MANAGER)
    kind, selection = _streamed(kind), validated(FiltersSerializer, request.query_params)
    if selection.is_several_files:
        raise BynameError(_("Name the part to stream, or ask for all of them with POST exports/."))
    chunks = stream_export(project=project, user=user_of(request), format=kind, selection=selection)
    return download(chunks, WRITERS[kind].media, project.name, WRITERS[kind].extension)


@extend_schema(request=ExportSerializer, responses=STARTS_JOB)
@api_view(["POST"])
def exports(request: Request, id: int) -> Response:
    """A job that ends in a file, and reports what the format could not hold."""
    project = project_or_404(request, id, MANAGER)
    format, selection = validated(ExportSerializer, request.data)
    return started(start_export(project=project, author=user_of(request), format=format, selection=selection))


@extend_schema(methods=["GET"], operation_id="snapshots_list", responses=SnapshotSerializer(many=True))
@extend_schema(methods=["POST"], request=SnapshotSerializer, responses=STARTS_JOB)
@api_view(["GET", "POST"])
def snapshots(request: Request, id: int) -> Response:
    project = project_or_404(request, id, MANAGER)
    if request.method == "GET":
        return Response(SnapshotSerializer(project.snapshots.defer("revision_ids", "held_out"), many=True).data)
    return started(
        start_snapshot(project=project, author=user_of(request), **validated(SnapshotSerializer, request.data))
    )


def _snapshot(request: Request, id: int, snapshot_id: int) -> Snapshot:
    return get_object_or_404(project_or_404(request, id, MANAGER).snapshots, pk=snapshot_id)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def snapshot(request: Request, id: int, snapshot_id: int) -> Response:
    """Models that learned from it stay."""
    delete_snapshot(snapshot=_snapshot(request, id, snapshot_id), user=user_of(request))
    return Response(status=204)


@extend_schema(parameters=[_KIND], responses=FILE)
@api_view(["GET"])
def snapshot_export(request: Request, id: int, snapshot_id: int, kind: str) -> StreamingHttpResponse:
    """The same bytes every time. The checksum is that of `jsonl`."""
    snapshot, kind = _snapshot(request, id, snapshot_id), _streamed(kind)
    log_download(snapshot.project, user_of(request), "exported-snapshot", {"name": snapshot.name, "format": kind})
    chunks = (
        default_storage.open(snapshot.file) if kind == "jsonl" else written(snapshot_records(snapshot), kind, Counter())
    )
    return download(chunks, WRITERS[kind].media, snapshot.name, WRITERS[kind].extension)


@extend_schema(responses={(200, "text/markdown"): str})
@api_view(["GET"])
def sheet(request: Request, id: int, snapshot_id: int) -> StreamingHttpResponse:
    """Its data sheet."""
    snapshot = _snapshot(request, id, snapshot_id)
    facts = snapshot.sheet
    context = {
        "snapshot": snapshot,
        "sheet": facts,
        "labels": sorted(facts["labels"].items()),
        "label_guidelines": sorted(facts.get("label_guidelines", {}).items()),
        "relation_types": sorted(facts.get("relation_types", {}).items()),
        "attribute_values": sorted(
            (name, sorted(own.items())) for name, own in facts.get("attribute_values", {}).items()
        ),
        "attribute_agreement": sorted(facts["agreement"].get("attributes", {}).items()),
    }
    with override(settings.LANGUAGE_CODE):  # untranslated: an exported file, which is the same whoever asks
        return download(
            [render_to_string("annotator/sheet.md", context)], "text/markdown", f"{snapshot} data sheet", "md"
        )


@extend_schema(parameters=[PageSerializer], responses=reply(Comparison))
@api_view(["GET"])
def compare(request: Request, id: int, snapshot_id: int, other_id: int) -> Response:
    """What the other snapshot adds to this one, and removes."""
    old, new = _snapshot(request, id, snapshot_id), _snapshot(request, id, other_id)
    return Response(compare_snapshots(old, new, **validated(PageSerializer, request.query_params)))
