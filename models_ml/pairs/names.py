"""The full name that goes with a short form: which strategy finds it, and whether it is to be believed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from models_ml.pairs.borders import borders, is_locant, run_on
from models_ml.pairs.initials import plain_start
from models_ml.pairs.letters import INNER, MISSING, SKIPPING, STRATEGIES, Spelling, spell
from models_ml.pairs.reordering import chemical, reordered, translated, turned
from models_ml.pairs.shorts import LACK_CAPITAL, MOST, ShortForm, short_form
from models_ml.pairs.words import (
    ARTICLES,
    CONJUNCTIONS,
    GREEK_NAMES,
    LEGAL_FORMS,
    REACH,
    TEXT,
    Word,
    clause_words,
    window_before,
    word_of,
    words_in,
)
from models_ml.records import Range
from models_ml.text import trim

_MOST_SKIPPED = 4  # words of a capitalised name, for it to be taken without a search
_STRONG = 2.0  # above this allowance, the syntax and the short form both vouch for a pair
_CLOSE = 1.3  # a spelling in order that skips no word and costs no more is preferred to any other order
# The most that a short acronym's spelling may cost, by its letters, if no capitals show where the name lies. Dearer
# ones are found about as often in unrelated words: their pseudo-precision (Sohn et al. 2008) is near a half, or less.
_WITHOUT_CAPITALS = {2: 1.45, 3: 2.2}
_PLAIN_WORD = re.compile(r" ?[A-Za-z]{2,}")


class Name(NamedTuple):
    range: Range
    strategy: str


def name_before(text: str, end: int, short: str, most: float = 9.0) -> Name | None:
    """The name that ends at `end`. With `most`, where the syntax is weak, only a cheap spelling in order counts."""
    if (form := short_form(short)) is None:
        return None
    limit = form.allowance if form.allowance < most else most
    if form.parts and most > _STRONG:
        last = end - (text[end - 1 : end] == " ")
        if plain := plain_start(text, last, form, _MOST_SKIPPED if limit < most else 0):
            return Name((plain[0], last), STRATEGIES[plain[1]])
    # Only an acronym in capitals can stand for a long name.
    reach = min(REACH, int(8 * len(short) + (18 if short[:3].isupper() else 8) * limit) + 24)
    window = window_before(text, end, reach)
    every = words_in(text, *window)
    cut = clauses[-1] + 1 if (clauses := clause_words(every)) else 0
    if not (name := every[cut:]):
        return None
    found = spell(form, name, limit)
    if found and not _is_credible(form, name[found.first :], found):
        found = None
    if most > limit > 1 and (not found or found.cost > 0.5):
        found = _in_any_order(form, name, found)
    return _named(text, window, every, found, cut, short) if found else None


def name_within(text: str, window: Range, short: str, most: float = 9.0, open_end: bool = False) -> Name | None:
    """The name that fills the window, or with `open_end` starts it."""
    if not _may_begin(text, window, short, most) or (form := short_form(short)) is None:
        return None
    limit = min(form.allowance, most)
    if form.parts and (most > _STRONG or short.isupper()) and (plain := _filling(text, window, form)):
        return plain
    every = words_in(text, *window)
    if open_end:
        every = every[: min(clause_words(every), default=None)]
    if not every:
        return None
    cut = int(len(every) > 1 and every[0].minor and every[0].folded in ARTICLES)
    found = spell(form, every[cut:], limit, anchored=True, open_end=open_end)
    while not found and cut + 1 < len(every) and " " not in every[cut + 1].gap and is_locant(every[cut]):
        cut += 1
        found = spell(form, every[cut:], limit, anchored=True, open_end=open_end)
    name = every[cut:]
    if not found and limit > _STRONG:
        found = reordered(form, name) or translated(form, name)
    if found and open_end:
        found = found._replace(last=run_on(name, found.last))
    if not found or found.first or not _abbreviates(form, name := name[: found.last + 1]):
        return None
    if found.cost > 0.5 and not open_end and _is_a_remark(form, name, found):
        return None
    return _named(text, window, every, found, cut, short)


def _in_any_order(form: ShortForm, name: Sequence[Word], in_order: Spelling | None) -> Spelling | None:
    other = reordered(form, name)
    if in_order and in_order.cost <= _CLOSE and in_order.strategy in STRATEGIES[: INNER + 1]:
        return other if other and form.text.istitle() and other < in_order else in_order
    other = other or turned(form, name)
    if not other and (not in_order or in_order.cost > 1.5):
        other = translated(form, name) or chemical(form, name)
    return other if other and (not in_order or other < in_order) else in_order


def _named(text: str, window: Range, every: Sequence[Word], found: Spelling, cut: int, short: str) -> Name | None:
    """`found` counts from the window's word at `cut`."""
    place = borders(text, window, every, found.first + cut, found.last + cut, short)
    if not place or f"{text[place[0] : place[1]]} ".startswith(f"{short} "):
        return None
    return Name(place, found.strategy)


