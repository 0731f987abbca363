"""A record to and from its JSON form, with a plain message for each way that the JSON can be wrong."""

import json
from itertools import pairwise
from typing import Any

from models_ml.errors import BynameError
from models_ml.records import (
    ACCEPTED,
    ROLES,
    STATUSES,
    Layer,
    Pair,
    Range,
    Record,
    Span,
    check_name,
    check_range,
    contains,
)

_OPTIONAL = ("reviewed", "unknown_labels", "tokens", "sentences", "columns")
_KEYS = {"id", "text", "spans", "pairs", "meta", "annotations", "suggestions", *_OPTIONAL}


def from_json(value: object) -> Record:
    data = _object("a record", value, _KEYS)
    text = data.get("text")
    if "text" not in data:
        raise BynameError(f'the record has no "text"; its keys are {", ".join(map(repr, data)) or "none"}')
    if not isinstance(text, str):
        raise BynameError(f'"text" must be a string, not {json.dumps(text):.40}')
    size = len(text)
    record = Record(text, _id(data.get("id")))
    record.spans, record.pairs, record.reviewed = _work(data, size)
    # Keys that Byname does not know are the user's: they travel in the metadata.
    record.meta = {key: data[key] for key in data if key not in _KEYS} | _object("meta", data.get("meta") or {})
    record.unknown_labels = {
        check_name("a label", label): _ranges("unknown range", ranges, size) or []
        for label, ranges in _object("unknown_labels", data.get("unknown_labels") or {}).items()
    }
    record.tokens = _in_order("token", data.get("tokens"), size)
    record.sentences = _in_order("sentence", data.get("sentences"), size)
    record.columns = _columns(data.get("columns"), record.tokens)
    record.annotations = [_layer(layer, size) for layer in _list("annotations", data.get("annotations") or [])]
    if data.get("suggestions") is not None:
        record.suggestions = [_span(span, size) for span in _list("suggestions", data["suggestions"])]
    if len({layer.annotator for layer in record.annotations}) < len(record.annotations):
        raise BynameError("two annotations have the same annotator")
    return record


def to_json(record: Record) -> dict[str, Any]:
    data: dict[str, Any] = {} if record.id is None else {"id": record.id}
    data |= {"text": record.text, **_work_json(record.spans, record.pairs), "meta": record.meta}
    data |= {key: value for key in _OPTIONAL if (value := getattr(record, key))}
    if record.reviewed is not None:
        data["reviewed"] = record.reviewed
    if record.suggestions:
        data["suggestions"] = list(map(span_json, record.suggestions))
    if record.annotations:
        data["annotations"] = [
            {"annotator": layer.annotator, "status": layer.status, **_work_json(layer.spans, layer.pairs)}
            | ({} if layer.reviewed is None else {"reviewed": layer.reviewed})
            for layer in record.annotations
        ]
    return data


def span_json(span: Span) -> dict[str, Any]:
    data = {"start": span.start, "end": span.end, "label": span.label}
    for key in ("role", "concept", "full_name", "confidence", "source"):
        if (value := getattr(span, key)) is not None:
            data[key] = value
    return data


def pair_json(pair: Pair) -> dict[str, Any]:
    extra = {"rule": pair.rule, "confidence": pair.confidence}
    return {"full": list(pair.full), "abbreviation": list(pair.abbreviation), **_present(extra)}


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _work_json(spans: list[Span] | None, pairs: list[Pair] | None) -> dict[str, Any]:
    return _present({"spans": spans and list(map(span_json, spans)), "pairs": pairs and list(map(pair_json, pairs))})


def _work(data: dict[str, Any], size: int) -> tuple[list[Span] | None, list[Pair] | None, list[Range] | None]:
    spans = pairs = None
    reviewed = _ranges("reviewed range", data.get("reviewed"), size)
    if data.get("spans") is not None:
        spans = list(dict.fromkeys(_span(span, size) for span in _list("spans", data["spans"])))
    if data.get("pairs") is not None:
        pairs = list(dict.fromkeys(_pair(pair, size) for pair in _list("pairs", data["pairs"])))
    for span in spans if spans and reviewed is not None else []:
        if span.label and not any(contains(part, (span.start, span.start + 1)) for part in reviewed or []):
            raise BynameError(f"span {span.start}-{span.end} lies outside the reviewed ranges")
    return spans, pairs, reviewed


