"""What a request for each kind of suggester holds."""

import json
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers as s

from annotator.api.fields import Shape, optional_text
from annotator.models.suggesters import Suggester
from models_ml.errors import BynameError
from models_ml.records import MAX_NAME
from models_ml.suggesters.patterns import MAX_PATTERNS, Pattern

MAX_BRANCHES, MAX_TRIED = 1000, 50  # in a suggester; and patterns in one trial


class NewSuggesterSerializer(Shape):
    # A kind's own serializer adds its fields, which become the edition's settings. One called `file` is its upload.
    name = s.CharField(max_length=MAX_NAME, help_text="The same name again replaces that suggester.")
    kind = s.ChoiceField(Suggester.Kind.values)
    add_labels = s.BooleanField(default=False, help_text="Add the labels that it has and the project lacks.")


def decoded(value: Any) -> Any:
    """A form sends a list or a mapping as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise s.ValidationError(_("This is not valid JSON.")) from None


class JsonList(s.ListField):
    def get_value(self, dictionary: Any) -> Any:
        return s.Field.get_value(self, dictionary)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data := decoded(data), list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)  # before each is looked at
        return super().to_internal_value(data)


class JsonDict(s.DictField):
    def get_value(self, dictionary: Any) -> Any:
        return s.Field.get_value(self, dictionary)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        return super().to_internal_value(decoded(data))


class Ids(s.ListField):
    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class NewTermsSerializer(NewSuggesterSerializer):
    file = s.FileField(help_text="CSV, TSV, XLSX or plain lines, with label, aliases and id columns if it has them.")
    label = optional_text("For the rows that have none.")
    encoding = optional_text(max_length=40)
    separator = optional_text(max_length=10)


class LabelledPatternSerializer(Shape):
    label = s.CharField(max_length=MAX_NAME)  # type: ignore[assignment]
    pattern = s.CharField(trim_whitespace=False, help_text="A regular expression.")

    def validate(self, data: dict[str, str]) -> dict[str, str]:
        try:
            Pattern(**data)
        except BynameError as error:
            raise s.ValidationError({"pattern": f"{str(error)[0].upper()}{str(error)[1:]}."}) from None
        return data


class NewPatternsSerializer(NewSuggesterSerializer):
    patterns = JsonList(child=LabelledPatternSerializer(), max_length=MAX_PATTERNS, required=False)
    file = s.FileField(required=False, help_text="spaCy's or Prodigy's patterns, or a table of labels and patterns.")
    encoding = optional_text(max_length=40)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not data.get("patterns") and not data.get("file"):
            raise s.ValidationError({"patterns": _("Give a pattern, or a file of them.")})
        return data


class NewBranchesSerializer(NewSuggesterSerializer):
    branches = JsonDict(
        child=Ids(child=s.CharField(max_length=MAX_NAME), allow_empty=False, max_length=MAX_BRANCHES),
        allow_empty=False,
        help_text="For each label, the ids of classes in the project's graph.",
    )
    prefix = optional_text("Only concepts whose ids begin like this, such as MESH:D.")

    def validate_branches(self, branches: dict[str, list[str]]) -> dict[str, list[str]]:
        if sum(map(len, branches.values())) > MAX_BRANCHES:
            raise s.ValidationError(_("There may be at most {most:,} branches.").format(most=MAX_BRANCHES))
        if not all(0 < len(label.strip()) <= MAX_NAME and label.isprintable() for label in branches):
            raise s.ValidationError(_("A label has from 1 to {most} printable characters.").format(most=MAX_NAME))
        return branches


class TrialSerializer(Shape):
    patterns = JsonList(child=LabelledPatternSerializer(), max_length=MAX_TRIED, allow_empty=False)
