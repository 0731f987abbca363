"""Every mention of a pair in its document, and what follows from them: roles, full names and labels."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from models_ml.pairs.extract import find_pairs
from models_ml.records import ABBREVIATION, FULL, SINGLE, Pair, Range, Span
from models_ml.text import TOKEN, tokenize


@dataclass(frozen=True, slots=True)
class Definition:
    """A pair with its two forms, so that mentions can be found without the rest of the document."""

    pair: Pair
    full_name: str
    short_name: str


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


def find_mentions(text: str, definitions: Iterable[Definition], offset: int = 0) -> list[Mention]:
    """Mentions of either form in `text`, which starts at `offset` in its document.

    They match whole tokens, longest first, across any white space; a full name also in another letter case.
    A form that is defined twice takes the nearest definition before it, or else the first.
    """
    forms: dict[tuple[str, tuple[str, ...]], list[Definition]] = defaultdict(list)
    for definition in sorted(definitions, key=_defined_at):
        forms[ABBREVIATION, tuple(TOKEN.findall(definition.short_name))].append(definition)
        forms[FULL, tuple(word.lower() for word in TOKEN.findall(definition.full_name))].append(definition)
    lengths: dict[str, set[int]] = defaultdict(set)
    for _, form in forms:
        if form:
            lengths[form[0].lower()].add(len(form))
    tokens = tokenize(text) if forms else []
    cased = [text[start:end] for start, end in tokens]
    lower = [word.lower() for word in cased]
    mentions = []
    free = 0
    for first, word in enumerate(lower):
        if first < free or word not in lengths:
            continue
        for last in sorted((first + n for n in lengths[word] if first + n <= len(tokens)), reverse=True):
            keys = (ABBREVIATION, tuple(cased[first:last])), (FULL, tuple(lower[first:last]))
            if key := next((key for key in keys if key in forms), None):
                start, end = tokens[first][0] + offset, tokens[last - 1][1] + offset
                nearest = max(0, bisect_right(forms[key], start, key=_defined_at) - 1)
                mentions.append(Mention(start, end, key[0], forms[key][nearest]))
                free = last
                break
    return mentions


def _defined_at(definition: Definition) -> int:
    return min(definition.pair.full[0], definition.pair.abbreviation[0])


def mentions_of(text: str, pairs: Iterable[Pair]) -> list[Mention]:
    return find_mentions(text, definitions_in(text, pairs))


def with_roles(text: str, spans: Sequence[Span], pairs: Sequence[Pair] | None) -> list[Span]:
    """Give each span that has no role the one that the pairs imply; with no pairs given, the rules' pairs."""
    if all(span.role for span in spans):
        return list(spans)
    return roles_from(spans, mentions_of(text, find_pairs(text) if pairs is None else pairs))


def roles_from(spans: Iterable[Span], mentions: Iterable[Mention]) -> list[Span]:
    roles = {mention.range: mention.role for mention in mentions}
    return [span if span.role else replace(span, role=roles.get(span.range, SINGLE)) for span in spans]


def with_full_names(spans: Iterable[Span], mentions: Iterable[Mention]) -> list[Span]:
    names = {m.range: plain(m.definition.full_name) for m in mentions if m.role == ABBREVIATION}
    return [replace(span, full_name=names[span.range]) if span.range in names else span for span in spans]
