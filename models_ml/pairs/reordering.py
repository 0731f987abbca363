"""Short forms whose letters are not in the name's order, mostly because they come from another language."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from models_ml.languages import words
from models_ml.pairs.letters import Letters, Spelling
from models_ml.pairs.words import CONJUNCTIONS, Word

_HEADS = words("head")
_ENGLISH = words("function", "en") - words("function", "es", "fr")
_ACRONYM = re.compile(r"[A-Z]{3,9}(-[^\W\d]+)?")
_BETWEEN_WORDS = (" ", "-", "'", "’", "/", " & ", "\n", "  ")


def reordered(short: str, letters: Letters, name: Sequence[Word]) -> Spelling | None:
    """The last words' initials in another order, as in "transepithelial resistance (Rt)"."""
    wanted = list(letters.values)
    for index in reversed(range(len(name))):
        word = name[index]
        if not word.minor:
            initial = word.initials[0] if word.initials[0] in wanted else word.initials[-1]
            if initial not in wanted:
                return None
            wanted.remove(initial)
            if not wanted:
                # A symbol with a subscript is often written back to front; two capitals match by chance.
                cost = 0.5 if short.istitle() else 0.9 if len(letters.values) > 2 else 1.9
                return Spelling(cost + 0.2 * sum(one.minor for one in name[index:]), index, len(name) - 1, "reordered")
        if word.gap not in _BETWEEN_WORDS or name[-1].minor:
            return None
    return None


def _proper_starts(name: Sequence[Word]) -> Iterator[int]:
    """Where a capitalised name that ends with these words could start, nearest first."""
    for index in reversed(range(len(name))):
        word = name[index]
        if not (word.capital or (word.minor and index < len(name) - 1)):
            return
        before = name[index - 1] if index and word.gap in _BETWEEN_WORDS else None
        if word.capital and not word.minor and not (before and before.capital and not before.minor):
            yield index
        if before is None or (word.folded == "the" and before.folded in CONJUNCTIONS):
            return


def _head_noun(name: Sequence[Word]) -> int | None:
    """In Spanish and French, a name runs from its capitalised head noun, over small letters and commas too."""
    for index in reversed(range(len(name))):
        word = name[index]
        if word.capital and word.text.lower() in _HEADS:
            before = name[index - 1] if index and word.gap == " " else None
            foreign = not any(one.text in _ENGLISH for one in name[index:])
            if foreign and not (before and before.capital and not before.minor):
                return index
        if word.gap not in (*_BETWEEN_WORDS, ", "):
            break
    return None


def translated(short: str, letters: Letters, name: Sequence[Word]) -> Spelling | None:
    """A proper name of about as many words as the acronym has letters, with some initials in common."""
    if not _ACRONYM.fullmatch(short) or name[-1].minor:
        return None
    head = _head_noun(name)
    wanted = Counter(letters.values)
    found = []
    for first in _proper_starts(name) if head is None else [head]:
        major = [word for word in name[first:] if not word.minor]
        shared = (wanted & Counter(word.folded[0] for word in major)).total()
        cost = 1.6 + 2.4 * (1 - shared / len(letters.values)) + 0.3 * (len(major) - shared)
        if head is None:
            fits = len(major) > 2 and shared > 1 and cost < 4.2 and not major[-1].text.isupper()
        else:
            small = sum(not word.capital for word in major)
            fits, cost = len(major) > 1 and shared >= min(3, 1 + small) and small < 8, cost - 1
        if fits:
            found.append(Spelling(cost, first, len(name) - 1, "translated"))
    return min(found, default=None)
