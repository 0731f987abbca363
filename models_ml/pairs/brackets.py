"""Pairs that are defined with brackets, in either order."""

import re
from collections.abc import Iterator

from models_ml.languages import words
from models_ml.pairs import chinese
from models_ml.pairs.letters import MISSING, STRATEGIES
from models_ml.pairs.names import Name, name_before, name_within
from models_ml.pairs.shorts import short_form
from models_ml.pairs.terms import defined_terms, name_of_terms
from models_ml.pairs.words import REACH, bracket_pairs, is_balanced
from models_ml.records import Range
from models_ml.text import trim

# A short form, the pattern that it was found by, and its name.
Found = tuple[Range, str, Name]

_SEPARATOR = re.compile(r"[;；，：]|[,:]\s|\s[(\[]|\s[-–—]\s")
_PLAIN = re.compile(r"[ -~] \((?![IVX]+$)[A-Z]{2,9}(?:s|-[A-Za-z]+)?")
# More brackets, numbers, a list marker, a reference, a statistic or a quantity.
_NOTHING = re.compile(
    r"\s*[(\[（]{2}|\(|[\d\s.,%/-]*+[)\]）〕】］]|(?:[a-di]|i+|iv)\)"
    r"|see |[\w.]*/[\w./]*/\d+[/)]|\w ?[=<>]|\d[\d.,-]*+[ %][ -@\[-~]*?\)"
)
_CUE_STARTS = "|".join(sorted({cue[:5] for cue in words("naming")}))
_CUE_START = re.compile(f" (?:{_CUE_STARTS})")
_QUOTE = re.compile(r"[\"“„«'‘]")
_QUOTED = re.compile(r"[\"“„«]|^(?:\w+ )?['‘]")
_CHEMICAL = re.compile(r"\d[\d,']*-\S{12,}")
_STATISTIC = re.compile(r"[=<>±%]")
_LEAD = re.compile(r"(?:or|the|o|ou|oder)\s+")
_WORD_BEFORE = re.compile(r"(?<![\w.'-])[A-Za-z\d][\w.&+/'’-]{0,20}(?: [A-Z\d]\w{0,3})?(?=[\"”]?\s?$)", re.ASCII)
_LATIN_ACRONYM = re.compile(r"[a-z]?[A-Z][A-Za-z&-]*[A-Z][a-z]?(?:-?\d{1,2})?")
_LONGEST_SMALL = 5  # letters of a short form in small letters that comes before its name
_CURRENCY_OR_MARKET = {"CNY", "EUR", "HK", "HKD", "RMB", "SH", "SZ", "US", "USD"}


def bracketed(text: str) -> Iterator[Found]:
    for opening, closing in bracket_pairs(text):
        if closing - opening > REACH:
            continue
        if _PLAIN.fullmatch(text, opening - 2, closing):  # the usual case, made quick
            if name := name_before(text, opening, text[opening + 1 : closing]):
                yield (opening + 1, closing), "F (A)", name
        elif not _NOTHING.match(text, opening + 1):
            yield from _read(text, opening, trim(text, opening + 1, closing))


def _read(text: str, opening: int, inside: Range) -> list[Found]:
    content = text[inside[0] : inside[1]]
    if not text.isascii() and chinese.IS_HAN.search(text, max(0, opening - 3), inside[1]):
        found = _chinese(text, opening, inside)
        if found or chinese.IS_HAN.search(content):
            return found
    head, short, separator = inside, content, None
    if not content.isalnum():
        if _may_define(content) and (terms := defined_terms(text, inside)):
            name = name_of_terms(text, opening, inside, [text[slice(*term)] for term in terms])
            return [(term, "F (A)", name) for term in terms] if name else []
        separator, lead = _SEPARATOR.search(text, *inside), _LEAD.match(text, *inside)
        if separator or lead:
            head = trim(text, lead.end() if lead else inside[0], separator.start() if separator else inside[1])
            short = text[slice(*head)]
    if len(short) < 26 and _may_follow_name(text, opening, short) and (name := name_before(text, opening, short)):
        # "interleukins (IL-1, IL-6)" lists some of them.
        is_one_of_many = separator and separator[0][0] == "," and name.strategy == STRATEGIES[MISSING]
        return [] if is_one_of_many else [(head, "F (A)", name)]
    if separator and not content.islower():
        other = _SEPARATOR.search(text, separator.end(), inside[1])
        tail = trim(text, separator.end(), other.start() if other else inside[1])
        for pattern, one, full in (("(F, A)", tail, head), ("(A, F)", head, tail)):
            if _has_capitals(text[slice(*one)]) and (name := name_within(text, full, text[slice(*one)], 2.0)):
                return [(one, pattern, name)]
    return _after_short_form(text, opening, head, inside) if len(content) > 4 else []


