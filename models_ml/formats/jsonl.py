"""JSON Lines: Byname's own records, which lose nothing."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats.fields import from_json, to_json
from models_ml.formats.source import Source
from models_ml.records import Record


def _finite(number: str) -> float | None:
    """pandas writes NaN for a missing value, which neither JSON nor a database allows."""
    return value if math.isfinite(value := float(number)) else None


_JSON = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)
_ARRAY = regex.compile(r"\s*\[\s*(\{|$)")
_BETWEEN = regex.compile(r"[\s,]*")


def read(source: Source) -> Iterator[Record | Problem]:
    """A record a line, or one JSON array of records."""
    first = next((line for _, line in source.lines() if line.strip()), "")
    for number, line in _items(source) if _ARRAY.match(first) else source.lines():
        if not line.strip():
            continue
        try:
            record = from_json(_JSON.decode(line.lstrip("\ufeff")))  # files joined with cat keep their marks
        except json.JSONDecodeError as error:
            yield source.problem(number, f"not one JSON record on a line: {error.msg} at column {error.colno}")
        except RecursionError:
            yield source.problem(number, "the JSON is nested too deeply")
        except (BynameError, ValueError) as error:
            yield source.problem(number, str(error))
        else:
            record.line = number
            yield record


def _items(source: Source) -> list[tuple[int, str]]:
    """Each item of an array, with its line. Past a fault in the syntax nothing can be trusted, so none is given."""
    text = "".join(line for _, line in source.lines())
    items = []
    start, end, number = 0, text.index("[") + 1, 1
    try:
        while (gap := _BETWEEN.match(text, end)) and not text.startswith("]", gap.end()):
            number += text.count("\n", start, gap.end())
            start, end = gap.end(), _JSON.raw_decode(text, gap.end())[1]
            items.append((number, text[start:end]))
    except json.JSONDecodeError as error:
        raise source.unreadable(error.lineno, f"the JSON array is damaged: {error.msg}") from None
    except (RecursionError, ValueError):
        raise source.unreadable(number, "the JSON is nested too deeply, or a number is too long") from None
    if text[end:].strip(" \t\r\n,") != "]":
        raise source.unreadable(number, "more follows the end of the JSON array")
    return items


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    return (line_of(to_json(record)) for record in records)


# Python's splitlines and JavaScript both break lines at these, so they are written as escapes.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def line_of(value: dict[str, Any]) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return (line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n"
