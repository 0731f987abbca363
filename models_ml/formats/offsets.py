"""Tools count offsets in different ways and rarely say which. Here the spans themselves tell, where they can."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from models_ml.errors import BynameError
from models_ml.formats.source import Source
from models_ml.passages import covered, passages_of
from models_ml.records import Layer, Range, Record, Span
from models_ml.report_keys import COUNTED_WITH, in_words
from models_ml.text import on_token_borders
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

UNITS = {
    "code-points": gettext_noop("code points"),
    "utf-16": gettext_noop("UTF-16 units"),
    "utf-8": gettext_noop("UTF-8 bytes"),
}
HABITS = {
    "lf": gettext_noop("CRLF counted as one"),
    "bom": gettext_noop("the byte order mark counted"),
    "inclusive": gettext_noop("the end included"),
}
_WIDER = {"code-points": "(*FAIL)", "utf-16": "[\U00010000-\U0010ffff]", "utf-8": "[^\x00-\x7f]"}
_CODECS = {"code-points": ("utf-32-le", 4), "utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}
_IRREGULAR = {(unit, lf): regex.compile(wider + "|\r\n" * lf) for unit, wider in _WIDER.items() for lf in (False, True)}
_ENOUGH = 2000  # spans on which the ways differ, after which the rest of a file will not change the verdict


class Counting(NamedTuple):
    unit: str = "code-points"
    lf: bool = False
    bom: bool = False
    inclusive: bool = False

    @classmethod
    def named(cls, name: str) -> "Counting":
        """From the option `offsets`, as in `utf-16,lf`."""
        words = {
            word.replace("utf16", "utf-16").replace("utf8", "utf-8") for word in regex.split(r"[\s,+]+", name.lower())
        }
        units = words & UNITS.keys()
        if len(units) > 1 or words - UNITS.keys() - HABITS.keys() - {""}:
            raise BynameError(
                _("unknown offsets {name!r:.60}; use one of {units}, and any of {habits}").format(
                    name=name, units=", ".join(UNITS), habits=", ".join(HABITS)
                )
            )
        return cls(next(iter(units), "code-points"), *(habit in words for habit in HABITS))

    @property
    def name(self) -> str:
        return ",".join([self.unit, *(habit for habit in HABITS if getattr(self, habit))])

    @property
    def title(self) -> str:
        """In English, as a report keeps it."""
        title = UNITS[self.unit]
        for habit, words in HABITS.items():
            if getattr(self, habit):
                title = COUNTED_WITH.format(unit=title, habit=words)
        return title

    @property
    def description(self) -> str:
        """The same, for a message."""
        return in_words(self.title, [COUNTED_WITH])


CODE_POINTS, UTF_16 = Counting(), Counting("utf-16")


class Mark(NamedTuple):
    """A span as the file gives it, with the text that the file quotes for it, if any."""

    start: int
    end: int
    quoted: str | None = None


class _Ruler:
    """Turns one way of counting in one text into code points."""

    def __init__(self, text: str, counting: Counting) -> None:
        self.text, self.counting = text, counting
        # For each stretch that is not one unit a character: where it starts and ends in units, and the lead after it.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._leads = [self._width("\ufeff") if counting.bom else 0]
        for match in _IRREGULAR[counting.unit, counting.lf].finditer(text):
            width = 1 if match[0] == "\r\n" else self._width(match[0])
            self._starts.append(match.start() + self._leads[-1])
            self._ends.append(self._starts[-1] + width)
            self._leads.append(self._leads[-1] + width - len(match[0]))

    def _width(self, character: str) -> int:
        codec, size = _CODECS[self.counting.unit]
        return len(character.encode(codec, "surrogatepass")) // size

    def _point(self, offset: int) -> int | None:
        before = bisect_left(self._starts, offset)
        return None if before and offset < self._ends[before - 1] else offset - self._leads[before]

    def place(self, mark: Mark) -> Range | None:
        """None if it lies outside the text, cuts a character, or is not what it quotes."""
        start, end = self._point(mark.start), self._point(mark.end + self.counting.inclusive)
        if start is None or end is None or not 0 <= start < end <= len(self.text):
            return None
        found = self.text[start:end]
        if mark.quoted is None or mark.quoted == found:
            return start, end
        words = mark.quoted.split()
        return (start, end) if found.split(maxsplit=len(words)) == words else None

    def doubt(self, mark: Mark, place: Range | None) -> int:
        """What speaks against this way of counting. People do mark parts of words, so that weighs little."""
        if place is None:
            return 3
        start, end = place
        if mark.quoted is not None:
            return self.text[start:end] != mark.quoted
        if self.text[start].isspace() and self.text[end - 1].isspace():  # nobody marks that
            return 3
        return self.text[start].isspace() or self.text[end - 1].isspace() or not on_token_borders(self.text, start, end)


class Placer:
    """Places the spans of one file, which is taken to count in one way throughout."""

    def __init__(
        self,
        source: Source,
        ways: Sequence[Counting],
        samples: Iterable[tuple[str, Sequence[Mark]]],
        released: Counting | None = None,
    ) -> None:
        """`ways` come likeliest first. `samples` are the file's texts with their marks, and are read before it returns.

        `released` is how the first release read such a file, if it did.
        """
        given = source.options.offsets
        self._ways = [Counting.named(given)] if given else _ranked(source, ways, samples, released)
        self.counting = self._ways[0]
        source.use(gettext_noop("offsets"), self.counting.title)

    def place(self, text: str, marks: Sequence[Mark]) -> list[Range | None]:
        """A mark that quotes its text may count otherwise than the rest, as where people and a model wrote one file."""
        ruler = _Ruler(text, self._ways[0])
        places = [ruler.place(mark) for mark in marks]
        for way in self._ways[1:]:
            if not (astray := [index for index, mark in enumerate(marks) if mark.quoted and not places[index]]):
                break
            ruler = _Ruler(text, way)
            for index in astray:
                places[index] = ruler.place(marks[index])
        return places


def _ranked(
    source: Source, ways: Sequence[Counting], samples: Iterable[tuple[str, Sequence[Mark]]], released: Counting | None
) -> list[Counting]:
    doubts = dict.fromkeys(ways, 0)
    readings: dict[Counting, list[Range | None]] = {way: [] for way in ways}  # of the marks that quote nothing
    seen = 0
    for text, marks in samples:
        rulers = [_Ruler(text, way) for way in ways] if marks else []
        for mark in marks:
            places = [ruler.place(mark) for ruler in rulers]
            if len(set(places)) > 1:
                seen += 1
                for way, ruler, place in zip(ways, rulers, places, strict=True):
                    doubts[way] += ruler.doubt(mark, place)
                    readings[way].append(None if mark.quoted else place)
        if seen >= _ENOUGH:
            break
    ranked = sorted(ways, key=lambda way: (doubts[way], way != released))
    rivals: dict[tuple[Range | None, ...], Counting] = {}
    for way in ranked:
        if doubts[way] == doubts[ranked[0]]:
            rivals.setdefault(tuple(readings[way]), way)
    if len(rivals) > 1:
        answers = {way.name: way.description for way in rivals.values()}
        kept = released.name if released and released.name in answers else None
        source.ask(_("its spans do not show how their offsets are counted"), "offsets", answers, kept)
    return ranked


def withhold(source: Source, record: Record, unplaced: Sequence[Mark], layer: Layer | None = None) -> None:
    """Take the passages that lack a span out of the record's reviewed text, or out of one annotator's.

    The other spans there become suggestions. With no telling where a span belongs, that goes for the whole record.
    """
    work = layer or record
    if not unplaced or work.spans is None:
        return
    source.note(gettext_noop("spans that could not be placed; their passages are left to review"), len(unplaced))
    passages = passages_of(record)
    doubtful = covered(passages, _whereabouts(record.text, unplaced))
    was_reviewed = covered(passages, [(0, len(record.text))] if work.reviewed is None else work.reviewed)
    kept = [part for part, doubt, seen in zip(passages, doubtful, was_reviewed, strict=True) if seen and not doubt]
    stays = dict(zip(work.spans, covered([span.range for span in work.spans], kept), strict=True))
    offered = [replace(span, attributes=()) for span in work.spans if not stays[span]]
    record.suggestions = list(dict.fromkeys([*(record.suggestions or []), *offered])) or None
    _keep_only(source, work, [span for span in work.spans if stays[span]], kept)
    if not kept and layer:
        record.annotations = [other for other in record.annotations if other is not layer]
    elif not kept:
        source.note(
            gettext_noop("relations and pairs of passages that are left to review"), len(record.relations or [])
        )
        record.spans = record.pairs = record.relations = record.reviewed = None


def _whereabouts(text: str, marks: Sequence[Mark]) -> list[Range]:
    """Where each claims to be, and wherever its quoted text stands."""
    whole, places = [(0, len(text))], []
    if len(marks) > 100:  # each is a search of the text, and so many leave little of it to trust
        return whole
    for start, end, quoted in marks:
        # `regex` takes minutes to prepare a long quote that repeats itself.
        found = [match.span() for match in re.finditer(re.escape(quoted), text)] if quoted else []
        if not found and not 0 <= start < end <= len(text):
            return whole
        places += [*found, (start, end)]
    return places


def _keep_only(source: Source, work: Record | Layer, spans: list[Span], reviewed: list[Range]) -> None:
    ranges, before = {span.range for span in spans}, len(work.relations or []) + len(work.pairs or [])
    work.spans, work.reviewed = spans, reviewed
    if work.relations:
        work.relations = [relation for relation in work.relations if ranges.issuperset(relation.ranges)]
    if work.pairs:
        inside = covered([pair.abbreviation for pair in work.pairs], reviewed)
        work.pairs = [pair for pair, is_inside in zip(work.pairs, inside, strict=True) if is_inside]
    after = len(work.relations or []) + len(work.pairs or [])
    source.note(gettext_noop("relations and pairs of passages that are left to review"), before - after)
