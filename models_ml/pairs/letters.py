"""How a short form is spelt from a name: Table 1's lexical condition, read as letters in order.

Every way to spell it has a cost, the sum of the moves below. The cheapest wins, and its loosest move names it.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from models_ml.languages import words
from models_ml.pairs.shorts import NEXT_LETTER, ShortForm
from models_ml.pairs.words import OPENERS, Word

# The strategies that take letters in order, from the most reliable down.
STRATEGIES = ("initials", "word beginnings", "inner letters", "skipped words", "missing letters")
INITIALS, BEGINNINGS, INNER, SKIPPING, MISSING = range(5)

# Where a letter is taken from. A word's initial is free.
INNER_LETTER, WITHOUT_INITIAL, FROM_MINOR_WORD = 0.55, 1.5, 0.3
# Words that give no letter.
SKIP_MINOR, SKIP_ATTACHED, SKIP_ARTICLE, SKIP_CAPITAL, SKIP_WORD = 0.1, 0.35, 0.5, 0.6, 0.9
ACROSS_COMMA, ACROSS_BRACKET = 0.45, 0.8
# Unlikely first words.
START_PREPOSITION, START_MINOR, START_ATTACHED = 0.9, 3.0, 0.4
_ARTICLES = words("article", "en")  # before a word in small letters, one more often stands outside a name


class Spelling(NamedTuple):
    cost: float
    first: int  # indices of words
    last: int
    strategy: str


def spell(
    short: ShortForm, name: Sequence[Word], limit: float, anchored: bool = False, open_end: bool = False
) -> Spelling | None:
    """The cheapest spelling within `limit`: to the last word unless `open_end`, from the first if `anchored`."""
    for start, word in enumerate(name[:1] if anchored else name):
        if short.characters[0] in word.initials:
            found = search(short, tuple(name[start:]), limit, anchored, open_end)
            if found and start:
                return Spelling(found.cost, found.first + start, found.last + start, found.strategy)
            return found
    return None


@lru_cache(maxsize=1024)  # a corpus defines the same names again and again
def search(short: ShortForm, name: tuple[Word, ...], limit: float, anchored: bool, open_end: bool) -> Spelling | None:
    """Letters are placed from the last to the first, and a way is given up once it costs as much as the best yet."""
    characters, values, lacks = short.characters, short.values, short.lacks
    best: Spelling | None = None
    reached: dict[tuple[int, int, int], float] = {}
    steps: list[tuple[float, float] | None] = [None] * len(name)
    limit += 1e-6

    def place(count: int, index: int, at: int, cost: float, move: int) -> None:
        """Place letter number `count`, given that the one after it is character `at` of word `index`."""
        nonlocal best, limit
        if count < 0:
            cost += _starting(name, index)
            if cost < limit and not at and not (anchored and index):
                best, limit = Spelling(cost, index, last, STRATEGIES[move]), cost - 1e-6
            return
        if reached.get(state := (count, index, at), limit) <= cost:
            return
        reached[state] = cost
        character, value = characters[count], values[count]
        total, loosest = cost, move
        if at:
            word = name[index]
            before = at if count else 1
            while (before := word.folded.rfind(character, 0, before)) >= 0:
                if count or not word.minor:
                    step, kind = (NEXT_LETTER, BEGINNINGS) if before == at - 1 else (INNER_LETTER, INNER)
                    if cost + step < limit:
                        place(count - 1, index, before, cost + step, kind if kind > move else move)
            total, loosest = cost + _without_initial(word, at), INNER if move < INNER else move
        for other in range(index - 1, -1, -1):
            if (known := steps[other]) is None:
                steps[other] = known = _passing(name, other, anchored)
            if other < last:
                total += known[0]
            if total >= limit:
                break
            word = name[other]
            # The first word's initial is kept for the first letter.
            if (other or not count) and (character in word.initials or value in word.initials):
                place(count - 1, other, 0, total + FROM_MINOR_WORD if word.minor and count else total, loosest)
            if count and character in word.inner:
                before = word.folded.rfind(character, 1, 40)
                # Unless an earlier letter can be the word's initial, that is dear, and seldom worth trying.
                least = NEXT_LETTER if word.folded[0] in characters[:count] else _without_initial(word, before)
                while before > 0 and total + least < limit:
                    place(count - 1, other, before, total, loosest)
                    before = word.folded.rfind(character, 1, before)
            if open_end and other == last:
                break  # the last word must give a letter
            total += known[1]
            if known[1] > SKIP_ARTICLE and loosest < SKIPPING:
                loosest = SKIPPING
        if count and (lacking := cost + lacks[count]) < limit and lacking < by_chance:
            place(count - 1, index, at, lacking, MISSING)

    by_chance = 0.6 + 0.45 * len(characters)  # with a letter missing, a dearer spelling is too easily found
    for last in range(len(name)) if open_end else [len(name) - 1]:
        if not name[last].minor:
            place(len(characters) - 1, last + 1, 0, 0.0, INITIALS)
    return None if best and best.strategy == STRATEGIES[MISSING] and best.cost > by_chance else best


def _starting(name: Sequence[Word], first: int) -> float:
    word = name[first]
    if word.minor and not (first + 1 < len(name) and name[first + 1].gap == "-"):
        return START_PREPOSITION if word.folded in OPENERS else START_MINOR
    return math.inf if _in_aside(word) else START_ATTACHED if word.gap == "-" else 0.0


def _passing(name: Sequence[Word], index: int, anchored: bool) -> tuple[float, float]:
    """The costs of crossing the gap after a word, and of skipping the word."""
    word, after = name[index], name[index + 1].gap if index + 1 < len(name) else " "
    is_superscript = word.gap == "(" and len(word.text) < 3 and after[-2:] == ") "  # Ca(2+) channel
    crossing = 0.0 if after == " " or is_superscript else _crossing(after)
    if word.text in _ARTICLES and not anchored and index + 1 < len(name) and not name[index + 1].capital:
        return crossing, SKIP_ARTICLE
    if word.minor or _in_aside(word):
        return crossing, SKIP_MINOR
    if " " not in after or (word.gap and " " not in word.gap):
        return crossing, SKIP_MINOR if len(word.text) < 2 or word.text.isdigit() else SKIP_ATTACHED
    return crossing, SKIP_CAPITAL if word.capital else SKIP_WORD


def _in_aside(word: Word) -> bool:
    """Whether it opens brackets that stand apart, as TNF does in "necrosis factor (TNF) receptor"."""
    return word.gap[-2:] == " ("


def _crossing(gap: str) -> float:
    if " " not in gap and "\n" not in gap:
        return 0.0
    return ACROSS_BRACKET if ")" in gap or "]" in gap else ACROSS_COMMA if "," in gap or '"' in gap else 0.0


def _without_initial(word: Word, at: int) -> float:
    """The cost of a word that gives a letter, but not its first. The P of "mRNP" or the d of "2deoxy" nearly is one."""
    if len(word.text) == len(word.folded) and (word.text[at].isupper() or word.text[at - 1].isdigit()):
        return INNER_LETTER
    return WITHOUT_INITIAL
