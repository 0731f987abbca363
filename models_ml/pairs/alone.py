"""Whether a form stands by itself, or is only part of a longer word or name."""

import re

from models_ml.pairs.chinese import HAN, IS_HAN, any_word
from models_ml.pairs.generic import is_generic
from models_ml.pairs.words import FUNCTION, GREEK_NAMES, LEGAL_FORMS

# IL in IL-6 or IL-1β, but not TNF in TNF-induced.
_NUMBERED = re.compile(rf"-(?:\d|[IVX]+\b|[A-Zα-ω]\b|{'|'.join(sorted(GREEK_NAMES))})")
_CAPITALISED_AFTER = re.compile(r",? ([A-Z][a-z]+|[A-Z]{2,4}\b)")
_CAPITALISED_BEFORE = re.compile(r"(?:^|(?P<inside>[^\s.!?:“\"]) |\W)(?P<word>[A-Z][a-z]+) $")
_NOT_IN_NAMES = FUNCTION | {"any", "each", "if", "no", "such", "when"}
_BORDER = any_word("joining", "before_name", "before_generic")
_AFTER_BORDER = re.compile(rf"(?:(?<!{HAN})|{_BORDER})$")
_AFTER_PLACE = re.compile(rf"{any_word('place')}[省市]?$")
_ORGANISATION_GOES_ON = re.compile(rf"(?:(?!{_BORDER}|股东){HAN}){{0,6}}?{any_word('organisation')}")
_WORD_GOES_ON = re.compile(any_word("word_ending"))


def stands_alone(text: str, start: int, end: int) -> bool:
    form, before = text[start:end], text[max(0, start - 30) : start]
    if IS_HAN.search(form):
        if is_generic(form):
            return bool(_AFTER_BORDER.search(before[-6:])) and not _WORD_GOES_ON.match(text, end)
        goes_on = _ORGANISATION_GOES_ON.match(text, end)
        # 远帆科技股份有限公司 is another name, but after a full name the next company is only its neighbour.
        return not (goes_on and not form.endswith("公司")) and not _AFTER_PLACE.search(before)
    if _NUMBERED.match(text, end):
        return False
    if len(form) == 1:  # a letter is a word, an initial or a list's marker far more often than a mention
        return form not in "AIa" and before[-1:] in " (" and text[end : end + 1] not in (".", "-", "'", "’")
    if not form.istitle():
        return True
    after = _CAPITALISED_AFTER.match(text, end)
    if after and (after[1].lower() in LEGAL_FORMS or (after[0][0] == " " and after[1].istitle())):
        return False
    word = _CAPITALISED_BEFORE.search(before)
    # Any word has a capital at the start of a sentence, so there it shows a longer name only before a generic term.
    return not (word and word["word"].lower() not in _NOT_IN_NAMES and (word["inside"] or is_generic(form)))
