"""Label Studio's JSON, and JSON-MIN, which has a row for each annotation."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.carried import packed, to_carry
from models_ml.formats.dialects import placing
from models_ml.formats.dialects.drafts import Draft, Tool, text_of
from models_ml.formats.dialects.json_entries import Entry
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.dialects.people import merged, name_of_person
from models_ml.formats.dialects.regions import work_of
from models_ml.formats.flags import choice_text
from models_ml.formats.links import links_of
from models_ml.formats.losses import OWN_LAYERS, count_lost
from models_ml.formats.offsets import CODE_POINTS
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.record_limits import check_annotation_count
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, DRAFT, SKIPPED, Layer, Record
from models_ml.report_keys import KEY_OF_THE_TASK
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

_ROW_KEYS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
_TASK_KEYS = {"id", "data", "annotations", "completions", "predictions", "drafts"}
_ANNOTATION_KEYS = {"result", "completed_by", "byname_annotator", "was_cancelled"}


def resembles(item: dict[str, Any]) -> bool:
    return isinstance(item.get("data"), dict) or "annotation_id" in item


def read(source: Source, entries: Iterable[Entry] | None = None) -> Iterator[Record | Problem]:
    """`entries` stand in for the file's own JSON, and are gone through more than once."""
    items = placing.read(source, Tool(_draft, released=CODE_POINTS), entries)
    rows: list[Record] = []
    for item in items:
        if isinstance(item, Problem) and item.kept:  # a warning does not part the rows of one task
            yield item
            continue
        if rows and not (isinstance(item, Record) and item.id and (item.id, item.text) == (rows[0].id, rows[0].text)):
            yield _task(source, rows)
            rows = []
        if isinstance(item, Record):
            rows.append(item)
        else:
            yield item
    if rows:
        yield _task(source, rows)


def _task(source: Source, rows: list[Record]) -> Record:
    """One annotation by nobody in particular is just the record's spans."""
    is_anonymous = [layer.annotator for row in rows for layer in row.annotations] == [""]
    record = merged(source, rows)
    return replace(record, annotations=[]) if is_anonymous and record.spans is not None else record


def _draft(item: dict[str, Any], source: Source) -> Draft:
    task = item if isinstance(item.get("data"), dict) else _task_of(item, source)
    count_keys(source, task, _TASK_KEYS)
    data = dict(task["data"])
    texts = [key for key, value in data.items() if isinstance(value, str) and key != "byname_id"]
    if (field := source.options.text_column or ("text" if "text" in data or len(texts) != 1 else texts[0])) not in data:
        raise BynameError(
            _("no field is called {field}; name one of these as the text column: {names}").format(
                field=field, names=", ".join(texts)
            )
        )
    source.use(gettext_noop("text key"), field)
    text = text_of(data.pop(field))
    draft = Draft({"id": data.pop("byname_id", task.get("id")), "text": text, "meta": data})
    annotations = filled(source, task.get("annotations") or task.get("completions"))
    check_annotation_count(len(annotations))
    for annotation in annotations:
        count_keys(source, annotation, _ANNOTATION_KEYS, file_parts.ANNOTATION_KEY)
        who = annotation.get("completed_by") or ""
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        work = work_of(source, annotation["result"], text)
        work.annotator = name_of_person(annotation.get("byname_annotator") or who)
        work.status = SKIPPED if annotation.get("was_cancelled") else ACCEPTED
        draft.layers.append(work)
    predictions = filled(source, task.get("predictions"))
    whole = [prediction for prediction in predictions if isinstance(prediction, dict)]
    source.note(gettext_noop("predictions that were exported as bare ids"), len(predictions) - len(whole))
    source.note(gettext_noop("predictions other than a task's last, left out"), len(whole[:-1]))
    source.note(gettext_noop("drafts, left out"), len(task.get("drafts") or []))
    if whole:
        count_keys(source, whole[-1], ("result",), file_parts.PREDICTION_KEY)
        predicted = work_of(source, whole[-1]["result"], text)
        source.note(gettext_noop("predicted relations, left out"), len(predicted.links))
        draft.guesses = predicted.mentions
    return draft


