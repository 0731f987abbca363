"""The entries of a JSON file: one a line, in an array, or in an object that is only a wrapper for a list of them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import regex

from models_ml.formats import file_parts
from models_ml.formats.limits import MAX_JSON_DEPTH, MAX_WHOLE
from models_ml.formats.prose.text import joined
from models_ml.formats.source import Source, UnreadableFile
from models_ml.parser_errors import parser_said
from models_ml.wording import gettext

Entry = tuple[int, str]  # the line that it starts on, and its JSON
EMPTY: tuple[object, ...] = (None, "", [], {})


def _finite(number: str) -> float | None:
    """pandas writes NaN for a missing value, which neither JSON nor a database allows."""
    return value if math.isfinite(value := float(number)) else None


_JSON = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)
_ARRAY = regex.compile(r"\s*+\[\s*+([\[\]{]|null|$)")
_BETWEEN = regex.compile(r"[\s,]*")
_WRAPPING_KEYS = ("common_examples", "annotations", "paragraphs", "data", "examples", "records", "documents", "items")
_SIGNS_OF_A_RECORD = {"text", "content", "sentence", "sentences", "data", "fields", "tokens"}
_SIGNS_OF_A_SPAN = {"start", "start_offset", "begin", "offset", "span"}


def decoded(entry: str) -> Any:
    if entry[0] == "{":  # as nearly all begin, and this way is quicker
        item, end = _JSON.raw_decode(entry)
    if entry[0] != "{" or entry[end:].strip(" \t\r\n"):
        item = _JSON.decode(entry.lstrip("\ufeff"))  # files joined with cat keep their marks
    if len(entry) > 2 * MAX_JSON_DEPTH and entry.count("[") + entry.count("{") > MAX_JSON_DEPTH:
        _check_depth(item)
    return item


def _check_depth(value: object) -> None:
    level: list[Any] = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return
    if any(level):
        raise RecursionError


def entries_of(source: Source) -> Iterable[Entry]:
    """They can be gone through more than once. Past a fault in an array nothing can be trusted, so none is given."""
    entries: Iterable[Entry] = list(_spread(source)) if _is_spread(source.head) else _Lines(source)
    if not any(_inside(item, Counter()) for item in _items(islice(entries, 1))):
        return entries
    unused: Counter[str] = Counter()
    entries = list(_unwrapped(entries, unused))
    for key, count in unused.items():
        source.leave_out(file_parts.KEY, key, count)
    return entries


def first_items(source: Source) -> list[Any]:
    """To tell whose JSON it is."""
    items: list[Any] = []
    with suppress(UnreadableFile):  # the reader meets it again, and reports it
        for item in _items(islice(_spread(source) if _is_spread(source.head) else _Lines(source), 200)):
            items += (_inside(item, Counter()) or [item])[:200]
    return items


def is_tuple(item: object) -> bool:
    """Whether it is a text and what is known about it, as spaCy's training examples are."""
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], dict | list)


def _items(entries: Iterable[Entry]) -> Iterator[Any]:
    for _, entry in entries:
        with suppress(ValueError, RecursionError):
            yield _JSON.decode(entry)


class _Lines:
    def __init__(self, source: Source) -> None:
        self._source = source

    def __iter__(self) -> Iterator[Entry]:
        return (numbered for numbered in self._source.lines_and_gaps() if not numbered[1].isspace())


def _is_spread(head: list[str]) -> bool:
    """Whether entries may share a line or run over several."""
    first, second = [*head[:2], "", ""][:2]
    if first.strip() in ("[]", "[ ]") and second:  # an empty entry on the first of many lines
        return False
    if _ARRAY.match(first) or first.strip() == "{":
        return True
    goes_on = first.lstrip().startswith("{") and first.rstrip().endswith((",", "[", "{", ":"))
    return goes_on and bool(second) and not (second.startswith("{") and second.rstrip().endswith("}"))


def _spread(source: Source) -> Iterator[Entry]:
    text = joined(source, source.blocks(), MAX_WHOLE)
    closing = "]" if source.head[0].lstrip()[0] == "[" else ""
    start, end, number = 0, text.index("[") + 1 if closing else 0, 1
    try:
        while (gap := _BETWEEN.match(text, end)) and text[gap.end() : gap.end() + 1] != closing:
            number += text.count("\n", start, gap.end())
            start, end = gap.end(), _JSON.raw_decode(text, gap.end())[1]
            yield number, text[start:end]
    except json.JSONDecodeError as error:
        raise source.unreadable(
            error.lineno, gettext("the JSON array is damaged: {error}").format(error=parser_said(error.msg))
        ) from None
    except (RecursionError, ValueError):
        raise source.unreadable(number, gettext("the JSON is nested too deeply, or a number is too long")) from None
    if text[end:].strip(" \t\r\n,") != closing:
        raise source.unreadable(number, gettext("more follows the end of the JSON array"))


def _unwrapped(entries: Iterable[Entry], unused: Counter[str]) -> Iterator[Entry]:
    for number, entry in entries:
        try:
            inner = [json.dumps(item, ensure_ascii=False) for item in _inside(_JSON.decode(entry), unused)]
        except (ValueError, RecursionError):  # the reader says what is wrong with it
            inner = []
        yield from ((number, text) for text in inner or [entry])


def _inside(wrapper: Any, unused: Counter[str]) -> list[Any]:
    """The records that it wraps, if that is all it is for. Its other keys are counted in `unused`."""
    if not isinstance(wrapper, dict) or any(key.lower() in ("text", "content", "tokens") for key in wrapper):
        return []
    if isinstance(wrapper.get("rasa_nlu_data"), dict):
        wrapper = {key: value for key, value in wrapper.items() if key != "rasa_nlu_data"} | wrapper["rasa_nlu_data"]
    for name in _WRAPPING_KEYS:
        items = wrapper.get(name)
        if isinstance(items, list) and _is_record(next((item for item in items if item), None)):
            unused.update(key for key, value in wrapper.items() if key != name and value not in EMPTY)
            return items
    return []


def _is_record(item: object) -> bool:
    if isinstance(item, dict):
        keys = {key.lower() for key in item}
        return not keys.isdisjoint(_SIGNS_OF_A_RECORD) and keys.isdisjoint(_SIGNS_OF_A_SPAN)
    return is_tuple(item)
