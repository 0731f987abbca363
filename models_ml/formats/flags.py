"""Attributes in formats where every value is text."""

import json
from collections import Counter

from models_ml.formats.fields import attributes_of
from models_ml.records import Record
from models_ml.wording import gettext_noop

_FLAGS = {"true": True, "false": False}


def flag_or_choice(value: str) -> str | bool:
    return _FLAGS.get(value, value)


def choice_text(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else value


def count_choices_like_flags(record: Record, lost: Counter[str]) -> None:
    values = (value for span in record.spans or () for _, value in span.attributes)
    lost[gettext_noop("choices called true or false, which would be read as flags")] += sum(
        value in _FLAGS for value in values
    )


def named_values(cell: str) -> dict[str, str | bool]:
    """The attributes in a cell that holds a JSON object. Any other cell has none."""
    try:
        return dict(attributes_of(json.loads(cell))) if cell.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
