"""The full name that goes with a short form: which words, and exactly where its borders lie."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from models_ml.languages import words
from models_ml.pairs.letters import INITIALS, SKIPPING, STRATEGIES, Letters, Spelling, letters_of, spell
from models_ml.pairs.reordering import reordered, translated
from models_ml.pairs.words import (
    ARTICLES,
    BRACKET,
    CLAUSE,
    CLOSING,
    FUNCTION,
    GREEK_NAMES,
    LEGAL_FORMS,
    REACH,
    Word,
    clause_words,
    is_balanced,
    place_of,
    window_before,
    words_in,
)
from models_ml.records import Range

MOST = 4.0  # that any spelling may cost
_ASIDES = words("aside")
# A statistic, a sum, a year, a citation, an address, a document's symbol, or a count.
_NEVER_SHORT = re.compile(
    r"[=<>%±$€£@]|\d[.,]\d|(?<!\S)(19|20)\d\d\b|\bet al\b|://|/\d+/|^[^\w\[+]|^\d+(st|nd|rd|th| [a-z]+)$"
)
_PLAIN_ACRONYM = re.compile(r"[A-HJ-UWYZ][A-Z]{1,11}s?")
_NUMERAL = re.compile(r"(?i)X{0,3}(IX|V?I{0,3})|X{1,3}IV")  # not IV, which is often intravenous
_CHARGE = re.compile(r"(?<=\d)[+'](?![^ )])")
_LOCANT = re.compile(r"[^\W\d_]+")


class Name(NamedTuple):
    range: Range
    strategy: str


def allowance(short: str) -> float | None:
    """What a spelling of this short form may cost: the less it looks like one, the less. None if it cannot be one."""
    if _PLAIN_ACRONYM.fullmatch(short):
        return min(1.0 + 0.65 * len(short), MOST)
    parts = short.split()
    if not 0 < len(parts) <= 3 or len(short) > 25 or _NEVER_SHORT.search(short):
        return None
    head = parts[0].replace(".", "")
    if not head.isupper() and (head.lower() in _ASIDES or (head.lower() in FUNCTION and len(parts) > 1)):
        return None
    capitals, size = sum(map(str.isupper, short)), sum(map(str.isalnum, short))
    if not (capitals or short.islower()):
        return None
    if size == 1:
        return 0.4 if len(short) == 1 else None
    if _NUMERAL.fullmatch(short):
        return 0.0
    if capitals > 1 + (len(parts) > 1 and short.istitle() and len(short) > 7) * len(parts):
        return min(1.0 + 0.65 * size, MOST)
    if len(parts) > 1:
        return 1.0 if capitals else 0.0
    if capitals:
        return 1.0 + 0.35 * size if size <= 5 else 2.0
    return 0.0 if short in FUNCTION else 1.3


def by_initials(text: str, end: int, short: str) -> Name | None:
    """The usual case, which needs no search: plain words before `end` whose initials are the capitals of `short`.

    Function words may be skipped, and in a capitalised name other words too.
    """
    wanted = list(short.removesuffix("s").lower().replace("-", ""))
    start, skipped, proper = end + 1, 0, True
    for word in reversed(text[max(0, end - 25 * len(wanted)) : end].replace("-", " ").split(" ")):
        start -= len(word) + 1
        if not word.isalpha() or word in CLAUSE:
            return None
        if word in FUNCTION:
            if start + len(word) == end:
                return None
            continue
        proper = proper and word.istitle()
        if word[0].lower() == wanted[-1]:
            wanted.pop()
        else:
            skipped += 1
        if skipped > 3 * proper:
            return None
        if not wanted:
            if word.lower() in FUNCTION or (start and text[start - 1] != " ") or short in text[start:end]:
                return None
            return Name((start, end), STRATEGIES[SKIPPING if skipped else INITIALS])
    return None


def name_before(text: str, end: int, short: str, most: float = 9.0) -> Name | None:
    """The name that ends at `end`. With `most`, where the syntax is weak, only a cheap spelling in order counts."""
    if (limit := allowance(short)) is None or not (letters := letters_of(short)).values:
        return None
    # Only an acronym in capitals can stand for a long name.
    reach = min(REACH, int(8 * len(short) + (30 if short[:3].isupper() else 8) * min(limit, most)) + 30)
    window = window_before(text, end, reach)
    every = words_in(text, *window)
    cut = max(clause_words(every), default=-1) + 1
    if not (name := every[cut:]):
        return None
    found = spell(letters, name, min(limit, most))
    if found and not _abbreviates(short, letters, name[found.first : found.last + 1]):
        found = None
    if most > limit > 1 and (not found or found.cost > 0.5):
        other = reordered(short, letters, name)
        if not other and (not found or found.cost > 1.5):
            other = translated(short, letters, name)
        found = other if other and (not found or other < found) else found
    return _bordered(text, window, every, found, cut) if found else None


def name_within(text: str, window: Range, short: str, most: float = 9.0, open_end: bool = False) -> Name | None:
    """The name that fills the window, or with `open_end` starts it."""
    if (limit := allowance(short)) is None or not (letters := letters_of(short)).values:
        return None
    if not short.isupper() and short.isascii() and short[0].lower() not in text[window[0] : window[0] + 20].lower():
        return None
    every = words_in(text, *window)
    if open_end:
        every = every[: min(clause_words(every), default=None)]
    cut = int(len(every) > 1 and every[0].minor and every[0].folded in ARTICLES)
    if not every:
        return None
    found = spell(letters, every[cut:], min(limit, most), anchored=True, open_end=open_end)
    while not found and cut + 1 < len(every) and _is_locant(every[cut]) and " " not in every[cut + 1].gap:
        cut += 1
        found = spell(letters, every[cut:], min(limit, most), anchored=True, open_end=open_end)
    name = every[cut:]
    if not found and min(most, limit) > 2:
        found = reordered(short, letters, name) or translated(short, letters, name)
    if found and open_end:
        found = found._replace(last=_run_on(name, found.last))
    if not found or found.first or not _abbreviates(short, letters, name[: found.last + 1]):
        return None
    return _bordered(text, window, every, found, cut)


def _run_on(name: Sequence[Word], last: int) -> int:
    """A name goes on past its last letter: to a mark that is near, over hyphens, or over more capitalised words."""
    rest = list(takewhile(lambda word: word.gap in (" ", "-"), name[last + 1 :]))
    if 0 < len(rest) < 3 and not rest[0].minor and not rest[-1].minor and rest[-1].text.islower():
        return last + len(rest)
    for index in range(last + 1, len(name)):
        word = name[index]
        if word.gap in ("-", "/") and index == last + 1:
            last = index
        elif word.gap != " " or not name[last].capital or not (word.minor or re.fullmatch(r"[A-Z][^A-Z]+", word.text)):
            break
        elif not word.minor:
            last = index
    return last


def _abbreviates(short: str, letters: Letters, name: Sequence[Word]) -> bool:
    if sum(len(word.text) for word in name) < len(letters.values) + 1 + (len(short) < 5) or any(
        word.text == short for word in name
    ):
        return False
    if len(short) == 1:
        return len(name[-1].text) > 3 and (len(name) == 1 or name[1].gap == "-")
    # An ordinary word in brackets is more often a remark than a contraction of several others.
    return not (short.isalpha() and short.islower() and len(name) > 1 and len(letters.values) > len(name) + 1)


def _is_locant(word: Word) -> bool:
    """What stands before a chemical's stem and gives no letter: the 2, N and alpha of "2,N-alpha-…"."""
    return all(len(run) == 1 or run in GREEK_NAMES for run in _LOCANT.findall(word.text))


def _bordered(text: str, window: Range, name: Sequence[Word], found: Spelling, cut: int) -> Name | None:
    """`name` has the window's words, and `found` counts from the one at `cut`."""
    first, last = found.first + cut, found.last + cut
    while first and not name[first].gap.strip("-,'′:.+()[]") and _is_locant(name[first - 1]):
        if name[first].gap == "'" and name[first - 1].text.isalpha():
            break  # the l of "l'Union"
        first -= 1
    start, end = place_of(name, window[0], first, last)
    if end < window[1] and (ends_in_stop(text, end, name[last]) or _CHARGE.match(text, end)):
        end += 1
    if BRACKET.search(text, start, end):
        while end < window[1] and text[end] in CLOSING + "+" and not is_balanced(text[start:end]):
            end += 1
        while start > window[0] and not text[start - 1].isspace() and not is_balanced(text[start:end]):
            start -= 1
        if not is_balanced(text[start:end]):
            return None
    return Name((start, end), found.strategy)


def ends_in_stop(text: str, end: int, word: Word) -> bool:
    """Whether the full stop after a name's last word is part of it, as in "Inc." and "N.A."."""
    return text[end : end + 1] == "." and (word.folded in LEGAL_FORMS or word.gap == ".")