def _may_define(content: str) -> bool:
    if _QUOTE.search(content) and _QUOTED.search(content):
        return True
    return bool(_CUE_START.search(" " + content.lower()))


def _after_short_form(text: str, opening: int, head: Range, inside: Range) -> list[Found]:
    """A (F), where the name is all that the brackets hold or its first part."""
    low = max(0, opening - 27)
    last = text[low:opening].rstrip().rpartition(" ")[2]
    if len(last) > _LONGEST_SMALL and last.islower() and last.isalpha():
        return []
    word = _WORD_BEFORE.search(text, text.rfind(" ", low, max(0, opening - 6)) + 1 or low, opening)
    if not word or _STATISTIC.search(text, *head):
        return []
    befores = [word.span()]
    if space := word[0].rfind(" ") + 1:
        befores.append((word.start() + space, word.end()))
    for before in befores:
        short = text[before[0] : before[1]]
        for window in (head, inside)[: 1 + (head != inside)] if len(short) > 1 else ():
            is_vouched_for = _has_capitals(short) or _CHEMICAL.fullmatch(text, *window)
            if name := name_within(text, window, short, 9.0 if is_vouched_for else 1.0):
                return [(before, "A (F)", name)]
    return []


def _has_capitals(short: str) -> bool:
    return short[1:] != short[1:].lower()


def _may_follow_name(text: str, opening: int, short: str) -> bool:
    """Not the (s) of "holder(s)", the (II) of "copper(II)", or the (b) of a list."""
    if not (short.isalnum() or (short and is_balanced(short))):
        return False
    if len(short) > 2 and _has_capitals(short) and short != "III":
        return True
    if not text[opening - 1 : opening].isspace():
        return short.isupper() and len(short) == 2 and short not in ("II", "IV", "VI")
    if len(short) > 1:
        return True
    if text.startswith(")-", opening + 2):  # (R)-methylhistamine
        return False
    near = text[max(0, opening - 2 * REACH) : opening + 2 * REACH]
    return short not in "abcdis" and not any(f"({chr(max(0, ord(short) + step))})" in near for step in (-1, 1))


def _chinese(text: str, opening: int, inside: Range) -> list[Found]:
    content = text[slice(*inside)]
    if cue := chinese.CUE.search(text, *inside):
        shorts, strategy = list(chinese.short_names(text, cue.end(), inside[1])), "Chinese short name"
    elif content[0] in "“「" and content[-1] in "”」":
        shorts, strategy = list(chinese.short_names(text, *inside)), "Chinese short name"
    elif _LATIN_ACRONYM.fullmatch(content) and content not in _CURRENCY_OR_MARKET:
        shorts, strategy = [inside], "Latin acronym"
    else:
        word = _WORD_BEFORE.search(text, max(0, opening - 27), opening)
        acronym = word and _LATIN_ACRONYM.fullmatch(word[0]) and (form := short_form(word[0])) and form.allowance > 1
        if word and acronym and re.fullmatch(f"{chinese.HAN}{{4,16}}", content) and not chinese.is_remark(content):
            return [(word.span(), "A (F)", Name(inside, "Latin acronym"))]
        return []
    names = [text[slice(*short)] for short in shorts]
    full = chinese.chinese_name(text, opening, names) if shorts else None
    if not full or (strategy == "Latin acronym" and not chinese.IS_HAN.match(text, full[1] - 1)):
        return []
    name = Name(full, strategy)
    return [(short, "F (A)", name) for short in shorts if text[slice(*short)] != text[slice(*full)]]
