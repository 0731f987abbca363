"""A workbook's sheets of relations and of attributes, whose rows name spans of its main sheet."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from models_ml.errors import BynameError, Problem
from models_ml.formats.fields import attributes_of
from models_ml.formats.tables.rows import Table, cell_at, find_column
from models_ml.formats.tables.sheets import SideSheet, side_sheets
from models_ml.formats.tables.table_documents import documents_of
from models_ml.formats.tables.table_layout import IDS, Cells, Layout, attribute_value, whole_number
from models_ml.records import MAX_NAME, Layer, Range, Record, Relation, Span, check_name
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop, pgettext

_TYPES = ("relation", "relationtype", "type", "label")
_MOST_WARNINGS = 20  # the others are counted


class _End(NamedTuple):
    """A span as a row names it, by any of these."""

    mention: str
    label: str
    place: Range | None  # in the whole document
    concept: str = ""


@dataclass(slots=True)
class _Claim:
    """A relation between two ends, or an attribute of one."""

    sheet: str
    line: int
    annotator: str
    name: str
    ends: list[_End]
    value: str | bool | None = None  # of an attribute
    of_document: bool = False
    is_used: bool = False

    @property
    def start(self) -> int:
        """Where its passage is to be looked for, or -1 if it needs the whole document."""
        places = [end.place for end in self.ends if end.place]
        return -1 if self.of_document or len(places) < len(self.ends) else places[0][0]


class SideClaims:
    """Read whole, since the main sheet's documents may come in any order."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self._source = table.source
        self._claims: dict[str, list[_Claim]] = defaultdict(list)  # by document id, in the order of their starts
        self._checked: set[str] = set()  # the ids that a sheet of relations names
        self._faults: list[tuple[str, int, str]] = []
        for sheet in side_sheets(table.source) if not table.separator else ():
            if layout.has_spans and "id" in layout.places and find_column(sheet.header, *IDS) is not None:
                self._read(sheet)
            else:
                self._faults.append((sheet.title, 1, _("it needs a sheet of spans, and both need a column called id")))
        for claims in self._claims.values():
            claims.sort(key=lambda claim: claim.start)
        self._pieces: Counter[str] = Counter()  # by id, how many records the main sheet gives
        if any(claims[0].start < 0 for claims in self._claims.values()):
            documents = (one for one in documents_of(table, layout, counts=False) if not isinstance(one, Problem))
            self._pieces.update(layout.cell(document.rows[0][1], "id").strip() for document in documents)

    def _read(self, sheet: SideSheet) -> None:
        columns = _Columns(sheet.header)
        for line, cells in sheet.rows:
            if cells == sheet.header or not any(map(str.strip, cells)):
                continue
            key = columns.cell(cells, *IDS)
            try:
                claim = columns.claim(sheet, line, cells)
            except BynameError as error:
                self._faults.append((sheet.title, line, str(error)))
                continue
            if claim:
                self._claims[key].append(claim)
            if sheet.has_relations:
                self._checked.add(key)

    def add_to(self, record: Record, key: str, offset: int) -> None:
        """For a record that is the text of this document from this offset on."""
        if key not in self._claims and key not in self._checked:
            return
        claims = self._claims.get(key, [])
        whole, low, high = (
            bisect_left(claims, at, key=lambda claim: claim.start) for at in (0, offset, offset + len(record.text))
        )
        own = [*(claims[:whole] if self._pieces[key] == 1 else ()), *claims[low:high]]
        for layer in record.annotations:
            theirs = [claim for claim in own if claim.annotator in ("", layer.annotator)]
            self._apply(layer, theirs, _Spans(record.text, offset, layer.spans), key)
        if record.spans is not None:
            self._apply(record, own, _Spans(record.text, offset, record.spans), key)

    def _apply(self, work: Record | Layer, claims: list[_Claim], spans: "_Spans", key: str) -> None:
        relations = []
        for claim in claims:
            if claim.value is not None:
                claim.is_used |= spans.describe(claim.ends[0], claim.name, claim.value)
            elif relation := spans.of_document(claim, key) if claim.of_document else spans.between(claim):
                claim.is_used = True
                relations.append(relation)
        if key in self._checked:
            work.relations = list(dict.fromkeys(relations))

    def warnings(self) -> Iterator[Problem]:
        """Once every record has been read."""
        unused = [
            (claim.sheet, claim.line, self._why_unused(key, claim))
            for key, claims in self._claims.items()
            for claim in claims
            if not claim.is_used
        ]
        faults = sorted([*self._faults, *unused])
        self._source.note(gettext_noop("rows of relations or attributes that fit no spans, left out"), len(faults))
        for sheet, line, cause in faults[:_MOST_WARNINGS]:
            yield self._source.problem(
                line,
                _("a row of the sheet {sheet!r:.40} was left out: {cause}").format(sheet=sheet, cause=cause),
                kept=True,
            )

    def _why_unused(self, key: str, claim: _Claim) -> str:
        if claim.start < 0 and self._pieces[key] > 1:
            if claim.of_document:
                return _(
                    "document {key!r:.60} comes in several passages, and the row needs its whole text in one cell"
                ).format(key=key)
            return _(
                "document {key!r:.60} comes in several passages, and the row needs a start and an end for each span"
            ).format(key=key)
        names = pgettext("between two", " and ").join(
            repr(end.mention or end.place or end.concept)[:60] for end in claim.ends
        )
        return _("no passage of document {key!r:.60} has exactly one accepted span for {names}").format(
            key=key, names=names
        )


