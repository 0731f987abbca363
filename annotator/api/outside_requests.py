"""What a request for pushed predictions, a pretrained tagger or a language model holds."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from annotator.api.fields import optional_choice, optional_text, whole
from annotator.api.imports import FormatField
from annotator.api.suggester_requests import NewSuggesterSerializer, decoded
from annotator.models.suggesters import Suggester
from annotator.services.findings import check_settings
from annotator.services.labels import MAX_LABELS
from annotator.services.pushed import reading_settings
from annotator.shapes.typed import around_equals
from models_ml.formats.catalogue import READERS
from models_ml.records import MAX_NAME
from models_ml.suggesters.examples import EXAMPLES
from models_ml.suggesters.pushed import KEYS

MAX_EXAMPLES = 20


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string", "nullable": True}})
class LabelMapField(s.Field[Any, Any, Any, Any]):
    """A form sends it as JSON, or as lines such as `PER = person`."""

    def __init__(self) -> None:
        super().__init__(required=False, help_text="From its labels to the project's; null leaves one out.")

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if isinstance(data, str) and not data.lstrip().startswith("{"):
            lines = [around_equals(line) for line in data.splitlines() if line.strip()]
            if wrong := [own for own, equals, _ in lines if not equals]:
                raise s.ValidationError(
                    _("Write each line as in PER = person, and not as {line!r:.60}.").format(line=wrong[0])
                )
            data = {own.strip(): name for own, _, name in lines}
        targets = s.DictField(child=s.CharField(allow_null=True, allow_blank=True, max_length=MAX_NAME))
        names: dict[str, str | None] = targets.run_validation(decoded(data))
        s.ListField(child=s.CharField(max_length=MAX_NAME), max_length=MAX_LABELS).run_validation(list(names))
        return {own: name or "" for own, name in names.items()}


class NewPushedSerializer(NewSuggesterSerializer):
    file = s.FileField(help_text="Records in any readable format, of documents that the project has.")
    label_map = LabelMapField()
    take = optional_choice(KEYS, "Which key has the predictions. By default, suggestions in a record that has any.")
    by_text = s.BooleanField(default=False, help_text="Find documents by their text, and pass over the file's ids.")
    format = FormatField(list(READERS), required=False, allow_blank=True)
    encoding = optional_text(max_length=40)
    offsets = optional_text("As for an import, here and below.")
    separator = s.CharField(required=False, allow_blank=True, trim_whitespace=False, max_length=20)
    text_column = optional_text()
    id_column = optional_text()
    token_column = optional_text()
    tag_columns = optional_text("Separated by commas. A file with gold and predicted tags has two.")
    tag_names = optional_text(max_length=10_000)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        check_settings(reading_settings(data))
        return data


class OptionalFile(s.FileField):
    """A browser sends an empty string for an input in which no file was chosen."""

    def to_internal_value(self, data: Any) -> Any:
        return None if data == "" else super().to_internal_value(data)


class NewTaggerSerializer(NewSuggesterSerializer):
    model = optional_text("A hub name, or a folder or zip on the server. Only an administrator may give one.", 1000)
    file = OptionalFile(required=False, help_text="In place of `model`, the zip of a Byname model.")
    label_map = LabelMapField()

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if bool(data.get("model")) == bool(data.get("file")):
            raise s.ValidationError({"model": _("Either name a model or choose a Byname model's zip.")})
        return data


class NewLanguageModelSerializer(NewSuggesterSerializer):
    budget = whole(required=False, help_text="The most requests that the project sends in all, with those so far.")
    examples = s.IntegerField(
        min_value=0, max_value=MAX_EXAMPLES, default=EXAMPLES, help_text="Accepted passages in each request."
    )
    host = s.CharField(required=False, max_length=300, help_text="If given, it is refused unless the text goes there.")
    ask_again = s.BooleanField(default=False, help_text="Buy new answers in place of those that are kept.")


REQUESTS: dict[str, type[NewSuggesterSerializer]] = {
    Suggester.Kind.PUSHED: NewPushedSerializer,
    Suggester.Kind.TAGGER: NewTaggerSerializer,
    Suggester.Kind.LLM: NewLanguageModelSerializer,
}
