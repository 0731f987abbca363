"""What one token of a spaCy pattern asks of a word, as far as the word's own characters can answer."""

import operator
import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any

from rapidfuzz.distance import Levenshtein

from models_ml.errors import BynameError
from models_ml.languages import words
from models_ml.suggesters.expressions import Compiler
from models_ml.suggesters.spacy_tokens import ADDRESS
from models_ml.wording import gettext, gettext_noop

Test = Callable[[Any], bool]
SECONDS_A_WORD = 1.0

_NUMBER = re.compile(r"[-+±~]?(?:\d+(?:st|nd|rd|th)?|\d+/\d+)")
_EMAIL = re.compile(r"[\w.+-]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+")
_QUOTES = {*"\"'`«»‘’‚‛“”„‟‹›", "''", "``"}


class NotOnTheSurface(BynameError):
    """A pattern asks for something that only a trained pipeline knows."""

    def __init__(self, attribute: str) -> None:
        super().__init__(
            gettext("it uses {attribute}, which the text alone does not give").format(attribute=gettext(attribute))
        )
        self.attribute = attribute


def _shape(word: str) -> str:
    signs = (("X" if c.isupper() else "x") if c.isalpha() else "d" if c.isdigit() else c for c in word)
    return "".join("".join(run)[:4] for _, run in groupby(signs)) if len(word) < 100 else "LONG"


def _is_like_a_number(word: str) -> bool:
    bare = word.lower().replace(",", "").replace(".", "")
    return bool(_NUMBER.fullmatch(bare)) or bare.lstrip("-+±~") in words("spelt_numbers")


def _is_all(category: str) -> Callable[[str], bool]:
    return lambda word: all(unicodedata.category(character).startswith(category) for character in word)


# untranslated: a category of Unicode
_VALUES: dict[str, Callable[[str], object]] = {
    "ORTH": str,
    "TEXT": str,
    "LOWER": str.lower,
    "SHAPE": _shape,
    "PREFIX": lambda word: word[:1],
    "SUFFIX": lambda word: word[-3:],
    "LENGTH": len,
    "IS_ALPHA": str.isalpha,
    "IS_ASCII": str.isascii,
    "IS_DIGIT": str.isdigit,
    "IS_LOWER": str.islower,
    "IS_UPPER": str.isupper,
    "IS_TITLE": str.istitle,
    "IS_SPACE": str.isspace,
    "IS_PUNCT": _is_all("P"),
    "IS_CURRENCY": _is_all("Sc"),
    "IS_BRACKET": set("()[]{}<>").__contains__,
    "IS_QUOTE": _QUOTES.__contains__,
    "IS_LEFT_PUNCT": {*"([{<\"'«‘‚‛“„‟‹", "``"}.__contains__,
    "IS_RIGHT_PUNCT": {*")]}>\"'»’”›", "''"}.__contains__,
    "LIKE_NUM": _is_like_a_number,
    "LIKE_EMAIL": lambda word: bool(_EMAIL.match(word[:300])),
    "LIKE_URL": lambda word: (
        word.startswith(("http://", "https://", "www.")) or ("@" not in word and bool(ADDRESS.fullmatch(word[:300])))
    ),
}
_FROM_A_PIPELINE = {"LEMMA", "POS", "TAG", "DEP", "MORPH", "NORM", "IS_STOP", "IS_SENT_START", "SENT_START", "_"}
_COMPARISONS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


def word_test(attributes: Mapping[str, object], compiler: Compiler) -> Test:
    """The names of the attributes are in capitals."""
    tests = []
    for name, wanted in attributes.items():
        if name in _FROM_A_PIPELINE or name.startswith("ENT_"):
            raise NotOnTheSurface(gettext_noop("a custom attribute") if name == "_" else name)
        if name not in _VALUES:
            raise BynameError(gettext("{name:.40} is not an attribute of a token").format(name=name))
        tests.append((_VALUES[name], _value_test(name, wanted, compiler)))
    return lambda word: all(test(value_of(word)) for value_of, test in tests)


def _value_test(name: str, wanted: object, compiler: Compiler) -> Test:
    if isinstance(wanted, dict):
        tests = [_predicate(name, str(predicate).upper(), operand, compiler) for predicate, operand in wanted.items()]
        return lambda value: all(test(value) for test in tests)
    _check(name, wanted)
    if name == "LOWER" and wanted != str(wanted).lower():
        raise BynameError(gettext("LOWER can never be {wanted!r:.40}, which has capitals").format(wanted=wanted))
    return lambda value: bool(value == wanted)


def _check(name: str, wanted: object) -> None:
    kind = type(_VALUES[name]("a"))
    if not isinstance(wanted, str if kind is str else int | float):
        refusals = {
            str: gettext("{name} takes a string, not {wanted!r:.40}"),
            int: gettext("{name} takes a number, not {wanted!r:.40}"),
            bool: gettext("{name} takes true or false, not {wanted!r:.40}"),
        }
        raise BynameError(refusals[kind].format(name=name, wanted=wanted))


def _predicate(name: str, predicate: str, operand: object, compiler: Compiler) -> Test:
    if predicate in ("IN", "NOT_IN", "IS_SUBSET", "INTERSECTS"):  # of one value, the last two say what the first does
        members = frozenset(_listed(name, predicate, operand))
        return lambda value: (value in members) != (predicate == "NOT_IN")
    if predicate in _COMPARISONS and name == "LENGTH":
        _check(name, operand)
        return lambda value: bool(_COMPARISONS[predicate](value, operand))
    if not re.fullmatch("REGEX|FUZZY[1-9]?", predicate) or not isinstance(_VALUES[name]("a"), str):
        raise BynameError(
            gettext("{name} cannot be compared with {predicate:.40}").format(name=name, predicate=predicate)
        )
    inner, operand = next(iter(operand.items())) if isinstance(operand, dict) and operand else ("IN", [operand])
    if inner.upper() not in ("IN", "NOT_IN"):
        raise BynameError(
            gettext("{predicate} cannot be combined with {inner:.40}").format(predicate=predicate, inner=inner)
        )
    tests = [_likeness(predicate, model, compiler) for model in _listed(name, predicate, operand)]
    return lambda value: any(test(value) for test in tests) != (inner.upper() == "NOT_IN")


def _listed(name: str, predicate: str, operand: object) -> list[Any]:
    if not isinstance(operand, list):
        raise BynameError(
            gettext("{predicate} takes a list, not {operand!r:.40}").format(predicate=predicate, operand=operand)
        )
    for member in operand:
        _check(name, member)
    return operand


def _likeness(predicate: str, model: str, compiler: Compiler) -> Test:
    if predicate == "REGEX":
        expression = compiler.compile(model)
        return lambda value: bool(expression.search(value, timeout=SECONDS_A_WORD))
    edits = int(predicate.removeprefix("FUZZY") or max(2, round(0.3 * len(model))))  # spaCy's default
    return lambda value: Levenshtein.distance(value, model, score_cutoff=edits) <= edits
