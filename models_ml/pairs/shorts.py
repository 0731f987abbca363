"""What can be a short form: its letters, and how loosely a name may spell them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from models_ml.languages import words
from models_ml.pairs.words import CONJUNCTIONS, FUNCTION, GREEK_NAMES, ROMAN, fold

MOST = 4.0  # that any spelling may cost
NEXT_LETTER = 0.2  # the cost of a letter that follows the one before it in a word
# Letters that the name lacks.
LACK_DIGIT, LACK_SMALL, LACK_CAPITAL = 1.1, 1.4, 1.9

_ASIDES = words("aside")
_PLAIN_ACRONYM = re.compile(r"[A-HJ-UWYZ][A-Z]{1,11}s?")
# A statistic, a sum or an address; and with digits a decimal, a year, a document's symbol or a count.
_SIGN = re.compile(r"[=<>%±$€£@]")
_NUMBER = re.compile(
    r"\d(?:[.,]\d|(?<!\S\d)(?:(?<=1)9|(?<=2)0)\d\d\b|(?<=/\d)\d*/|(?<=^\d)\d*(?:st|nd|rd|th| [a-z]+)$)"
)
_OWN_FIGURES = re.compile(r"\d,\d\d?[-(]+(?=[A-Z])|\d\d% ?(?=[A-Z]{2,3}s?$)")  # 1,25(OH)2D3 and 95% CI
_BEGINNING = re.compile(r"[\w\[+]")
_CITATION = re.compile(r"\bet al\b")
_NUMERAL = re.compile(r"(?i)X{0,3}(IX|V?I{0,3})|X{1,3}IV")  # not IV, which is often intravenous
_PIECE = re.compile(r"[^\W_]+")
_PART = re.compile(r"[A-Z][a-z]*|[a-z]+|\d+")
_MASS_NUMBER = re.compile(r"[0-9]{2,3}m?(?=[A-Z][a-z]?$)")
_SUBSCRIPT = re.compile(r"(?<=[A-Z\]])[-(]?(?!s$)([a-z]{1,4}|\d{1,3})\)?$")
_PLURAL = re.compile(r"(?<=[A-Z\d])['’]?s$")
_GREEK_NAME = re.compile("|".join(sorted(GREEK_NAMES)))


@dataclass(slots=True, eq=False)
class ShortForm:
    text: str
    allowance: float  # what a spelling may cost: the less it looks like a short form, the less
    # An item for each of its letters:
    characters: str
    values: str  # the same, but with the digit that a Roman numeral also stands for
    lacks: tuple[float, ...]  # the cost of its not being in the name
    parts: Sequence[str]  # each capital with the small letters after it, and each number; in small letters


@lru_cache(maxsize=1 << 12)  # a corpus defines the same ones again and again
def short_form(text: str) -> ShortForm | None:
    """None if it cannot be one."""
    if _PLAIN_ACRONYM.fullmatch(text):
        letters = text.removesuffix("s").lower()
        lacks = (LACK_CAPITAL,) * (len(letters) - 1) + (
            LACK_DIGIT if letters[-1] == "x" and len(letters) > 2 else LACK_CAPITAL,
        )
        return ShortForm(text, min(1.0 + 0.65 * len(text), MOST), letters, letters, lacks, letters)
    if (allowance := _allowance(text)) is None:
        return None
    stem = _PLURAL.sub("", text) if text[-1] == "s" else text
    characters, values, lacks = _letters(stem)
    parts = tuple(map(str.lower, _PART.findall(stem))) if allowance > 2 and text.isascii() else ()
    return ShortForm(text, allowance, characters, values, lacks, parts) if values else None


def in_other_order(short: ShortForm) -> ShortForm | None:
    """As it is read: Vmax with its subscript first, 99mTc with its number last, and the OH of 6-OHDA as "hydroxy"."""
    if "OH" in short.text and not short.text.isalpha():
        return short_form(short.text.replace("OH", "HO"))
    if mass := _MASS_NUMBER.match(short.text):
        cut = mass.end()
    elif not (subscript := _SUBSCRIPT.search(short.text)) or (cut := len(short.values) - len(subscript[1])) < 1:
        return None
    characters, values = (letters[cut:] + letters[:cut] for letters in (short.characters, short.values))
    return ShortForm(short.text, short.allowance, characters, values, short.lacks[cut:] + short.lacks[:cut], ())


def _allowance(short: str) -> float | None:
    parts = short.split()
    if not 0 < len(parts) <= 3 or len(short) > 25 or (not short.isalpha() and _is_something_else(short)):
        return None
    if len(parts) == 3 and parts[1] in CONJUNCTIONS and len(parts[0]) > 1:  # two of them, unlike "R and D"
        return None
    head = parts[0].replace(".", "")
    if not head.isupper() and (head.lower() in _ASIDES or (head.lower() in FUNCTION and len(parts) > 1)):
        return None
    capitals = 0 if short.islower() else sum(map(str.isupper, short))
    size = len(short) if short.isalnum() else sum(map(str.isalnum, short))
    if not (capitals or short.islower()):
        return None
    if size == 1:
        return 0.4 if len(short) == 1 else None
    if short[0] in "IVXivx" and _NUMERAL.fullmatch(short):
        return 0.0
    if capitals > 1 + (len(parts) > 1 and short.istitle() and len(short) > 7) * len(parts):
        return min(1.0 + 0.65 * size, MOST)
    if len(parts) > 1:
        allowance = 1.0 if capitals else 0.6
    elif capitals:
        allowance = 1.0 + 0.35 * size if size <= 5 else 2.0 if short[0].isupper() else 2.4
    else:
        allowance = 0.0 if short in FUNCTION else 1.3
    # Long runs of small letters are no initials. At best each follows the one before it in a word.
    is_prose = size > 6 and NEXT_LETTER * (size - capitals - len(parts) - 1) > allowance
    return None if is_prose else allowance


def _is_something_else(short: str) -> bool:
    if short[0].isdigit() and (figures := _OWN_FIGURES.match(short)):
        short = short[figures.end() :]
    if not _BEGINNING.match(short) or _SIGN.search(short) or _NUMBER.search(short) or "://" in short:
        return True
    return "et al" in short and bool(_CITATION.search(short))


def _letters(short: str) -> tuple[str, str, tuple[float, ...]]:
    if not short.isupper():
        short = _GREEK_NAME.sub(_initial, short)
    characters = values = written = ""
    for piece in (short,) if short.isalnum() else _PIECE.findall(short):
        plain = piece.lower() if piece.isascii() else "".join(fold(character)[0] for character in piece)
        if characters and piece.lower() in ROMAN and piece.isupper() and "." not in short:
            characters, values, written = characters + plain[0], values + ROMAN[plain], written + ROMAN[plain]
        else:
            characters, values, written = characters + plain, values + plain, written + piece
    lacks = [LACK_CAPITAL if one.isupper() else LACK_DIGIT if one.isdigit() else LACK_SMALL for one in written]
    return characters, values, tuple(lacks)


def _initial(name: re.Match[str]) -> str:
    return name[0][0]
