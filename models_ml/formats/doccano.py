"""doccano's JSON Lines, with or without relations. Its browser counts offsets in UTF-16 units."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats import jsonl
from models_ml.formats.fields import offset_of
from models_ml.formats.parts import PAIR_RELATION, count_lost, pairs_from, relations_of, reviewed_parts
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, Layer, Record

_SPAN_KEYS = ("entities", "label", "labels")
_OWN_KEYS = {"id", "text", "data", "relations", "Comments", *_SPAN_KEYS}
_WIDE = regex.compile("[\U00010000-\U0010ffff]")  # two UTF-16 units each


def resembles(item: dict[str, Any]) -> bool:
    lists = [item[key] for key in _SPAN_KEYS if isinstance(item.get(key), list)]
    shaped = (not own or isinstance(own[0], list) or "start_offset" in str(own[0]) for own in lists)
    return "spans" not in item and any(shaped)


def _to_json(item: dict[str, Any], source: Source) -> dict[str, Any]:
    text = item["text"] if "text" in item or "data" not in item else item["data"]
    wide = [] if text.isascii() else [match.start() + n for n, match in enumerate(_WIDE.finditer(text))]

    def point(given: object) -> int:
        before = bisect_left(wide, offset := offset_of(given))
        if before and wide[before - 1] + 1 == offset:
            raise BynameError(f"the offset {offset} is inside a character; doccano counts in UTF-16 units")
        return offset - before

    spans, ranges = [], {}
    for one in next((item[key] for key in _SPAN_KEYS if item.get(key)), []):
        start, end, label = one if isinstance(one, list) else (one["start_offset"], one["end_offset"], one["label"])
        spans.append({"start": point(start), "end": point(end), "label": label})
        if isinstance(one, dict):
            ranges[one.get("id")] = spans[-1]["start"], spans[-1]["end"]
    ends = ((ranges.get(one["from_id"]), ranges.get(one["to_id"]), one["type"]) for one in item.get("relations") or [])
    meta = {key: value for key, value in item.items() if key not in _OWN_KEYS or (key == "Comments" and value)}
    # doccano numbers documents itself, and keeps ours as metadata.
    key = meta.pop("byname_id", item.get("id"))
    return {
        "id": key,
        "text": text,
        "spans": spans or source.no_spans(),
        "pairs": pairs_from(source, ends),
        "meta": meta,
    }


def read(source: Source) -> Iterator[Record | Problem]:
    return jsonl.read(source, _to_json)


def read_people(sources: Sequence[Source]) -> Iterator[Record | Problem]:
    """doccano's zip has every document once in each user's file."""
    records: dict[object, Record] = {}
    for source in sources:
        for item in read(source):
            if isinstance(item, Problem) or item.id is None:
                yield item
                continue
            record = records.setdefault((item.id, item.text), replace(item, spans=None, pairs=None))
            if item.spans is not None:
                record.annotations.append(Layer(PurePath(source.name).stem[:200], ACCEPTED, item.spans, item.pairs))
    yield from map(with_agreed_spans, records.values())


def with_agreed_spans(record: Record) -> Record:
    """What everyone accepted becomes the record's own spans, which is all that most formats hold."""
    accepted = [layer for layer in record.annotations if layer.status == ACCEPTED]
    if len({frozenset(layer.spans) for layer in accepted}) == 1:
        record.spans, record.pairs = accepted[-1].spans, accepted[-1].pairs
    return record


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """With both `label` and `entities`, since doccano reads one or the other by the project's kind."""
    for record in records:
        count_lost(record, lost, holds={"pairs", "metadata"})
        for part in reviewed_parts(record, lost):
            wide, spans = [match.start() for match in _WIDE.finditer(part.text)], part.spans or []
            triples = [[*(at + bisect_left(wide, at) for at in span.range), span.label] for span in spans]
            item = {key: value for key, value in part.meta.items() if key not in _OWN_KEYS}
            item |= {"text": part.text, "label": triples, **({} if part.id is None else {"byname_id": part.id})}
            item["entities"] = [
                {"id": index, "start_offset": start, "end_offset": end, "label": label}
                for index, (start, end, label) in enumerate(triples)
            ]
            item["relations"] = [
                {"id": index, "from_id": short, "to_id": full, "type": PAIR_RELATION}
                for index, (short, full) in enumerate(relations_of(spans, part.pairs, lost))
            ]
            yield json.dumps(item) + "\n"  # in ASCII, or its importer guesses the encoding
