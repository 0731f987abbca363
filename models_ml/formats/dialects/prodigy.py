"""Prodigy's JSON Lines. Only an accepted answer is reviewed; other spans are suggestions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import regex

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.carried import carrying_parts
from models_ml.formats.dialects import jsonl, placing
from models_ml.formats.dialects.drafts import Draft, Mention, Tool, Work, text_of
from models_ml.formats.dialects.json_entries import Entry, decoded, entries_of
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.dialects.mentions import Mentions
from models_ml.formats.dialects.people import merged, name_of_person
from models_ml.formats.fields import offset_of
from models_ml.formats.links import PAIR_RELATION, Link, links_of
from models_ml.formats.losses import count_lost
from models_ml.formats.offsets import CODE_POINTS, Mark
from models_ml.formats.source import Source
from models_ml.passages import tokens_of
from models_ml.records import SKIPPED, Record, Span
from models_ml.tags import token_range
from models_ml.text import split_tokens
from models_ml.wording import gettext_noop

T = TypeVar("T")
_TASK_KEYS = {"id", "text", "meta", "spans", "relations", "answer", "_view_id"}
_WHO_KEYS = ("_annotator_id", "_session_id")
_WHO = {key: regex.compile(rf'"{key}"\s*+:\s*+("[^"]*+"|\d++)') for key in _WHO_KEYS}
# In the yes-or-no interface an accepted span says nothing of the rest of its text, and the others do not mark spans.
_NOT_ALL_SPANS = ("ner", "spans", "classification", "choice", "text", "text_input")


def resembles(item: dict[str, Any]) -> bool:
    return item.get("answer") in ("accept", "reject", "ignore") or "_input_hash" in item


def resembles_unanswered(item: dict[str, Any]) -> bool:
    return isinstance(item.get("tokens"), list) and any(isinstance(token, dict) for token in item["tokens"])


def read(source: Source) -> Iterator[Record | Problem]:
    """Several people's answers to one text may lie anywhere in the file, so such a file is read whole."""
    entries = entries_of(source)
    in_layers = _has_shared_texts(entries)
    items = placing.read(source, Tool(partial(_draft, in_layers=in_layers), released=CODE_POINTS), entries)
    answers: dict[object, list[Record]] = {}
    for item in items:
        if in_layers and isinstance(item, Record):
            answers.setdefault((item.id, item.text), []).append(item)
        else:
            yield item
    yield from (merged(source, records) for records in answers.values())


def _has_shared_texts(entries: Iterable[Entry]) -> bool:
    """Whether two people answered one text. Most files have one name, which shows without decoding them."""
    names = (next(filter(None, (pattern.search(entry) for pattern in _WHO.values())), None) for _, entry in entries)
    if len({name[1] for name in names if name}) < 2:
        return False
    first_to_answer: dict[int, str] = {}
    for _, entry in entries:
        try:
            item = decoded(entry)
            if first_to_answer.setdefault(hash((item.get("id"), item["text"])), _who(item)) != _who(item):
                return True
        except (RecursionError, *jsonl.SURPRISES):  # the reading proper reports it
            continue
    return False


def _who(item: dict[str, Any]) -> str:
    return name_of_person(next((item[key] for key in _WHO_KEYS if item.get(key)), None))


def _draft(item: dict[str, Any], source: Source, in_layers: bool) -> Draft:
    text, answer = text_of(item["text"]), item.get("answer")
    count_keys(source, item, {*_TASK_KEYS, *_WHO_KEYS} if in_layers else _TASK_KEYS)
    draft = Draft({"id": item.get("id"), "text": text, "meta": item.get("meta")})
    is_reviewed = answer == "accept" and item.get("_view_id") not in _NOT_ALL_SPANS
    spans = filled(source, item.get("spans"))
    standing = [span for span in spans if _stands(span.get("answer", answer), is_reviewed)]
    source.note(gettext_noop("rejected or ignored spans, left out"), len(spans) - len(standing))
    work = Work(Mentions(source, text, used=("answer",)).of(standing), annotator=_who(item))
    if is_reviewed:
        _link(source, work, item)
        draft.work, draft.layers = (None, [work]) if in_layers else (work, [])
        return draft
    draft.guesses = work.mentions
    source.note(gettext_noop("relations of tasks that were not accepted, left out"), len(item.get("relations") or []))
    source.note(
        gettext_noop("accepted answers that do not cover all of a text's spans, left unreviewed"), answer == "accept"
    )
    if answer in ("reject", "ignore"):
        source.note(gettext_noop("rejected or ignored records, left unreviewed"))
        draft.layers = [Work([], annotator=work.annotator, status=SKIPPED)] if in_layers else []
    return draft


