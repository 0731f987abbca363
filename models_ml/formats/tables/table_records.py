"""A table's rows as records. One document may have many rows, for its spans or its annotators, anywhere in the file."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects.people import with_agreed_spans
from models_ml.formats.fields import from_json
from models_ml.formats.offsets import CODE_POINTS, UTF_16, Counting, Mark, Placer, withhold
from models_ml.formats.record_limits import check_annotation_count
from models_ml.formats.tables.rows import Row, Table, cell_at, find_column
from models_ml.formats.tables.side_sheets import SideClaims
from models_ml.formats.tables.span_cells import CellSpan, is_blank, spans_in, tagged_spans_in, words_in
from models_ml.formats.tables.table_documents import Document, documents_of
from models_ml.formats.tables.table_layout import DETAILS, Cells, Layout, attribute_value, whole_number
from models_ml.records import Layer, Record
from models_ml.report_keys import COLUMN_ASPECTS
from models_ml.text import on_token_borders
from models_ml.wording import gettext, gettext_noop, ngettext

_WAYS = (CODE_POINTS, UTF_16, Counting(lf=True), Counting("utf-16", lf=True))
_RARE_WAYS = (Counting("utf-8"), Counting(inclusive=True))
_COUNTED_DIFFERENTLY = regex.compile("[\U00010000-\U0010ffff]|\r\n")
_ROWS_JUDGED = 200
_NOWHERE = Mark(-1, -1)


@dataclass
class _Work:
    """What one annotator, or the file itself, says about a document."""

    annotator: str = ""
    spans: list[CellSpan] = field(default_factory=list)


def records_of(table: Table, layout: Layout) -> Iterator[Record | Problem]:
    source = table.source
    for what, at in [*layout.places.items(), *(("spans", at) for at in layout.span_cells + layout.suggestion_cells)]:
        source.use(COLUMN_ASPECTS[what], layout.names[at] or str(at + 1))
    for at in layout.attributes:
        source.use(gettext_noop("attribute columns"), layout.names[at])
    side_claims = SideClaims(table, layout)
    reader = _Reader(table, layout, side_claims)
    for document in documents_of(table, layout):
        if isinstance(document, Problem):
            yield document
            continue
        try:
            yield from reader.read(document)
        except BynameError as error:
            lines = "\n".join("\t".join(cells) for _, cells in document.rows)
            cause = str(error)
            if len(document.rows) > 1:
                cause = gettext("{cause}; all {count:,} rows of its document are left out").format(
                    cause=cause, count=len(document.rows)
                )
            yield source.problem(document.rows[0][0], cause, record=lines)
    yield from side_claims.warnings()


class _Reader:
    def __init__(self, table: Table, layout: Layout, side_claims: SideClaims) -> None:
        self._source, self._layout, self._side_claims = table.source, layout, side_claims
        self._placer = _placer(table, layout) if layout.has_spans and "tags" not in layout.places else None

    def read(self, document: Document) -> Iterator[Record | Problem]:
        layout, rows = self._layout, document.rows
        number, cells = rows[0]
        self._check_widths(rows)
        if not (text := layout.text_of(cells)).strip():
            self._source.note(gettext_noop("rows with no text"), len(rows))
            return
        key, offset = layout.cell(cells, "id").strip(), _offset_of(layout, cells)
        works, guesses = self._works(rows, text)
        placed = [self._placed(text, work.spans) for work in works]
        suggested, astray = self._placed(text, guesses)
        data: dict[str, object] = {"id": f"{key}#{offset}" if key and offset else key, "text": text}
        data |= {"meta": self._meta(rows, is_shared=len(works) > 1), "suggestions": suggested or None}
        if any(work.annotator for work in works):
            pairs = zip(works, placed, strict=True)
            data["annotations"] = [{"annotator": work.annotator, "spans": spans} for work, (spans, _) in pairs]
        elif works:
            data["spans"] = placed[0][0]
        elif layout.has_spans and not guesses and "annotation_id" not in layout.places:
            data["spans"] = None if document.lacks_a_row else self._source.no_spans()
        record = from_json(data)
        record.line = number
        self._side_claims.add_to(record, key, offset)
        self._count_unused(rows)
        self._source.note(gettext_noop("suggestions that could not be placed, left out"), len(astray))
        unplaced = [marks + [_NOWHERE] * document.lacks_a_row for _, marks in placed]
        if first := next((mark for _, marks in placed for mark in marks), None):
            start, end = first.start + offset, first.end + offset
            if first.quoted:
                cause = gettext(
                    "the text has no {quoted!r:.60} at {start}-{end}, so its passage is left to review"
                ).format(quoted=first.quoted, start=start, end=end)
            else:
                cause = gettext("the text has no span {start}-{end}, so its passage is left to review").format(
                    start=start, end=end
                )
            yield self._source.problem(number, cause, kept=True)
        layers: list[Layer | None] = [*record.annotations] or [None]
        for marks, layer in zip(unplaced, layers, strict=False):
            withhold(self._source, record, marks, layer)
        yield record if any(unplaced) else with_agreed_spans(record)

    def _check_widths(self, rows: list[Row]) -> None:
        width = len(self._layout.names)
        for _, cells in rows:
            if any(map(str.strip, cells[width:])):
                raise BynameError(
                    ngettext(
                        "{count} cells for {width:,} column; a text needs quotation marks",
                        "{count} cells for {width:,} columns; a text needs quotation marks",
                        width,
                    ).format(count=len(cells), width=width)
                )
        if len(cells := rows[0][1]) <= self._layout.places["text"]:
            given = ngettext("{count:,} cell", "{count:,} cells", len(cells)).format(count=len(cells))
            raise BynameError(
                ngettext(
                    "{given} for {width:,} column; a line break needs quotation marks",
                    "{given} for {width:,} columns; a line break needs quotation marks",
                    width,
                ).format(given=given, width=width)
            )

    def _works(self, rows: list[Row], text: str) -> tuple[list[_Work], list[CellSpan]]:
        """The reviewed spans, by annotator, and the suggested ones."""
        layout, source = self._layout, self._source
        works: dict[str, _Work] = {}
        guesses: list[CellSpan] = []
        times: Counter[str] = Counter()
        for _, cells in rows:
            spans = self._counted(_spans_of_row(layout, cells, text))
            guesses += self._counted(
                [one for at in layout.suggestion_cells for one in spans_in(cell_at(cells, at), text)]
            )
            status, name = layout.cell(cells, "status").strip().lower(), layout.cell(cells, "annotator").strip()
            # untranslated: a name that is stored
            name = f"annotator {number}" if (number := whole_number(name)) is not None else name
            if status == "suggested":
                guesses += spans
            elif status == "rejected":
                source.note(gettext_noop("rejected spans, left out"), len(spans))
            elif "start" in layout.places:
                if spans:
                    works.setdefault(name, _Work(name)).spans.extend(spans)
            elif spans or layout.cell(cells, "annotation_id").strip() or _says_none(layout, cells):
                times[name] += 1  # one person may annotate a task twice
                own_name = name if times[name] == 1 else f"{name or 'unnamed'} ({times[name]})"
                works[own_name] = _Work(own_name, spans)
        check_annotation_count(len(works))
        if len(works) > 1 and "" in works:
            works[""].annotator = "unnamed"
        if "start" in layout.places and len(works) == 1:
            return [_Work("", work.spans) for work in works.values()], guesses
        return list(works.values()), guesses

    def _counted(self, spans: list[CellSpan | None]) -> list[CellSpan]:
        self._source.note(gettext_noop("empty entries, and spans with no label"), spans.count(None))
        for key, count in Counter(key for span in spans if span for key in span.unused).items():
            self._source.leave_out(file_parts.KEY, key, count)
        return list(filter(None, spans))

    def _placed(self, text: str, spans: list[CellSpan]) -> tuple[list[dict[str, Any]], list[Mark]]:
        """As in a record's JSON, and the marks of those that have no place in the text."""
        marks = [span.mark for span in spans]
        places = self._placer.place(text, marks) if self._placer and marks else [mark[:2] for mark in marks]
        pairs = list(zip(spans, places, strict=True))
        found = [span.details | {"start": place[0], "end": place[1]} for span, place in pairs if place]
        return found, [span.mark for span, place in pairs if not place]

    def _meta(self, rows: list[Row], is_shared: bool) -> dict[str, str]:
        """From the document's first row. Of two columns with one name, the later stands."""
        layout = self._layout
        columns = {
            at: name for at, name in layout.meta.items() if not is_shared or at != layout.places.get("annotator")
        }
        meta = {name: cell.strip() for at, cell in enumerate(rows[0][1]) if (name := columns.get(at)) and cell.strip()}
        for _, cells in rows:
            for at, cell in enumerate(cells):
                if at in columns and cell.strip() not in ("", meta.get(columns[at])):
                    self._source.leave_out(file_parts.COLUMN, columns[at])
        return meta

    def _count_unused(self, rows: list[Row]) -> None:
        for _, cells in rows if self._layout.unused else ():
            for at, cell in enumerate(cells):
                if at in self._layout.unused and cell.strip():
                    self._source.leave_out(file_parts.COLUMN, self._layout.names[at] or str(at + 1))


