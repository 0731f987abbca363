"""A record to and from its JSON form, with a plain message for each way that the JSON can be wrong."""

import json
from dataclasses import replace
from itertools import pairwise
from typing import Any

from models_ml.errors import BynameError
from models_ml.formats.verdicts import are_verdicts, take_verdicts, verdicts_json, with_accepted_among_spans
from models_ml.passages import covered
from models_ml.records import (
    ACCEPTED,
    MAX_NAME,
    ROLES,
    STATUSES,
    Attributes,
    Layer,
    Pair,
    Range,
    Record,
    Relation,
    Span,
    check_name,
    check_range,
)
from models_ml.wording import gettext, gettext_noop, ngettext, pgettext

# Marked here, since every span is checked under them.
_A_SPAN, _SPAN, _A_LABEL = gettext_noop("a span"), gettext_noop("span"), gettext_noop("a label")
_PLURALS = {
    "token": gettext_noop("tokens"),
    "sentence": gettext_noop("sentences"),
    "reviewed range": gettext_noop("reviewed ranges"),
    "unknown range": gettext_noop("unknown ranges"),
}
_UNKNOWN = {
    "unknown_labels": _A_LABEL,
    "unknown_relations": gettext_noop("a relation type"),
    "unknown_attributes": gettext_noop("an attribute"),
}
_OPTIONAL = ("reviewed", *_UNKNOWN, "tokens", "sentences", "columns")
_KEYS = {"id", "text", "spans", "pairs", "meta", "annotations", "suggestions", *_OPTIONAL}
_RARER = {"annotations", "suggestions", *_OPTIONAL}
SPAN_KEYS = {
    "start",
    "end",
    "label",
    "role",
    "concept",
    "full_name",
    "confidence",
    "attributes",
    "attribute_confidences",
    "entity",
    "in_no_graph",
}
_RELATION_KEYS = {"head", "tail", "label", "head_label", "tail_label", "confidence"}


def from_json(value: object) -> Record:
    data = _object(gettext_noop("a record"), value, _KEYS)
    text = data.get("text")
    if "text" not in data:
        keys = ", ".join(map(repr, data)) or pgettext("of keys", "none")
        raise BynameError(gettext('the record has no "text"; its keys are {keys}').format(keys=keys))
    if not isinstance(text, str):
        raise BynameError(gettext('"text" must be a string, not {value:.40}').format(value=json.dumps(text)))
    size = len(text)
    record = Record(text, _id(data.get("id")))
    record.spans, record.pairs, record.reviewed = _work(data, size)
    record.relations = _relations(data, record.spans)
    # Keys that Byname does not know are the user's: they travel in the metadata. So do relations of another shape.
    own = _KEYS if record.relations is None else {*_KEYS, "relations"}
    if are_verdicts(data.get("verdicts")):
        take_verdicts(record, [(_span(one, size), one["verdict"]) for one in data["verdicts"]])
        own = {*own, "verdicts"}
    record.meta = {key: data[key] for key in data if key not in own} | _object("meta", data.get("meta") or {})
    if _RARER.isdisjoint(data):
        return record
    record.unknown_labels, record.unknown_relations, record.unknown_attributes = (
        _unknown(key, data.get(key), size) for key in _UNKNOWN
    )
    record.tokens = _in_order(gettext_noop("token"), data.get("tokens"), size)
    record.sentences = _in_order(gettext_noop("sentence"), data.get("sentences"), size)
    record.columns = _columns(data.get("columns"), record.tokens)
    record.annotations = [_layer(layer, size) for layer in _list("annotations", data.get("annotations") or [])]
    if data.get("suggestions") is not None:
        record.suggestions = [_span(span, size) for span in _list("suggestions", data["suggestions"])]
    if len({layer.annotator for layer in record.annotations}) < len(record.annotations):
        raise BynameError(gettext("two annotations have the same annotator"))
    return record


def to_json(record: Record) -> dict[str, Any]:
    record = with_accepted_among_spans(record)
    data: dict[str, Any] = {} if record.id is None else {"id": record.id}
    data |= {"text": record.text, **_work_json(record), "meta": record.meta}
    data |= {key: value for key in _OPTIONAL if (value := getattr(record, key))}
    if record.reviewed is not None:
        data["reviewed"] = record.reviewed
    if record.accepted or record.rejected:
        data["verdicts"] = verdicts_json(record)
    if record.suggestions:
        data["suggestions"] = list(map(span_json, record.suggestions))
    if record.annotations:
        data["annotations"] = [
            {"annotator": layer.annotator, "status": layer.status, **_work_json(layer)}
            | ({} if layer.reviewed is None else {"reviewed": layer.reviewed})
            | ({"unknown_relations": layer.unknown_relations} if layer.unknown_relations else {})
            for layer in record.annotations
        ]
    return data


def span_json(span: Span) -> dict[str, Any]:
    data: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label}
    for key in ("role", "concept", "full_name", "confidence", "source", "entity"):
        if (value := getattr(span, key)) is not None:
            data[key] = value
    if span.in_no_graph:
        data["in_no_graph"] = True
    if span.attributes:
        data["attributes"] = dict(span.attributes)
    if span.attribute_confidences:
        data["attribute_confidences"] = dict(span.attribute_confidences)
    if span.suggesters:
        data["suggesters"] = list(span.suggesters)
    return data