def _stands(answer: object, is_reviewed: bool) -> bool:
    """A span that was ignored is no entity, but it may still be suggested."""
    return answer != "reject" and not (answer == "ignore" and is_reviewed)


def _link(source: Source, work: Work, item: dict[str, Any]) -> None:
    known = {(mention.mark.start, mention.mark.end, mention.label) for mention in work.mentions}

    def end(relation: dict[str, Any], side: str) -> Hashable:
        span = relation.get(f"{side}_span") or item["tokens"][relation[side]]
        offsets = offset_of(span["start"]), offset_of(span["end"])
        if (labelled := (*offsets, span.get("label"))) in known:
            return labelled
        work.other_ends.append(Mention(Mark(*offsets), None))
        return offsets

    for relation in filled(source, item.get("relations")):
        if relation.get("answer") in ("reject", "ignore"):
            source.note(gettext_noop("rejected or ignored relations, left out"))
            continue
        count_keys(
            source, relation, ("head", "child", "head_span", "child_span", "label", "answer"), file_parts.RELATION_KEY
        )
        label = str(relation.get("label") or "")
        work.links.append((*_head_and_child(end(relation, "head"), end(relation, "child"), label), label))


def _head_and_child(first: T, second: T, label: str) -> tuple[T, T]:
    """From a link's ends, or back to them. In a pair the full name is the head, and the abbreviation its child."""
    return (second, first) if label == PAIR_RELATION else (first, second)


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    for record in records:
        holds = {"pairs", "relations", "attributes", "metadata", "concepts"}
        if record.spans is None:
            count_lost(record, lost, holds={*holds, "suggestions"})
        for part in [record] if record.spans is None else carrying_parts(record, lost, holds):
            spans = (part.suggestions or []) if part.spans is None else part.spans
            tokens = split_tokens(tokens_of(part, (0, len(part.text))), (at for span in spans for at in span.range))
            marks = [_span_json(span, token_range(tokens, span.range), part.spans is None) for span in spans]
            item = {
                **({} if part.id is None else {"id": part.id}),
                "text": part.text,
                "meta": part.meta,
                "tokens": [
                    {
                        "text": part.text[start:end],
                        "start": start,
                        "end": end,
                        "id": index,
                        "ws": part.text[end : end + 1].isspace(),
                    }
                    for index, (start, end) in enumerate(tokens)
                ],
                "spans": marks,
                "relations": [_relation_json(link, marks) for link in links_of(replace(part, spans=spans), lost)],
            }
            yield jsonl.line_of(item if part.spans is None else item | {"answer": "accept"})


def _span_json(span: Span, tokens: tuple[int, int], suggested: bool) -> dict[str, Any]:
    more = ({"kb_id": span.concept} if span.concept else {}) | ({"source": "byname"} if suggested else {})
    return {
        "start": span.start,
        "end": span.end,
        "token_start": tokens[0],
        "token_end": tokens[1] - 1,
        "label": span.label,
        **more,
        **({"attributes": dict(span.attributes)} if span.attributes else {}),
    }


def _relation_json(link: Link, spans: list[dict[str, Any]]) -> dict[str, Any]:
    head, child = (spans[index] for index in _head_and_child(link.head, link.tail, link.label))
    ends = {"head": head["token_end"], "child": child["token_end"]}
    return {**ends, "label": link.label, "head_span": head, "child_span": child}
