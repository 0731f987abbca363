"""Defined terms of legal and financial text: Delta Freight Holdings, Inc. (hereinafter the "Company")."""

import re
from collections.abc import Iterable, Iterator, Sequence

from models_ml.languages import words
from models_ml.pairs.borders import ends_in_stop
from models_ml.pairs.generic import is_generic
from models_ml.pairs.names import Name, name_before
from models_ml.pairs.parties import description_start, form_start, without_form_stops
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

_PARTY_REACH = 2 * REACH  # an address may lie between a party and its term
_NAMING = frozenset(map(fold, words("naming")))
_AROUND = _NAMING | ARTICLES | CONJUNCTIONS | frozenset(map(fold, words("around_naming") | words("or")))
_COLLECTIVE = re.compile(r"collecti|together|jointly|each|conjunta|ensemble|gemeinsam|gezamenlijk", re.IGNORECASE)
_QUOTED = re.compile(r"""["“„«]([^"“”„«»]{1,60})["”“»]|(?<!\w)['‘]([^'‘’]{1,60})['’](?!\w)""")
_PLACE_IN_NAME = re.compile(r" \([A-Z][\w. ]*\)\Z")  # Harbour Bank (Hong Kong) Limited
_LEADING_ARTICLE = re.compile(rf"(?:{'|'.join(sorted(ARTICLES))})\s+(?=[A-ZÀ-Þ])|l['’](?=[A-ZÀ-Þ])")
_ANY_AROUND = "(?:" + "|".join(sorted(words("naming") | _AROUND | words("article"), key=len, reverse=True)) + ")"
_ANY_QUOTED = r"""(?:["“„«][^"“”„«»]{1,60}["”“»]|['‘][^'‘’]{1,60}['’](?!\w))"""
_CUE = re.compile(rf"\b(?:{'|'.join(sorted(words('defining')))})\b", re.IGNORECASE)
_LEAD_IN = re.compile(rf"(?:\s*[,;–—]|\s-|\s)\s*(?:(?:{_ANY_AROUND}|which|who|is|are)[\s-]+)*\Z", re.IGNORECASE)
_QUOTED_TERMS = re.compile(
    rf"(?:(?:[\s,:-]|\b{_ANY_AROUND}\b['’]?|in this \w+){{1,24}}+{_ANY_QUOTED}){{1,4}}", re.IGNORECASE
)
_BARE_TERM = re.compile(r"[^,;.()\"“„«]{1,60}(?=[,;.]|\s[-–—]|\Z)")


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
            terms = [_without_article(text, term) for term in terms]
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


def _without_article(text: str, term: Range) -> Range:
    """As in "the Lender" and « le Vendeur »."""
    article = _LEADING_ARTICLE.match(text, *term)
    return (article.end(), term[1]) if article else term


def unbracketed_terms(text: str, starts: Iterable[int]) -> Iterator[tuple[Range, Name]]:
    """Harbour Bank, hereinafter referred to as the "Lender", lends. A cue is looked for at each of `starts`."""
    done = 0
    for cue in filter(None, (_CUE.match(text, start) for start in starts)):
        low = max(0, cue.start() - 40)
        if cue.start() < done or not (lead_in := _LEAD_IN.search(text, low, cue.start())):
            continue
        tail = _terms_after(text, cue, is_set_off=lead_in[0].lstrip().startswith(tuple(",;-–—")))
        if tail and (terms := defined_terms(text, inside := (cue.start(), tail.end()))):
            done = tail.end()
            name = name_of_terms(text, lead_in.start(), inside, [text[slice(*term)] for term in terms])
            yield from ((term, name) for term in terms if name)


def _terms_after(text: str, cue: re.Match[str], is_set_off: bool) -> re.Match[str] | None:
    word = cue[0].lower()
    if not (tail := _QUOTED_TERMS.match(text, cue.end())):
        return _BARE_TERM.match(text, cue.end()) if is_set_off and word in words("defining_unquoted") else None
    has_as = "as" in tail[0].lower().split()
    is_a_verb_phrase = word == "referred" or (_COLLECTIVE.match(word) and not is_set_off)  # referred to the "Board"
    return tail if has_as or not is_a_verb_phrase else None


def _is_cue(word: Word) -> bool:
    return word.folded in _NAMING and (word.text.islower() or word.folded.startswith("here"))


def name_of_terms(text: str, opening: int, inside: Range, terms: Sequence[str]) -> Name | None:
    """The one full name of all the terms that are defined from `opening` on."""
    for term in terms:
        if not term.istitle() and not term.islower() and (spelt := name_before(text, opening, term)):
            return spelt
    start = max(0, opening - _PARTY_REACH)
    masked = without_form_stops(text[max(0, start - 1) : opening])
    low, high = (at + opening - len(masked) for at in window_before(masked, len(masked), _PARTY_REACH))
    wanted = {word.folded for term in terms for word in words_in(term, 0, len(term)) if not word.minor}
    several = bool(_COLLECTIVE.search(text, *inside))
    for end in filter(None, (description_start(text, low, high), high)):
        name = words_in(text, low, end)
        if not name or (first := _first_word_before_form(text, (low, end), wanted, several)) is None:
            continue
        first += name[first].text in ("AND", "BETWEEN") and first + 1 < len(name)
        start, last = place_of(name, low, first, len(name) - 1)
        has_form = form_start(text, low, end) < end
        found = start, last + (ends_in_stop(text, last, name[-1]) or (has_form and text.startswith(".", last)))
        fits = any(_stands_for(term, text[slice(*found)], name[first:], several, has_form) for term in terms)
        return Name(found, "defined term") if fits else None
    return None


def _stands_for(term: str, full: str, name: Sequence[Word], several: bool, has_form: bool) -> bool:
    """A contract also defines terms for sums, events and whole clauses, which have no name to go with them."""
    own = [word.folded for word in words_in(term, 0, len(term)) if not word.minor]
    if not own or is_generic(full) or len(full) <= len(term) * (not is_generic(term)) or full == term:
        return False
    if has_form or own[0] == name[0].folded or any(own[-1] == word.folded for word in name):
        return True
    return name[0].capital and (is_generic(term) or (several and len(name) > 2))


def _first_word_before_form(text: str, window: Range, wanted: set[str], several: bool) -> int | None:
    """A legal form may be in small letters, as plc is, or look like several words."""
    if (end := form_start(text, *window)) < window[1]:
        place = _PLACE_IN_NAME.search(text, max(window[0], end - 40), end)
        name = words_in(text, window[0], place.start() if place else end)
        is_proper = name and not name[-1].minor and not name[-1].text.islower()
        if is_proper and (first := _first_word(name, wanted, several)) is not None:
            return first
    return _first_word(words_in(text, *window), wanted, several)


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
        elif several and form and first is not None:  # Alpha plc and Beta plc
            continue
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
