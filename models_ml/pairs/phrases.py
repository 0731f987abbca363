"""Pairs that are defined without brackets: by a dash, an equals sign or a phrase."""

import re
from collections.abc import Iterator

from models_ml.languages import words
from models_ml.pairs import chinese
from models_ml.pairs.brackets import Found
from models_ml.pairs.names import Name, name_before, name_within
from models_ml.pairs.signs import ABBREVIATING, signs_in
from models_ml.pairs.terms import unbracketed_terms
from models_ml.pairs.words import window_after


def _any_of(*kinds: str) -> str:
    cues = sorted({cue for kind in kinds for cue in words(kind)}, key=lambda cue: (-len(cue), cue))
    return "(?:" + "|".join(cue.replace(" ", r"\s+") for cue in cues) + ")"


_SHORT = r"(?<![\w.-])(?P<short>\w[\w.&/+-]{0,18}\w(?:(?<=\.\w)\.)?)(?![\w-])"
_SHORT_AFTER = re.compile(rf"\s*[\"“]?{_SHORT}(?=[\"”]?\s*(?:$|[-–—,.;:)(\n]))")
_SHORT_BEFORE = re.compile(rf"{_SHORT}[\"”]?,?(?:\s+{_any_of('filler')})*\s*$")
_NEXT_ENTRY = re.compile(r"\S+\s*$")
_DASH = re.compile(r"[-–—](?:(?<=[–—])|(?<=\s-)\s)")
_AFTER_COMMA = re.compile(rf",\s+(?:(?P<known>{_any_of('known_as')})\s|{_any_of('or')}\s)")
_FOR_SHORT = re.compile(rf",\s+(?:or\s+)?{_SHORT}\s+{_any_of('after_abbreviation')}")
_STANDS_FOR = re.compile(rf" {_any_of('abbreviation_first')}\s")
_EQUALS = re.compile(r"=\s*(?=[^\W\d]{2}|\d[\d,]*-[a-z])")
_BEFORE_CHINESE_CUE = re.compile("[，,](?:以下|英文|中文)?(?=[简簡缩縮])")
_COLON = re.compile(r"\n[ \t]*(?P<short>[A-Z][\w&/-]{0,10}[A-Z])(?::[ \t]+|\t+)")

# A dash or a comma is weak evidence, so the letters must fit closely.
WEAK, STRONG = 0.8, 3.0


def phrased(text: str) -> Iterator[Found]:
    # Each search is skipped unless the text holds a sign of it, which is far quicker to look for.
    for cue in _DASH.finditer(text) if " - " in text or "–" in text or "—" in text else ():
        yield from _name_first(text, cue, "F - A", WEAK) or _short_first(text, cue, "A - F", WEAK)
    signs = signs_in(text)
    worded = signs and not ABBREVIATING.isdisjoint(signs.values())
    for cue in _FOR_SHORT.finditer(text) if worded else ():
        if name := name_before(text, cue.start(), cue["short"], STRONG):
            yield cue.span("short"), "F, A for short", name
    for cue in _AFTER_COMMA.finditer(text):
        if cue["known"]:
            yield from _name_first(text, cue, "F, known as A", STRONG)
        else:
            yield from _name_first(text, cue, "F, or A", WEAK) or _short_first(text, cue, "A, or F", WEAK)
    for cue in _STANDS_FOR.finditer(text) if worded else ():
        yield from _short_first(text, cue, "A stands for F", STRONG)
    for cue in _EQUALS.finditer(text) if "=" in text else ():
        yield from _short_first(text, cue, "A = F", STRONG)
    for cue in _COLON.finditer("\n" + text) if ":" in text or "\t" in text else ():
        if name := name_within(text, _entry(text, cue.end() - 1), cue["short"], WEAK):
            yield (cue.start("short") - 1, cue.end("short") - 1), "A: F", name
    for short, name in unbracketed_terms(text, signs) if signs else ():
        yield short, "F, hereinafter A", name
    if not text.isascii():
        yield from _chinese(text)


def _name_first(text: str, cue: re.Match[str], pattern: str, most: float) -> list[Found]:
    match = _SHORT_AFTER.match(text, cue.end())
    if match and _is_acronym(match["short"]) and (name := name_before(text, cue.start(), match["short"], most)):
        return [(match.span("short"), pattern, name)]
    return []


def _short_first(text: str, cue: re.Match[str], pattern: str, most: float) -> list[Found]:
    low = max(0, cue.start() - 40)
    if cue.re is not _STANDS_FOR:  # no filler words: the short form is the last word
        low = max(low, text.rfind(" ", low, max(0, cue.start() - 1)))
    match = _SHORT_BEFORE.search(text, low, cue.start())
    if not match or not _is_acronym(match["short"]):
        return []
    name = name_within(text, _entry(text, cue.end()), match["short"], most, open_end=True)
    return [(match.span("short"), pattern, name)] if name else []


def _is_acronym(short: str) -> bool:
    return short[1:] != short[1:].lower()


def _entry(text: str, start: int) -> tuple[int, int]:
    """The text after a cue, up to the next line or entry of a list of abbreviations."""
    start, end = window_after(text, start)
    if text[end : end + 1] == "=" and (key := _NEXT_ENTRY.search(text, max(start, end - 30), end)):
        end = key.start()
    line = text.find("\n", start, end)
    return start, line if line > 0 and text[line + 1 : line + 2].isupper() else end


def _chinese(text: str) -> Iterator[Found]:
    """远帆科技股份有限公司，简称远帆科技。"""
    for comma in _BEFORE_CHINESE_CUE.finditer(text):
        if cue := chinese.CUE.match(text, comma.end()):
            shorts = list(chinese.short_names(text, cue.end(), min(len(text), cue.end() + 60)))
            full = chinese.chinese_name(text, comma.start(), [text[slice(*short)] for short in shorts])
            for short in shorts:
                if full and full[1] - full[0] > 2:
                    yield short, "F, known as A", Name(full, "Chinese short name")
