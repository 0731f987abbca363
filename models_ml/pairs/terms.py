"""Defined terms of legal and financial text: Delta Freight Holdings, Inc. (hereinafter the "Company")."""

import re
from collections.abc import Sequence

from models_ml.languages import words
from models_ml.pairs.generic import is_generic
from models_ml.pairs.names import Name, ends_in_stop, name_before
from models_ml.pairs.words import (
    ARTICLES,
    CLAUSE,
    CONJUNCTIONS,
    LEGAL_FORMS,
    REACH,
    Word,
    fold,
    place_of,
    window_before,
    words_in,
)
from models_ml.records import Range
from models_ml.text import trim

_NAMING = frozenset(map(fold, words("naming")))
_AROUND = _NAMING | ARTICLES | CONJUNCTIONS | frozenset(map(fold, words("around_naming") | words("or")))
_COLLECTIVE = re.compile(r"collecti|together|jointly|each|conjunta|ensemble|gemeinsam|gezamenlijk", re.IGNORECASE)
_QUOTED = re.compile(r"""["“„«]([^"“”„«»]{1,60})["”“»]|(?<!\w)['‘]([^'‘’]{1,60})['’](?!\w)""")
# What a contract puts between a party and its short name: ", a Delaware corporation".
_APPOSITION = re.compile(r"(?<!\d),\s+(?:an?|as|una?|une|eine|een)\s")
_FORM_STOP = re.compile(rf"\b(?:{'|'.join(sorted(LEGAL_FORMS))})\.", re.IGNORECASE)


def defined_terms(text: str, inside: Range) -> list[Range]:
    """The terms in brackets that hold nothing but quoted terms and cue words, or a cue and one bare term."""
    quoted = list(_QUOTED.finditer(text, *inside))
    if quoted:
        terms = [trim(text, *match.span(match.lastindex or 0)) for match in quoted]
        terms = [(start, start + len(text[start:end].rstrip(",; "))) for start, end in terms]
        unquoted = _QUOTED.sub(" ", text[slice(*inside)])
        rest = [word.folded for word in words_in(unquoted, 0, len(unquoted))]
        # A cue vouches for a longer preamble: (together with its subsidiaries, the "Group")
        if _AROUND.issuperset(rest) or (_NAMING.intersection(rest) and len(rest) < 14):
            return [term for term in terms if term[0] < term[1] and text[slice(*term)] not in _AROUND]
        return []
    every = words_in(text, *inside)
    if not any(map(_is_cue, every)):
        return []
    own = [index for index, word in enumerate(every) if word.folded not in _AROUND or word.text.isupper()]
    if not own or own[-1] - own[0] > 4 or every[own[0]].text.islower():
        return []
    start, end = place_of(every, inside[0], own[0], own[-1])
    return [(start, end + ends_in_stop(text, end, every[own[-1]]))]


def _is_cue(word: Word) -> bool:
    return word.folded in _NAMING and (word.text.islower() or word.folded.startswith("here"))


def name_of_terms(text: str, opening: int, inside: Range, terms: Sequence[str]) -> Name | None:
    """The one full name of all the terms in the bracket at `opening`."""
    for term in terms:
        if not term.istitle() and not term.islower() and (spelt := name_before(text, opening, term)):
            return spelt
    start = max(0, opening - REACH)
    # Hide the full stops of "Inc." and its like, which end no sentence here.
    masked = _FORM_STOP.sub(lambda match: match[0][:-1] + ",", text[max(0, start - 1) : opening])
    low, high = (at + opening - len(masked) for at in window_before(masked, len(masked)))
    wanted = {word.folded for term in terms for word in words_in(term, 0, len(term)) if not word.minor}
    several = bool(_COLLECTIVE.search(text, *inside))
    ends = [match.start() for match in _APPOSITION.finditer(text, max(low, text.rfind(")", low, high)), high)]
    for end in (*ends[-1:], high):
        name = words_in(text, low, end)
        if not name or (first := _first_word(name, wanted, several)) is None:
            continue
        start, end = place_of(name, low, first, len(name) - 1)
        found = start, end + ends_in_stop(text, end, name[-1])
        fits = any(_stands_for(term, text[slice(*found)], name[first:], several) for term in terms)
        return Name(found, "defined term") if fits else None
    return None


def _stands_for(term: str, full: str, name: Sequence[Word], several: bool) -> bool:
    """A contract also defines terms for sums, events and whole clauses, which have no name to go with them."""
    own = [word.folded for word in words_in(term, 0, len(term)) if not word.minor]
    if not own or is_generic(full) or len(full) <= len(term) * (not is_generic(term)) or full == term:
        return False
    if name[-1].folded in LEGAL_FORMS or own[0] == name[0].folded or any(own[-1] == word.folded for word in name):
        return True
    return name[0].capital and (is_generic(term) or (several and len(name) > 2))


def _first_word(name: Sequence[Word], wanted: set[str], several: bool) -> int | None:
    """Walk back over a proper name, or over a common noun phrase that holds the term's own words."""
    first = None
    for index in reversed(range(len(name))):
        word = name[index]
        form = word.folded in LEGAL_FORMS or (len(word.text) == 1 and word.capital)
        if word.minor or word.text in ("THE", "THIS"):
            found = first is not None and wanted.intersection(one.folded for one in name[first:]) == wanted
            linking = word.folded in ("of", "for", "on", "de", "del", "du", "des", "van", "voor", "für", "s")
            joins = word.folded in CONJUNCTIONS and (several or (index and name[index - 1].folded not in LEGAL_FORMS))
            inner_article = word.folded in ARTICLES and index and name[index - 1].folded in ("for", "on", "de", "para")
            if word.folded in CLAUSE or (found and not several) or not (linking or joins or inner_article):
                break
        elif word.capital or (word.text.isdigit() and index < len(name) - 1 and first is not None) or word.gap == "-":
            first = index
        elif not (word.text.isdigit() and index == len(name) - 1 and index and name[index - 1].minor):
            break
        if any(mark in word.gap for mark in ',()"“”') and not (form or (several and word.gap.strip(". ") == ",")):
            break
    if first is not None and not name[-1].minor:
        return first
    if name[-1].folded not in wanted:
        return None
    starts = (index for index in reversed(range(1, len(name))) if name[index - 1].minor or "," in name[index].gap)
    return next(starts, 0)
