"""Short forms whose letters are not in the name's order, mostly because they come from another language."""

import re
from collections.abc import Iterator, Sequence

from models_ml.languages import words
from models_ml.pairs.letters import MISSING, STRATEGIES, Spelling, spell
from models_ml.pairs.shorts import MOST, ShortForm, in_other_order
from models_ml.pairs.words import CONJUNCTIONS, TEXT, Word

_HEADS = words("head")
_ENGLISH = words("function", "en") - words("function", "es", "fr")
_CARDINALS = {names.split()[0] for names in words("numbers")}
_ACRONYM = re.compile(r"[A-Z]{3,9}(-[^\W\d]+)?")
_TURNING, _MOST_TURNED = 0.3, 1.4  # what reading a subscript first costs, and the most that the spelling then may
_BETWEEN_WORDS = (" ", "-", "'", "’", "/", " & ", "\n", "  ")


def reordered(short: ShortForm, name: Sequence[Word]) -> Spelling | None:
    """The last words' initials in another order, as in "transepithelial resistance (Rt)"."""
    if name[-1].minor:
        return None
    wanted = list(short.values)
    for index in reversed(range(len(name))):
        word = name[index]
        if not word.minor:
            initial = word.initials[0] if word.initials[0] in wanted else word.initials[-1]
            if initial not in wanted:
                return None
            wanted.remove(initial)
            if not wanted:
                # A symbol with a subscript is often written back to front; two capitals match by chance.
                cost = 0.95 if len(short.values) > 2 else 0.5 if short.text.istitle() else 1.9
                return Spelling(cost + 0.2 * sum(one.minor for one in name[index:]), index, len(name) - 1, "reordered")
        if word.gap not in _BETWEEN_WORDS:
            return None
    return None


def turned(short: ShortForm, name: Sequence[Word]) -> Spelling | None:
    """In the order that a symbol is read: "intracellular Ca2+ concentration ([Ca2+]i)", "27-kDa protein (P27)"."""
    if short.text.isupper() and short.text.isalpha():
        return None
    if not (other := in_other_order(short)):
        return None
    limit = _MOST_TURNED + 0.3 * max(0, len(other.values) - 3) * any(map(str.isdigit, other.values))
    if not (found := spell(other, name, limit)) or found.strategy == STRATEGIES[MISSING]:
        return None
    spelling = name[found.first :]
    first = spelling[0]
    if len(spelling) < 2 or first.folded in _CARDINALS or (len(first.text) == 1 and first.text.islower()):
        return None
    if short.text in map(TEXT, spelling) or any(word.gap == ", " for word in spelling[1:]):
        return None
    # A figure nearby may be a dose or a count, which the "seventh" of "seventh component (C7)" is not.
    is_numeral = other.values[0].isdigit() and not first.text.isdigit()
    return Spelling(found.cost + (0 if is_numeral else _TURNING), found.first, found.last, "reordered")


def chemical(short: ShortForm, name: Sequence[Word]) -> Spelling | None:
    """A systematic name that holds all the letters, in whatever order: "pralidoxime-2-chloride (2PAM)"."""
    if name[-1].gap == " " or not 2 < len(short.values) < 7 or not short.text.isupper():
        return None
    first = max((index for index, word in enumerate(name) if " " in word.gap), default=0)
    parts = name[first:]
    if len(parts) < 3 or not any(word.text.isdigit() for word in parts[:-1]) or not parts[-1].text.islower():
        return None
    letters = "".join(word.folded for word in parts)
    has_all = all(short.values.count(letter) <= letters.count(letter) for letter in short.values)
    return Spelling(MOST, first, len(name) - 1, "reordered") if has_all and len(letters) > 15 else None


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


def translated(short: ShortForm, name: Sequence[Word]) -> Spelling | None:
    """A proper name of about as many words as the acronym has letters, with some initials in common."""
    if not _ACRONYM.fullmatch(short.text) or name[-1].minor:
        return None
    head = _head_noun(name)
    found = []
    for first in _proper_starts(name) if head is None else [head]:
        major = [word for word in name[first:] if not word.minor]
        unmatched = short.values
        for word in major:
            unmatched = unmatched.replace(word.folded[0], "", 1)
        shared = len(short.values) - len(unmatched)
        cost = 1.6 + 2.4 * (1 - shared / len(short.values)) + 0.3 * (len(major) - shared)
        if head is None:
            fits = len(major) > 2 and shared > 1 and cost < 4.2 and not major[-1].text.isupper()
        else:
            small = sum(not word.capital for word in major)
            fits, cost = len(major) > 1 and shared >= min(3, 1 + small) and small < 8, cost - 1
        if fits:
            found.append(Spelling(cost, first, len(name) - 1, "translated"))
    return min(found, default=None)
