"""Argilla's records: token classification from version 1, and span questions from version 2, nested or flattened."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects import placing
from models_ml.formats.dialects.drafts import Draft, Tool, Work, text_of
from models_ml.formats.dialects.entities import text_key, with_plain_keys
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.dialects.mentions import Mentions, are_mentions
from models_ml.formats.dialects.people import merged, name_of_person
from models_ml.formats.offsets import CODE_POINTS
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, DRAFT, SKIPPED, Record
from models_ml.wording import gettext_noop

_STATUSES = {"submitted": ACCEPTED, "draft": DRAFT, "discarded": SKIPPED}


def resembles(item: dict[str, Any]) -> bool:
    if "spans" in item:
        return False
    if isinstance(item.get("tokens"), list) and "text" in item and ("annotation" in item or "prediction" in item):
        return all(isinstance(token, str) for token in item["tokens"])
    if "annotation_agent" in item or "prediction_agent" in item:
        return are_mentions(item.get("annotation")) or are_mentions(item.get("prediction"))
    return _is_nested(item) or any(_is_flat_span_question(key, value) for key, value in item.items())


def _is_nested(item: dict[str, Any]) -> bool:
    return isinstance(item.get("fields"), dict) and ("responses" in item or "suggestions" in item)


def _is_flat_span_question(key: str, value: object) -> bool:
    if key.endswith(".responses") and isinstance(value, list):
        return any(map(are_mentions, value))
    return key.endswith(".suggestion") and are_mentions(value)


def read(source: Source) -> Iterator[Record | Problem]:
    for item in placing.read(source, Tool(_draft, [CODE_POINTS])):
        yield merged(source, [item]) if isinstance(item, Record) else item


def _draft(given: Any, source: Source) -> Draft | None:
    item = with_plain_keys(given)
    if _is_nested(item):
        item = _flattened(source, item)
    text = text_of(item.pop(text_key(item, source)))
    draft = Draft({"text": text, "id": item.pop("id", None)})
    mentions = Mentions(source, text)
    _take_annotation(source, item, draft, mentions)
    _take_responses(item, draft, mentions)
    count_keys(source, {key: item.pop(key, None) for key in ("tokens", "vectors", "metrics", "_server_id")}, ())
    metadata = item.pop("metadata") if isinstance(item.get("metadata"), dict) else {}
    count_keys(source, {key: item[key] for key in metadata if key in item}, ())
    draft.fields["meta"] = {key: value for key, value in item.items() if value not in EMPTY} | metadata
    return draft if text or any(draft.marks()) else None


def _take_annotation(source: Source, item: dict[str, Any], draft: Draft, mentions: Mentions) -> None:
    """Of version 1. Only a validated annotation is reviewed."""
    status, annotation = str(item.get("status") or "").lower(), item.pop("annotation", None)
    draft.guesses = mentions.of(item.pop("prediction", None))
    if annotation is None:
        return
    if status == "discarded":
        source.note(gettext_noop("spans of discarded records, left out"), len(mentions.of(annotation)))
    elif status == "edited" or (status == "default" and not annotation):
        source.note(gettext_noop("annotations that were not validated, left unreviewed"))
        draft.guesses = list(dict.fromkeys([*mentions.of(annotation), *draft.guesses]))
    else:
        draft.work = Work(mentions.of(annotation))


def _take_responses(item: dict[str, Any], draft: Draft, mentions: Mentions) -> None:
    """Of version 2. Answers to questions that are not about spans stay in the item."""
    questions = [key.rpartition(".")[0] for key, value in item.items() if _is_flat_span_question(key, value)]
    if not questions:  # then an empty list from everyone says that there are none
        answered = {key: value for key, value in item.items() if key.endswith(".responses") and value}
        questions = [key.rpartition(".")[0] for key, value in answered.items() if all(one == [] for one in value)]
    layers: dict[object, Work] = {}
    for question in dict.fromkeys(questions):
        draft.guesses += mentions.of(item.pop(f"{question}.suggestion", None))
        columns = (item.pop(f"{question}.responses{part}", None) or [] for part in ("", ".users", ".status"))
        for index, (spans, user, status) in enumerate(zip_longest(*columns)):
            if spans is not None:
                work = Work([], annotator=name_of_person(user), status=_STATUSES.get(status or "submitted", DRAFT))
                layers.setdefault(user or index, work).mentions += mentions.of(spans)
    draft.layers = list(layers.values())


def _flattened(source: Source, item: dict[str, Any]) -> dict[str, Any]:
    """As Argilla's own flattened export has it."""
    fields, responses, suggestions = (item.pop(key, None) or {} for key in ("fields", "responses", "suggestions"))
    count_keys(source, {key: item[key] for key in fields if key in item}, ())
    item |= fields
    for question, suggestion in suggestions.items():
        item[f"{question}.suggestion"] = suggestion["value"]
        count_keys(source, suggestion, ("value",), file_parts.SUGGESTION_KEY)
    for question, given in responses.items():
        answers = filled(source, given)
        for part, key in ("", "value"), (".users", "user_id"), (".status", "status"):
            item[f"{question}.responses{part}"] = [answer.get(key) for answer in answers]
    return item
