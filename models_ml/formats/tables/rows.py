"""A table's separator, header and rows, in CSV, TSV or xlsx; and rows written so that a spreadsheet runs none."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.lines import count_lines
from models_ml.formats.source import Source
from models_ml.formats.tables.cells import ANY_PADDING, BadRow, Gap, Splitter
from models_ml.formats.tables.cells import Row as Row
from models_ml.formats.tables.sheets import sheet_rows
from models_ml.wording import gettext, gettext_noop

# Their names are values of the option, and of a report's `used`.
SEPARATORS = {
    gettext_noop("tab"): "\t",
    gettext_noop("semicolon"): ";",
    gettext_noop("comma"): ",",
    gettext_noop("bar"): "|",
}
_SPELLINGS = SEPARATORS | {"\\t": "\t", "pipe": "|", gettext_noop("space"): " "}
_DECLARATION = re.compile(r'(?i)"?sep=([^"\r\n])"?[\t,;|]*\s*')  # Excel's, on the first line
_HEADER_WITHIN = 10  # rows
_SAMPLED = 200  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    source: Source
    separator: str  # empty in a workbook
    header: Row | None
    sample: list[list[str]]  # the first rows below the header
    titles: int = 0  # rows above the header
    padding: int = 0  # at most so many spaces after a separator are not text, since the header has them too

    @property
    def names(self) -> list[str]:
        return [cell.strip() for cell in self.header[1]] if self.header else []

    @property
    def is_sampled_whole(self) -> bool:
        return self.titles + len(self.sample) + 1 < _SAMPLED

    def with_padding(self, padding: int) -> "Table":
        header, *rows = _start(self.source, self.separator, padding)[self.titles :] or [(0, [])]
        return replace(self, header=header, sample=[cells for _, cells in rows], padding=padding)

    def rows(self, counts: bool = True) -> Iterator[Row | Problem]:
        """Those below the header that are not empty. With `counts`, all others go into the source's account."""
        source = self.source
        header_line, header = self.header or (0, None)
        note = source.note if counts else lambda *_: None
        if counts and self.separator:
            source.use(gettext_noop("separator"), _name_of(self.separator))
        note(gettext_noop("rows above the header, not used"), self.titles)
        for row in _all_rows(source, self.separator, self.padding, counts):
            if row[0] <= header_line:
                continue
            if isinstance(row, Gap):
                note(gettext_noop("empty rows"), count_lines(row.text))
            elif isinstance(row, BadRow):
                yield source.problem(row.line, row.cause, record=row.text.rstrip("\r\n"))
            elif row[1] == header and len(header) > 1:
                note(gettext_noop("rows that repeat the header"), 1)
            else:
                yield row


def open_table(source: Source, is_header: Callable[[list[str]], bool]) -> Table:
    """`is_header` is asked about each of the first rows. The separator under which it finds one is taken."""
    likely, possible = _separators(source)
    starts: dict[str, list[Row]] = {}
    for separator in [*likely, *possible]:
        start = starts[separator] = _start(source, separator)
        for index, (_, cells) in enumerate(start[: _HEADER_WITHIN if separator in likely else 1]):
            if _filled(cells) > 1 and is_header(cells):
                return _below(source, separator, start, index)
    start = starts[likely[0]]
    # A title fills one cell, so a header that does is believed only above a single column.
    if all(_filled(cells) == 1 for _, cells in start[:_HEADER_WITHIN]):
        for index, (_, cells) in enumerate(start[:_HEADER_WITHIN]):
            if is_header(cells):
                return _below(source, likely[0], start, index)
    elif len(start[0][1]) > 1 and _filled(start[0][1]) == 1 and not start[0][1][0] and is_header(start[0][1]):
        return _below(source, likely[0], start, 0)  # pandas leaves the column of its index unnamed
    return Table(source, likely[0], None, [cells for _, cells in start])


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def find_column(header: Sequence[str], *names: str) -> int | None:
    """The place of the first of `names` that the header has, whatever its case, spaces and punctuation."""
    headings = list(map(plain_heading, header))
    return next((headings.index(name) for name in map(plain_heading, names) if name in headings), None)


def cell_at(cells: Sequence[str], at: int | None) -> str:
    return cells[at] if at is not None and at < len(cells) else ""


