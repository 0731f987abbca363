"""JSON Lines: Byname's own records, which lose nothing."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats.fields import from_json, to_json
from models_ml.formats.source import Source
from models_ml.records import Record


def _finite(number: str) -> float | None:
    """pandas writes NaN for a missing value, which neither JSON nor a database allows."""
    return value if math.isfinite(value := float(number)) else None


_decode = json.JSONDecoder(parse_constant=_finite, parse_float=_finite).decode


def read(source: Source) -> Iterator[Record | Problem]:
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            record = from_json(_decode(line.lstrip("\ufeff")))  # files joined with cat keep their marks
        except json.JSONDecodeError as error:
            yield source.problem(number, f"not one JSON record on a line: {error.msg} at column {error.colno}")
        except RecursionError:
            yield source.problem(number, "the JSON is nested too deeply")
        except (BynameError, ValueError) as error:
            yield source.problem(number, str(error))
        else:
            record.line = number
            yield record


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    return (line_of(to_json(record)) for record in records)


# Python's splitlines and JavaScript both break lines at these, so they are written as escapes.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def line_of(value: dict[str, Any]) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return (line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n"
