"""A table's cell that holds spans or tags, as JSON or as pandas prints Python's lists."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from models_ml.errors import BynameError
from models_ml.formats.fields import offset_of
from models_ml.formats.offsets import Mark
from models_ml.formats.tables.rows import plain_heading
from models_ml.records import Range
from models_ml.tags import parse_tag, to_spans
from models_ml.wording import gettext as _

# What a column or a key may be called, the likeliest first.
_OFFSETS = ("{}", "{}offset", "{}char", "char{}", "{}index", "{}idx", "{}pos", "{}position", "offset{}", "span{}")
STARTS = (*(form.format(word) for word in ("start", "begin") for form in _OFFSETS), "entitystart", "from")
ENDS = (*(form.format(word) for word in ("end", "stop") for form in _OFFSETS), "entityend", "to")
LABELS = ("label", "labels", "entitytype", "entitylabel", "entitygroup", "type", "tag", "category", "class", "entity")
MENTIONS = ("mention", "entitytext", "spantext", "text", "surface", "span", "word", "quote", "entity", "name")
MAX_LITERAL = 1_000_000  # characters; Python's parser needs a hundred times as much memory
_BLANKS = {"", "[]", "{}", "null", "none", "nan", "na", "n/a"}
# A string or a closing bracket, and any gap where NumPy prints no comma.
_ITEM_END = re.compile(r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[\]})])(\s++(?=['"\[{(]))?""")
_DETAILS = ("role", "concept", "full_name", "attributes")
_WRAPPERS = {"entities", "spans", "label", "labels", "annotations", "ents", "result"}


class CellSpan(NamedTuple):
    mark: Mark
    details: dict[str, Any]  # as in a span's JSON
    unused: Sequence[str] = ()  # the names of its other keys


def is_blank(cell: str) -> bool:
    return len(cell) < 20 and cell.strip().lower() in _BLANKS


def spans_in(cell: str, text: str) -> list[CellSpan | None]:
    """None stands for an empty entry."""
    value = [] if is_blank(cell) else _value_of(cell)
    if isinstance(value, dict):
        inner = next(iter(value.values())) if len(value) == 1 and value.keys() <= _WRAPPERS else None
        value = [value] if inner is None else inner
    if not isinstance(value, list | tuple):
        raise BynameError(_("expected a list of spans, found {given!r:.60}").format(given=cell))
    items = [value] if any(type(part) is int for part in value) else value
    return [span for item in items for span in (_spans_of(item, text) if item else (None,))]


def _value_of(cell: str) -> object:
    cell = cell.strip()
    if not cell.startswith(("[", "{", "(")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    if len(cell) > MAX_LITERAL:
        raise BynameError(_("a list that is not JSON may have at most {limit:,} characters").format(limit=MAX_LITERAL))
    literal = _ITEM_END.sub(lambda match: match[1] + "," * bool(match[2]), cell)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about a backslash in the user's text
        return ast.literal_eval(literal)
    return None


def _spans_of(item: object, text: str) -> list[CellSpan]:
    if isinstance(item, list | tuple):
        item = _named(item, text)
    if not isinstance(item, dict):
        raise BynameError(_("a span needs a start, an end and a label, not {item!r:.60}").format(item=item))
    given = item["value"] if isinstance(item.get("value"), dict) else item  # Label Studio's results
    rest = {plain_heading(str(key)): value for key, value in given.items()}
    start, end, labels, quoted = (_take(rest, names) for names in (STARTS, ENDS, LABELS, MENTIONS))
    if start is None or end is None or not labels:
        raise BynameError(_("a span needs a start, an end and a label, not {item!r:.60}").format(item=item))
    if isinstance(quoted, str) and "\\n" in quoted and not any(_stands_at(quoted, text, offset_of(start))):
        quoted = quoted.replace("\\n", "\n")  # as Label Studio writes a line break
    mark = Mark(offset_of(start), offset_of(end), quoted if isinstance(quoted, str) and quoted else None)
    details = {key: rest.pop(name) for key in _DETAILS if (name := plain_heading(key)) in rest}
    every = labels if isinstance(labels, list) else [labels]
    return [CellSpan(mark, details | {"label": label}, list(rest)) for label in every]


def _take(given: dict[str, Any], names: Sequence[str]) -> Any:
    return next((given.pop(name) for name in names if name in given), None)


def _named(parts: Sequence[object], text: str) -> dict[str, object] | None:
    """From (start, end, label), which may have the span's own text before or after."""
    numbers, words = [one for one in parts if type(one) is int], [one for one in parts if isinstance(one, str)]
    if len(numbers) != 2 or len(parts) != 2 + len(words) or len(words) not in (1, 2):
        return None
    if len(words) == 2 and _stands_at(words[1], text, numbers[0]) > _stands_at(words[0], text, numbers[0]):
        words.reverse()
    return {"start": numbers[0], "end": numbers[1], "label": words[-1], "text": words[0] if words[1:] else None}


def _stands_at(word: str, text: str, start: int) -> tuple[bool, bool]:
    """Exactly, or as near as another way of counting may put it."""
    at = min(max(start, 0), len(text))
    return text.startswith(word, at), word in text[max(at - 200, 0) : at + len(word) + 200]


def words_in(cell: str) -> list[str] | None:
    """If the cell is a list of strings."""
    value = _value_of(cell)
    return value if isinstance(value, list) and value and all(isinstance(one, str) for one in value) else None


def tagged_spans_in(cell: str, text: str, words: list[str] | None) -> list[CellSpan]:
    """From a tag for each of the `words`, or else for each word or character of the text."""
    tags = [parse_tag(tag, with_role=False) for tag in words_in(cell) or re.findall(r"[^\s,]+", cell)]
    if not all(tags):
        raise BynameError(_("expected tags such as O or B-ORG, found {cell!r:.60}").format(cell=cell))
    choices = [words] if words else [text.split(), list("".join(text.split()))]
    if (tokens := next((one for one in choices if len(one) == len(tags)), None)) is None:
        raise BynameError(
            _("the number of tags is {count}, and the number of words is {words}").format(
                count=len(tags), words=len(choices[0])
            )
        )
    ranges: list[Range] = []
    for token in tokens:
        if not token or (start := text.find(token, ranges[-1][1] if ranges else 0)) < 0:
            raise BynameError(_("the token {token!r:.40} is not in the text").format(token=token))
        ranges.append((start, start + len(token)))
    return [CellSpan(Mark(*span.range), {"label": span.label}) for span in to_spans(ranges, list(filter(None, tags)))]