class _Columns:
    def __init__(self, header: Cells) -> None:
        self._header = header
        self._places: dict[tuple[str, ...], int | None] = {}

    def cell(self, cells: Cells, *headings: str) -> str:
        if headings not in self._places:
            self._places[headings] = find_column(self._header, *headings)
        return cell_at(cells, self._places[headings]).strip()

    def claim(self, sheet: SideSheet, line: int, cells: Cells) -> _Claim | None:
        """None for a row with only an id, or with no value."""
        about = sheet.title, line, self.cell(cells, "annotator")
        if not sheet.has_relations:
            value, name = attribute_value(self.cell(cells, "value")), self.cell(cells, "attribute")
            ends = [self._end(cells, "", "mention")]
            return _Claim(*about, check_name(gettext_noop("its attribute"), name), ends, value) if value != "" else None
        ends = [self._end(cells, side, side) for side in ("head", "tail")]
        name = self.cell(cells, *_TYPES)
        if not name and not any(map(any, ends)):
            return None
        scope = self.cell(cells, "scope").lower()
        has_only_concepts = all(end.concept and not (end.mention or end.place) for end in ends)
        of_document = scope.startswith("doc") if scope else has_only_concepts
        return _Claim(*about, check_name(gettext_noop("its relation"), name), ends, of_document=of_document)

    def _end(self, cells: Cells, side: str, mention_heading: str) -> _End:
        label, start, end, concept = (self.cell(cells, side + part) for part in ("label", "start", "end", "concept"))
        first, last = whole_number(start), whole_number(end)
        if (start or end) and (first is None or last is None):
            raise BynameError(
                _("offsets must be whole numbers, not {start!r:.40} and {end!r:.40}").format(start=start, end=end)
            )
        place = None if first is None or last is None else (first, last)
        mention = self.cell(cells, mention_heading, side + "mention", side + "text")
        return _End(mention, label, place, concept and check_name(gettext_noop("its concept"), concept))


class _Spans:
    """One person's spans in a record, which it finds and changes in their list."""

    def __init__(self, text: str, offset: int, spans: list[Span]) -> None:
        self._text, self._offset, self._spans = text, offset, spans
        self._indices: dict[Range | str, list[int]] = defaultdict(list)  # by offsets, and by words
        for index, span in enumerate(spans):
            self._indices[span.range].append(index)
            self._indices[self._words(span)].append(index)
        self._concepts = {span.concept for span in spans}

    def _words(self, span: Span) -> str:
        return " ".join(self._text[span.start : span.end].split())

    def _matches(self, end: _End) -> list[int]:
        """By its offsets. Someone may have left those out, or mended them in the main sheet alone."""
        words = " ".join(end.mention.split())
        indices = self._indices.get(words, [])
        if end.place:
            start, stop = (border - self._offset for border in end.place)
            may_differ = not words or any(map(str.isdigit, words))  # a spreadsheet makes 7 of 007
            placed = [index for index in self._indices.get((start, stop), []) if may_differ or index in indices]
            near = [index for index in indices if self._spans[index].start < stop and start < self._spans[index].end]
            indices = placed or near
        # A label only chooses among several, so that relabelling a span in the main sheet keeps its relations.
        return [index for index in indices if len(indices) == 1 or end.label in ("", self._spans[index].label)]

    def describe(self, end: _End, name: str, value: str | bool) -> bool:
        if len(indices := self._matches(end)) != 1:
            return False
        span = self._spans[indices[0]]
        self._spans[indices[0]] = replace(span, attributes=attributes_of(dict(span.attributes) | {name: value}))
        return True

    def between(self, claim: _Claim) -> Relation | None:
        matches = [self._matches(end) for end in claim.ends]
        if any(len(indices) != 1 for indices in matches):
            return None
        head, tail = (self._spans[indices[0]] for indices in matches)
        head_label, tail_label = (span.label if len(self._indices[span.range]) > 1 else None for span in (head, tail))
        return Relation(head.range, tail.range, claim.name, head_label, tail_label)

    def of_document(self, claim: _Claim, key: str) -> Relation | None:
        if not all(end.concept or end.mention in self._concepts or self._matches(end) for end in claim.ends):
            return None
        head, tail = (self._thing(end, key) for end in claim.ends)
        return Relation(head, tail, claim.name)

    def _thing(self, end: _End, key: str) -> str:
        """Its concept, or else an `entity` that is made up for its first mention."""
        if end.concept or not (indices := self._matches(end)):
            return end.concept or end.mention
        span = self._spans[indices[0]]
        if span.concept is None and span.entity is None:
            span = self._spans[indices[0]] = replace(span, entity=f"{key}@{indices[0]}"[-MAX_NAME:])
        return span.concept or span.entity or ""
