"""Lines of text as rows of cells. The csv module reads them; this keeps a stray quotation mark to its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from models_ml.formats.limits import MAX_CELLS, MAX_DOCUMENT
from models_ml.formats.source import Source
from models_ml.wording import gettext, gettext_noop

Row = tuple[int, list[str]]  # with the line that it starts on
Line = tuple[int, str]
ANY_PADDING = MAX_DOCUMENT
_LONGEST_ROW = 3 * MAX_DOCUMENT  # characters, over several lines
_ROWS_JUDGED = 200  # from the first quotation mark on, to tell whether a TSV quotes its cells
_NUMBERED = re.compile(r"([^\s\d\"]{0,40})(\d{1,18})")
_STRAY = gettext_noop(
    "a quotation mark is not closed at the end of its cell; quote the whole cell, and double the marks inside it"
)
csv.field_size_limit(MAX_DOCUMENT + 1)


class BadRow(NamedTuple):
    line: int
    cause: str
    text: str


class Gap(NamedTuple):
    """Empty rows."""

    line: int
    text: str


class Splitter:
    """One pass over a file. Up to `padding` spaces at the start of a cell that is not quoted are no part of it."""

    def __init__(self, source: Source, separator: str, padding: int = 0) -> None:
        self._source, self._separator, self._padding = source, separator, padding
        self._lines, self._put_back = source.lines_and_gaps(separator), deque[Line]()
        mark = re.escape(separator)
        self._empty = re.compile(rf"[\s{mark}]*+")
        self._quoted_cell = re.compile(rf'(?<![^{mark}])"((?:[^"]++|"")*+)"(?=[{mark}\r\n]|\Z)')
        self._any_cell = re.compile(rf'(?:^|{mark})(?: *+"((?:[^"]++|"")*+)" *(?={mark}|\Z)|([^{mark}]*+))')
        self._quotes: bool | None = None if separator == "\t" else True
        self._before: list[str] = []  # the last good row
        self._rows = 0
        self._allowance = 2 * _LONGEST_ROW  # characters that may be read again, so that reading stays linear

    def __iter__(self) -> Iterator[Row | BadRow | Gap]:
        while first := self._next():
            number, line = first
            if self._empty.fullmatch(line):
                yield Gap(number, line)
                continue
            if '"' in line and self._quotes is None:
                self._quotes = self._shows_quoting(first)
            cells, taken = self._quoted_row(first) if self._quotes and '"' in line else (self._plain(line), [first])
            if cells is None:
                yield BadRow(number, gettext(_STRAY), _text_of(taken))
            elif len(cells) > MAX_CELLS:
                yield BadRow(number, gettext("a row may have at most {limit:,} cells").format(limit=MAX_CELLS), "")
            else:
                self._before = cells
                self._rows += 1
                yield number, cells

    def _next(self) -> Line | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _rewind(self, lines: Sequence[Line]) -> None:
        self._put_back.extendleft(reversed(lines))

    def _plain(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self._separator, MAX_CELLS)
        return list(map(self._unpadded, cells)) if self._padding else cells

    def _unpadded(self, cell: str) -> str:
        return cell[min(len(cell) - len(cell.lstrip(" ")), self._padding) :]

    def _quoted_row(self, first: Line) -> tuple[list[str] | None, list[Line]]:
        """Its cells, unless it is broken, and its lines."""
        cells, taken = self._by_the_rules(first, self._padding > 0)
        spaced = (cell for cell in cells or () if cell.startswith(" ") and cell.lstrip(" ").startswith('"'))
        if (cell := next(spaced, None)) and self._separator + cell in first[1]:  # as in: 1, "Lima, Peru"
            self._rewind(taken[1:])
            cells, taken = self._by_the_rules(first, True)
        if cells is not None and not self._swallows_rows(cells, taken):
            return cells, taken
        self._rewind(taken[1:])
        self._check_effort(taken)
        if self._separator == "\t" and cells is not None:
            return self._plain(first[1]), [first]
        if (cells := self._leniently(first[1])) is not None:
            return cells, [first]
        return None, [first, *self._rest_of_row(first[1])]

    def _by_the_rules(self, first: Line, padded: bool) -> tuple[list[str] | None, list[Line]]:
        taken = [first]

        def lines() -> Iterator[str]:
            yield first[1]
            size = len(first[1])
            while size < _LONGEST_ROW and (line := self._next()):
                taken.append(line)
                size += len(line[1])
                yield line[1]

        try:
            return next(csv.reader(lines(), delimiter=self._separator, skipinitialspace=padded, strict=True)), taken
        except csv.Error:
            return None, taken

    def _swallows_rows(self, cells: list[str], taken: list[Line]) -> bool:
        """Two stray marks make a well-formed cell of all that lies between them."""
        if len(taken) == 1 and len(cells) == len(self._before):
            return False
        lines = [line for _, line in taken if not self._empty.fullmatch(line)]
        are_alike = all(map(self._is_as_wide, lines)) and self._numbers_in(lines[0]) == self._numbers_in(lines[-1])
        if are_alike and (self._separator == "\t" or (len(lines) > 1 and len(cells) != len(self._before))):
            return True
        if are_alike and len(lines) > 2 and all(f"{self._separator} " not in line for line in lines[1:-1]):
            return True  # a text's own commas have a space after them
        if len(lines) == 1:
            return False
        if following := self._next():
            self._rewind([following])
            lines += [] if self._empty.fullmatch(following[1]) else [following[1]]
        keys = [self._key(line) for line in lines]
        return all(one and other and one[0] == other[0] and one < other for one, other in pairwise(keys))

    def _is_as_wide(self, line: str) -> bool:
        return line.count(self._separator) + 1 == len(self._before) > 1

    def _numbers_in(self, line: str) -> list[bool]:
        return [cell.isdigit() for cell in self._plain(line)]

    def _key(self, line: str) -> tuple[str, int] | None:
        """Of a line whose first cell is a number such as 12 or doc-12."""
        match = _NUMBERED.match(line)
        return (match[1], int(match[2])) if match and line.startswith(self._separator, match.end()) else None

    def _check_effort(self, taken: list[Line]) -> None:
        size = sum(len(line) for _, line in taken)
        if size > MAX_DOCUMENT and 2 * sum(self._is_as_wide(line) for _, line in taken) <= len(taken):
            raise self._source.unreadable(
                taken[0][0], gettext("a cell may have at most {limit:,} characters").format(limit=MAX_DOCUMENT)
            )
        self._allowance += 10 * len(taken[0][1]) - size - 30 * (len(taken) - 2)  # a short line costs a step too
        if self._allowance < 0 and len(taken) > 2:
            raise self._source.unreadable(
                taken[0][0], gettext("in too many rows, {cause}").format(cause=gettext(_STRAY))
            )

    def _leniently(self, line: str) -> list[str] | None:
        """One line, in which marks that do not enclose a cell are text. Only a tab leaves no doubt where that ends."""
        cells = []
        for match in self._any_cell.finditer(" " * line.startswith(self._separator) + line.rstrip("\r\n")):
            quoted, bare = match.groups()
            is_unclosed = bare and bare.lstrip(" ").startswith('"') and (bare.count('"') % 2 or bare.endswith('"'))
            if is_unclosed and self._separator != "\t":
                return None
            cells.append(quoted.replace('""', '"') if bare is None else self._unpadded(bare))
            if len(cells) > MAX_CELLS:
                break
        return ["", *cells[1:]] if line.startswith(self._separator) else cells

    def _rest_of_row(self, opening: str) -> Iterator[Line]:
        """The further lines of a broken row's text, which must not become rows."""
        is_numbered = self._key(opening) and self._before and _NUMBERED.fullmatch(self._before[0])
        size = 0
        while line := self._next():
            first_cell, separator, _ = line[1].partition(self._separator)
            starts_row = separator and not (is_numbered and (" " in first_cell.strip() or first_cell.isalpha()))
            if starts_row or len(self._before) < 2 or (size := size + len(line[1])) > MAX_DOCUMENT:
                self._rewind([line])
                return
            yield line

    def _shows_quoting(self, first: Line) -> bool:
        """Spreadsheets quote a TSV's cells where they must. Most programs never do, and then every mark is text."""
        seen: list[Line] = []
        before, line = self._before, first
        rows, size, enclosing, needed, bare = self._rows, 0, 0, 0, 0
        has_commas = is_first_quoted = False
        for _ in range(_ROWS_JUDGED):
            cells, taken = self._quoted_row(line) if '"' in line[1] else (self._plain(line[1]), [line])
            text, values = _text_of(taken), set(cells or ())
            quoted = [cell for cell in self._quoted_cell.findall(text) if cell.replace('""', '"') in values]
            is_first_quoted |= bool(quoted) and not rows
            enclosing += bool(quoted)
            needed += any(mark in cell for cell in quoted for mark in '"\t\r\n')
            has_commas |= any(mark in cell for cell in quoted for mark in ",;")
            bare += '"' in self._quoted_cell.sub("", text)
            if not self._empty.fullmatch(text):
                self._before, rows = cells or [], rows + 1
            seen += taken
            if (size := size + len(text)) > MAX_DOCUMENT or not (following := self._next()):
                break
            line = following
        else:
            seen.append(line)
        self._rewind(seen[1:])
        self._before = before
        if bare > needed:
            return 2 * enclosing > rows
        return is_first_quoted or needed > 0 or has_commas or 2 * enclosing >= rows


def _text_of(lines: Sequence[Line]) -> str:
    return "".join(line for _, line in lines)
