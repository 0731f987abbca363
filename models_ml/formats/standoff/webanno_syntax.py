"""The lines of WebAnno TSV 3, as layers, text, and rows that have their place in the text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from models_ml.errors import BynameError
from models_ml.formats.limits import MAX_CELLS
from models_ml.formats.standoff.stretches import Joiner, utf16_length
from models_ml.records import Range
from models_ml.wording import gettext

FORMAT = re.compile(r'[\s"\ufeff]*+#FORMAT=WebAnno TSV (\d{1,3})(?:\.(\d{1,3}))?', re.IGNORECASE)
TITLE_LINES = 4  # that someone may have put above it
SPANS, RELATIONS = "SP", "RL"
_LAYER = re.compile(r"#T_(SP|RL|CH)=(.+)")
_ID = re.compile(r"\d{1,9}-\d{1,9}(?:\.\d{1,9})?")
_OFFSETS = re.compile(r"(\d{1,12})-(\d{1,12})")
_STACKED = re.compile(r"((?:\\.|[^\\|])++)", re.DOTALL)
_NUMBERED = re.compile(r"\[(\d{1,9}(?:_\d{1,9})?)\]$")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_SPACES = re.compile(r"\s*+")

_CONTROLS = {"\t": "t", "\n": "n", "\f": "f", "\r": "r", "\b": "b"}
_LETTERS = {letter: control for control, letter in _CONTROLS.items()}
_RESERVED_IN_TEXT = re.compile(r"[\\\x00-\x0a\x0c-\x1f]")
_RESERVED_IN_VALUE = re.compile(r"[\\\[\]|_;*\t\n]|-(?=>)")
_ESCAPED_IN_TEXT = re.compile(r"\\([\\tnfrb\x00-\x1f])")
_ESCAPED_IN_VALUE = re.compile(r"\\([\\\[\]|_;*tn]|-(?=>))")
_ESCAPED_IN_JAVA = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")  # the text of versions before 3.2


def escaped_text(text: str) -> str:
    return _RESERVED_IN_TEXT.sub(_escaped, text)


def escaped_value(value: str) -> str:
    return _RESERVED_IN_VALUE.sub(_escaped, value.replace("\r", " "))


def _escaped(match: re.Match[str]) -> str:
    return "\\" + _CONTROLS.get(match[0], match[0])


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _LETTERS.get(match[1], match[1])


def stacked(cell: str) -> list[tuple[str, str]]:
    """Each annotation's value in the cell, which is empty for `*`, and what stands in brackets after it."""
    entries = []
    for entry in [] if cell == "_" else _STACKED.findall(cell):
        number = _NUMBERED.search(entry)
        value = entry[: number.start()] if number else entry
        plain = "" if value in ("*", "_") else _ESCAPED_IN_VALUE.sub(_unescaped, value).strip()
        entries.append((plain, number[1] if number else ""))
    return entries


