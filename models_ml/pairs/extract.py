"""TANER's mention pair extractor: the syntactic conditions of its Table 1."""

from collections.abc import Iterator

import regex

from models_ml.languages import words
from models_ml.pairs.letters import is_short_form, name_ending, name_starting
from models_ml.records import Pair


def _any_of(kind: str) -> str:
    return "(?i:" + "|".join(sorted(words(kind), key=lambda cue: (-len(cue), cue))) + ")"


_SHORT = r"(?<![\w.-])(?P<short>\w[\w.&-]*\w(?:(?<=\.\w)\.)?)(?![\w-])"
_DASH = r"(?:\s[-–—]\s|[–—])"
_FULL_FIRST = {
    "F (A)": regex.compile(rf"[(\[]{_SHORT}(?=\s*[)\](;,])"),
    "F - A": regex.compile(_DASH + _SHORT),
    "F, or A": regex.compile(rf",\s+{_any_of('or')}\s+{_SHORT}"),
    "F, A for short": regex.compile(rf",\s+{_SHORT}\s+{_any_of('after_abbreviation')}"),
}
_SHORT_FIRST = {
    "A (F)": regex.compile(rf"{_SHORT}\s*[(\[]"),
    "A - F": regex.compile(_SHORT + _DASH),
    "A, or F": regex.compile(rf"{_SHORT},\s+{_any_of('or')}\s"),
    "A stands for F": regex.compile(rf"{_SHORT},?\s+(?:{_any_of('filler')}\s+)*{_any_of('abbreviation_first')}\s"),
}
_BREAK = regex.compile(r"[.!?;:]\s|[()\[\]]")
_REACH = 200  # characters


def find_pairs(text: str) -> list[Pair]:
    """The pairs that the text defines, in the order of their abbreviations."""
    found = {pair.abbreviation: pair for pair in reversed(list(_candidates(text)))}
    return sorted(found.values(), key=lambda pair: pair.abbreviation)


def _candidates(text: str) -> Iterator[Pair]:
    for rule, pattern in _FULL_FIRST.items():
        for match in pattern.finditer(text):
            start = max(0, match.start() - _REACH)
            start = max((stop.end() for stop in _BREAK.finditer(text, start, match.start())), default=start)
            if is_short_form(match["short"]) and (full := name_ending(text, (start, match.start()), match["short"])):
                yield Pair(full, match.span("short"), rule)
    for rule, pattern in _SHORT_FIRST.items():
        for match in pattern.finditer(text):
            stop = _BREAK.search(text, match.end(), match.end() + _REACH)
            window = match.end(), stop.start() if stop else min(len(text), match.end() + _REACH)
            if is_short_form(match["short"]) and (full := name_starting(text, window, match["short"])):
                yield Pair(full, match.span("short"), rule)
