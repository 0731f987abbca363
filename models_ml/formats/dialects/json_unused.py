"""Account for the keys of JSON that a reader did not use, and speak up for those that seem to hold labels."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import regex

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

_NAMES_FOR_LABELS = regex.compile(
    r"(?i)(named.?)?entit(y|ies)(.?(list|mentions))?|ents|ner(.?(tags|labels))?|spans|mentions|annotations?|spo_list"
)
_NAMES_FOR_OFFSETS = regex.compile(r"(?i)(char_?)?(start|begin|offsets?)(_?(char|offset|idx|index|pos(ition)?))?")
_TAG = regex.compile(r"[BISU]-\w")
_LABELS_AS_TEXT = regex.compile(r"\[[\[(]\d+, ?\d|\[\{[^{}]*start|(O )*+[BISU]-\w+( O| [BIELSU]-\w+)++$")
_MOST_WARNINGS = 10  # in a file, however many keys it has


def count_keys(source: Source, item: dict[str, Any], used: Collection[str], kind: str = file_parts.KEY) -> None:
    for key, value in item.items():
        if key not in used and value not in EMPTY:
            source.leave_out(kind, key)


def filled(source: Source, entries: Iterable[Any] | None) -> list[Any]:
    """The entries of a list inside a record, less the empty ones."""
    given = list(entries or [])
    kept = [entry for entry in given if entry not in EMPTY]
    source.note(gettext_noop("empty entries"), len(given) - len(kept))
    return kept


class UnknownShapes:
    """Of one file. Each key gets one warning, at the first record, and a count of them all."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._warned: set[str] = set()

    def warnings(self, line: int, keys: list[str]) -> Iterator[Problem]:
        """For a record that came out with no spans, and has these `keys_with_labels`."""
        self._source.note(gettext_noop("records that seem to have labels in a shape that Byname does not know"))
        for key in keys:
            if key not in self._warned and len(self._warned) < _MOST_WARNINGS:
                self._warned.add(key)
                cause = _(
                    "the key {key!r:.60} seems to hold labels in a shape that Byname does not know, so it is kept as "
                    'metadata here and in later records; to import labels, give them as "spans", each with a start, an '
                    "end and a label"
                ).format(key=key)
                yield self._source.problem(line, cause, kept=True)


def keys_with_labels(meta: dict[str, Any]) -> list[str]:
    """Those that seem to hold some. Every unlabelled record is asked, so most values are dismissed by their type."""
    keys = ["label"] if "start" in meta and "end" in meta and "label" in meta else []
    for key, value in meta.items():
        if type(value) is str:  # a table saved as JSON keeps its lists as text
            if value.startswith(("[", "O ", "B-", "I-", "S-", "U-")) and _LABELS_AS_TEXT.match(value):
                keys.append(key)
        elif type(value) in (list, dict) and value and _seems_to_hold_labels(key, value):
            keys.append(key)
    return keys


def _seems_to_hold_labels(key: str, value: list[Any] | dict[str, Any]) -> bool:
    if key.lower() in ("label", "labels") and (isinstance(value, dict) or isinstance(value[0], list | dict)):
        return True
    return bool(_NAMES_FOR_LABELS.fullmatch(key)) or _has_places(value, 4)


def _has_places(value: object, depth: int) -> bool:
    """Whether it is, or begins with, a list of offsets or of tags."""
    if isinstance(value, dict):
        if any(isinstance(inner, list) and _NAMES_FOR_OFFSETS.fullmatch(key) for key, inner in value.items()):
            return True
        return depth > 0 and any(_has_places(inner, depth - 1) for inner in value.values())
    if not isinstance(value, list) or not value:
        return False
    first = value[0]
    if isinstance(first, str):
        return any(isinstance(tag, str) and _TAG.match(tag) for tag in value)
    if isinstance(first, list) and sum(type(part) is int for part in first) >= 2:
        return len(first) <= 5
    if isinstance(first, dict) and any(
        _NAMES_FOR_OFFSETS.fullmatch(key) and isinstance(inner, int | list) for key, inner in first.items()
    ):
        return True
    return depth > 0 and _has_places(first, depth - 1)
