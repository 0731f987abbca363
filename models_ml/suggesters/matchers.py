"""Terms and patterns together, as something that finds spans and can be stored."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import accumulate, chain, pairwise
from typing import Self

from models_ml.entities.generic import generic_term
from models_ml.errors import BynameError
from models_ml.pairs.mentions import Definition, Mention
from models_ml.pairs.words import FUNCTION
from models_ml.records import ABBREVIATION, Range, Span
from models_ml.suggesters.fitting import SHORT
from models_ml.suggesters.folding import key_of, stem_of, words_of
from models_ml.suggesters.patterns import MAX_PARTS_IN_ALL, MAX_PATTERNS, Pattern
from models_ml.suggesters.term_index import Listed, TermIndex
from models_ml.suggesters.terms import Term
from models_ml.wording import gettext

FORMAT = 1
_MOST_UNPACKED = 2 << 30  # bytes


class Matcher:
    def __init__(self, terms: Iterable[Term] = (), patterns: Iterable[Pattern] = ()) -> None:
        numbers: dict[str, int] = {}
        self._index = TermIndex.of(terms, numbers)
        self._patterns = [(numbers.setdefault(one.label, len(numbers)), one) for one in dict.fromkeys(patterns)]
        self._names: list[str | None] = list(numbers)  # None for a label that is no longer suggested
        _check_size([pattern for _, pattern in self._patterns])

    @property
    def labels(self) -> list[str]:
        return sorted({name for name in self._names if name})

    def relabelled(self, names: Mapping[str, str | None]) -> Self:
        """With each label in `names` under its new name, or left out if that is empty. It shares the terms."""
        other = copy(self)
        other._names = [name and names.get(name, name) for name in self._names]
        return other

    def find(self, text: str, offset: int = 0, mentions: Iterable[Mention] = ()) -> list[Span]:
        """In reading order. Of matches that overlap, the longest wins. It raises `PatternTooSlow`.

        `text` starts at `offset` in its document, and the spans and `mentions` count from the document's start.
        """
        listed = {one.range: one for one in self._listed(text)}
        places = defaultdict(list)
        for mention in mentions:
            if mention.role == ABBREVIATION and offset <= mention.start and mention.end <= offset + len(text):
                places[mention.definition].append((mention.start - offset, mention.end - offset))
        for definition, own in places.items():
            self._read_short_form(definition, own, listed)
        found = [(one.range, one.label, one.concept) for one in listed.values()]
        for label, pattern in self._patterns:
            found += [(place, label, pattern.concept) for place in pattern.find(text)] if self._names[label] else []
        return longest_spans(
            Span(start + offset, end + offset, self._names[label], concept=concept)
            for (start, end), label, concept in found
        )

    def label_of(self, name: str) -> str | None:
        """Of the term that is all of this name."""
        listed = self._look_up(name)
        return self._names[listed.label] if listed else None

    def _listed(self, text: str) -> list[Listed]:
        return self._index.find(text, {number for number, name in enumerate(self._names) if not name})

    def _read_short_form(self, definition: Definition, places: list[Range], listed: dict[Range, Listed]) -> None:
        """Change `listed` at those places to what the short form means in this document."""
        if generic_term(definition.short_name):
            return
        meaning = self._look_up(definition.meaning)
        kind = None if meaning else self._kind_of(definition.meaning)
        for place in places:
            is_contradicted = definition.pair and place in listed and _is_other_meaning(listed[place].name, definition)
            if meaning or is_contradicted:
                listed.pop(place, None)
            if reading := meaning or kind:
                listed.setdefault(place, reading._replace(range=place))

    def _look_up(self, name: str) -> Listed | None:
        """The term, or else the pattern, that is all of this name."""
        matched = (
            Listed(place, label, pattern.concept, name)
            for label, pattern in self._patterns
            for place in (pattern.find(name) if self._names[label] else ())
        )
        key = key_of(name)
        return next((one for one in chain(self._listed(name), matched) if key_of(name[slice(*one.range)]) == key), None)

    def _kind_of(self, name: str) -> Listed | None:
        """Acute liver failure is a kind of liver failure, though not that concept. The Bank of Peru is no Peru."""
        heads = [one for one in self._listed(name) if one.range[1] == len(name) and name[one.range[0] :].islower()]
        head = min(heads, key=lambda one: one.range, default=None)
        if head and FUNCTION.isdisjoint(name[: head.range[0]].lower().split()):
            return head._replace(concept=None)
        return None

    def to_bytes(self) -> bytes:
        """A line of JSON, and then the terms' blocks."""
        blocks = self._index.blocks()
        header = {
            "format": FORMAT,
            "labels": self._names,
            "patterns": [[label, one.label, one.pattern, one.concept] for label, one in self._patterns],
            "blocks": list(map(len, blocks)),
        }
        return json.dumps(header).encode() + b"\n" + zlib.compress(b"".join(blocks), 1)

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        matcher = cls()
        line, _, packed = bytes(stored).partition(b"\n")
        try:
            header = json.loads(line)
            if header["format"] > FORMAT:
                raise BynameError(gettext("the stored terms and patterns are from a newer Byname; upgrade this one"))
            unpacking, size = zlib.decompressobj(), sum(header["blocks"])
            data = unpacking.decompress(packed, min(size + 1, _MOST_UNPACKED))
            if len(data) != size or not unpacking.eof:
                raise ValueError
            places = pairwise(accumulate(header["blocks"], initial=0))
            matcher._index = TermIndex.from_blocks([data[start:end] for start, end in places])
            matcher._names = list(header["labels"])
            matcher._patterns = [(number, Pattern(*fields)) for number, *fields in header["patterns"]]
        except (ValueError, LookupError, TypeError, zlib.error):
            raise BynameError(gettext("the stored terms and patterns are damaged")) from None
        _check_size([pattern for _, pattern in matcher._patterns])
        return matcher


def _check_size(patterns: list[Pattern]) -> None:
    if len(patterns) > MAX_PATTERNS:
        raise BynameError(
            gettext("there may be at most {max_patterns:,} patterns; put plain names into a term list").format(
                max_patterns=MAX_PATTERNS
            )
        )
    if sum(pattern.parts for pattern in patterns) > MAX_PARTS_IN_ALL:
        raise BynameError(
            gettext("the patterns are too large together; use smaller counts, and put names into a term list")
        )


def _is_other_meaning(listed_name: str, definition: Definition) -> bool:
    """A list that has only the short form does not say what it stands for, so nothing contradicts it."""
    if len(key_of(listed_name)) <= max(SHORT, len(key_of(definition.short_name))):
        return False
    listed, defined = ({stem_of(word.key) for word in words_of(name)} for name in (listed_name, definition.meaning))
    return 2 * len(listed & defined) <= min(len(listed), len(defined))


def longest_spans(spans: Iterable[Span]) -> list[Span]:
    """Those that no longer one overlaps, in reading order. Of equals, the one further left wins, or else the first."""
    ranked = sorted(spans, key=lambda span: (span.start - span.end, span.start))
    if len(ranked) < 2:
        return ranked
    low = min(span.start for span in ranked)
    taken, kept = bytearray(max(span.end for span in ranked) - low), []
    for span in ranked:
        if taken.find(1, span.start - low, span.end - low) < 0:
            taken[span.start - low : span.end - low] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
