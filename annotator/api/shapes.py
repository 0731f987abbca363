"""The shapes of a passage and of the work on it. The rules behind them are in the services."""

from typing import Any

from rest_framework import serializers as s

from annotator.api.fields import Finite, Shape, offsets, whole
from models_ml import records
from models_ml.records import MAX_NAME, ROLES, STATUSES


class SpanSerializer(Shape):
    start = whole()
    end = whole()
    label = s.CharField(allow_null=True, max_length=MAX_NAME, help_text="Null: untyped. Such a span is not stored.")  # type: ignore[assignment]
    role = s.ChoiceField(ROLES, required=False, allow_null=True)
    concept = s.CharField(required=False, allow_null=True, allow_blank=True, max_length=MAX_NAME)

    def validate(self, data: dict[str, Any]) -> records.Span:
        return records.Span(data["start"], data["end"], data["label"], data.get("role"), data.get("concept") or None)


class ShownSpanSerializer(SpanSerializer):
    full_name = s.CharField(required=False)
    source = s.CharField(required=False)  # type: ignore[assignment]
    confidence = s.FloatField(required=False)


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
    final = s.BooleanField(default=False, help_text="For reviewers: settle the passage, whatever others have said.")
    start = whole(required=False, help_text="The passage's, as you saw it: 409 if it has been joined or split since.")
    end = whole(required=False)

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
    file_name = s.CharField(allow_blank=True)
    tokens = s.ListField(child=offsets())
    spans = ShownSpanSerializer(many=True)
    pairs = PairSerializer(many=True)
    mentions = MentionSerializer(many=True)
    suggested = s.BooleanField(help_text="False if the spans and pairs are saved work.")
    model_version = s.IntegerField(allow_null=True)
    uncertainty = s.FloatField(allow_null=True)
    revision = s.IntegerField()
    status = s.ChoiceField(STATUSES, allow_null=True)
    reason = s.CharField(allow_blank=True, help_text="Why it was chosen.")
    open = s.BooleanField(help_text="Whether it is still in the queue.")
    flagged = s.BooleanField()
    held_out = s.BooleanField()
    adjudicates = s.BooleanField(help_text="Whether your save should be `final`, since others have accepted it.")
    opinions = s.ListField(child=s.DictField(), required=False, help_text="In the queue of conflicts.")
    before = NeighbourSerializer(many=True, required=False)
    after = NeighbourSerializer(many=True, required=False)
