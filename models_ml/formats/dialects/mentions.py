"""The many ways in which JSON spells a labelled stretch of text."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from models_ml.errors import BynameError
from models_ml.formats import file_parts
from models_ml.formats.dialects.drafts import Mention, confidence_of, label_of, name_of
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.fields import attributes_of, offset_of
from models_ml.formats.offsets import Mark
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

_PLACE_WORDS = ("", "offset", "idx", "index", "pos", "position", "char")
# For each part of a mention, the keys that may hold it, best first, in lower case and with no underscores.
_KEYS = {
    "start": [*(side + word for side in ("start", "begin") for word in _PLACE_WORDS), "charstart", "from"],
    "end": [*("end" + word for word in _PLACE_WORDS), "charend", "stop", "to"],
    "place": ["charspan", "span", "offset", "offsets", "pos", "position", "range"],
    "length": ["length"],
    "label": [
        *("label", "labels", "entitytype", "entitygroup", "labeltype", "type", "category", "tag", "class"),
        *("entity", "obj"),
    ],
    "quote": ["text", "mention", "entitytext", "surface"],
    "likely quote": ["entity", "word", "name", "value", "span"],  # or else a normal form, as Rasa's value is
    "id": ["id"],
    "concept": ["concept", "kbid"],
    "confidence": ["confidence", "score"],
    "attributes": ["attributes"],
}
_RASA_ATTRIBUTES = ("role", "group")
_DRIFT = 64  # characters by which another way of counting may move a span, as far as a likely quote is looked for
_SHIFTS = re.compile("[\r\U00010000-\U0010ffff]")


class Mentions:
    """Reads those of one text."""

    def __init__(self, source: Source, text: str, used: Collection[str] = ()) -> None:
        """`used` are further keys of a mention that the caller reads."""
        self._source, self._text, self._used = source, text, used
        self._may_drift = bool(_SHIFTS.search(text))

    def of(self, given: Any) -> list[Mention]:
        """From a list of them, from lists of starts, ends and labels, or by label, as in CLUENER."""
        if isinstance(given, dict) and isinstance(given.get("start"), list):
            given = [dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True)]
        if isinstance(given, dict):
            return [mention for label, places in given.items() for mention in self._with_label(label, places)]
        if given and not isinstance(given, list):
            raise BynameError(_("expected a list of spans, found {given!r:.60}").format(given=given))
        return [mention for one in filled(self._source, given) for mention in self.one(one)]

    def one(self, given: Any) -> list[Mention]:
        """A mention for each of its labels."""
        if isinstance(given, dict):
            return self._from_object(given)
        if not isinstance(given, list):
            raise _unknown(given)
        if len(given) == 3 and _is_number(given[0]) and _is_number(given[1]):
            return [Mention(Mark(offset_of(given[0]), offset_of(given[1])), label_of(given[2]))]
        return [self._from_list(given)]

    def _with_label(self, label: str, places: Any) -> Iterator[Mention]:
        for quoted, pairs in places.items() if isinstance(places, dict) else [(None, places)]:
            for start, end in filled(self._source, pairs):
                yield Mention(Mark(offset_of(start), offset_of(end), quoted), label_of(label))

    def _from_list(self, given: list[Any]) -> Mention:
        parts = [inner for part in given for inner in (part if isinstance(part, list) else [part])]
        offsets = [part for part in parts if type(part) is int]
        words = [part for part in parts if isinstance(part, str)]
        if len(offsets) != 2 or not 1 <= len(words) <= 2:
            raise _unknown(given)
        start, end = offsets
        quoted = next((word for word in words if len(words) == 2 and self._stands_near(word, start, end)), None)
        if quoted is not None:
            words.remove(quoted)
        scores = [part for part in parts if type(part) is float][:1]
        unused = len(parts) - 3 - len(scores) - (quoted is not None)
        self._source.note(gettext_noop("further values in a span's list, not used"), unused)
        return Mention(Mark(start, end, quoted), label_of(words[0]), confidence=scores[0] if scores else None)

    def _from_object(self, given: dict[str, Any]) -> list[Mention]:
        keys = _layout(tuple(given))
        parts = {part: given[key] for part, key in keys.items()}
        if "label" not in parts:
            raise _unknown(given)
        start, end = _offsets(parts, given)
        quoted = self._quote(keys, parts, start, end)
        attributes = parts["attributes"] if isinstance(parts.get("attributes"), dict) else {}
        if keys["label"] == "entity":
            attributes = attributes | {key: given[key] for key in _RASA_ATTRIBUTES if key in given}
        kept = attributes_of(attributes) if attributes else ()
        self._source.note(gettext_noop("attributes that are not a short choice, left out"), len(attributes) - len(kept))
        is_unused = {"likely quote": quoted is None, "attributes": not isinstance(parts.get("attributes"), dict)}
        used = [key for part, key in keys.items() if not is_unused.get(part)]
        if len(used) < len(given):
            count_keys(self._source, given, {*used, *self._used, *attributes}, file_parts.SPAN_KEY)
        labels = parts["label"] if isinstance(parts["label"], list) else [parts["label"]]
        self._source.note(gettext_noop("spans with no label, left out"), not labels)
        concept = name_of(gettext_noop("a concept"), parts["concept"]) if parts.get("concept") else None
        key = parts["id"] if isinstance(parts.get("id"), str | int | float) else None
        mark, confidence = Mark(start, end, quoted), confidence_of(parts.get("confidence"))
        return [Mention(mark, label_of(label), key, concept, confidence, kept) for label in labels]

    def _quote(self, keys: dict[str, str], parts: dict[str, Any], start: int, end: int) -> str | None:
        is_sure = "quote" in keys or (keys.get("likely quote") == "entity" and keys["label"] != "label")
        quoted = parts.get("quote", parts.get("likely quote"))
        if not isinstance(quoted, str) or not quoted:
            return None
        if is_sure:  # although some tools put it into lower case
            found = self._text[start : start + len(quoted)]
            return found if found.casefold() == quoted.casefold() else quoted
        is_normal_form = keys["label"] == "entity" and len(quoted) != end - start
        return quoted if not is_normal_form and self._stands_near(quoted, start, end) else None

    def _stands_near(self, quoted: str, start: int, end: int) -> bool:
        if len(quoted) not in (end - start, end - start + 1):
            return False
        drift = _DRIFT if self._may_drift else 0
        return quoted in self._text[max(0, start - drift) : start + len(quoted) + drift]


def is_mention(given: object) -> bool:
    """Whether it has the shape of one. Its values may still be wrong."""
    if isinstance(given, dict):
        keys = _layout(tuple(given))
        has_place = isinstance(given.get(keys.get("place", "")), list | dict) or {"place", "length"} <= keys.keys()
        return "label" in keys and (has_place or {"start", "end"} <= keys.keys() or {"start", "length"} <= keys.keys())
    if not isinstance(given, list):
        return False
    parts = [inner for part in given[:6] for inner in (part if isinstance(part, list) else [part])]
    is_triple = len(given) == 3 and _is_number(given[0]) and _is_number(given[1])
    return is_triple or (sum(type(part) is int for part in parts) == 2 and any(type(part) is str for part in parts))


def are_mentions(given: object) -> bool:
    """Whether `Mentions.of` would find any in it."""
    if isinstance(given, dict):
        if isinstance(given.get("start"), list):
            return is_mention(given) and bool(given["start"])
        groups = (places.values() if isinstance(places, dict) else [places] for places in given.values())
        return any(isinstance(pairs, list) and any(map(_is_pair, pairs)) for group in groups for pairs in group)
    return isinstance(given, list) and any(map(is_mention, given))


@lru_cache(maxsize=64)
def _layout(keys: tuple[str, ...]) -> dict[str, str]:
    """For each part that an object with these keys has, its key."""
    free = {key.strip().lower().replace("_", "").replace("-", ""): key for key in reversed(keys)}
    layout: dict[str, str] = {}
    for part, names in _KEYS.items():
        is_needless = (part in ("place", "length") and "end" in layout) or (
            part == "likely quote" and "quote" in layout
        )
        if not is_needless and (name := next((name for name in names if name in free), None)):
            layout[part] = free.pop(name)
    return layout


def _offsets(parts: dict[str, Any], given: dict[str, Any]) -> tuple[int, int]:
    place = parts.get("place")
    if "start" in parts and "end" in parts:
        return offset_of(parts["start"]), offset_of(parts["end"])
    if isinstance(place, dict):
        return _offsets({part: place[key] for part, key in _layout(tuple(place)).items()}, given)
    if isinstance(place, list) and len(place) == 2:
        return offset_of(place[0]), offset_of(place[1])
    if "length" in parts:
        start = offset_of(parts.get("start", place))
        return start, start + offset_of(parts["length"])
    raise _unknown(given)


def _is_number(value: object) -> bool:
    return type(value) in (int, float) or (isinstance(value, str) and value.strip().isdecimal())


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))


def _unknown(given: object) -> BynameError:
    return BynameError(_("each span needs a start, an end and a label, and one is {span!r:.80}").format(span=given))
