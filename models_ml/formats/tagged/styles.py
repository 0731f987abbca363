"""The ways in which a column spells its tags."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from models_ml.records import MAX_NAME
from models_ml.tags import OUTSIDE, Tag, parse_tag

PREFIXED, SUFFIXED, BARE, UNTYPED, NUMBERED = "B-ORG", "ORG-B", "ORG", "B", "1"  # each as an example of itself
UNTYPED_LABEL = "ENTITY"
PLACEHOLDERS = frozenset({"", "_", "-", "--", "*", "0"})
_OUTSIDE = frozenset("Oo")  # untranslated: tags
_LABEL = regex.compile(r"[^\W\d_][\w.:/&+-]*(?: [\w.:/&+-]+){0,3}")
_SUFFIXED = re.compile(r"(.+)[-_]([BIESMLU])")
_MOST_REMEMBERED = 10_000
_PHRASES = frozenset("NP VP PP ADJP ADVP SBAR PRT CONJP INTJ LST UCP AP NC VC PC".split())  # noqa: SIM905
_PART_OF_SPEECH = re.compile(
    r"NN?P?S?|NNPS|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|W(DT|P\$?|RB)|P?DT|IN|CC|CD|TO|MD|POS|RP|EX|FW|UH|LS|-X-"
    r"|NOUN|PROPN|VERB|AUX|ADJ|ADV|ADP|DET|PRON|NUM|PART|[CS]?CONJ|INTJ|PUNCT|SYM|NE|ART|APPR|ADJA|VVFIN|NR|VV|PU"
)


def is_tag(cell: str) -> bool:
    return len(cell) <= MAX_NAME and parse_tag(cell, with_role=False) is not None


def is_plain_entity_tag(cell: str) -> bool:
    """Unlike e-mail, U-turn and I-95, which prose has too."""
    return is_tag(cell) and cell[0].isupper() and cell[2:3].isalpha() and (cell[0] in "BI" or not cell[2:].islower())


def is_part_of_speech(cell: str) -> bool:
    return bool(_PART_OF_SPEECH.fullmatch(cell))


def are_parts_of_speech(values: Sequence[str]) -> bool:
    words = [value for value in values if value[:1].isalpha()]
    return sum(map(is_part_of_speech, words)) > 0.6 * len(words)


def are_chunks(values: Sequence[str]) -> bool:
    """Phrases are tagged as entities are, in the column before theirs in CoNLL-2003."""
    labels = [value[2:] for value in values if value[2:]]
    return sum(label in _PHRASES for label in labels) > 0.5 * len(labels)


@dataclass
class Style:
    kind: str
    outside: frozenset[str] = _OUTSIDE
    names: Sequence[str] = ()  # of tags that are numbers
    with_role: bool = False
    _parsed: dict[str, tuple[Tag, ...]] = field(default_factory=dict)

    def tags(self, cell: str) -> tuple[Tag, ...]:
        """Several for `I-ORG|B-LOC`, the outermost first, and none if the cell is no tag."""
        if (known := self._parsed.get(cell)) is not None:
            return known
        if len(cell) > MAX_NAME:
            return ()
        parts = cell.split("|")
        parsed = tuple(filter(None, map(self._tag, parts if all(map(is_tag, parts)) else [cell])))
        if not all(tag == OUTSIDE or tag.label.strip() for tag in parsed):
            parsed = ()
        if len(self._parsed) < _MOST_REMEMBERED:
            self._parsed[cell] = parsed
        return parsed

    def _tag(self, cell: str) -> Tag | None:
        if self.kind == NUMBERED:
            if not cell.isdecimal() or int(cell) >= len(self.names):
                return None
            name = self.names[int(cell)]
            return parse_tag(name, with_role=False) or Tag("I", name)
        if cell in self.outside:
            return OUTSIDE
        if self.kind == UNTYPED:
            return parse_tag(f"{cell}-{UNTYPED_LABEL}", with_role=False) if len(cell) == 1 else None
        if self.kind == SUFFIXED:
            match = _SUFFIXED.fullmatch(cell)
            return parse_tag(f"{match[2]}-{match[1]}", with_role=False) if match else None
        if self.kind == BARE and not cell.startswith(("B-", "I-")):  # E-MAIL is a label like any other
            return Tag("I", cell) if _LABEL.fullmatch(cell) else None
        return parse_tag(cell, self.with_role)


def style_of(values: Counter[str], names: Sequence[str] = (), trusted: bool = False) -> Style | None:
    """None if the values are not tags. A column is `trusted` if its heading or the user says that they are."""
    total, outside = values.total(), values["O"] + values["o"]
    if names and sum(count for value, count in values.items() if value.isdecimal()) > 0.9 * total:
        return Style(NUMBERED, names=names)
    # A dash or an empty cell says "no entity" only where O does not. Elsewhere it is a tag that somebody forgot.
    blank = max(sorted(PLACEHOLDERS), key=values.__getitem__)
    marks = _OUTSIDE | {blank} if values[blank] > outside else _OUTSIDE
    inside = Counter({value: count for value, count in values.items() if value not in _OUTSIDE | PLACEHOLDERS})
    if not inside:
        return Style(PREFIXED, marks) if outside > 0.6 * total or (trusted and len(values) == 1) else None
    if not (kind := _kind(inside, outside / total, trusted)):
        return None
    style = Style(kind, marks)
    readable = Counter({value: count for value, count in values.items() if style.tags(value)})
    if readable.total() <= 0.6 * total or (kind != PREFIXED and (readable & inside).total() <= 0.6 * inside.total()):
        return None
    # NERN only if every entity tag ends in a role: a label may be called Class-A.
    tags = [tag for value in inside if (tag := parse_tag(value, with_role=True))]
    return Style(kind, marks, with_role=kind == PREFIXED and all(tag.role for tag in tags))


def _kind(inside: Counter[str], share_outside: float, trusted: bool) -> str | None:
    total = inside.total()
    prefixed = sum(count for value, count in inside.items() if is_tag(value))
    if prefixed > 0.6 * total or (prefixed >= 0.2 * total and any(value[:2] in ("B-", "I-") for value in inside)):
        return PREFIXED
    suffixed = [value for value in inside if len(value) <= MAX_NAME and _SUFFIXED.fullmatch(value)]
    if sum(inside[value] for value in suffixed) > 0.8 * total and any(value[-1] == "B" for value in suffixed):
        begins_only = all(value[-1] == "B" for value in suffixed)
        if len(suffixed) > 1 or not begins_only or share_outside < 0.3:
            return SUFFIXED
    positions = sum(inside[position] for position in "BIESMLU")
    if positions > 0.6 * total and (trusted or (share_outside and (inside["I"] or inside["E"]))):
        return UNTYPED
    labels = sum(count for value, count in inside.items() if len(value) > 2 or trusted or not value.isascii())
    has_outside = share_outside >= (0.05 if all(value.isascii() and value.isupper() for value in inside) else 0.25)
    if labels > 0.5 * total and (trusted or has_outside) and not are_parts_of_speech(list(inside.elements())):
        return BARE
    return None
