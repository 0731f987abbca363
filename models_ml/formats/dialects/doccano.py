"""doccano's JSON Lines, old and new, with or without relations. Its browser counts offsets in UTF-16 units.

Scripts write its `[start, end, label]` too, and count code points.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import regex

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.carried import carrying_parts
from models_ml.formats.dialects import entities, placing
from models_ml.formats.dialects.drafts import Draft, Tool, Work, text_of
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.dialects.json_unused import filled
from models_ml.formats.dialects.mentions import Mentions, are_mentions
from models_ml.formats.dialects.people import name_of_person, with_agreed_spans
from models_ml.formats.links import links_of
from models_ml.formats.offsets import UTF_16
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, Layer, Record
from models_ml.report_keys import KEY_OF_DOCCANO
from models_ml.wording import gettext_noop

_SPAN_KEYS = ("entities", "label", "labels")
# untranslated: doccano's own key
_OWN_KEYS = {"id", "byname_id", "text", "data", "relations", "Comments", *_SPAN_KEYS}
_WIDE = regex.compile("[\U00010000-\U0010ffff]")  # two UTF-16 units each


def resembles(item: dict[str, Any]) -> bool:
    """By its spans, or by the keys that come with them."""
    if all(isinstance(item.get(key), list) for key in ("entities", "label", "relations")):  # as `write` has them
        return True
    key = entities.span_key(item)
    if key not in (*_SPAN_KEYS, "annotations") or "spans" in item or not isinstance(item[key], list):
        return False
    first = next(span for span in item[key] if span)
    if isinstance(first, list):
        return (
            len(first) == 3
            and str(first[0])[:1].isdigit()
            and key != "annotations"
            and ("text" in item or "data" in item)
        )
    return isinstance(first, dict) and "start_offset" in first


def resembles_unlabelled(item: dict[str, Any]) -> bool:
    is_old = "annotation_approver" in item and item.get("annotations") == []
    return "spans" not in item and (is_old or any(item.get(key) == [] for key in _SPAN_KEYS))


def _draft(given: Any, source: Source) -> Draft:
    item = entities.with_plain_keys(given)
    text = text_of(
        item.pop(next((key for key in ("text", "data") if key in item), "") or entities.text_key(item, source))
    )
    key = entities.span_key(item) or entities.empty_span_key(item)
    spans = item.pop(key) if key else []
    people = _by_user(source, spans) if key == "annotations" else {}
    mentions = Mentions(source, text, used=("user",) if len(people) > 1 else ())
    # doccano numbers documents itself, and keeps ours as metadata.
    draft = Draft({"text": text, "id": item.pop("byname_id", item.pop("id", None))})
    if len(people) > 1:
        draft.layers = [Work(mentions.of(own), annotator=name or "unnamed") for name, own in people.items()]
    else:
        work = Work(mentions.of(people.popitem()[1] if people else spans))
        if work.mentions or source.no_spans() is not None:
            draft.work = work
            entities.link(source, work, item, len(spans))
    draft.fields["meta"] = _meta(source, item, len(spans))
    return draft


def _by_user(source: Source, spans: Any) -> dict[str, list[Any]]:
    """Old versions list everyone's spans together, and give only a number for each label."""
    people: dict[str, list[Any]] = {}
    for span in filled(source, spans) if isinstance(spans, list) else []:
        about = span if isinstance(span, dict) else {}
        people.setdefault(name_of_person(about.get("user")), []).append(span)
        source.note(
            gettext_noop("spans whose label is a number, which label_map can name"), type(about.get("label")) is int
        )
    return people


def _meta(source: Source, item: dict[str, Any], spans: int) -> dict[str, Any]:
    meta = {}
    for key, value in item.items():
        if key in _SPAN_KEYS and are_mentions(value):
            if len(value) != spans:  # otherwise it is the same spans in doccano's other shape
                source.leave_out(file_parts.KEY, key)
        elif key not in _OWN_KEYS or value not in EMPTY:
            meta[key] = value
    return meta


def read(source: Source) -> Iterator[Record | Problem]:
    for item in placing.read(source, Tool(_draft, released=UTF_16, ends_vary=True)):
        yield with_agreed_spans(item) if isinstance(item, Record) else item


def read_people(sources: Sequence[Source]) -> Iterator[Record | Problem]:
    """doccano's zip has every document once in each user's file."""
    records: dict[object, Record] = {}
    for source in sources:
        for item in read(source):
            if isinstance(item, Problem) or item.id is None or item.annotations:
                yield item
                continue
            bare = replace(item, spans=None, pairs=None, relations=None, reviewed=None, suggestions=None)
            record = records.setdefault((item.id, item.text), bare)
            if item.suggestions:
                record.suggestions = list(dict.fromkeys([*(record.suggestions or []), *item.suggestions]))
            if item.spans is not None:
                name = PurePath(source.name).stem[:200]
                record.annotations.append(Layer(name, ACCEPTED, item.spans, item.pairs, item.reviewed, item.relations))
    yield from map(with_agreed_spans, records.values())


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """With both `label` and `entities`, since doccano reads one or the other by the project's kind."""
    for record in records:
        lost.update(KEY_OF_DOCCANO.format(key=key) for key in record.meta if key in _OWN_KEYS)
        for part in carrying_parts(record, lost, holds={"pairs", "relations", "metadata"}):
            wide, spans = [match.start() for match in _WIDE.finditer(part.text)], part.spans or []
            triples = [[*(at + bisect_left(wide, at) for at in span.range), span.label] for span in spans]
            item = {key: value for key, value in part.meta.items() if key not in _OWN_KEYS}
            item |= {"text": part.text, "label": triples, **({} if part.id is None else {"byname_id": part.id})}
            item["entities"] = [
                {"id": index, "start_offset": start, "end_offset": end, "label": label}
                for index, (start, end, label) in enumerate(triples)
            ]
            item["relations"] = [
                {"id": index, "from_id": link.head, "to_id": link.tail, "type": link.label}
                for index, link in enumerate(links_of(part, lost))
            ]
            yield json.dumps(item) + "\n"  # in ASCII, or its importer guesses the encoding
