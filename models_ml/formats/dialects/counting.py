"""Gather a JSON file's evidence of how it counts offsets, and go through no more of the file than that takes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from models_ml.errors import BynameError
from models_ml.formats.dialects.drafts import Draft, Tool
from models_ml.formats.dialects.json_entries import Entry, decoded
from models_ml.formats.dialects.jsonl import SURPRISES
from models_ml.formats.offsets import Counting, Mark, Placer
from models_ml.formats.source import Options, Source
from models_ml.wording import gettext

# In JSON: a carriage return, or a character of two UTF-16 units. Only there can a browser and Python differ.
_IRREGULAR = re.compile(r"\\r|\\u(?:[dD][89abAB]|000[dD])|[\U00010000-\U0010ffff]")
_FIRST = 200  # records with spans, which show whether ends are included
_SURE = 3  # to one: the odds against the first release's reading at which it is given up


def placer_for(source: Source, entries: Iterable[Entry], tool: Tool) -> Placer:
    if source.options.offsets or len(tool.ways) == 1:
        return Placer(source, tool.ways, [])
    irregular = _drafts(source, (entry for entry in entries if _IRREGULAR.search(entry[1])), tool)
    if not tool.ends_vary:
        return Placer(source, tool.ways, _samples(irregular), tool.released)
    first = list(islice(_drafts(source, entries, tool), _FIRST))
    ends = _ends_included(source, first, tool)
    ways = [way._replace(inclusive=included) for included in ends for way in tool.ways]
    released = tool.released and tool.released._replace(inclusive=ends[0])
    if len(ends) > 1:
        return Placer(source, ways, _samples(first), released)
    if first and all(mark.quoted for draft in first for mark in draft.marks()):
        # Bytes differ in any accented text, so they are weighed only where the quoted text settles it.
        ways.append(Counting("utf-8", inclusive=ends[0]))
        irregular = chain(first[:20], irregular)
    return Placer(source, ways, _samples(irregular), released)


def _drafts(source: Source, entries: Iterable[Entry], tool: Tool) -> Iterator[Draft]:
    """Those with spans. Nothing is counted or reported, since the reading proper follows."""
    options = Options(source.options.text_column, source.options.id_column)
    unaccounted = Source(source.name, source.content, source.encoding, options)
    for _, entry in entries:
        try:
            draft = tool.draft(decoded(entry), unaccounted)
        except (BynameError, RecursionError, *SURPRISES):
            continue
        if draft and any(draft.marks()):
            yield draft


def _samples(drafts: Iterable[Draft]) -> Iterator[tuple[str, Sequence[Mark]]]:
    return ((draft.text, list(draft.marks())) for draft in drafts)


def _ends_included(source: Source, drafts: list[Draft], tool: Tool) -> list[bool]:
    """The answers that remain."""
    marks = [(draft.text, mark) for draft in drafts for mark in draft.marks()]
    quoted = [len(mark.quoted) - (mark.end - mark.start) for _, mark in marks if mark.quoted]
    if quoted.count(0) != quoted.count(1):
        return [quoted.count(1) > quoted.count(0)]
    signs = [_includes_its_end(text, mark) for text, mark in marks]
    included, excluded = signs.count(True), signs.count(False)
    if tool.ways[0].inclusive:
        return [included >= excluded]
    if included <= excluded:
        is_open = not excluded and not tool.released and any(draft.may_include_ends for draft in drafts)
        return [False, True] if is_open else [False]
    if tool.released and included < _SURE * (excluded + 1):  # people do leave off a last letter, as in a genitive
        answers = {way.name: way.description for way in (tool.released, tool.released._replace(inclusive=True))}
        source.ask(
            gettext("its spans stop one character short of a word's end"), "offsets", answers, tool.released.name
        )
        return [False]
    return [True]


def _includes_its_end(text: str, mark: Mark) -> bool | None:
    """None where either would do, as in a script without spaces."""
    if mark.start == mark.end:
        return True
    last, following, beyond = (text[at : at + 1] for at in range(mark.end - 1, mark.end + 2))
    if not following.isalnum():
        return False if last.isalnum() else None
    return not beyond.isalnum() if _is_in_a_word(last) and _is_in_a_word(following) else None


def _is_in_a_word(character: str) -> bool:
    """In a script with capitals, where a name seldom ends inside a word."""
    return character.isdigit() or character.lower() != character.upper()
