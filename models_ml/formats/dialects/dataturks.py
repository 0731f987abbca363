"""Dataturks' JSON Lines, whose spans are `points` that include their end."""

from collections.abc import Iterator
from typing import Any

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects import placing
from models_ml.formats.dialects.drafts import BROWSER_OR_PYTHON, Draft, Tool, Work, text_of
from models_ml.formats.dialects.entities import with_plain_keys
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.dialects.mentions import Mentions
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.wording import gettext_noop

_WAYS = [way._replace(inclusive=True) for way in BROWSER_OR_PYTHON]


def resembles(item: dict[str, Any]) -> bool:
    marks = item.get("annotation")
    if isinstance(marks, list) and marks:
        return any(isinstance(mark, dict) and "points" in mark for mark in marks)
    return "content" in item and "annotation" in item and "text" not in item


def read(source: Source) -> Iterator[Record | Problem]:
    return placing.read(source, Tool(_draft, _WAYS, ends_vary=True))


def _draft(given: Any, source: Source) -> Draft | None:
    item = with_plain_keys(given)
    text, marks = text_of(item.pop("content")), item.pop("annotation", None)
    spans = []
    for mark in filled(source, marks):
        count_keys(source, mark, ("label", "points"), file_parts.SPAN_KEY)
        points = filled(source, mark["points"])
        source.note(gettext_noop("labels with no place in the text, left out"), not points)
        spans += [point | {"label": mark.get("label") or []} for point in points]
    fields = {"text": text, "id": item.pop("id", None)}
    fields["meta"] = {key: value for key, value in item.items() if value not in EMPTY}
    return Draft(fields, None if marks is None else Work(Mentions(source, text).of(spans))) if text or spans else None
