"""The rows of a workbook's main sheet, which is the first that is not empty, and of the sheets that add to it."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, dropwhile, islice
from typing import IO, Any, NamedTuple

from models_ml.formats.source import Source
from models_ml.formats.tables.cells import Row
from models_ml.formats.tables.xlsx import MAX_ROWS
from models_ml.parser_errors import parser_said
from models_ml.wording import gettext, gettext_noop

_HEADER_WITHIN = 10  # rows
_SIDE_TITLE = re.compile(r"(?i)\s*(relation|attribute)")
_SPAN_HEADINGS = {"start", "end", "label", "passagestart", "passage"}
_END_PARTS = ("", "start", "concept", "mention", "text")
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_DAMAGE = (LookupError, ValueError, TypeError, AttributeError, SyntaxError, OSError, EOFError, RuntimeError)


class SideSheet(NamedTuple):
    """A list of relations, or else of attributes."""

    title: str
    has_relations: bool
    header: list[str]
    rows: Iterator[Row]  # below the header


def sheet_rows(source: Source, counts: bool) -> Iterator[Row]:
    """Of the main sheet. With `counts`, the sheets after it go into the account."""
    with _workbook(source) as book:
        for index, sheet in enumerate(book.sheets):
            if index < len(book.sheets) - 1 and _SIDE_TITLE.match(sheet.title) and book.as_side(sheet):
                continue  # someone has moved it to the front
            if not index and book.has_a_cover():
                source.note(gettext_noop("cover sheets, not read"), counts)
                continue
            rows = dropwhile(lambda row: not any(row[1]), book.rows(sheet))
            if first := next(rows, None):
                later = book.sheets[index + 1 :] if counts else ()
                source.note(gettext_noop("further sheets, not read"), sum(not book.as_side(other) for other in later))
                yield from chain([first], rows)
                return


def side_sheets(source: Source) -> Iterator[SideSheet]:
    """They are known by their headings. Each must be read before the next is asked for."""
    with _workbook(source) as book:
        for index, sheet in enumerate(book.sheets if len(book.sheets) > 1 else ()):
            if (index or _SIDE_TITLE.match(sheet.title)) and (side := book.as_side(sheet)):
                yield side


class _Workbook:
    def __init__(self, source: Source, sheets: Any) -> None:
        self._source, self.sheets = source, sheets
        self._room = MAX_ROWS  # a row's number may be any, and openpyxl makes up all the empty ones before it

    def rows(self, sheet: Any) -> Iterator[Row]:
        with _reporting_damage(self._source):
            sheet.reset_dimensions()  # some programs write wrong ones
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                self._room -= 1
                if self._room < 0:
                    raise self._source.unreadable(
                        number, gettext("a spreadsheet may have at most {limit:,} rows").format(limit=MAX_ROWS)
                    )
                yield number, list(map(_text, cells))

    def _start(self, sheet: Any, count: int = _HEADER_WITHIN) -> list[Row]:
        """A look at it does not count towards the limit."""
        room, rows = self._room, list(islice(self.rows(sheet), count))
        self._room = room
        return rows

    def has_a_cover(self) -> bool:
        """A few lines in one column, before a sheet of spans as Byname writes it."""
        if len(self.sheets) < 2:
            return False
        first = self._start(self.sheets[0], _HEADER_WITHIN + 1)
        is_slight = len(first) <= _HEADER_WITHIN and all(sum(map(bool, cells)) < 2 for _, cells in first)
        return is_slight and any(_words(cells) >= _SPAN_HEADINGS for _, cells in self._start(self.sheets[1]))

    def as_side(self, sheet: Any) -> SideSheet | None:
        for number, cells in self._start(sheet):
            words = _words(cells)
            has_relations = all(words.intersection(side + part for part in _END_PARTS) for side in ("head", "tail"))
            if (has_relations or words >= {"attribute", "value"}) and words.isdisjoint(("passage", "text", "sentence")):
                return SideSheet(sheet.title, has_relations, cells, islice(self.rows(sheet), number, None))
        return None


def _words(cells: list[str]) -> set[str]:
    return {re.sub(r"[\W_]", "", cell.casefold()) for cell in cells}


@contextmanager
def _workbook(source: Source) -> Iterator[_Workbook]:
    with source.plain() as stream, _reporting_damage(source):
        yield _Workbook(source, _sheets(stream))


@contextmanager
def _reporting_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error) as error:
        raise source.unreadable(
            None, gettext("the spreadsheet cannot be opened: {error!s:.100}").format(error=parser_said(error))
        ) from None


def _sheets(stream: IO[bytes]) -> Any:
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """As they are stored. openpyxl undoes one escape, after which a typed _x000D_ looks like another."""
            if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
                with self.archive.open(part.PartName[1:]) as strings:
                    for _, node in iterparse(strings):
                        if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                            text = Text.from_tree(node)
                            self.shared_strings.append(text.content if text else "")
                            node.clear()

    reader = Reader(stream, read_only=True, data_only=True)
    reader.read()
    return reader.wb.worksheets


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return _ESCAPES.sub(_unescaped, cell)
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def _unescaped(match: re.Match[str]) -> str:
    """Excel writes a UTF-16 unit that XML would not keep, such as a carriage return, as _x000D_."""
    return bytes.fromhex(re.sub("[_x]", "", match[0])).decode("utf-16-be", "replace")
