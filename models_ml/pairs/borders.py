"""Exactly where a name lies, once its letters are found: it takes in what belongs to its first and last words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from models_ml.languages import words
from models_ml.pairs.words import BRACKET, CLOSING, GREEK_NAMES, LEGAL_FORMS, ROMAN, Word, is_balanced, place_of
from models_ml.records import Range

_CLASSIFIERS = words("classifier")
_LOCANTS = GREEK_NAMES | words("locant")
_CHARGE = re.compile(r"(?<=\d)[+'](?![^ )])")
_LETTERS = re.compile(r"[^\W\d_]+")
_ROTATION = re.compile(r"\((?:[-+±]|\+/?-)\)-\Z")  # of light, as in (-)-nicotine
_UNIT = re.compile(r"[a-z]{2,3}|[kKM](?:b|bp|Da?)")


def borders(text: str, window: Range, name: Sequence[Word], first: int, last: int, short: str) -> Range | None:
    """`name` has the window's words, of which those from `first` to `last` spell the short form."""
    while first and _belongs(name, first - 1, short):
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
    if text[start - 1 : start] == "-" and (rotation := _ROTATION.search(text, max(window[0], start - 6), start)):
        start = rotation.start()
    return start, end


def _belongs(name: Sequence[Word], index: int, short: str) -> bool:
    """Whether a word that gives no letter is part of the name that starts with the next."""
    word, after = name[index], name[index + 1]
    if after.gap == " ":
        if after.text.isdigit() or after.folded in ROMAN:  # type 2 diabetes, delta 9-tetrahydrocannabinol
            return word.folded in _CLASSIFIERS or word.text == "delta"
        is_joined = index + 2 < len(name) and name[index + 2].gap == "-"  # 17 beta-estradiol
        return after.text in GREEK_NAMES and is_joined and word.text.isdigit() and len(word.text) < 3
    if after.gap.strip("-,'′:.+()[]") or not is_locant(word):
        return False
    if after.gap == "'" and word.text.isalpha():  # the l of "l'Union"
        return False
    is_a_count = word.text.isdigit() and after.gap == "-" and word.gap != "," and after.text.isalpha()
    return not (is_a_count and _UNIT.fullmatch(short))  # a 14-kilobase (kb) transcript


def is_locant(word: Word) -> bool:
    """What stands before a chemical's stem and gives no letter: the 2, N and alpha of "2,N-alpha-…"."""
    return all(len(run) == 1 or run in _LOCANTS for run in _LETTERS.findall(word.text))


def run_on(name: Sequence[Word], last: int) -> int:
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


def ends_in_stop(text: str, end: int, word: Word) -> bool:
    """Whether the full stop after a name's last word is part of it, as in "Inc." and "N.A."."""
    return text[end : end + 1] == "." and (word.folded in LEGAL_FORMS or word.gap == ".")