def relation_json(relation: Relation) -> dict[str, Any]:
    head, tail = (end if isinstance(end, str) else list(end) for end in (relation.head, relation.tail))
    extra = {"head_label": relation.head_label, "tail_label": relation.tail_label, "confidence": relation.confidence}
    return {"head": head, "tail": tail, "label": relation.label, **_present(extra)}


def pair_json(pair: Pair) -> dict[str, Any]:
    extra = {"rule": pair.rule, "confidence": pair.confidence}
    return {"full": list(pair.full), "abbreviation": list(pair.abbreviation), **_present(extra)}


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _work_json(work: Record | Layer) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if work.spans is not None:
        data["spans"] = list(map(span_json, work.spans))
    if work.pairs is not None:
        data["pairs"] = list(map(pair_json, work.pairs))
    if work.relations is not None:
        data["relations"] = list(map(relation_json, work.relations))
    return data


def _work(data: dict[str, Any], size: int) -> tuple[list[Span] | None, list[Pair] | None, list[Range] | None]:
    spans = pairs = None
    reviewed = _ranges(gettext_noop("reviewed range"), data.get("reviewed"), size)
    if data.get("spans") is not None:
        spans = list(dict.fromkeys(_span(span, size) for span in _list("spans", data["spans"])))
    if data.get("pairs") is not None:
        pairs = list(dict.fromkeys(_pair(pair, size) for pair in _list("pairs", data["pairs"])))
    if spans and reviewed is not None:
        starts = [(span.start, span.start + 1) for span in spans]
        for span, is_inside in zip(spans, covered(starts, reviewed), strict=True):
            if span.label and not is_inside:
                raise BynameError(
                    gettext("span {start}-{end} lies outside the reviewed ranges").format(
                        start=span.start, end=span.end
                    )
                )
    return spans, pairs, reviewed


def _span(value: object, size: int) -> Span:
    data = _object(_A_SPAN, value, SPAN_KEYS)
    start, end = _range(_SPAN, [data.get("start"), data.get("end")], size)
    if "label" not in data:
        raise BynameError(gettext('span {start}-{end} has no "label"').format(start=start, end=end))
    role = str(data.get("role") or "").upper() or None
    if role not in (None, *ROLES):
        raise BynameError(
            gettext("span {start}-{end} has the role {role!r}; use F, A or S").format(
                start=start, end=end, role=data["role"]
            )
        )
    label = None if data["label"] is None else _name(_A_LABEL, data["label"]).strip()
    concept = _name(gettext_noop("a concept"), data["concept"]) if data.get("concept") else None
    confidence = _confidence(data.get("confidence"))
    full_name = str(data.get("full_name") or "") or None
    attributes = attributes_of(data["attributes"]) if isinstance(data.get("attributes"), dict) else ()
    entity = data["entity"] if is_entity_id(data.get("entity")) else None
    in_no_graph = data.get("in_no_graph") is True and not concept
    span = Span(start, end, label, role, concept, full_name, confidence, None, attributes, entity, (), in_no_graph)
    if attributes and isinstance(given := data.get("attribute_confidences"), dict):
        confidences = ((name, _confidence(given.get(name))) for name, _ in attributes)
        return replace(span, attribute_confidences=tuple((name, p) for name, p in confidences if p is not None))
    return span


def _confidence(value: object) -> float | None:
    return value if type(value) is float else None


def _unknown(key: str, value: object, size: int) -> dict[str, list[Range]]:
    return {
        check_name(_UNKNOWN[key], name): _ranges(gettext_noop("unknown range"), ranges, size) or []
        for name, ranges in _object(key, value or {}).items()
    }


def is_entity_id(value: object) -> bool:
    """Other tools keep objects and lists under the key `entity`."""
    return isinstance(value, str) and _is_choice(value)


def attributes_of(given: dict[str, Any]) -> Attributes:
    """Only flags and short choices are attributes. Free text, lists and blanks are left out."""
    plain = {
        name.strip(): value if isinstance(value, bool) else str(value).strip()
        for name, value in given.items()
        if _is_choice(value)
    }
    return tuple(sorted((name, value) for name, value in plain.items() if _is_choice(name)))


def _is_choice(value: object) -> bool:
    return isinstance(value, str | int | float) and len(str(value).strip()) > 0 and len(str(value)) <= MAX_NAME


def _relations(data: dict[str, Any], spans: list[Span] | None) -> list[Relation] | None:
    """None unless every one has this shape and joins spans or concepts. Other tools have other shapes."""
    given = data.get("relations")
    if not isinstance(given, list) or spans is None:
        return None
    ranges, relations = {span.range for span in spans} if given else set(), []
    for item in given:
        if not isinstance(item, dict) or not _RELATION_KEYS >= item.keys() >= {"head", "tail", "label"}:
            return None
        head, tail = (_end(item[key], ranges) for key in ("head", "tail"))
        names = [item["label"], *(item[key] for key in ("head_label", "tail_label") if item.get(key) is not None)]
        if head is None or tail is None or not all(isinstance(name, str) and _is_choice(name) for name in names):
            return None
        end_labels = item.get("head_label"), item.get("tail_label")
        relations.append(Relation(head, tail, item["label"].strip(), *end_labels, _confidence(item.get("confidence"))))
    return list(dict.fromkeys(relations))


