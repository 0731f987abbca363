"""The usual case, which needs no search: each part of the short form begins a plain word, as in TGF-alpha."""

from models_ml.pairs.letters import BEGINNINGS, INITIALS, SKIPPING
from models_ml.pairs.shorts import ShortForm
from models_ml.pairs.words import CLAUSE, FUNCTION

_REACH = 160  # characters
_BEFORE_NAME = ' \n\t"“'
_SPECIAL = FUNCTION | CLAUSE


def plain_start(text: str, end: int, short: ShortForm, most_skipped: int) -> tuple[int, int] | None:
    """Where the name starts that ends at `end`, and its strategy.

    Function words may be skipped, and in a capitalised name a few others too.
    """
    parts, wanted = short.parts, len(short.parts) - 1
    start, skipped, is_proper = end + 1, 0, True
    words = text[end - _REACH if end > _REACH else 0 : end].replace("-", " ").rsplit(" ", 2 * wanted + 8)
    if words[-1] in _SPECIAL:
        return None
    for word in reversed(words):
        start -= len(word) + 1
        if not word.isalpha() and word != parts[wanted]:
            if word[-1:] == "," and not skipped and start + len(word) < end:  # Food, Farming and Fisheries
                word, most_skipped = word[:-1], 0
            elif not wanted:
                before = max(map(word.rfind, _BEFORE_NAME)) + 1
                start, word = start + before, word[before:]
            if not word.isalpha():
                return None
        if word in _SPECIAL:
            if word in CLAUSE:
                return None
        elif word[0].lower() != (part := parts[wanted])[0] or (len(part) > 1 and not word.lower().startswith(part)):
            skipped += 1
            if skipped > most_skipped or not is_proper or not word.istitle():
                return None
        elif not (is_proper := is_proper and word.istitle()) and skipped:
            return None
        elif wanted:
            wanted -= 1
        else:
            name = text[start:end]
            if (start and text[start - 1] not in _BEFORE_NAME) or word.lower() in FUNCTION or short.text in name:
                return None
            if len(name) < 2 * len(short.characters):
                return None
            return start, SKIPPING if skipped else INITIALS if len(parts) == len(short.characters) else BEGINNINGS
    return None
