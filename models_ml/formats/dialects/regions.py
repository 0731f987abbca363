"""The result of one annotation or prediction in Label Studio: regions, choices about them, and relations."""

from collections.abc import Hashable, Iterator
from typing import Any

from models_ml.formats import file_parts
from models_ml.formats.dialects.drafts import Mention, Work, confidence_of, label_of
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.fields import attributes_of, offset_of
from models_ml.formats.links import PAIR_RELATION
from models_ml.formats.offsets import Mark
from models_ml.formats.source import Source
from models_ml.wording import gettext_noop

_REGION_KEYS = {"id", "type", "value", "from_name", "to_name", "score", "byname_flag"}
_IN_OTHER_OBJECTS = ("hypertextlabels", "paragraphlabels")  # their offsets count from a node, not from the start


def work_of(source: Source, result: list[dict[str, Any]] | None, text: str) -> Work:
    work, others = Work([]), []
    for entry in filled(source, result):
        value = entry.get("value") or {}
        if entry.get("type") == "relation":
            work.links += _links(entry)
        elif value.get("labels") and "start" in value:
            count_keys(source, entry, _REGION_KEYS, file_parts.SPAN_KEY)
            count_keys(source, value, ("start", "end", "text", "labels"), file_parts.SPAN_KEY)
            work.mentions += _mentions(entry, value["labels"], text)
        elif any(value.get(key) for key in _IN_OTHER_OBJECTS):
            work.mentions.append(Mention(Mark(0, 0, str(value.get("text") or "") or None), None))
        else:
            others.append(entry)
    _add_choices(source, work, others, text)
    return work


def _mentions(entry: dict[str, Any], labels: list[Any] | str, text: str) -> Iterator[Mention]:
    mark, confidence = _mark(entry["value"], text), confidence_of(entry.get("score"))
    for label in labels if isinstance(labels, list) else [labels]:
        yield Mention(mark, label_of(label), _region(entry), confidence=confidence)


def _region(entry: dict[str, Any]) -> Hashable:
    """JSON-MIN has no ids, so there a region is known by its offsets."""
    value = entry.get("value") or {}
    key: Hashable = entry["id"] if entry.get("id") is not None else (value.get("start"), value.get("end"))
    return key


def _mark(value: dict[str, Any], text: str) -> Mark:
    start, end = offset_of(value["start"]), offset_of(value["end"])
    if not isinstance(quoted := value.get("text"), str):
        return Mark(start, end)
    found = text[start : min(end, start + 2 * len(quoted) + 2)]
    if quoted == found:
        return Mark(start, end, quoted)
    # Label Studio writes a line break in a span's text as a backslash and an n, and a browser may drop it.
    is_found = found == found.strip() and _bare(quoted) == _bare(found)
    return Mark(start, end, found if is_found else quoted.replace("\\n", "\n"))


def _bare(text: str) -> str:
    return "".join(text.replace("\\n", "").split())


def _links(entry: dict[str, Any]) -> Iterator[tuple[Hashable, Hashable, str]]:
    first, second, direction = entry["from_id"], entry["to_id"], entry.get("direction")
    for label in entry.get("labels") or [""]:
        if direction != "left" or label == PAIR_RELATION:
            yield first, second, str(label)
        if direction in ("left", "bi") and label != PAIR_RELATION:
            yield second, first, str(label)


def _add_choices(source: Source, work: Work, entries: list[dict[str, Any]], text: str) -> None:
    """What was chosen for a labelled region is its attribute. A taxonomy may also be what labels a region."""
    labelled = {mention.key for mention in work.mentions}
    chosen: dict[Hashable, dict[str, Any]] = {}
    for entry in entries:
        value = entry.get("value") or {}
        attribute = attributes_of({str(entry.get("from_name") or ""): _choice(entry, value)})
        if "start" in value and _region(entry) in labelled and attribute:
            chosen.setdefault(_region(entry), {}).update(attribute)
        elif "start" in value and _region(entry) not in labelled and value.get("taxonomy"):
            work.mentions += _mentions(entry, [path[-1] for path in value["taxonomy"]], text)
        else:
            source.note(gettext_noop("results other than labelled spans, left out"))
    attributes = {region: attributes_of(choices) for region, choices in chosen.items()}
    if attributes:
        work.mentions = [mention._replace(attributes=attributes.get(mention.key, ())) for mention in work.mentions]


def _choice(entry: dict[str, Any], value: dict[str, Any]) -> object:
    choices = value.get("choices") or [path[-1] for path in value.get("taxonomy") or []]
    if entry.get("byname_flag", True) and choices in (["true"], ["false"]):
        return choices == ["true"]
    return ", ".join(map(str, choices)) or value.get("rating", value.get("number"))
