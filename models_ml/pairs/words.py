"""The words near a short form, folded so that letters can be compared across case, accents, Greek and numerals."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import regex

from models_ml.languages import word_lists, words
from models_ml.records import Range
from models_ml.text import WORD_CHARACTER

REACH = 220  # characters in which a full name is looked for: the bound that keeps the extractor linear
FUNCTION, ARTICLES, CLAUSE = words("function"), words("article"), words("clause")
CONJUNCTIONS = words("and") | words("or", "en", "es", "fr", "de")  # Dutch for "or" is "of"
LEGAL_FORMS, OPENERS = words("legal_form"), words("opener")

_CAPITALISED_TOO = ARTICLES | words("function", "en") | {"de", "del"}

_GREEK = {chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)}
GREEK_NAMES = frozenset(name for name in _GREEK.values() if len(name) > 3) | {"lambda"}
_GREEK_INITIALS = str.maketrans({letter: name[0] for letter, name in _GREEK.items()})
_NUMERALS = "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"
ROMAN = {numeral: str(value) for value, numeral in enumerate(_NUMERALS, 1)}
# The other character that a word can give to a short form: 6 for "sixth", k for "potassium".
ALIASES = (
    ROMAN
    | {
        word: str(value)
        for row in word_lists("numbers")
        for value, names in enumerate(row, 1)
        for word in names.split()
    }
    | dict(map(str.split, words("symbols")))
)

_WORD = regex.compile(rf"[^{WORD_CHARACTER}]*+{WORD_CHARACTER}+", regex.V1)
_ASCII_WORD = re.compile(r"[^A-Za-z0-9]*+[A-Za-z0-9]+")
_ASCII_GAP = "".join(chr(code) for code in range(128) if not chr(code).isalnum())
_ENDING = regex.compile(rf"(?r){WORD_CHARACTER}+", regex.V1)
# The marks come first so that the search skips ahead to one. The stop of "E. coli" or "St. Mary" ends nothing.
_BREAK = re.compile(
    r"[.!?;:\n=•。；：！？\t|]"
    r"(?:(?<=\.)(?<!\b[A-Z]\.)(?<!\b(?:St|Co|No|sp)\.)(?=\s+(?:[^a-z\s(]|\(\S{1,5}\)-))\s|(?<=[!?;:])\s|(?<=\n)\s*\n|(?<![.!?;:\n]))"
)
TEXT, _SIZE = attrgetter("text"), attrgetter("size")
OPENING, CLOSING = "([（〔【［", ")]）〕】］"
_ROUND = sorted([(mark, "(") for mark in OPENING[1:]] + [(mark, ")") for mark in CLOSING[1:]])
BRACKET = re.compile(f"[{re.escape(OPENING + CLOSING)}]")


@dataclass(slots=True, eq=False)
class Word:
    """It has no offsets, so that one object serves wherever the word recurs."""

    gap: str  # what lies between it and the word before
    text: str
    size: int  # of both
    folded: str
    initials: str  # its first letter, and any alias
    inner: str  # the other letters that it can give
    capital: bool
    minor: bool  # a function word


def fold(word: str) -> str:
    lower = word.lower()
    if word.isascii() or lower in FUNCTION:
        return lower
    plain = unicodedata.normalize("NFKD", lower).translate(_GREEK_INITIALS)
    return "".join(character for character in plain if character.isalnum()) or lower


@lru_cache(maxsize=1 << 14)
def word_of(piece: str) -> Word:
    if piece.isascii():
        folded = (text := piece.lstrip(_ASCII_GAP)).lower()
    else:
        folded = fold(text := _ENDING.findall(piece)[0])
    gap = piece[: -len(text)]
    # The A of "vitamin A" and the Sur of "Cono Sur" are no function words, and the s of "Women's" no word at all.
    minor = (
        text in FUNCTION
        or (folded in _CAPITALISED_TOO and not text.isupper())
        or (folded == "s" and gap[-1:] in ("'", "’"))
    )
    initials, inner = folded[0] + ALIASES.get(folded, ""), "" if minor else folded[1:40]
    return Word(gap, text, len(piece), folded, initials, inner, text[0].isupper(), minor)


def words_in(text: str, start: int, end: int) -> list[Word]:
    part = text[start:end]
    # A last word is added and dropped, or the search would try again at each of any closing marks.
    return list(map(word_of, (_ASCII_WORD if part.isascii() else _WORD).findall(part + " a")[:-1]))


def place_of(name: Sequence[Word], start: int, first: int, last: int) -> Range:
    """Where the words from `first` to `last` lie, if `name` was read from `start`."""
    start += sum(map(_SIZE, name[:first]))
    return start + len(name[first].gap), start + sum(map(_SIZE, name[first : last + 1]))


def window_before(text: str, end: int, reach: int = REACH) -> Range:
    """Where a name that ends at `end` can lie: in its clause, and inside any bracket that is open there."""
    start = text.find(" ", end - reach, end) + 1 or end if end > reach else 0  # not in the middle of a word
    part = text[start:end].rstrip()
    end = start + len(part)
    for stop in _BREAK.finditer(text, start, end):
        if stop.end() < end:
            start = stop.end()
    if part.isascii() and "(" not in part and ")" not in part and "[" not in part and "]" not in part:
        return start, end
    opened = []
    for bracket in BRACKET.finditer(text, start, end):
        if bracket[0] in OPENING:
            opened.append(bracket.end())
        elif opened:
            opened.pop()
        else:
            start = bracket.end()
    if opened:
        start = opened[-1]
    # An aside between the name and its short form: "Provedor de Justiça (Ombudsman) (PdJ)".
    aside = text.rfind(" (", start, end) if text[end - 1 : end] == ")" else -1
    return start, aside if aside > 0 and text.count(")", aside, end) == 1 else end


def clause_words(name: Sequence[Word]) -> list[int]:
    """The indices of the words that no name holds."""
    if CLAUSE.isdisjoint(map(TEXT, name)):
        return []
    found = (index for index, word in enumerate(name) if word.text in CLAUSE and word.gap != "-")
    return [index for index in found if not index or name[index - 1].text != "who"]  # men who have sex with men


def window_after(text: str, start: int) -> Range:
    end = min(len(text), start + REACH)
    if stop := _BREAK.search(text, start, end):
        return start, stop.start()
    return start, end if end == len(text) else max(start, text.rfind(" ", start, end))


def bracket_pairs(text: str) -> Iterator[Range]:
    """Where each opens and closes, in the order of closing. Any kind closes any other."""
    for bracket, usual in _ROUND[: 2 if text.isascii() else None]:
        text = text.replace(bracket, usual)
    opened, at = [], 0
    while (closing := text.find(")", at)) >= 0:  # far quicker than a pattern that looks for either
        while at := text.find("(", at, closing) + 1:
            opened.append(at - 1)
        at = closing + 1
        if opened:
            yield opened.pop(), closing


def is_balanced(name: str) -> bool:
    depth = 0
    for bracket in BRACKET.findall(name):
        depth += 1 if bracket in OPENING else -1
        if depth < 0:
            return False
    return depth == 0
