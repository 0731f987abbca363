"""The shapes of requests and replies. The rules behind them are in the services."""

import math
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from annotator.models import Job, Label, ModelVersion, Project
from annotator.services.imports import TREAT_AS
from models_ml import records
from models_ml.formats.files import READERS
from models_ml.records import MAX_NAME, ROLES, STATUSES
from models_ml.settings import MODELS

Shape = s.Serializer[Any]


def whole(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=2**31 - 1, **options)


def row_id(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=2**63 - 1, **options)


def offsets(**options: Any) -> s.ListField:
    return s.ListField(child=whole(), min_length=2, max_length=2, **options)


class Finite(s.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(value := super().to_internal_value(data)):
            self.fail("invalid")
        return value


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class LabelNames(s.ListField):
    child = s.CharField(max_length=MAX_NAME)

    def to_representation(self, labels: Any) -> list[Any]:
        return [label.name for label in labels.all()]


class ProjectSerializer(s.ModelSerializer[Project]):
    labels = LabelNames(required=False, help_text="In a PATCH, names that are new are added; none is removed.")
    holdout = Finite(min_value=0, max_value=0.9, required=False)

    class Meta:
        model = Project
        fields = ["id", "name", "labels", "language", "holdout", "generic_entities", "guidelines", "created"]


class LabelSerializer(s.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = ["id", "name", "colour", "key"]
        extra_kwargs = {"colour": {"required": False}}


class JobSerializer(s.ModelSerializer[Job]):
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
            "created",
            "finished",
        ]
        read_only_fields = fields


class ModelVersionSerializer(s.ModelSerializer[ModelVersion]):
    class Meta:
        model = ModelVersion
        fields = ["id", "number", "settings", "encoder_revision", "report", "scores", "created"]


class ImportSerializer(Shape):
    file = s.ListField(child=s.FileField(allow_empty_file=True), min_length=1, help_text="One or several.")
    format = s.ChoiceField(list(READERS), required=False, allow_blank=True)
    encoding = s.CharField(required=False, allow_blank=True, max_length=40)
    treat_as = s.ChoiceField(TREAT_AS, default=TREAT_AS[0])


class TrainingSerializer(Shape):
    model = s.ChoiceField(MODELS, required=False)
    encoder = s.CharField(required=False, max_length=500, help_text="none; or, for administrators, a name or folder.")
    wide = s.BooleanField(default=True)
    epochs = s.IntegerField(min_value=1, max_value=1000, required=False)
    seed = whole(required=False)


class NextSerializer(Shape):
    exclude = s.ListField(child=row_id(), required=False, max_length=500)
    fresh = s.BooleanField(default=False, help_text="First give back your leases that are not in `exclude`.")
    skipped = s.BooleanField(default=False, help_text="Go through the passages that you skipped.")


class SpanSerializer(Shape):
    start = whole()
    end = whole()
    label = s.CharField(allow_null=True, max_length=MAX_NAME, help_text="Null: untyped. Such a span is not stored.")  # type: ignore[assignment]
    role = s.ChoiceField(ROLES, required=False, allow_null=True)
    concept = s.CharField(required=False, allow_null=True, allow_blank=True, max_length=MAX_NAME)
    full_name = s.CharField(read_only=True, allow_null=True)
    source = s.CharField(read_only=True)  # type: ignore[assignment]
    confidence = s.FloatField(read_only=True, allow_null=True)

    def validate(self, data: dict[str, Any]) -> records.Span:
        return records.Span(data["start"], data["end"], data["label"], data.get("role"), data.get("concept") or None)


class PairSerializer(Shape):
    full = offsets()
    abbreviation = offsets()

    def validate(self, data: dict[str, Any]) -> records.Pair:
        return records.Pair(tuple(data["full"]), tuple(data["abbreviation"]))


class AnnotationSerializer(Shape):
    revision = whole(help_text="Your own revision that you edited; 0 at first.")
    status = s.ChoiceField(STATUSES)
    spans = SpanSerializer(many=True, required=False)
    pairs = PairSerializer(many=True, required=False, help_text="Leave it out to say nothing about pairs.")
    seconds = Finite(min_value=0, required=False)
    reviewed_for = s.ListField(child=s.CharField(), required=False, help_text="Label names; by default, all.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if data["status"] == records.ACCEPTED and "spans" not in data:
            raise s.ValidationError({"spans": "Give the spans, or [] to say that there are none."})
        return {"spans": [], "pairs": None, **data}


class SavedSerializer(Shape):
    revision = s.IntegerField(source="number")
    status = s.ChoiceField(STATUSES)


class NeighbourSerializer(Shape):
    id = s.IntegerField()
    start = s.IntegerField()
    end = s.IntegerField()
    text = s.CharField()


class MentionSerializer(Shape):
    start = s.IntegerField()
    end = s.IntegerField()
    role = s.ChoiceField(ROLES)
    full = offsets(allow_null=True, help_text="Where its full name is defined; null if it comes from the glossary.")
    full_name = s.CharField()
    entity = s.BooleanField(help_text="False for a generic term, if the project does not label those.")


class PassageSerializer(NeighbourSerializer):
    """For the schema alone: `queries.review` builds these replies."""

    document = s.JSONField(help_text="The record's id.")
    document_id = s.IntegerField()
    file_name = s.CharField()
    tokens = s.ListField(child=offsets())
    spans = SpanSerializer(many=True)
    pairs = PairSerializer(many=True)
    mentions = MentionSerializer(many=True)
    suggested = s.BooleanField(help_text="False if the spans and pairs are saved work.")
    model_version = s.IntegerField(allow_null=True)
    uncertainty = s.FloatField(allow_null=True)
    revision = s.IntegerField()
    status = s.ChoiceField(STATUSES, allow_null=True)
    before = NeighbourSerializer(many=True)
    after = NeighbourSerializer(many=True)