def _says_none(layout: Layout, cells: Cells) -> bool:
    """A row of O tags, or a named person's empty list."""
    if "tags" in layout.places:
        return not is_blank(layout.cell(cells, "tags"))
    return bool(layout.cell(cells, "annotator").strip()) and "annotation_id" not in layout.places


def _number(cell: str) -> int:
    if (number := whole_number(cell)) is None:
        raise BynameError(gettext("an offset must be a whole number, not {value!r:.40}").format(value=cell.strip()))
    return number


def _offset_of(layout: Layout, cells: Cells) -> int:
    return _number(layout.cell(cells, "passage_start") or "0")


def _spans_of_row(layout: Layout, cells: Cells, text: str) -> list[CellSpan | None]:
    if "tags" in layout.places:
        tags = layout.cell(cells, "tags")
        return [] if is_blank(tags) else [*tagged_spans_in(tags, text, words_in(layout.cell(cells, "tokens")))]
    if "start" not in layout.places:
        return [span for at in layout.span_cells for span in spans_in(cell_at(cells, at), text)]
    start, end, label, quoted = (layout.cell(cells, what) for what in ("start", "end", "label", "mention"))
    if is_blank(start) and is_blank(end) and (is_blank(label) or label.strip() == "O"):
        return []
    if not label.strip():
        return [None]
    offset = _offset_of(layout, cells)
    is_retyped = any(map(str.isdigit, quoted)) and quoted not in text  # a spreadsheet makes 7 of 007, and a date of 1/2
    mark = Mark(_number(start) - offset, _number(end) - offset, None if is_retyped or not quoted.strip() else quoted)
    details: dict[str, Any] = {what: layout.cell(cells, what).strip() for what in ("label", *DETAILS)}
    if layout.attributes:
        details["attributes"] = {name: attribute_value(cell_at(cells, at)) for at, name in layout.attributes.items()}
    return [CellSpan(mark, details)]


