"""JSON Lines and JSON arrays: Byname's own records, which lose nothing, and the reading that other tools' share."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.carried import CARRIED
from models_ml.formats.dialects.json_entries import EMPTY, Entry, decoded, entries_of
from models_ml.formats.dialects.json_unused import UnknownShapes, count_keys, filled, keys_with_labels
from models_ml.formats.fields import SPAN_KEYS, from_json, is_entity_id, offset_of, to_json
from models_ml.formats.limits import MAX_FULL_NAME, MAX_JSON_DEPTH, MAX_META
from models_ml.formats.offsets import CODE_POINTS, Counting, Mark, withhold
from models_ml.formats.record_limits import check_annotation_count, check_record
from models_ml.formats.source import Source
from models_ml.parser_errors import parser_said
from models_ml.records import Record
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

# Turns another tool's item into the JSON of a record, or None if it is empty. A surprise in its shape is reported.
Dialect = Callable[[dict[str, Any], Source], dict[str, Any] | None]
# An item's record, or None for one that holds nothing, and what to warn of although the record is kept.
Outcome = tuple[Record | None, str]
SURPRISES = (KeyError, TypeError, AttributeError, IndexError, ValueError)

# These need no second look. Under `entity` and `in_no_graph`, a value of another type is not used.
_SPAN_KEYS = SPAN_KEYS - {"entity", "in_no_graph"}
_LAYER_KEYS = {"annotator", "status", "spans", "pairs", "reviewed", "relations"}
_KEYS_INSIDE = {
    "spans": (file_parts.SPAN_KEY, _SPAN_KEYS),
    "suggestions": (file_parts.SPAN_KEY, _SPAN_KEYS),
    "pairs": (file_parts.PAIR_KEY, {"full", "abbreviation"}),
    "annotations": (file_parts.ANNOTATION_KEY, _LAYER_KEYS),
}
_RARER_LISTS = _KEYS_INSIDE.keys() - {"spans"}


def read(source: Source, dialect: Dialect | None = None) -> Iterator[Record | Problem]:
    def translated(item: Any) -> Outcome:
        return _own(source, dialect and dialect(item, source))

    yield from read_each(source, entries_of(source), translated if dialect else partial(_own, source))


def read_each(source: Source, entries: Iterable[Entry], build: Callable[[Any], Outcome]) -> Iterator[Record | Problem]:
    """A bad entry costs only itself, and its problem carries it whole."""
    unknown_shapes = UnknownShapes(source)
    for number, entry in entries:
        try:
            item = decoded(entry)
            record, warning = build(item) if item or item not in EMPTY else (None, "")
            if record and len(entry) > MAX_FULL_NAME and (len(entry) > MAX_META or "full_name" in entry):
                check_record(_as_the_users(record))  # here, where the entry is at hand
        except (BynameError, RecursionError, *SURPRISES) as error:
            yield source.problem(number, _cause(error), record=entry.rstrip())
            continue
        if record is None:
            source.note(gettext_noop("empty entries"))
            continue
        if warning:
            yield source.problem(number, warning, kept=True)
        if record.meta and not record.spans and not record.annotations:
            keys = keys_with_labels(_as_the_users(record).meta)
            if keys and _has_loose_keys(item, record):
                yield from unknown_shapes.warnings(number, keys)
        record.line = number
        yield record


def _as_the_users(record: Record) -> Record:
    """Without what Byname carries in the metadata, which is unpacked later."""
    if CARRIED not in record.meta:
        return record
    return replace(record, meta={key: value for key, value in record.meta.items() if key != CARRIED})


def _has_loose_keys(item: Any, record: Record) -> bool:
    """What the file itself calls metadata is nothing else."""
    return not isinstance(item, dict) or item.get("meta") != record.meta


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return _("not one JSON record on a line: {error} at column {column}").format(
            error=parser_said(error.msg), column=error.colno
        )
    if isinstance(error, RecursionError):
        return _("the JSON is nested too deeply; the limit is {limit} levels").format(limit=MAX_JSON_DEPTH)
    if isinstance(error, KeyError):
        return _("the record lacks {error}").format(error=error)
    if isinstance(error, BynameError):
        return str(error)
    return _("the record is not laid out as this format's are: {error}").format(error=error)


def _own(source: Source, data: Any) -> Outcome:
    if not isinstance(data, dict):
        return (from_json(data), "") if data is not None else (None, "")
    if _RARER_LISTS.isdisjoint(data) and _have_only(data.get("spans", ()), _SPAN_KEYS):
        return from_json(data), ""
    if isinstance(layers := data.get("annotations"), list):
        check_annotation_count(len(layers))  # before each is read, which is the slow part
    if _account_inside(source, data):
        return from_json(data), ""
    record = from_json(data)
    astray = list(misquoted(data))
    withhold(source, record, astray)
    return record, not_placed(record.text, astray, CODE_POINTS) if astray else ""


def _account_inside(source: Source, work: dict[str, Any]) -> bool:
    """Take empty entries out of its lists and count their unused keys. It says whether there were none of either."""
    is_plain = True
    for name, (kind, used) in _KEYS_INSIDE.items():
        if name not in work or not isinstance(parts := work[name], list):
            continue
        if not _have_only(parts, used):
            is_plain, work[name] = False, filled(source, parts)
            for part in work[name]:
                if isinstance(part, dict):
                    plain = {key.strip().lower(): value for key, value in part.items()}
                    count_keys(source, plain, used | _also_read(plain) if used is _SPAN_KEYS else used, kind)
        for layer in work[name] if name == "annotations" else ():
            if isinstance(layer, dict):
                _account_inside(source, layer)
    return is_plain


def _also_read(span: dict[str, Any]) -> set[str]:
    is_read = {"entity": is_entity_id(span.get("entity")), "in_no_graph": isinstance(span.get("in_no_graph"), bool)}
    return {key for key in is_read if is_read[key]}


def _have_only(parts: Any, keys: set[str]) -> bool:
    try:
        return not parts or (all(parts) and all(map(keys.issuperset, parts)))
    except TypeError:
        return False


def misquoted(item: dict[str, Any]) -> Iterator[Mark]:
    """The spans that quote a `text`, as other tools' do, other than what their offsets cover."""
    for span in item.get("spans") or []:
        if isinstance(quoted := span.get("text"), str) and quoted and "start" in span and "end" in span:
            start, end = offset_of(span["start"]), offset_of(span["end"])
            if _letters(quoted) != _letters(item.get("text", quoted)[start : min(end, start + 4 * len(quoted) + 4)]):
                yield Mark(start, end, quoted)


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def not_placed(text: str, marks: list[Mark], counting: Counting) -> str:
    start, end, quoted = marks[0]
    if quoted:
        fault = _("span {start}-{end} is {found!r:.60} in the text, not {quoted!r:.60}").format(
            start=start, end=end, found=text[start:end], quoted=quoted
        )
    else:
        fault = _("span {start}-{end} does not fit the text").format(start=start, end=end)
    if others := len(marks) - 1:
        fault = _("{fault} (and {others:,} more)").format(fault=fault, others=others)
    return _("{fault}, counting {counting}; it was left out, and its passage is not gold").format(
        fault=fault, counting=counting.description
    )


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    return (line_of(to_json(record)) for record in records)


# Python's splitlines and JavaScript both break lines at these, so they are written as escapes.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def line_of(value: dict[str, Any]) -> str:
    line = _encode(value)
    return (line if line.isascii() else line.translate(_LINE_BREAKS)) + "\n"
