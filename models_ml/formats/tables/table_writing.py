"""Records as a table with a row for each span. A workbook has their attributes and relations too."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from models_ml.formats.losses import count_lost
from models_ml.formats.tables.rows import csv_lines
from models_ml.formats.tables.side_writing import HELD, SideSheets
from models_ml.formats.tables.xlsx import Sheet, workbook_bytes
from models_ml.passages import by_passage, passages_of
from models_ml.records import Attributes, Record
from models_ml.report_keys import LOST_META_KEY
from models_ml.wording import gettext_noop

HEADER = (
    *("id", "start", "end", "mention", "label", "role", "concept", "full_name"),
    *("status", "confidence", "passage_start", "passage"),
)
_HOLDS = {"roles", "concepts", "suggestions"}
_MOST_LOSSES = 40  # lines in an export's report
# A workbook is sent as it is written, so its columns are chosen from its first rows.
_LOOK_AHEAD = 3_000_000  # characters in their passages
_MOST_COLUMNS = 100  # of attributes


class _SpanRow(NamedTuple):
    cells: Sequence[object]
    attributes: Attributes


def write_csv(records: Iterable[Record], lost: Counter[str], separator: str = ",") -> Iterator[str]:
    return csv_lines(chain([HEADER], (row.cells for row in _span_rows(records, lost, _HOLDS))), separator)


def write_xlsx(records: Iterable[Record], lost: Counter[str]) -> Iterator[bytes]:
    return workbook_bytes(_sheets(records, lost), lost)


def _sheets(records: Iterable[Record], lost: Counter[str]) -> Iterator[Sheet]:
    sides = SideSheets(lost)
    rows = _span_rows(records, lost, _HOLDS | HELD, sides)
    first_rows = _first(rows)
    names = sorted({name for row in first_rows for name, _ in row.attributes})[:_MOST_COLUMNS]

    def with_attributes(row: _SpanRow) -> Sequence[object]:
        if not row.attributes:
            return row.cells
        values = dict(row.attributes)
        lost[gettext_noop("choices called true or false, which would be read as flags")] += sum(
            isinstance(value, str) and value.strip().lower() in ("true", "false") for value in values.values()
        )
        cells = [*row.cells, *(values.pop(name, None) for name in names)]
        for name, value in values.items():
            sides.attributes.add([*row.cells[:5], name, value])
        return cells

    header = [*HEADER, *(f"attribute: {name}" for name in names)]  # untranslated: part of the file
    yield Sheet("Spans", header, map(with_attributes, chain(first_rows, rows)))  # untranslated: part of the file
    yield from sides.sheets()


def _first(rows: Iterator[_SpanRow]) -> list[_SpanRow]:
    taken, size = [], 0
    for row in rows:
        taken.append(row)
        if (size := size + len(str(row.cells[-1]))) >= _LOOK_AHEAD:
            break
    return taken


def _span_rows(
    records: Iterable[Record], lost: Counter[str], holds: Collection[str], sides: SideSheets | None = None
) -> Iterator[_SpanRow]:
    for number, record in enumerate(records, 1):
        count_lost(record, lost, holds)
        _count_meta_keys(record, lost)
        key = number if record.id is None else record.id
        passages = passages_of(record, keep_whole=[span.range for span in record.suggestions or []])
        if sides and record.relations is not None:
            passages = sides.take_relations(record, key, passages)
        marked = [(span, "accepted") for span in record.spans or []]
        marked += [(span, "suggested") for span in record.suggestions or []]
        lost[gettext_noop("ids of documents with no span")] += record.id is not None and not marked
        for (start, end), own in zip(passages, by_passage(passages, marked, lambda one: one[0].start), strict=True):
            lost[gettext_noop("passages with no span")] += not own
            passage = record.text[start:end]
            for span, status in own:
                what = record.text[span.start : span.end], span.label, span.role, span.concept, span.full_name
                yield _SpanRow((key, *span.range, *what, status, span.confidence, start, passage), span.attributes)


def _count_meta_keys(record: Record, lost: Counter[str]) -> None:
    """By name, since a key called `label` or `text` might be looked for in the column of that name."""
    for key in record.meta:
        what = LOST_META_KEY.format(key=key)
        lost[what if what in lost or len(lost) < _MOST_LOSSES else gettext_noop("values of other metadata keys")] += 1
