"""Spans that a file keeps apart from the text, and quotes. The quotes show how each document's offsets are counted."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, pairwise

import regex

from models_ml.errors import Problem
from models_ml.formats.fields import attributes_of
from models_ml.formats.links import End, read_links
from models_ml.formats.offsets import CODE_POINTS, UNITS, Counting, Mark, Placer, withhold
from models_ml.formats.source import Source
from models_ml.records import Range, Record, Span, check_name
from models_ml.report_keys import COUNTED_WITH
from models_ml.wording import gettext, gettext_noop, ngettext

_WAYS = [Counting(unit, lf) for lf in (False, True) for unit in UNITS]
_WAYS_WITH_BOM = [*_WAYS, *(way._replace(bom=True) for way in _WAYS)]
_LONGEST_UNQUOTED = 100_000  # characters, as in the longest passage
_NOT_A_LETTER = regex.compile(r"\W+")
_NOT_A_SPACE = regex.compile(r"\S")


@dataclass(slots=True, eq=False)
class Mention:
    parts: list[Range]  # as the file counts them; several if it is discontinuous
    quoted: str | None
    label: str
    line: int | None = None
    concept: str | None = None
    role: str | None = None
    attributes: dict[str, str | bool] = field(default_factory=dict)
    place: Range | None = None  # in the record's text, once it has been found
    fault: str = ""  # why it has none, where its offsets and its quote do not show that

    @property
    def claim(self) -> Mark:
        return Mark(self.parts[0][0], max(end for _, end in self.parts), self.quoted)


# A head, a tail and a type. An end is a mention, a concept's id, or None if the file names something else.
Tie = tuple[Mention | str | None, Mention | str | None, str]


def stands_in(text: str, parts: Sequence[Range], quoted: str | None, loosely: bool = False) -> bool:
    """Public corpora blank out quotation marks in their quotes, so `loosely` compares letters and digits alone."""
    if not all(0 <= start < end <= len(text) for start, end in parts) or _is_too_long(parts, quoted):
        return False
    if quoted is None or (found := " ".join([text[start:end] for start, end in parts])) == quoted:
        return True
    if loosely:
        return _NOT_A_LETTER.sub("", found).casefold() == _NOT_A_LETTER.sub("", quoted).casefold()
    return "".join(found.split()) == "".join(quoted.split())


def _is_too_long(parts: Sequence[Range], quoted: str | None) -> bool:
    """For its quote, however it is counted. This keeps the work in proportion to the file."""
    return sum(abs(end - start) for start, end in parts) > (4 * len(quoted) + 1000 if quoted else _LONGEST_UNQUOTED)


def place(source: Source, text: str, mentions: Sequence[Mention], loosely: bool = False, bom: bool = False) -> None:
    """Give each its place in the text, if it has one. `bom` is whether offsets may have counted a byte order mark."""
    for mention, parts in zip(mentions, _found_parts(source, text, mentions, bom), strict=True):
        if not parts and not source.options.offsets:
            extent = [mention.claim[:2]]  # some tools quote all from the first part to the last
            if stands_in(text, extent, mention.quoted, loosely) or stands_in(
                text, mention.parts, mention.quoted, loosely
            ):
                parts = mention.parts
        if parts:
            mention.place = parts[0][0], max(end for _, end in parts)
            has_gap = any(_NOT_A_SPACE.search(text, before[1], after[0]) for before, after in pairwise(parts))
            source.note(gettext_noop("discontinuous spans, taken from their first word to their last"), has_gap)


def _found_parts(source: Source, text: str, mentions: Sequence[Mention], bom: bool) -> list[list[Range] | None]:
    if not mentions:
        return []
    if not source.options.offsets and all(mention.quoted for mention in mentions):
        if all(stands_in(text, mention.parts, mention.quoted) for mention in mentions):
            source.use(gettext_noop("offsets"), CODE_POINTS.title)
            return [mention.parts for mention in mentions]
        if shifted := _without_returns(text, mentions):
            source.use(
                gettext_noop("offsets"),
                COUNTED_WITH.format(unit=CODE_POINTS.title, habit=gettext_noop("each line end counted as CRLF")),
            )
            return [*shifted]
    marks = [_marks(mention) for mention in mentions]
    every_mark = [mark for own in marks for mark in own]
    ways = _WAYS_WITH_BOM if bom else _WAYS
    places = iter(Placer(source, ways, [(text, every_mark)], CODE_POINTS).place(text, every_mark))
    found: list[list[Range] | None] = []
    for mention, own in zip(mentions, marks, strict=True):
        parts = [part for part in islice(places, len(own)) if part]
        is_whole = len(parts) == len(mention.parts) and stands_in(text, parts, mention.quoted)
        found.append(parts if is_whole else None)
    return found


def _without_returns(text: str, mentions: Sequence[Mention]) -> list[list[Range]] | None:
    """Git and XML parsers turn CRLF into LF, after the offsets were counted."""
    returns = [match.start() + number for number, match in enumerate(regex.finditer("\n", text))]
    shifted = [
        [(start - bisect_left(returns, start), end - bisect_left(returns, end)) for start, end in mention.parts]
        for mention in mentions
    ]
    fits = all(stands_in(text, parts, mention.quoted) for parts, mention in zip(shifted, mentions, strict=True))
    return shifted if fits else None


def _marks(mention: Mention) -> list[Mark]:
    """One for each part. The quote of several parts has a space between them."""
    parts, quoted = mention.parts, mention.quoted
    if _is_too_long(parts, quoted):
        return []
    if len(parts) == 1:
        return [mention.claim]
    borders = [0, *accumulate(end - start + 1 for start, end in parts)]
    if quoted is None or borders[-1] != len(quoted) + 1:
        return [Mark(*part) for part in parts]
    return [Mark(*part, quoted[start : end - 1]) for part, (start, end) in zip(parts, pairwise(borders), strict=True)]


def annotated(
    source: Source, record: Record, mentions: Sequence[Mention], ties: Iterable[Tie], original: str = ""
) -> list[Record | Problem]:
    """The record with its spans and relations. If no span has a place, they are of another text, and it is refused."""
    astray = [mention for mention in mentions if mention.place is None]
    if astray and len(astray) == len(mentions):
        return [source.problem(astray[0].line, _fault(record.text, astray[0]), record=original)]
    spans = {mention: _span(source, mention, mention.place) for mention in mentions if mention.place}
    record.spans = list(dict.fromkeys(spans.values())) or source.no_spans()
    source.note(gettext_noop("spans that repeat another, left out"), len(spans) - len(record.spans or []))

    def end(given: Mention | str | None) -> End:
        return spans.get(given) if isinstance(given, Mention) else given

    links = [(end(head), end(tail), kind) for head, tail, kind in ties]
    if record.spans is None:
        source.note(gettext_noop("relations of records with no spans, left out"), len(links))
    elif links:
        read_links(source, record, links)
    if not astray:
        return [record]
    withhold(source, record, [mention.claim for mention in astray])
    fault, others = _fault(record.text, astray[0]), len(astray) - 1
    if others:
        cause = ngettext(
            "{fault}; its passage is left to review, as are those of {others:,} more span",
            "{fault}; its passage is left to review, as are those of {others:,} more spans",
            others,
        ).format(fault=fault, others=others)
    else:
        cause = gettext("{fault}; its passage is left to review").format(fault=fault)
    return [source.problem(astray[0].line, cause, kept=True), record]


def _span(source: Source, mention: Mention, found: Range) -> Span:
    attributes = attributes_of(mention.attributes) if mention.attributes else ()
    source.note(gettext_noop("attributes that are blank or long, left out"), len(mention.attributes) - len(attributes))
    concept = check_name(gettext_noop("the concept"), mention.concept) if mention.concept else None
    return Span(
        *found, check_name(gettext_noop("the type"), mention.label), mention.role, concept, attributes=attributes
    )


def _fault(text: str, mention: Mention) -> str:
    start, end, quoted = mention.claim
    if mention.fault:
        return mention.fault
    if start == end:
        return gettext("span {start}-{end} is empty").format(start=start, end=end)
    if start > end:
        return gettext("span {start}-{end} is reversed").format(start=start, end=end)
    if start < 0 or end > len(text):
        return ngettext(
            "span {start}-{end} lies outside the text ({count:,} character)",
            "span {start}-{end} lies outside the text ({count:,} characters)",
            len(text),
        ).format(start=start, end=end, count=len(text))
    if quoted is None:
        return gettext("span {start}-{end} cuts a character, or is longer than a passage may be").format(
            start=start, end=end
        )
    return gettext("span {start}-{end} is {found!r:.60} in the text, not {quoted!r:.60}").format(
        start=start, end=end, found=text[start:end], quoted=quoted
    )
