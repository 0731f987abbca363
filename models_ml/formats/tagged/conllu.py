"""What CoNLL-U adds to columns: pairs in MISC, lines for multiword tokens, and comments that name the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from models_ml.formats.source import Source
from models_ml.formats.tagged.cells import SHEET
from models_ml.formats.tagged.styles import is_tag
from models_ml.formats.tagged.words import Word
from models_ml.tags import OUTSIDE
from models_ml.wording import gettext_noop

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")  # a word, 4-5 for a multiword token, or 8.1 for an empty node
NEW_DOCUMENT = re.compile(r"#\s*(?:newdoc(?: id\s*=(.*)|\s*$)|(?:\w+:)?doc(?:ument)?_id\s*=(.*))")
TEXT = re.compile(r"#\s*text\s*=(.*)")
TAG_KEY = re.compile(r"(?i)ner?|name|(ner?|entity)_?(tag|type|label)|entity|named_?entity")
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_ENTITY_PAIR = re.compile(r"[\t|](\w{1,40})=[BISU]-[^\W\d]")
_UNNAMED = "NER"  # the key of a tag that stands in MISC by itself
_MOST_KEYS = 10


def resembles(rows: Sequence[Sequence[str]]) -> bool:
    numbered = sum(bool(ID.fullmatch(row[0])) and (row[6] == "_" or row[6].isdecimal()) for row in rows if row[9:])
    return numbered > 0.8 * len(rows)


def declared_columns(first_line: str) -> list[str]:
    match = _DECLARED.match(first_line)
    return match[1].split() if match else []


def is_extra_row(cells: Sequence[str], width: int) -> bool:
    """A multiword token or an empty node, whose columns are mostly placeholders."""
    return width > 2 and bool((match := ID.fullmatch(cells[0])) and match[2]) and "_" in cells[2:]


def is_misc(values: Sequence[str]) -> bool:
    return all(value in ("", "_") for value in values) or any("=" in value or "SpaceAfter" in value for value in values)


@lru_cache(maxsize=1000)
def _pairs(misc: str) -> dict[str, str]:
    parts = (part.partition("=") for part in misc.split("|") if part not in ("", "_"))
    return dict((_UNNAMED, key) if not equals and is_tag(key) else (key, value) for key, equals, value in parts)


def pairs_of(misc: str) -> dict[str, str]:
    return _pairs(misc) if len(misc) < 200 else _pairs.__wrapped__(misc)


def values_of(misc: str, keys: Sequence[str]) -> list[str]:
    pairs = pairs_of(misc)
    return [pairs.get(key, "") for key in keys]


def joins_next(misc: str) -> bool:
    pairs = pairs_of(misc)
    return pairs.get("SpaceAfter") == "No" or "NoSpaceAfter" in pairs


def tag_keys(source: Source, values: Sequence[str], separator: str) -> tuple[str, ...]:
    """Some corpora give the key to entities alone, so the first may come late."""
    chosen = {name.casefold() for name in source.options.tag_columns}
    keys = [
        key
        for misc in values
        for key, value in pairs_of(misc).items()
        if key and (TAG_KEY.fullmatch(key) or key.casefold() in chosen or (is_tag(value) and value[0].isupper()))
    ]
    if not keys and separator != SHEET:
        found = (match[1] for _, block in source.blocks() if (match := _ENTITY_PAIR.search(block)))
        keys = list(filter(None, [next(found, None)]))
    return tuple(dict.fromkeys(keys))[:_MOST_KEYS]


def surface_words(source: Source, ids: Sequence[str], words: Sequence[Word]) -> Iterator[Word]:
    """The words as the text has them: `del` for `de` and `el`, and no empty node."""
    whole: Word | None = None
    parts: list[Word] = []
    last = 0
    for key, word in zip(ids, words, strict=True):
        number, mark, end = match.groups() if (match := ID.fullmatch(key)) else ("0", None, None)
        if mark == ".":
            source.note(gettext_noop("empty nodes, which are not in the text"))
            continue
        if whole and (mark or not 0 < int(number) <= last):
            yield from _parts_of(whole, parts)
            whole = None
        if mark:
            whole, parts, last = word, [], int(end or 0)
        elif whole:
            parts.append(word)
        else:
            yield word
    if whole:
        yield from _parts_of(whole, parts)


def _parts_of(whole: Word, parts: list[Word]) -> list[Word]:
    if set(whole.tags) - {OUTSIDE} and not any(set(part.tags) - {OUTSIDE} for part in parts):
        return [replace(whole, more=parts[0].more) if parts else whole]
    if not parts:
        return [whole]
    if "".join(part.form for part in parts) == whole.form:  # as in Ana's, where a span can end inside the token
        return [
            *(replace(part, joins_next=True) for part in parts[:-1]),
            replace(parts[-1], joins_next=whole.joins_next),
        ]
    first = replace(parts[0], form=whole.form, joins_next=whole.joins_next)
    return [first, *(replace(part, form="", is_contracted=True) for part in parts[1:])]
