"""Table 1's lexical condition: the abbreviation's letters occur, in order, in the full name."""

from models_ml.languages import words
from models_ml.records import Range
from models_ml.text import tokenize


def is_short_form(short: str) -> bool:
    return 2 <= len(short) <= 12 and len(short.split()) <= 2 and any(map(str.isupper, short)) and short[0].isalnum()


def _spells(short: str, full: str) -> bool:
    letters, rest = [c for c in short.lower() if c.isalnum()], iter(full.lower())
    return len(full) > len(short) and full.lower()[0] == letters[0] and all(c in rest for c in letters)


def _is_name(short: str, words_in_name: list[str]) -> bool:
    edges = {words_in_name[0].lower(), words_in_name[-1].lower()}
    return short not in words_in_name and not edges & words("function", "en")


def name_ending(text: str, window: Range, short: str) -> Range | None:
    """The full name of `short` that ends the window: one word a letter if possible, else the shortest."""
    tokens = [token for token in tokenize(text, *window) if text[token[0]].isalnum()][-len(short) - 5 :]
    found = []
    for first in reversed(range(len(tokens))):
        name = [text[start:end] for start, end in tokens[first:]]
        if _is_name(short, name) and _spells(short, text[tokens[first][0] : tokens[-1][1]]):
            found.append((not _spells(short, "".join(word[0] for word in name) + " "), -tokens[first][0]))
    return (-min(found)[1], tokens[-1][1]) if found else None


def name_starting(text: str, window: Range, short: str) -> Range | None:
    """The full name of `short` that starts the window."""
    tokens = [token for token in tokenize(text, *window) if text[token[0]].isalnum()][: len(short) + 5]
    while tokens and text[slice(*tokens[0])].lower() in words("function", "en"):
        tokens.pop(0)
    found = []
    for last in range(len(tokens)):
        name = [text[start:end] for start, end in tokens[: last + 1]]
        if _is_name(short, name) and _spells(short, text[tokens[0][0] : tokens[last][1]]):
            found.append((not _spells(short, "".join(word[0] for word in name) + " "), tokens[last][1]))
    return (tokens[0][0], min(found)[1]) if found else None