def separator_of(lines: Sequence[str]) -> str | None:
    """The one that cuts most rows into one number of cells. In a plain list, a comma is part of the text."""
    return next(iter(_ranked(lines)), None)


def read_rows(source: Source) -> Iterator[Row]:
    """All that are not empty, for a caller that has no use for a header. The first bad one raises."""
    for row in open_table(source, lambda _: False).rows():
        if isinstance(row, Problem):
            raise source.unreadable(row.line, row.cause)
        yield row


def _separators(source: Source) -> tuple[list[str], list[str]]:
    """Those that cut most rows, best first, and those that only the first row may speak for."""
    if source.start.startswith(b"PK\x03\x04"):
        return [""], []
    if given := source.options.separator:
        separator = _SPELLINGS.get(given.lower(), given)
        if len(separator) > 1 or separator in '"\r\n':
            cause = gettext("unknown separator {given!r:.40}; give one character, or one of {names}").format(
                given=given, names=", ".join(SEPARATORS)
            )
            raise source.unreadable(None, cause)
        return [separator], []
    first = "".join(source.head[:1])
    if declared := _DECLARATION.fullmatch(first):
        return [declared[1]], []
    likely = _ranked(source.head) or ["\t"]
    return likely, [mark for mark in SEPARATORS.values() if mark in first and mark not in likely]


def _ranked(lines: Sequence[str]) -> list[str]:
    shares = {mark: _share(lines, mark) for mark in SEPARATORS.values()}
    if not any(shares.values()) and sum(line.count('"') for line in lines) % 2:  # a stray one hides the later rows
        shares = {mark: _share([line.replace('"', "") for line in lines], mark) for mark in shares}
    if shares["\t"] and all("\t" in line for line in lines):
        shares["\t"] = 2.0  # names hold commas and bars, but hardly ever a tab
    return sorted(filter(shares.__getitem__, shares), key=lambda mark: -shares[mark])


def _share(lines: Sequence[str], mark: str) -> float:
    """From 0, if it leaves half the rows whole, to 2, if it cuts them all alike."""
    try:
        starts = (line if len(line) <= MAX_DOCUMENT else line[:1000] for line in lines)
        widths = [len(cells) for cells in csv.reader(starts, delimiter=mark, skipinitialspace=True)]
    except csv.Error:
        return 0
    several = Counter(width for width in widths if width > 1)
    return (several.total() + max(several.values())) / len(widths) if 2 * several.total() > len(widths) else 0


def _name_of(separator: str) -> str:
    return next((name for name, mark in _SPELLINGS.items() if mark == separator), separator)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _start(source: Source, separator: str, padding: int = 0) -> list[Row]:
    rows = (row for row in _all_rows(source, separator, padding, False) if not isinstance(row, BadRow | Gap))
    return list(islice(rows, _SAMPLED))


def _below(source: Source, separator: str, start: list[Row], index: int) -> Table:
    table = Table(source, separator, start[index], [cells for _, cells in start[index + 1 :]], index)
    header = start[index][1]
    if not separator or len(header) < 2 or not all(cell.startswith(" ") for cell in header[1:] if cell):
        return table
    return table.with_padding(ANY_PADDING)


def _all_rows(source: Source, separator: str, padding: int, counts: bool) -> Iterator[Row | BadRow | Gap]:
    is_declared = bool(separator and _DECLARATION.fullmatch("".join(source.head[:1])))
    for row in Splitter(source, separator, padding) if separator else sheet_rows(source, counts):
        if isinstance(row, BadRow | Gap):
            yield row
        elif not (text := "".join(row[1])).strip():
            yield Gap(row[0], "\n")
        elif is_declared:
            is_declared = False
        elif separator and "'" in text:
            yield row[0], [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in row[1]]
        else:
            yield row


def csv_lines(rows: Iterable[Sequence[object]], separator: str = ",") -> Iterator[str]:
    """A cell that a spreadsheet would run as a formula gets an apostrophe, which reading takes off."""
    yield "\ufeff"  # or Excel takes the file for Windows-1252
    for row in rows:
        line = io.StringIO()
        cells = (f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)
        csv.writer(line, delimiter=separator).writerow(cells)
        yield line.getvalue()