class LineFault(BynameError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Schema(NamedTuple):
    """A layer as the header declares it. One with no features still has a column."""

    kind: str
    name: str
    features: list[str]
    column: int

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def cells(self, row: "Row") -> list[str]:
        return row.cells[self.column : self.column + len(self.features)]


@dataclass(slots=True)
class Row:
    """A token, or a part of one."""

    id: str
    is_part: bool
    claim: Range  # as the file counts
    text: str
    cells: list[str]
    line: int
    token: int = 0  # its number in the document
    sentence: Range = (0, 0)
    place: Range | None = None  # in the document's text, if it is there


@dataclass
class Table:
    layers: list[Schema] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    text: str = ""
    sentence_ids: int = 0
    comments: int = 0
    extra_cells: int = 0


def parse(lines: Iterable[tuple[int, str]]) -> Table:
    """From one document's lines. A fault in any of them raises `LineFault`."""
    table, joiner = Table(), Joiner()
    token_count, claimed_end = 0, 0
    for text, rows in _sentences(lines, table):
        if rows[0].is_part:
            raise LineFault(rows[0].line, gettext("a sentence starts with a token, not with a part of one"))
        lead = len(text) - len(text.lstrip())
        gap = rows[0].claim[0] - lead - claimed_end
        if gap < 0:  # some tools count from 0 in each sentence
            gap = 1 if table.rows else 0
        # The format does not keep what stood between two sentences, only its length.
        start = joiner.add(gap, text, " " if gap == 1 else "\n")
        token_count, claimed_end = _place(text, start, rows, token_count)
        table.rows += rows
    table.text = joiner.text
    last = next((row for row in reversed(table.rows) if not row.is_part), None)
    if last and last.place and table.text[last.place[1] :].strip():
        raise LineFault(last.line, gettext("the last sentence has more text than tokens; the file may be cut short"))
    return table


def _sentences(lines: Iterable[tuple[int, str]], table: Table) -> Iterator[tuple[str, list[Row]]]:
    """Puts the header into the table on the way."""
    texts: list[str] = []
    rows: list[Row] = []
    escapes, width, number = None, 0, 1
    for number, given in lines:
        line = given.rstrip("\r\n").rstrip("\t")
        if not line.replace('""', "").strip():
            continue
        if line.startswith('"#'):
            line = _unquoted(line.partition("\t")[0])
        if escapes is None and not FORMAT.match(line) and table.comments < TITLE_LINES:
            table.comments += 1
        elif escapes is None:
            if not (version := FORMAT.match(line)) or version[1] != "3":
                raise LineFault(number, gettext("expected #FORMAT=WebAnno TSV 3, found {line!r:.60}").format(line=line))
            escapes = _ESCAPED_IN_TEXT if int(version[2] or 0) >= 2 else _ESCAPED_IN_JAVA
        elif line.startswith("#Text="):
            if rows:
                yield "\n".join(texts), rows
                texts, rows = [], []
            text = escapes.sub(_unescaped, line.removeprefix("#Text="))
            texts.append(text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass"))
        elif not texts and (layer := _LAYER.fullmatch(line.strip())):
            name, *features = map(str.strip, layer[2].split("|"))
            table.layers.append(Schema(layer[1], name, [*filter(None, features)] or [""], width))
            if (width := width + len(table.layers[-1].features)) > MAX_CELLS:
                raise LineFault(number, gettext("a row may have at most {limit:,} cells").format(limit=MAX_CELLS))
        elif line.startswith("#Sentence.id="):
            table.sentence_ids += 1
        elif line.startswith("#"):
            table.comments += 1
        elif not texts:
            raise LineFault(number, gettext("expected #Text= before the tokens, found {line!r:.60}").format(line=line))
        else:
            rows.append(row := _row(given.rstrip("\r\n"), number, width))
            table.extra_cells += sum(cell not in ("", "_") for cell in row.cells[width:])
    if rows:
        yield "\n".join(texts), rows
    elif texts:
        raise LineFault(number, gettext("the last sentence has no tokens; the file may be cut short"))
    elif escapes is None and table.comments:
        raise LineFault(1, gettext("expected #FORMAT=WebAnno TSV 3"))


def _row(line: str, number: int, width: int) -> Row:
    given = line.split("\t")
    is_all_quoted = line.startswith('"')
    cells = [_unquoted(cell) if is_all_quoted or '""' in cell else cell for cell in map(str.strip, given)]
    if len(cells) < 3 or not _ID.fullmatch(cells[0]) or not (offsets := _OFFSETS.fullmatch(cells[1])):
        cause = gettext("expected a token's number, offsets and text between tabs, found {line!r:.60}").format(
            line=line
        )
        if len(cells) > 2 and cells[2]:
            cause = gettext("{cause}; a spreadsheet may have turned the numbers into dates").format(cause=cause)
        raise LineFault(number, cause)
    if len(cells) < width + 3:
        raise LineFault(
            number,
            gettext("the header declares {declared} columns, and this row has {count}").format(
                declared=width + 3, count=len(cells)
            ),
        )
    return Row(cells[0], "." in cells[0], (int(offsets[1]), int(offsets[2])), given[2], cells[3:], number)


def _unquoted(cell: str) -> str:
    """A spreadsheet puts some cells in quotation marks, or all of them."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _place(text: str, start: int, rows: list[Row], token_count: int) -> tuple[int, int]:
    """Each row quotes its text, so only the distances between rows are needed, and those are alike in any unit.

    Gives the number of tokens so far, and where the sentence ends as the file counts.
    """
    sentence = start, start + len(text)
    cursor, claimed_end = 0, rows[0].claim[0]
    token, inner_offsets = rows[0], list[int]()
    for row in rows:
        if row.is_part:
            inner_offsets = inner_offsets or _inner_offsets(token)
            distance = row.claim[0] - token.claim[0]
            if token.place and 0 <= distance < len(inner_offsets):
                row.place = _found(text, row, [token.place[0] - start + inner_offsets[distance]], start)
        else:
            expected = cursor + max(0, row.claim[0] - claimed_end)
            after_spaces = gap.end() if (gap := _SPACES.match(text, cursor, cursor + 1000)) else cursor
            row.place = _found(text, row, [expected, after_spaces], start)
            row.text = text[row.place[0] - start : row.place[1] - start] if row.place else row.text
            cursor = row.place[1] - start if row.place else min(len(text), expected + _length(row))
            token, inner_offsets, claimed_end, token_count = row, [], row.claim[1], token_count + 1
        row.token, row.sentence = token_count, sentence
    return token_count, claimed_end + utf16_length(text[cursor:])


def _length(token: Row) -> int:
    return max(0, token.claim[1] - token.claim[0])


def counts_code_points(token: Row) -> bool:
    """The format counts UTF-16 units, but scripts that write it often do not."""
    return _length(token) == len(token.text) != utf16_length(token.text)


def _inner_offsets(token: Row) -> list[int]:
    """For each of the token's units, the character that it belongs to."""
    is_plain = counts_code_points(token)
    widths = (1 if is_plain else utf16_length(character) for character in token.text)
    return [*(index for index, width in enumerate(widths) for _ in range(width)), len(token.text)]


def _found(text: str, row: Row, starts: list[int], shift: int) -> Range | None:
    for spelling in _spellings(row.text):
        for start in starts:
            if text.startswith(spelling, start) and (spelling or not _length(row)):
                return shift + start, shift + start + len(spelling)
    return None


def _spellings(quoted: str) -> Iterator[str]:
    """Early versions escape a token as they do a value."""
    yield quoted
    yield _ESCAPED_IN_VALUE.sub(_unescaped, quoted)
    yield _unquoted(quoted.strip())