def _filling(text: str, window: Range, form: ShortForm) -> Name | None:
    """The usual case, in which the window holds a plain name and no more."""
    start, end = trim(text, *window)
    name = text[start:end].rstrip(",.")
    plain = plain_start(name, len(name), form, 0)
    if not plain or plain[0] or name.rpartition(" ")[2].lower() in LEGAL_FORMS:
        return None
    return Name((start, start + len(name)), STRATEGIES[plain[1]])


def _may_begin(text: str, window: Range, short: str, most: float) -> bool:
    """A quick look at whether the window's first word can give the first letter. Most brackets fail it."""
    if not short[:1].isalnum() or not short.isascii():
        return True
    letter = short[0].lower()
    if most <= _STRONG and (word := _PLAIN_WORD.match(text, *window)):
        first = word_of(word[0])
        if letter not in first.initials and first.folded not in ARTICLES and first.text not in GREEK_NAMES:
            return False
    return short.isupper() or letter in text[window[0] : window[0] + 20].lower()


def _is_credible(form: ShortForm, name: Sequence[Word], found: Spelling) -> bool:
    """Of a name in running text, whose start nothing marks but its letters."""
    if not _abbreviates(form, name):
        return False
    if found.cost < 1 or (name[0].capital and sum(word.text.istitle() for word in name) > 1):
        return True
    is_acronym = form.text.isupper() and form.text.isalpha()
    if is_acronym and found.cost > _WITHOUT_CAPITALS.get(len(form.values), MOST):
        return False
    if found.strategy == STRATEGIES[MISSING]:
        if is_acronym and found.cost >= LACK_CAPITAL:  # "central venous (CVP) and arterial pressure"
            return False
        return not name[-1].text.isdigit() and (name[0].folded[0] == form.characters[0] or len(name) > 1)
    if not CONJUNCTIONS.isdisjoint(map(TEXT, name)):  # "troponin I (TnI) and T (TnT)" does not write its name out
        return not any(word.gap == ") " and word.text in CONJUNCTIONS for word in name)
    # With no conjunction, a comma ends a clause and joins no list.
    has_comma = any(word.gap == ", " and word.text.isalpha() for word in name[1:])
    return not (has_comma and found.strategy == STRATEGIES[SKIPPING])


def _is_a_remark(form: ShortForm, name: Sequence[Word], found: Spelling) -> bool:
    """Of a loose spelling in brackets, which often hold another symbol or a short gloss: "HBV (HBsAg-negative)"."""
    first = name[0].text
    if len(name) < 3 and first[:2].isupper() and first[:2] == form.text[:2]:
        return True
    return found.strategy == STRATEGIES[MISSING] and found.cost >= LACK_CAPITAL and not first.istitle()


def _abbreviates(form: ShortForm, name: Sequence[Word]) -> bool:
    short, texts = form.text, list(map(TEXT, name))
    if len("".join(texts)) < len(form.values) + 1 + (len(short) < 5) or short in texts:
        return False
    if len(short) == 1:
        return len(texts[-1]) > 3 and (len(name) == 1 or name[1].gap == "-")
    # An ordinary word in brackets is more often a remark than a contraction of several others.
    return not (short.islower() and short.isalpha() and 1 < len(name) < len(form.values) - 1)
