"""spaCy's token patterns, such as [{"LOWER": "case"}, {"IS_DIGIT": true, "OP": "+"}]."""

import json
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from models_ml.errors import BynameError
from models_ml.records import Range
from models_ml.suggesters.expressions import Compiler
from models_ml.suggesters.folding import composed
from models_ml.suggesters.spacy_tokens import spacy_tokens
from models_ml.suggesters.token_tests import Test, word_test
from models_ml.wording import gettext

MAX_LENGTH = 1_000_000  # characters of JSON, which may list words
MAX_STEPS = 200  # tokens, once counts are written out
_START = re.compile(r'\s*\[\s*\{\s*(?:\}|"[\w ]+"\s*:)')
_COUNTS = {"1": (1, 1), "!": (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
_COUNTED = re.compile(r"\{(\d{1,9})\}|\{(?=,?\d)(\d{0,9}),(\d{0,9})\}")


class _Step(NamedTuple):
    test: Test
    is_followed_by_space: bool | None
    is_negated: bool
    only_word: str | None  # in small letters, if it takes no other
    is_optional: bool = False
    repeats: bool = False

    def takes(self, word: str, is_followed_by_space: bool) -> bool:
        return (self.is_followed_by_space in (None, is_followed_by_space) and self.test(word)) != self.is_negated


def is_token_pattern(pattern: str) -> bool:
    """As a regular expression, it would begin with a class of quotation marks and braces that nobody writes."""
    return bool(_START.match(pattern))


class TokenPattern:
    def __init__(self, pattern: str, compiler: Compiler) -> None:
        if len(pattern) > MAX_LENGTH:
            raise BynameError(
                gettext("it is longer than {limit:,} characters; put long lists of words into a term list").format(
                    limit=MAX_LENGTH
                )
            )
        try:
            tokens = json.loads(composed(json.dumps(json.loads(pattern), ensure_ascii=False)))  # escaped accents too
        except (ValueError, RecursionError):
            raise BynameError(gettext("it begins like a list of tokens, but is not valid JSON")) from None
        self._steps: list[_Step] = []
        for token in tokens:
            self._steps += _steps_of(token, MAX_STEPS - len(self._steps), compiler)
        self._needed = {step.only_word for step in self._steps if step.only_word and not step.is_optional}

    def find(self, text: str, seconds: float) -> list[Range]:
        """The longest match from each token on, so they may overlap. It raises `TimeoutError`."""
        tokens, words, in_small_letters = _cut(text)
        if not self._needed <= in_small_letters:
            return []
        deadline = time.thread_time() + seconds
        taken: dict[_Step, set[tuple[str, bool]]] = {}
        for step in sorted(set(self._steps), key=lambda step: step.is_optional):
            taken[step] = set()
            for count, word in enumerate(set(words)):
                if step.takes(*word):
                    taken[step].add(word)
                if count % 8 == 7 and time.thread_time() > deadline:
                    raise TimeoutError
            if not taken[step] and not step.is_optional:
                return []
        # From the last step back: for each token, where the longest match of the remaining steps from there ends.
        ends = list(range(len(words) + 1))
        for step in reversed(self._steps):
            ends = _ends_with(step, [word in taken[step] for word in words], ends)
            if time.thread_time() > deadline:
                raise TimeoutError
        return [(tokens[first][0], tokens[end - 1][1]) for first, end in enumerate(ends) if end > first]


@lru_cache(maxsize=1)
def _cut(text: str) -> tuple[list[Range], list[tuple[str, bool]], set[str]]:
    """Kept, since every pattern of a file asks about the same text in turn."""
    tokens = spacy_tokens(text)
    words = [(composed(text[start:end]), text.startswith(" ", end)) for start, end in tokens]
    return tokens, words, {word.lower() for word, _ in words}


def _ends_with(step: _Step, takes: Sequence[bool], later: list[int]) -> list[int]:
    """An end of -1 is no match."""
    ends = list(later) if step.is_optional else [-1] * len(later)
    for index in reversed(range(len(takes))):
        if takes[index]:
            ends[index] = max(ends[index], (ends if step.repeats else later)[index + 1])
    return ends


def _steps_of(token: object, room: int, compiler: Compiler) -> list[_Step]:
    if not isinstance(token, dict):
        raise BynameError(gettext("a token must be an object, not {value:.40}").format(value=json.dumps(token)))
    attributes = {name.upper(): wanted for name, wanted in token.items()}
    operator, spaced = str(attributes.pop("OP", "1")), attributes.pop("SPACY", None)
    least, most = _counts(operator)
    if max(least + (most is None), most or 0) > room:
        raise BynameError(gettext("it has more than {limit} tokens, counting its repeats").format(limit=MAX_STEPS))
    test, is_negated = word_test(attributes, compiler), operator == "!"
    words = [wanted.lower() for name in ("ORTH", "TEXT", "LOWER") if isinstance(wanted := attributes.get(name), str)]
    step = _Step(
        test, None if spaced is None else bool(spaced), is_negated, words[0] if words and not is_negated else None
    )
    optional = step._replace(is_optional=True, repeats=most is None)
    return [step] * least + [optional] * (1 if most is None else most - least)


def _counts(operator: str) -> tuple[int, int | None]:
    if operator in _COUNTS:
        return _COUNTS[operator]
    if counted := _COUNTED.fullmatch(operator):
        exactly, least, most = counted.groups()
        if exactly:
            return int(exactly), int(exactly)
        if not most or int(least or 0) <= int(most):
            return int(least or 0), int(most) if most else None
    raise BynameError(
        gettext("{operator!r:.40} is not an operator; use ?, *, +, ! or a count such as {{1,3}}").format(
            operator=operator
        )
    )
