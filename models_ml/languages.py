"""What Byname knows of each language, read from `data/<code>.toml`, and a guess at a text's language."""

import tomllib
from functools import cache
from importlib.resources import files

import regex

from models_ml.text import HAN

# untranslated: pages show the codes
LANGUAGES = {"en": "English", "zh": "Chinese", "es": "Spanish", "fr": "French", "de": "German", "nl": "Dutch"}
_WORD = regex.compile(r"\p{Ll}[\p{L}]*")
_SAMPLE = 2000  # characters


@cache
def _data(language: str) -> dict[str, list[str]]:
    return tomllib.loads(files("models_ml").joinpath(f"data/{language}.toml").read_text("utf-8"))


@cache
def words(kind: str, *languages: str) -> frozenset[str]:
    """One word list of the given languages, or of all."""
    return frozenset(word for language in languages or LANGUAGES for word in _data(language).get(kind, []))


def word_lists(kind: str) -> list[list[str]]:
    """Each language's list, for a kind whose order matters."""
    return [_data(language).get(kind, []) for language in LANGUAGES]


def guess_language(text: str) -> str:
    """One of `LANGUAGES`; English when nothing speaks for another."""
    sample = text[:_SAMPLE]
    found = _WORD.findall(sample)
    if not sample.isascii() and len(HAN.findall(sample)) > len(found):
        return "zh"
    votes, speakers = dict.fromkeys(LANGUAGES, 0), _speakers()
    for word in found:
        for code in speakers.get(word, ()):
            votes[code] += 1
    return max(votes, key=votes.__getitem__)


@cache
def _speakers() -> dict[str, list[str]]:
    """The languages that have each function word."""
    return {word: [code for code in LANGUAGES if word in words("function", code)] for word in words("function")}