def _end(value: object, ranges: set[Range]) -> Range | str | None:
    if isinstance(value, str):
        return value if _is_choice(value) else None
    if not isinstance(value, list | tuple) or len(value) != 2:
        return None
    start, end = map(_offset, value)
    return (start, end) if start is not None and end is not None and (start, end) in ranges else None


def _pair(value: object, size: int) -> Pair:
    data = _object(gettext_noop("a pair"), value, {"full", "abbreviation"})
    pair = Pair(
        _range(gettext_noop("full name"), data.get("full"), size),
        _range(gettext_noop("abbreviation"), data.get("abbreviation"), size),
    )
    if pair.full == pair.abbreviation:
        raise BynameError(gettext("a pair joins {start}-{end} to itself").format(start=pair.full[0], end=pair.full[1]))
    return pair


def _layer(value: object, size: int) -> Layer:
    data = _object(gettext_noop("an annotation"), value, {"annotator", "status", "spans", "pairs", "reviewed"})
    status = str(data.get("status") or ACCEPTED).lower()
    if status not in STATUSES:
        raise BynameError(
            gettext("an annotation has the status {status!r}; use {statuses}").format(
                status=status, statuses=", ".join(STATUSES)
            )
        )
    spans, pairs, reviewed = _work(data, size)
    name, relations = _name(gettext_noop("an annotator"), data.get("annotator")), _relations(data, spans)
    unknown = _unknown("unknown_relations", data.get("unknown_relations"), size)
    return Layer(name, status, spans or [], pairs, reviewed, relations, unknown)


def _columns(value: object, tokens: list[Range] | None) -> list[list[str]] | None:
    if value is None:
        return None
    rows = [[str(cell) for cell in _list(gettext_noop("each row of columns"), row)] for row in _list("columns", value)]
    if len(rows) != len(tokens or []):
        given = ngettext("{count:,} row", "{count:,} rows", len(rows)).format(count=len(rows))
        count = len(tokens or [])
        raise BynameError(
            ngettext(
                "it has {given} of columns for {count:,} token", "it has {given} of columns for {count:,} tokens", count
            ).format(given=given, count=count)
        )
    return rows


def _id(value: object) -> str | int | None:
    if value is None or value == "":
        return None
    name = _name(gettext_noop("the id"), value)
    return value if type(value) is int else name


def _name(what: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BynameError(gettext("{what} must be a string or a number").format(what=gettext(what)))
    return check_name(what, str(value))


def _object(what: str, value: object, known: set[str] | None = None) -> dict[str, Any]:
    """The object, with the keys in `known` put into lower case."""
    if not isinstance(value, dict):
        raise BynameError(gettext("{what} must be a JSON object, in curly brackets").format(what=gettext(what)))
    if known is None or value.keys() <= known:
        return value
    return {
        plain if (plain := key.strip().lower()) in known and plain not in value else key: item
        for key, item in value.items()
    }


def _list(what: str, value: object) -> list[Any]:
    if not isinstance(value, list):
        raise BynameError(gettext("{what} must be a list").format(what=gettext(what)))
    return value


def _range(what: str, value: object, size: int) -> Range:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise BynameError(gettext("each {what} needs a start and an end offset").format(what=gettext(what)))
    start, end = map(_offset, value)
    if start is None or end is None:
        raise BynameError(
            gettext("{what} offsets must be whole numbers, not {start!r:.40} and {end!r:.40}").format(
                what=gettext(what), start=value[0], end=value[1]
            )
        )
    return check_range(what, start, end, size)


def _offset(value: object) -> int | None:
    """Spreadsheets and data frames turn 4 into 4.0 or "4"."""
    whole = (
        type(value) is int
        or (isinstance(value, float) and value.is_integer())
        or (isinstance(value, str) and value.strip().isdecimal() and len(value) < 100)
    )
    return int(value) if whole else None  # type: ignore[call-overload]


def offset_of(value: object) -> int:
    if (offset := _offset(value)) is None:
        raise BynameError(gettext("an offset must be a whole number, not {value!r:.40}").format(value=value))
    return offset


def _ranges(what: str, value: object, size: int) -> list[Range] | None:
    return None if value is None else [_range(what, item, size) for item in _list(_PLURALS[what], value)]


def _in_order(what: str, value: object, size: int) -> list[Range] | None:
    ranges = _ranges(what, value, size)
    for before, after in pairwise(ranges or []):
        if after[0] < before[1]:
            raise BynameError(
                gettext("{what} {start}-{end} overlaps or precedes the one before it").format(
                    what=gettext(what), start=after[0], end=after[1]
                )
            )
    return ranges
