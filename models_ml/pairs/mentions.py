"""Every mention of a pair in its document, and what follows from them: roles, full names and labels."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from models_ml.pairs.alone import stands_alone
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.generic import is_generic
from models_ml.records import ABBREVIATION, FULL, SINGLE, Pair, Range, Span
from models_ml.text import TOKEN, tokenize

_PLACE = attrgetter("place")


@dataclass(frozen=True, slots=True)
class Definition:
    """A pair with its two forms, so that mentions can be found without the rest of the document."""

    pair: Pair | None  # None if it comes from a glossary
    full_name: str
    short_name: str  # empty for a term that has none
    corrected: str | None = None  # the full name that a glossary gives instead

    @property
    def meaning(self) -> str:
        return plain(self.corrected or self.full_name)

    @property
    def place(self) -> int:
        return min(self.pair.full[0], self.pair.abbreviation[0]) if self.pair else -1

    def forms(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each form's role and tokens. Those of a full name are in small letters."""
        if short := tuple(TOKEN.findall(self.short_name)):
            yield ABBREVIATION, short
            if short[-1].isascii() and len(short[-1]) > 1 and short[-1][-1].isalpha():  # NGO and NGOs
                yield ABBREVIATION, (*short[:-1], short[-1][:-1] if short[-1][-1] == "s" else short[-1] + "s")
        trimmed = self.corrected and self.corrected.lower() in plain(self.full_name).lower()
        for name in {self.meaning} if trimmed else {self.meaning, self.full_name}:
            yield FULL, tuple(word.lower() for word in TOKEN.findall(name))


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    role: str
    definition: Definition

    @property
    def range(self) -> Range:
        return self.start, self.end


def definitions_in(text: str, pairs: Iterable[Pair]) -> list[Definition]:
    return [Definition(pair, text[slice(*pair.full)], text[slice(*pair.abbreviation)]) for pair in pairs]


def plain(name: str) -> str:
    """A name with each run of white space as one space."""
    return " ".join(name.split())


class MentionFinder:
    """Finds mentions of either form of some definitions.

    They match whole tokens, longest first, across any white space; a full name also in another letter case.
    A form that is defined twice takes the nearest definition before it, or else the first.
    """

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._forms: dict[tuple[str, tuple[str, ...]], list[Definition]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._defined: set[Range] = set()
        for definition in sorted(definitions, key=_PLACE):
            if definition.pair:
                self._defined |= {definition.pair.full, definition.pair.abbreviation}
            for role, form in definition.forms():
                if form:
                    self._forms[role, form].append(definition)
                    self._lengths[form[0].lower()].add(len(form))

    def find(self, text: str, offset: int = 0) -> list[Mention]:
        """`text` starts at `offset` in its document."""
        tokens = tokenize(text) if self._forms else []
        cased = [text[start:end] for start, end in tokens]
        lower = [word.lower() for word in cased]
        mentions = []
        free = 0
        for first, word in enumerate(lower):
            if first < free or word not in self._lengths:
                continue
            for last in sorted((first + n for n in self._lengths[word] if first + n <= len(tokens)), reverse=True):
                keys = (ABBREVIATION, tuple(cased[first:last])), (FULL, tuple(lower[first:last]))
                key = next((key for key in keys if key in self._forms), None)
                if key and (mention := self._mention(key, text, (tokens[first][0], tokens[last - 1][1]), offset)):
                    mentions.append(mention)
                    free = last
                    break
        return mentions

    def _mention(self, key: tuple[str, tuple[str, ...]], text: str, part: Range, offset: int) -> Mention | None:
        start, end = part[0] + offset, part[1] + offset
        earlier = bisect_right(self._forms[key], start, key=_PLACE)
        definition = self._forms[key][max(0, earlier - 1)]
        if (start, end) not in self._defined:
            # A title may use an acronym before it is defined; "the Company" means nothing until it is.
            too_early = not earlier and key[0] == ABBREVIATION and is_generic(definition.short_name)
            if too_early or not stands_alone(text, *part):
                return None
        return Mention(start, end, key[0] if definition.short_name else SINGLE, definition)


def mentions_of(text: str, pairs: Iterable[Pair]) -> list[Mention]:
    return MentionFinder(definitions_in(text, pairs)).find(text)


def with_roles(text: str, spans: Sequence[Span], pairs: Sequence[Pair] | None) -> list[Span]:
    """Give each span that has no role the one that the pairs imply; with no pairs given, the rules' pairs."""
    if all(span.role for span in spans):
        return list(spans)
    return roles_from(spans, mentions_of(text, find_pairs(text) if pairs is None else pairs))


def roles_from(spans: Iterable[Span], mentions: Iterable[Mention]) -> list[Span]:
    roles = {mention.range: mention.role for mention in mentions}
    return [span if span.role else replace(span, role=roles.get(span.range, SINGLE)) for span in spans]


def with_full_names(spans: Iterable[Span], mentions: Iterable[Mention]) -> list[Span]:
    names = {m.range: m.definition.meaning for m in mentions if m.role == ABBREVIATION}
    return [replace(span, full_name=names[span.range]) if span.range in names else span for span in spans]
