"""Chinese short names. With no spaces, a name's left border is read from the words before it and its own places."""

import re
from collections.abc import Iterator

from models_ml.languages import words
from models_ml.pairs.generic import is_generic
from models_ml.pairs.words import CLOSING, OPENING
from models_ml.records import Range
from models_ml.text import trim


def any_word(*kinds: str) -> str:
    found = {word for kind in kinds for word in words(kind, "zh")}
    return "(?:" + "|".join(sorted(found, key=lambda word: (-len(word), word))) + ")"


HAN = "[\u3400-\u9fff]"
IS_HAN = re.compile(HAN)
_REACH = 80
_NOT_LISTING = "".join(f"(?<!{word})" for word in sorted(words("listing", "zh")))
CUE = re.compile(rf"{_NOT_LISTING}{any_word('short_cue')}[为為作]?\s*[:：]?\s*")
_QUOTED = r"[“\"「‘『]\s*《?(?P<quoted>[^“”\"「」‘’『』《》\n]{1,40}?)》?\s*(?:[”\"」’』]|$)"
_BARE = r"(?P<bare>[^\s“”\"，,。；;、或（）()]{1,20}(?: [A-Za-z]+)*)"
_SHORT = re.compile(rf"{_QUOTED}|《(?P<title>[^《》]{{1,40}})》|{_BARE}")
_OR = re.compile(r"\s*(?:或者?|、|和|及|/|[，,](?=\s*[“\"「]))?\s*")
_PUNCTUATION = re.compile(r"[，。；：！？、;:!?\n\r\t●■丨|—“”\"《》]|,(?! ?[A-Za-z])|\s{2}")
_QUOTE = re.compile(r"[(（][-+\d.,%\s]+(?:[A-Z]{2})?[)）]$")  # a share price or code after the name
_BEFORE_NAME = re.compile(rf"{any_word('before_name')}|\d\s*[日月年](?!本)")
_JOINING = re.compile(any_word("joining"))
_PLACE = re.compile(any_word("place"))
_ORGANISATION = re.compile(any_word("organisation"))
_LATIN_NAME = re.compile(r"[A-Z][A-Za-z&,. -]{3,}$")
_RARE_IN_NAMES = words("rare_in_names", "zh")
_REMARK = re.compile(any_word("joining", "before_name", "remark"))
_CLOSERS = {"》": "《", "”": "“", "」": "「"}


def short_names(text: str, start: int, end: int) -> Iterator[Range]:
    """The short names that follow a cue: “公司”或“远帆科技”."""
    while match := _SHORT.match(text, start, end):
        found = trim(text, *match.span(match.lastgroup or 0))
        if found[0] < found[1]:
            yield found
        joint = _OR.match(text, match.end(), end)
        if not joint or (not joint[0].strip() and text[joint.end() : joint.end() + 1] != "“"):
            return
        start = joint.end()


def chinese_name(text: str, end: int, shorts: list[str]) -> Range | None:
    """The name that ends at `end`."""
    low = max(0, end - _REACH)
    window = _QUOTE.sub("", text[low:end].rstrip())
    if window[-1:] in _CLOSERS:
        opening = window.rfind(_CLOSERS[window[-1]])
        return (low + opening + 1, low + len(window) - 1) if 0 <= opening < len(window) - 2 else None
    masked = _mask_brackets(window)
    clause = max((stop.end() for stop in _PUNCTUATION.finditer(masked)), default=0)
    anchors = [at for short in shorts if not is_generic(short) and (at := _anchor(masked, clause, short)) is not None]
    # Failing that, a name has at least two characters before its legal form.
    forms = [form.start() for form in _ORGANISATION.finditer(masked, clause) if form.end() > len(masked) - 8]
    anchor = min(anchors, default=max(clause, min(forms, default=len(masked) - 1) - 2))
    if not anchors and (latin := _LATIN_NAME.search(window, clause)):
        return low + latin.start(), low + latin.end()
    start = _left_border(masked, clause, anchor, spelt=bool(anchors))
    found = trim(text, low + start, low + len(window))
    return found if found[1] - found[0] > 1 else None


def _mask_brackets(window: str) -> str:
    """Closed brackets belong to the name, as in 桥水（中国）投资, and an open one ends it."""
    masked = list(window)
    opened: list[int] = []
    for index, character in enumerate(window):
        if character in OPENING:
            opened.append(index)
            masked[index] = "，"
        elif character in CLOSING:
            first = opened.pop() if opened else None
            marker = first is None or len(window[first + 1 : index]) < 2 or "称" in window[first:index]
            masked[first or 0 : index + 1] = ("，" if marker else "_") * (index + 1 - (first or 0))
    return "".join(masked)


def _anchor(window: str, clause: int, short: str) -> int | None:
    """The latest start from which the short name's characters occur in order, or else its first two do."""
    for wanted in (short, short[:2]):
        at = len(window)
        for character in reversed(wanted):
            if (at := window.rfind(character, clause, at)) < 0:
                break
        else:
            # 新华都 must not be read from the middle of 泉州新华都: prefer where its first two characters are adjacent.
            adjacent = window.rfind(short[:2], clause, at + 2)
            return adjacent if adjacent >= 0 else at
    return None


def _left_border(window: str, clause: int, anchor: int, spelt: bool) -> int:
    start = max((word.end() for word in _BEFORE_NAME.finditer(window, clause, anchor)), default=clause)
    for word in _JOINING.finditer(window, start, anchor):
        # A lone character may be part of a name, as in 华为: it needs a second sign.
        after = word.end()
        in_name = _PLACE.search(window, max(start, word.start() - 4), word.start())
        if word[0] == "的" or _PLACE.match(window, after) or (not in_name and (spelt or word[0] in _RARE_IN_NAMES)):
            start = after
    if place := _PLACE.search(window, start, anchor + 3):
        return place.start() if place.start() <= anchor and (spelt or place.start() - start > 3) else start
    return anchor if spelt and anchor - start > 5 else start


def is_remark(content: str) -> bool:
    """Whether bracketed words read as a clause rather than a name."""
    return bool(_REMARK.match(content))
