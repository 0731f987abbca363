"""The file of an import's rejected records, which can be mended and imported again.

Each line has the `file`, `line` and `cause` of a problem. A record that was read and then refused stands beside those
with all its fields. One that could not be read is in `record`, as it stood in its file.
"""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats.catalogue import detect_format
from models_ml.formats.fields import to_json
from models_ml.formats.files import Items, Reading, read
from models_ml.formats.source import Source, UnreadableFile
from models_ml.records import Record
from models_ml.wording import gettext

_OWN_KEYS = frozenset({"file", "line", "cause", "record"})


def line_for(problem: Problem, record: Record | None = None) -> bytes:
    line = {"file": problem.file, "line": problem.line, "cause": problem.cause, "record": problem.record}
    return json.dumps(line | (to_json(record) if record else {})).encode() + b"\n"


def recognised(reading: Reading) -> Reading:
    """The same reading, unless it is of such a file."""
    source = reading.source
    with suppress(UnreadableFile, ValueError, RecursionError):
        first = source.head[0] if b"{" in source.start[:4] and source.head else ""
        if first.startswith("{") and '"cause"' in first and json.loads(first).keys() >= _OWN_KEYS:
            return Reading(source, "jsonl", partial(_read, source))
    return reading


def _read(source: Source) -> Items:
    for number, line in source.lines_and_gaps():
        if line.isspace():
            continue
        try:
            entry = json.loads(line, parse_constant=lambda _: None)
            if not isinstance(entry, dict):
                raise BynameError(gettext("a record must be a JSON object, in curly brackets"))
            items = list(_items(entry, source))
        except BynameError as error:
            items = [source.problem(number, str(error), record=_record_in(entry))]
        except (ValueError, RecursionError):
            items = [source.problem(number, gettext("not one JSON record on a line"), record=line.rstrip())]
        yield from (replace(item, line=number) for item in items)


def _record_in(entry: Any) -> str:
    if not isinstance(entry, dict):
        return json.dumps(entry)
    if "text" in entry:
        return json.dumps({key: value for key, value in entry.items() if key not in _OWN_KEYS})
    return given if isinstance(given := entry.get("record", ""), str) else json.dumps(given)


def _items(entry: dict[str, Any], source: Source) -> Iterator[Record | Problem]:
    text = _record_in(entry).strip()
    is_json = text.startswith("{") or (text.startswith("[") and text[1:].lstrip().startswith('"'))  # spaCy's tuples
    # JSON has line breaks only between its values.
    content = (text.replace("\r", " ").replace("\n", " ") if is_json else text).encode(errors="replace")
    alone = Source(source.name if is_json else "", io.BytesIO(content), "utf-8", source.options)
    if "text" in entry:
        yield from read(alone, "jsonl")
    elif is_json:
        yield from read(alone)
    elif text and detect_format(alone) == "pubtator":
        yield from read(replace(alone, name=source.name), "pubtator")
    else:  # a row or a line means nothing without the rest of its file
        raise BynameError(
            gettext("this can only be mended in {file!s:.200}: {cause!s:.300}").format(
                file=entry.get("file"), cause=entry.get("cause")
            )
        )