def _marks_by_row(table: Table, layout: Layout, only_irregular: bool) -> Iterator[tuple[str, list[Mark]]]:
    for row in table.rows(counts=False):
        with suppress(BynameError):
            if isinstance(row, Problem) or not (text := layout.text_of(cells := row[1])):
                continue
            if not only_irregular or _COUNTED_DIFFERENTLY.search(text):
                guesses = [span for at in layout.suggestion_cells for span in spans_in(cell_at(cells, at), text)]
                if marks := [span.mark for span in _spans_of_row(layout, cells, text) + guesses if span]:
                    yield text, marks


def _placer(table: Table, layout: Layout) -> Placer:
    """Bytes and included ends are weighed only where code points fail, since Chinese would leave them all open."""
    start = list(islice(_marks_by_row(table, layout, only_irregular=False), _ROWS_JUDGED))
    misfits = [_misfits(text, mark) for text, marks in start for mark in marks]
    is_odd = 4 * sum(misfits) > len(misfits)
    is_released = all(find_column(layout.names, name) is not None for name in ("start", "end", "label"))
    ways = _WAYS + _RARE_WAYS if is_odd else _WAYS
    is_quoted = all(mark.quoted for _, marks in start for mark in marks)  # then each span shows its own way
    samples = start if is_odd or is_quoted else _marks_by_row(table, layout, only_irregular=True)
    return Placer(table.source, ways, samples, CODE_POINTS if is_released else None)


def _misfits(text: str, mark: Mark) -> bool:
    if mark.quoted:
        return text[mark.start : mark.end].strip() != mark.quoted.strip()
    return not 0 <= mark.start < mark.end <= len(text) or not on_token_borders(text, mark.start, mark.end)
