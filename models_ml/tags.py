"""Spans to and from tags: IOB2, and TANER's NERN scheme of Position-Type-Role."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from models_ml.records import ROLES, SINGLE, Range, Span

POSITIONS = "BIES"
_SYNONYMS = {"M": "I", "L": "E", "U": "S"}  # BMES and BILOU


class Tag(NamedTuple):
    position: str
    label: str = ""
    role: str | None = None

    def __str__(self) -> str:
        return "-".join(filter(None, self))


OUTSIDE = Tag("O")


def parse_tag(text: str, with_role: bool) -> Tag | None:
    """The tag that `text` spells in any common scheme, or None."""
    if text in ("O", "o"):
        return OUTSIDE
    position, separator, label = text[:1].upper(), text[1:2], text[2:]
    position = _SYNONYMS.get(position, position)
    if position not in POSITIONS or separator not in ("-", "_") or not label:
        return None
    if with_role and len(label) > 2 and label[-2] == "-" and label[-1] in ROLES:
        return Tag(position, label[:-2], label[-1])
    return Tag(position, label)


def nern_tags(labels: Sequence[str], roles: Sequence[str]) -> list[Tag]:
    return [
        OUTSIDE,
        *(Tag(position, label, role) for label in labels for role in roles for position in POSITIONS),
    ]


def may_follow(before: Tag, after: Tag) -> bool:
    """Whether two NERN tags can be neighbours. The ends of a passage count as `OUTSIDE`."""
    if before.position in "BI":
        return after.position in "IE" and before[1:] == after[1:]
    return after.position in "OBS"


def token_range(tokens: Sequence[Range], span: Range) -> Range:
    """Indices of the tokens that a range of characters touches."""
    first = bisect_right(tokens, span[0], key=lambda token: token[1])
    return first, max(first, bisect_left(tokens, span[1], key=lambda token: token[0]))


def positions(length: int) -> str:
    return "S" if length == 1 else "B" + "I" * (length - 2) + "E"


def to_nern(tokens: Sequence[Range], spans: Iterable[Span]) -> tuple[list[Tag], int]:
    """A tag for each token, from the outermost spans, and how many spans were left out."""
    tags = [OUTSIDE] * len(tokens)
    free = left_out = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        first, last = token_range(tokens, span.range)
        if first < free or first == last or span.label is None:
            left_out += 1
            continue
        tags[first:last] = (Tag(position, span.label, span.role or SINGLE) for position in positions(last - first))
        free = last
    return tags, left_out


def to_iob2(tag: Tag) -> Tag:
    return Tag({"S": "B", "E": "I"}.get(tag.position, tag.position), tag.label)


def to_spans(tokens: Sequence[Range], tags: Sequence[Tag]) -> list[Span]:
    """Read tags as conlleval does: an inside tag that continues nothing begins a span."""
    spans: list[Span] = []
    before = OUTSIDE
    for (start, end), tag in zip(tokens, tags, strict=True):
        if tag != OUTSIDE:
            continues = before.position in "BI" and may_follow(before, tag)
            spans.append(Span(spans.pop().start if continues else start, end, tag.label, tag.role))
        before = tag
    return spans
