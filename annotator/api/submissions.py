"""The form of a save. The rules behind it are in `services.annotations`."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from annotator.api.fields import Finite, Shape, offsets, row_id, whole
from annotator.api.schema import schema_of
from annotator.services.labels import MAX_LABELS
from annotator.services.scheme_rules import MAX_DECLARATIONS
from annotator.shapes.records import Offsets
from annotator.shapes.requests import Submission
from annotator.shapes.scheme import Allowed
from models_ml import records
from models_ml.content_checks import MAX_ATTRIBUTES, MAX_RELATIONS, MAX_SPANS
from models_ml.records import MAX_NAME, ROLES, STATUSES

_NAME, _OFFSETS = s.CharField(max_length=MAX_NAME), offsets()


@extend_schema_field(schema_of(dict[str, str | bool]))
class AttributesField(s.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise s.ValidationError(_("Give an object, with a choice, true or false for each name."))
        checked = {
            _NAME.run_validation(name): value if isinstance(value, bool) else _NAME.run_validation(value)
            for name, value in data.items()
        }
        return tuple(sorted(checked.items()))


@extend_schema_field(schema_of(Offsets | str))
class EndField(s.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        return _NAME.run_validation(data) if isinstance(data, str) else tuple(_OFFSETS.run_validation(data))


class _GivenSpan(NamedTuple):
    span: records.Span
    mentions_attributes: bool


class SpanSerializer(Shape):
    start = whole()
    end = whole()
    label = s.CharField(allow_null=True, max_length=MAX_NAME, help_text="Null: untyped. Such a span is not stored.")  # type: ignore[assignment]
    role = s.ChoiceField(ROLES, required=False, allow_null=True)
    concept = s.CharField(required=False, allow_null=True, allow_blank=True, max_length=MAX_NAME)
    in_no_graph = s.BooleanField(default=False, help_text="You looked for its concept, and found none.")
    attributes = AttributesField(required=False, allow_null=True, help_text="Leave it out to keep them as they are.")

    def validate(self, data: dict[str, Any]) -> _GivenSpan:
        attributes, concept = data.get("attributes"), data.get("concept") or None
        span = records.Span(
            data["start"],
            data["end"],
            data["label"],
            data.get("role"),
            concept,
            attributes=attributes or (),
            in_no_graph=data["in_no_graph"] and not concept,
        )
        return _GivenSpan(span, attributes is not None)


class PairSerializer(Shape):
    full = offsets()
    abbreviation = offsets()

    def validate(self, data: dict[str, Any]) -> records.Pair:
        return records.Pair(tuple(data["full"]), tuple(data["abbreviation"]))


class RelationSerializer(Shape):
    head = EndField(help_text="A span's offsets, or a concept's id. One of the two ends is a span of this passage.")
    tail = EndField()
    label = s.CharField(max_length=MAX_NAME)  # type: ignore[assignment]
    head_label = s.CharField(required=False, allow_null=True, max_length=MAX_NAME, help_text="If spans share offsets.")
    tail_label = s.CharField(required=False, allow_null=True, max_length=MAX_NAME)

    def validate(self, data: dict[str, Any]) -> records.Relation:
        return records.Relation(**data)


class SeenDeclarationSerializer(Shape):
    id = row_id()
    heads = s.ListField(child=row_id(), required=False, max_length=MAX_LABELS)
    tails = s.ListField(child=row_id(), required=False, max_length=MAX_LABELS)
    labels = s.ListField(child=row_id(), required=False, max_length=MAX_LABELS)

    def validate(self, data: dict[str, Any]) -> tuple[int, Allowed]:
        return data.pop("id"), Allowed(**data)


class AnnotationSerializer(Shape):
    revision = whole(help_text="Your own revision that you edited; 0 at first.")
    status = s.ChoiceField(STATUSES)
    spans = SpanSerializer(many=True, required=False)
    pairs = PairSerializer(many=True, required=False, help_text="Leave it out to say nothing about pairs.")
    relations = RelationSerializer(
        many=True, required=False, allow_null=True, help_text="Leave it out to keep them as they are."
    )
    seconds = Finite(min_value=0, required=False)
    reviewed_for = s.ListField(child=s.CharField(), required=False, help_text="Label names; by default, all.")
    label_ids = s.DictField(
        child=row_id(),
        required=False,
        help_text="The id of each name, in case a label is renamed meanwhile.",
    )
    relation_ids = s.DictField(
        child=row_id(),
        required=False,
        help_text="The id of each relation type that you looked for. By default, `relations` speaks of all types.",
    )
    attribute_ids = s.DictField(
        child=row_id(),
        required=False,
        help_text="The id of each attribute that you looked at. A span with no value for one gets its default.",
    )
    declarations = SeenDeclarationSerializer(
        many=True,
        required=False,
        help_text="The relation types and attributes as you saw them, in case they allow more labels meanwhile.",
    )
    final = s.BooleanField(default=False, help_text="For reviewers: settle the passage, whatever others have said.")
    ruling = row_id(required=False, help_text="The passage's, as you saw it: 409 if someone else has settled it since.")
    if_wanted = s.BooleanField(default=False, help_text="409 if others have finished it, and no more is wanted.")
    start = whole(required=False, help_text="The passage's, as you saw it: 409 if it has been joined or split since.")
    end = whole(required=False)
    last_verdict = row_id(required=False, help_text="The passage's, as you saw it, or 0. It bears only on `overruled`.")

    def to_internal_value(self, data: Any) -> Any:
        """The lists are measured first, so that a huge one is refused before each of its items is checked."""
        limits = {"spans": MAX_SPANS, "pairs": MAX_SPANS, "relations": MAX_RELATIONS}
        limits |= {"reviewed_for": 2 * MAX_LABELS, "label_ids": 2 * MAX_LABELS}
        limits |= {"relation_ids": 2 * MAX_DECLARATIONS, "attribute_ids": 2 * MAX_DECLARATIONS}
        limits["declarations"] = 2 * MAX_DECLARATIONS
        for name, most in limits.items() if isinstance(data, dict) else ():
            if isinstance(data.get(name), list | dict) and len(data[name]) > most:
                raise s.ValidationError({name: [_("Give at most {most:,}.").format(most=most)]})
        if isinstance(data, dict) and _count_attributes(data.get("spans")) > MAX_ATTRIBUTES:
            raise s.ValidationError({"spans": [_("Give at most {most:,} attributes.").format(most=MAX_ATTRIBUTES)]})
        return super().to_internal_value(data)

    def validate(self, data: dict[str, Any]) -> Submission:
        if data["status"] == records.ACCEPTED and "spans" not in data:
            raise s.ValidationError({"spans": _("Give the spans, or [] to say that there are none.")})
        if "declarations" in data:
            data["declarations"] = dict(data["declarations"])
        given: list[_GivenSpan] = data.pop("spans", [])
        bare = {(span.range, span.label) for span, is_mentioned in given if is_mentioned and not span.attributes}
        return Submission(**data, spans=[one.span for one in given], without_attributes=bare)


def _count_attributes(spans: Any) -> int:
    given = (span.get("attributes") for span in spans if isinstance(span, dict)) if isinstance(spans, list) else ()
    return sum(len(attributes) for attributes in given if isinstance(attributes, dict))
