"""One quick look for the rare words on which several patterns depend, so that most texts are spared their searches."""

import re
from itertools import groupby
from operator import itemgetter

from models_ml.languages import words

_SMALL_LETTERS = bytes(code if chr(code).islower() else ord(" ") for code in bytes(range(128)).lower()).ljust(256)


def _plain(text: str) -> bytes:
    """In small ASCII letters, with a space for each other character."""
    return text.encode("ascii", "replace").translate(_SMALL_LETTERS)


def _signs_of(*kinds: str) -> frozenset[bytes]:
    """Each cue's longest word."""
    return frozenset(_plain(max(cue.split(), key=len)) for kind in kinds for cue in words(kind))


ABBREVIATING = _signs_of("abbreviation_first", "after_abbreviation")
# The words are grouped by their first letter, so that most spaces are left after a few comparisons.
_GROUPS = groupby(sorted(sign.decode() for sign in ABBREVIATING | _signs_of("defining")), key=itemgetter(0))
_BRANCHES = (f"{first}(?:{'|'.join(sign[1:] for sign in signs)})" for first, signs in _GROUPS)
_SIGN = re.compile(rf" ({'|'.join(_BRANCHES)})\b".encode())


def signs_in(text: str) -> dict[int, bytes]:
    """By where they start."""
    return {sign.start(): sign[1] for sign in _SIGN.finditer(b" " + _plain(text))}