def _span(value: object, size: int) -> Span:
    data = _object("a span", value, {"start", "end", "label", "role", "concept", "full_name"})
    start, end = _range("span", [data.get("start"), data.get("end")], size)
    if "label" not in data:
        raise BynameError(f'span {start}-{end} has no "label"')
    role = str(data.get("role") or "").upper() or None
    if role not in (None, *ROLES):
        raise BynameError(f"span {start}-{end} has the role {data['role']!r}; use F, A or S")
    label = None if data["label"] is None else _name("a label", data["label"]).strip()
    concept = _name("a concept", data["concept"]) if data.get("concept") else None
    confidence = data["confidence"] if type(data.get("confidence")) is float else None
    return Span(start, end, label, role, concept, str(data.get("full_name") or "") or None, confidence)


def _pair(value: object, size: int) -> Pair:
    data = _object("a pair", value, {"full", "abbreviation"})
    pair = Pair(_range("full name", data.get("full"), size), _range("abbreviation", data.get("abbreviation"), size))
    if pair.full == pair.abbreviation:
        raise BynameError(f"a pair joins {pair.full[0]}-{pair.full[1]} to itself")
    return pair


def _layer(value: object, size: int) -> Layer:
    data = _object("an annotation", value, {"annotator", "status", "spans", "pairs", "reviewed"})
    status = str(data.get("status") or ACCEPTED).lower()
    if status not in STATUSES:
        raise BynameError(f"an annotation has the status {status!r}; use {', '.join(STATUSES)}")
    spans, pairs, reviewed = _work(data, size)
    return Layer(_name("an annotator", data.get("annotator")), status, spans or [], pairs, reviewed)


def _columns(value: object, tokens: list[Range] | None) -> list[list[str]] | None:
    if value is None:
        return None
    rows = [[str(cell) for cell in _list("each row of columns", row)] for row in _list("columns", value)]
    if len(rows) != len(tokens or []):
        raise BynameError(f"there are {len(rows)} rows of columns for {len(tokens or [])} tokens")
    return rows


def _id(value: object) -> str | int | None:
    if value is None or value == "":
        return None
    name = _name("the id", value)
    return value if type(value) is int else name


def _name(what: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BynameError(f"{what} must be a string or a number")
    return check_name(what, str(value))


def _object(what: str, value: object, known: set[str] | None = None) -> dict[str, Any]:
    """The object, with the keys in `known` put into lower case."""
    if not isinstance(value, dict):
        raise BynameError(f"{what} must be a JSON object, in curly brackets")
    if known is None or value.keys() <= known:
        return value
    return {
        plain if (plain := key.strip().lower()) in known and plain not in value else key: item
        for key, item in value.items()
    }


def _list(what: str, value: object) -> list[Any]:
    if not isinstance(value, list):
        raise BynameError(f"{what} must be a list")
    return value


def _range(what: str, value: object, size: int) -> Range:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise BynameError(f"each {what} needs a start and an end offset")
    start, end = map(_offset, value)
    if start is None or end is None:
        raise BynameError(f"{what} offsets must be whole numbers, not {value[0]!r:.40} and {value[1]!r:.40}")
    return check_range(what, start, end, size)


def _offset(value: object) -> int | None:
    """Spreadsheets and data frames turn 4 into 4.0 or "4"."""
    whole = (
        type(value) is int
        or (isinstance(value, float) and value.is_integer())
        or (isinstance(value, str) and value.strip().isdecimal())
    )
    return int(value) if whole else None  # type: ignore[call-overload]


def offset_of(value: object) -> int:
    if (offset := _offset(value)) is None:
        raise BynameError(f"an offset must be a whole number, not {value!r:.40}")
    return offset


def _ranges(what: str, value: object, size: int) -> list[Range] | None:
    return None if value is None else [_range(what, item, size) for item in _list(f"{what}s", value)]


def _in_order(what: str, value: object, size: int) -> list[Range] | None:
    ranges = _ranges(what, value, size)
    for before, after in pairwise(ranges or []):
        if after[0] < before[1]:
            raise BynameError(f"{what} {after[0]}-{after[1]} overlaps or precedes the one before it")
    return ranges