def _task_of(row: dict[str, Any], source: Source) -> dict[str, Any]:
    controls = {key for key, value in row.items() if isinstance(value, list) and any(map(_is_region, value))}
    result = [{"from_name": key, "value": value} for key in sorted(controls) for value in filled(source, row[key])]
    is_annotated = row.get("annotation_id") or result
    annotations = [{"completed_by": row.get("annotator"), "result": result}] if is_annotated else []
    count_keys(source, {key: row.get(key) for key in ("created_at", "updated_at", "lead_time")}, ())
    data = {key: value for key, value in row.items() if key not in _ROW_KEYS and key not in controls}
    return {"id": row.get("id"), "data": data, "annotations": annotations}


def _is_region(value: object) -> bool:
    return isinstance(value, dict) and "start" in value


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """For a project whose controls are `<Labels name="label" toName="text">` and `<Text name="text">`.

    An attribute is a `<Choices perRegion="true">` of its name.
    """
    yield "["
    tasks = (task for record in records for task in _tasks(record, lost))
    for index, task in enumerate(tasks):
        yield f"{',' if index else ''}\n{json.dumps(task)}"
    yield "\n]\n"


def _tasks(record: Record, lost: Counter[str]) -> Iterator[dict[str, Any]]:
    lost[gettext_noop("annotators' own relations of a whole document")] += sum(
        len(layer.relations or ()) for layer in record.annotations if layer.reviewed == []
    )
    record = replace(record, annotations=[layer for layer in record.annotations if layer.reviewed != []])
    whole = record.reviewed is None and all(layer.reviewed is None for layer in record.annotations)
    extras = {"suggestions", OWN_LAYERS} if whole else set()
    holds = {"pairs", "relations", "attributes", "metadata", *extras}
    carried = to_carry(record, holds)
    count_lost(record, lost, holds | carried)
    taken = (key for key in ("text", "byname_id") if key in record.meta)
    lost.update(KEY_OF_THE_TASK.format(key=key) for key in taken)
    gold_alone = replace(record, annotations=[], suggestions=None)
    for given in [record] if whole else reviewed_parts(gold_alone, lost, holds | carried):
        part = packed(given, carried)
        layers = list(part.annotations)
        if part.spans is not None and not any(_holds_the_gold(layer, part) for layer in layers):
            layers.append(Layer("", ACCEPTED, part.spans, part.pairs, relations=part.relations))
        data = part.meta | {"text": part.text, **({} if part.id is None else {"byname_id": part.id})}
        lost[gettext_noop("annotators' drafts, which become cancelled")] += sum(
            layer.status == DRAFT for layer in layers
        )
        lost[gettext_noop("annotators' own relations of a whole document")] += sum(
            not relation.ranges for layer in part.annotations for relation in layer.relations or ()
        )
        annotations = [
            {
                "result": _result(part.text, layer, lost),
                "was_cancelled": layer.status != ACCEPTED,
                **({"byname_annotator": layer.annotator} if layer.annotator else {}),
            }
            for layer in layers
        ]
        suggested = Layer("", DRAFT, part.suggestions or [])
        guesses = [{"model_version": "byname", "result": _result(part.text, suggested, lost)}]
        yield {"data": data, "annotations": annotations, "predictions": guesses if part.suggestions else []}


def _holds_the_gold(layer: Layer, record: Record) -> bool:
    between_spans = {relation for relation in layer.relations or [] if relation.ranges}
    has_relations = not record.relations or set(record.relations) == between_spans
    return has_relations and set(layer.spans) == set(record.spans or [])


def _result(text: str, layer: Layer, lost: Counter[str]) -> list[dict[str, Any]]:
    typed = [span for span in layer.spans if span.label]
    lost[gettext_noop("untyped spans")] += len(layer.spans) - len(typed)
    result: list[dict[str, Any]] = []
    for index, span in enumerate(typed):
        region = {"id": f"s{index}", "from_name": "label", "to_name": "text", "type": "labels"}
        place = {"start": span.start, "end": span.end, "text": text[span.start : span.end]}
        score = {} if span.confidence is None else {"score": span.confidence}
        result.append({**region, "value": place | {"labels": [span.label]}, **score})
        for name, choice in span.attributes:
            flag = {"byname_flag": False} if choice in ("true", "false") else {}  # or it would come back as one
            value = place | {"choices": [choice_text(choice)]}
            result.append({**region, "from_name": name, "type": "choices", "value": value, **flag})
    for link in links_of(replace(layer, spans=typed), lost):
        ends = {"from_id": f"s{link.head}", "to_id": f"s{link.tail}"}
        result.append({**ends, "type": "relation", "direction": "right", "labels": [link.label]})
    return result
