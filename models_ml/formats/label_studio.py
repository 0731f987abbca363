"""Label Studio's JSON, and JSON-MIN, which has a row for each annotation."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import jsonl
from models_ml.formats.doccano import with_agreed_spans
from models_ml.formats.fields import offset_of
from models_ml.formats.parts import PAIR_RELATION, count_lost, pairs_from, relations_of, reviewed_parts
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, SKIPPED, Layer, Pair, Record, Span

_ROW_KEYS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}


def resembles(item: dict[str, Any]) -> bool:
    return isinstance(item.get("data"), dict) or "annotation_id" in item


def read(source: Source) -> Iterator[Record | Problem]:
    items = jsonl.read(source, _to_json)
    for _, group in groupby(items, lambda one: (one.id, one.text) if isinstance(one, Record) and one.id else object()):
        first, *more = group
        if isinstance(first, Record):
            layers = [layer for one in (first, *more) if isinstance(one, Record) for layer in one.annotations]
            first = _settled(replace(first, annotations=layers))
        yield first


def _settled(record: Record) -> Record:
    """With each layer under a name of its own: one person may annotate a task twice."""
    seen: Counter[str] = Counter()
    for layer in record.annotations:
        name = layer.annotator.rpartition("#")[0]
        seen[name] += 1
        layer.annotator = (name or "unnamed") + (f" ({seen[name]})" if seen[name] > 1 else "")
    with_agreed_spans(record)
    return replace(record, annotations=[]) if list(seen.items()) == [("", 1)] and record.spans is not None else record


def _to_json(item: dict[str, Any], source: Source) -> dict[str, Any]:
    task = item if isinstance(item.get("data"), dict) else _task_of(item)
    data = dict(task["data"])
    texts = [key for key, value in data.items() if isinstance(value, str) and key != "byname_id"]
    if (field := source.options.text_column or ("text" if "text" in data or len(texts) != 1 else texts[0])) not in data:
        raise BynameError(f"no field is called {field}; name one of these as the text column: {', '.join(texts)}")
    text, layers = data.pop(field), []
    for index, one in enumerate(task.get("annotations") or task.get("completions") or []):
        who = one.get("completed_by") or ""
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        who = one.get("byname_annotator") or (f"annotator {who}" if isinstance(who, int) else who)
        status = SKIPPED if one.get("was_cancelled") else ACCEPTED
        layers.append({"annotator": f"{who:.150}#{index}", "status": status, **_work(one["result"], text, source)})
    guesses = [one for one in task.get("predictions") or [] if isinstance(one, dict)]
    source.note("predictions that were exported as bare ids", len(task.get("predictions") or []) - len(guesses))
    source.note("drafts, left out", len(task.get("drafts") or []))
    return {
        "id": data.pop("byname_id", task.get("id")),
        "text": text,
        "annotations": layers,
        "suggestions": _work(guesses[-1]["result"], text, source)["spans"] if guesses else None,
        "meta": data,
    }


def _task_of(row: dict[str, Any]) -> dict[str, Any]:
    regions = {key for key, value in row.items() if isinstance(value, list) and value and "start" in str(value[0])}
    result = [{"value": value} for key in sorted(regions) for value in row[key]]
    annotations = [{"completed_by": row.get("annotator"), "result": result}] if row.get("annotation_id") else []
    data = {key: value for key, value in row.items() if key not in _ROW_KEYS | regions}
    return {"id": row.get("id"), "data": data, "annotations": annotations}


def _work(result: list[dict[str, Any]], text: str, source: Source) -> dict[str, Any]:
    spans, ranges, relations = [], {}, []
    for one in result:
        value = one.get("value") or {}
        if one.get("type") == "relation":
            relations.append(one)
        elif value.get("labels") and "start" in value:
            start, end = ranges[one.get("id")] = offset_of(value["start"]), offset_of(value["end"])
            if "text" in value and _bare(value["text"]) != _bare(text[start:end]):
                raise BynameError(
                    f"span {start}-{end} is {text[start:end]!r:.60} in the text, not {value['text']!r:.60}"
                )
            spans += [
                {"start": start, "end": end, "label": name, "confidence": one.get("score")} for name in value["labels"]
            ]
        else:
            source.note("results other than labelled spans, left out")
    ends = (
        (ranges.get(one["from_id"]), ranges.get(one["to_id"]), " ".join(one.get("labels") or [])) for one in relations
    )
    return {"spans": spans, "pairs": pairs_from(source, ends)}


def _bare(text: str) -> str:
    """Label Studio writes a line break in a span's text as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """For a project whose controls are `<Labels name="label" toName="text">` and `<Text name="text">`."""
    yield "["
    tasks = (task for record in records for task in _tasks(record, lost))
    for index, task in enumerate(tasks):
        yield f"{',' if index else ''}\n{json.dumps(task)}"
    yield "\n]\n"


def _tasks(record: Record, lost: Counter[str]) -> Iterator[dict[str, Any]]:
    whole = record.reviewed is None and all(layer.reviewed is None for layer in record.annotations)
    extras = {"suggestions", "annotators' own layers"} if whole else set()
    count_lost(record, lost, holds={"pairs", "metadata", *extras})
    for part in [record] if whole else reviewed_parts(replace(record, annotations=[], suggestions=None), lost):
        layers = list(part.annotations)
        if part.spans is not None and not any(set(layer.spans) == set(part.spans) for layer in layers):
            layers.append(Layer("", ACCEPTED, part.spans, part.pairs))
        data = part.meta | {"text": part.text, **({} if part.id is None else {"byname_id": part.id})}
        annotations = [
            {
                "result": _result(part.text, layer.spans, layer.pairs, lost),
                "was_cancelled": layer.status != ACCEPTED,
                **({"byname_annotator": layer.annotator} if layer.annotator else {}),
            }
            for layer in layers
        ]
        guesses = [{"model_version": "byname", "result": _result(part.text, part.suggestions or [], None, lost)}]
        yield {"data": data, "annotations": annotations, "predictions": guesses if part.suggestions else []}


def _result(text: str, spans: list[Span], pairs: list[Pair] | None, lost: Counter[str]) -> list[dict[str, Any]]:
    typed = [span for span in spans if span.label]
    lost["untyped spans"] += len(spans) - len(typed)
    regions = [
        {
            "id": f"s{index}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": span.start,
                "end": span.end,
                "text": text[span.start : span.end],
                "labels": [span.label],
            },
            **({} if span.confidence is None else {"score": span.confidence}),
        }
        for index, span in enumerate(typed)
    ]
    link = {"type": "relation", "direction": "right", "labels": [PAIR_RELATION]}
    return regions + [{"from_id": f"s{a}", "to_id": f"s{b}", **link} for a, b in relations_of(typed, pairs, lost)]
