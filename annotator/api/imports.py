"""Bringing text in."""

from typing import Any

from django.core.files.base import ContentFile
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, Uploads, optional_text
from annotator.api.jobs import STARTS_JOB, started
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import MANAGER
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.services.imports import start_import
from annotator.services.previews import preview_import
from annotator.services.uploads import Files
from annotator.shapes.corpus import Preview
from annotator.shapes.requests import KNOWN_DOCUMENTS, TREAT_AS, ImportSettings
from annotator.shapes.typed import separate_words
from models_ml.formats.catalogue import READERS, format_name
from models_ml.records import MAX_NAME

_PASTED = gettext_noop("Pasted text")


class FormatField(s.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(format_name(data) if isinstance(data, str) else data)


class ImportSerializer(Shape):
    file = Uploads(child=s.FileField(allow_empty_file=True), required=False, help_text="One or several.")
    text = s.CharField(required=False, allow_blank=True, trim_whitespace=False, help_text="In place of a file.")
    format = FormatField(list(READERS), required=False, allow_blank=True)
    encoding = optional_text(max_length=40)
    treat_as = s.ChoiceField(TREAT_AS, default=TREAT_AS[0])
    empty_is_reviewed = s.BooleanField(default=False, help_text="Where a format cannot say if no spans means checked.")
    relations_are_reviewed = s.BooleanField(default=False, help_text="Reviewed text with no relations has none.")
    text_column = optional_text("Of a table, or the field of a Label Studio task.")
    id_column = optional_text()
    meta_columns = s.ListField(child=s.CharField(allow_blank=True), required=False, help_text="By default, all others.")
    tag_names = optional_text("For tags that are numbers, as in O,B-PER,I-PER.", 10_000)
    label_map = s.JSONField(required=False, help_text="From the file's names to the project's; null leaves one out.")
    offsets = optional_text("How they are counted: code-points, utf-16 or utf-8, with any of lf, bom and inclusive.")
    separator = s.CharField(
        required=False, allow_blank=True, trim_whitespace=False, max_length=20, help_text="Of a table's cells."
    )
    token_column = optional_text("Of a file with a token a line: a number from 1, or a header.")
    tag_columns = s.ListField(
        child=s.CharField(allow_blank=True, max_length=MAX_NAME),
        required=False,
        max_length=100,
        help_text="Likewise, the outermost first.",
    )
    answers = s.JSONField(
        required=False, help_text="To a preview's questions, by option. Each holds only for the files that raise it."
    )
    prefix_ids = s.BooleanField(default=False, help_text="Put the file's name and a colon before each id.")
    annotator = optional_text("Whose work the spans are, in records that name nobody.", MAX_NAME)
    known_documents = s.ChoiceField(
        KNOWN_DOCUMENTS,
        default=KNOWN_DOCUMENTS[0],
        help_text="Keep them as they are, or add the files' spans to them as work or as suggestions.",
    )

    def validate_tag_columns(self, given: list[str]) -> list[str]:
        return [name.strip() for names in given for name in names.split(",") if name.strip()]

    def validate_answers(self, answers: Any) -> dict[str, str]:
        checked: dict[str, str] = s.DictField(child=s.CharField(trim_whitespace=False)).run_validation(answers)
        if unknown := checked.keys() - self.fields.keys():
            raise s.ValidationError(_("There is no option called {name!r:.60}.").format(name=min(unknown)))
        return checked

    def validate_label_map(self, names: Any) -> dict[str, str | None]:
        field = s.DictField(child=s.CharField(allow_null=True, allow_blank=True, max_length=MAX_NAME))
        checked: dict[str, str | None] = field.run_validation(names)
        s.ListField(child=s.CharField()).run_validation(list(checked))
        return checked

    def validate(self, data: dict[str, Any]) -> tuple[Files, ImportSettings]:
        files, text = data.pop("file", []), data.pop("text", "")
        if not files and not text.strip():
            raise s.ValidationError({"file": _("Choose a file, or paste some text.")})
        if not files:
            name = _PASTED if data["prefix_ids"] else _(_PASTED)  # ids are the same in every language
            files, data["encoding"] = [ContentFile(text.encode(), name)], "utf-8"
        if "meta_columns" in data:
            data["meta_columns"] = list(filter(None, data["meta_columns"]))
        data["tag_names"] = separate_words(data.get("tag_names", ""))
        return files, ImportSettings(**data)


@extend_schema(request=ImportSerializer, responses=STARTS_JOB)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def imports(request: Request, id: int) -> Response:
    """Import files. Good records are kept; the job's report gives each bad one's file, line and cause."""
    project = project_or_404(request, id, MANAGER)
    files, settings = validated(ImportSerializer, request.data)
    return started(start_import(project=project, author=user_of(request), files=files, settings=settings))


@extend_schema(request=ImportSerializer, responses=reply(Preview))
@api_view(["POST"])
@parser_classes([MultiPartParser])
def preview(request: Request, id: int) -> Response:
    """How some files would be read: their first records, labels, problems and questions. Nothing is stored."""
    project = project_or_404(request, id, MANAGER)
    files, settings = validated(ImportSerializer, request.data)
    return Response(preview_import(project=project, files=files, settings=settings))
