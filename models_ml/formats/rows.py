"""The rows of a CSV, TSV or xlsx file, and rows written so that a spreadsheet runs none of them."""

import csv
import io
import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.source import Source

Row = tuple[int, list[str]]  # with the line that it starts on
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XLSX_ROWS, _XLSX_CELL = 1_048_576, 32_767
csv.field_size_limit(MAX_DOCUMENT + 1)


def separator_of(lines: Sequence[str]) -> str | None:
    """The one that cuts most rows into one number of cells. In a plain list, a comma is part of the text."""
    lines = [line for line in lines if not line.lower().startswith("sep=")]
    shares = {}
    for mark in "\t;,|":
        try:
            widths = [len(cells) for cells in csv.reader(lines, delimiter=mark, skipinitialspace=True)]
        except csv.Error:
            continue
        several = Counter(width for width in widths if width > 1)
        if 2 * several.total() > len(widths):
            shares[mark] = (several.total() + max(several.values())) / len(widths)
    return max(shares, key=shares.__getitem__, default=None)


def read_rows(source: Source) -> Iterator[Row]:
    """Without empty rows."""
    rows = _sheet_rows(source) if source.start.startswith(b"PK") else _text_rows(source)
    return (row for row in rows if any(map(str.strip, row[1])))


def _text_rows(source: Source) -> Iterator[Row]:
    lines = (line for _, line in source.lines())
    # A quotation mark that is never closed would swallow the rest of the file, so it is an error.
    reader = csv.reader(lines, delimiter=separator_of(source.head) or "\t", skipinitialspace=True, strict=True)
    done = 0
    try:
        for cells in reader:
            if done or not "".join(cells[:1]).lower().startswith("sep="):
                yield done + 1, [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            done = reader.line_num
    except csv.Error as error:
        cause = f"this is not a table ({error}); a cell with a quotation mark must be quoted, and the mark doubled"
        raise source.unreadable(done + 1, cause) from None


def _sheet_rows(source: Source) -> Iterator[Row]:
    import openpyxl

    with source.plain() as stream:
        try:
            sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
            for index, sheet in enumerate(sheets):
                sheet.reset_dimensions()  # some programs write wrong ones
                filled = False
                for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                    filled |= any(cell is not None for cell in cells)
                    yield number, ["" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in cells]
                if filled:
                    source.note("further sheets, not read", len(sheets) - index - 1)
                    return
        except (KeyError, ValueError, TypeError, SyntaxError, OSError, zipfile.BadZipFile) as error:
            raise source.unreadable(None, f"the spreadsheet cannot be opened: {error!s:.100}") from None


def csv_lines(rows: Iterable[Sequence[object]], separator: str = ",") -> Iterator[str]:
    """A cell that a spreadsheet would run as a formula gets an apostrophe, which `read_rows` takes off."""
    yield "\ufeff"  # or Excel takes the file for Windows-1252
    for row in rows:
        line = io.StringIO()
        cells = (f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
        csv.writer(line, delimiter=separator).writerow(cells)
        yield line.getvalue()


def xlsx_bytes(header: Sequence[str], rows: Iterable[Sequence[object]], lost: Counter[str]) -> Iterator[bytes]:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell_of(value: object) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, kept := _NOT_IN_XML.sub(" ", value)[:_XLSX_CELL])
        cell.data_type = "s"
        lost["control characters, or the end of a very long cell"] += kept != value
        return cell

    book = openpyxl.Workbook(write_only=True)
    for number, row in enumerate(chain(rows, [()])):
        if not number % (_XLSX_ROWS - 1):
            sheet = book.create_sheet(f"Spans {len(book.worksheets) + 1}")
            sheet.append(list(header))
        sheet.append(list(map(cell_of, row)))
    with tempfile.TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")
