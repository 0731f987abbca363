"""Prodigy's JSON Lines. Only an accepted answer is reviewed; other spans are suggestions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from models_ml.errors import Problem
from models_ml.formats import jsonl
from models_ml.formats.fields import offset_of
from models_ml.formats.parts import PAIR_RELATION, count_lost, pairs_from, relations_of, reviewed_parts
from models_ml.formats.source import Source
from models_ml.passages import tokens_of
from models_ml.records import Record, Span
from models_ml.tags import token_range
from models_ml.text import split_tokens


def resembles(item: dict[str, Any]) -> bool:
    tokens = item.get("tokens")
    answered = item.get("answer") in ("accept", "reject", "ignore")
    return (
        answered or "_input_hash" in item or (isinstance(tokens, list) and any(isinstance(one, dict) for one in tokens))
    )


def _to_json(item: dict[str, Any], source: Source) -> dict[str, Any]:
    spans = [
        {key: one[key] for key in ("start", "end", "label")} | {"concept": one.get("kb_id")}
        for one in item.get("spans") or []
    ]
    ends = (
        (
            *((offset_of(one[end]["start"]), offset_of(one[end]["end"])) for end in ("child_span", "head_span")),
            one["label"],
        )
        for one in item.get("relations") or []
    )
    data = {"id": item.get("id"), "text": item["text"], "meta": item.get("meta")}
    # In the yes-or-no interface, an accepted span says nothing of the rest of its text.
    if item.get("answer") == "accept" and item.get("_view_id") != "ner":
        return data | {"spans": spans, "pairs": pairs_from(source, ends)}  # type: ignore[arg-type]
    source.note("rejected or ignored records, left unreviewed", item.get("answer") in ("reject", "ignore"))
    return data | {"suggestions": None if item.get("answer") == "reject" else spans or None}


def read(source: Source) -> Iterator[Record | Problem]:
    return jsonl.read(source, _to_json)


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    for record in records:
        count_lost(record, lost, holds={"pairs", "metadata", "concepts", *["suggestions"] * (record.spans is None)})
        for part in [record] if record.spans is None else reviewed_parts(record, lost):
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
                "relations": [
                    {"head": marks[full]["token_end"], "child": marks[short]["token_end"], "label": PAIR_RELATION}
                    | {"head_span": marks[full], "child_span": marks[short]}
                    for short, full in relations_of(spans, part.pairs, lost)
                ],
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
    }
