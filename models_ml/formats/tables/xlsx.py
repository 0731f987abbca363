"""A workbook written as it is sent. openpyxl keeps its sheets in temporary files, which a full disk forbids."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, count
from string import ascii_uppercase
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape

from models_ml.wording import gettext_noop

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's own; a cell is measured in UTF-16 units
_SHEET_BYTES = 1 << 30  # from 2 GB a sheet would need Zip64, which Excel does not always read
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A
_COLUMNS = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml"


class _Outbox(io.RawIOBase):
    """It cannot seek, so zipfile puts each entry's size after its content."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> list[bytes]:
        parts, self._parts = self._parts, []
        return list(filter(None, parts))


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


# untranslated: part of the file
def xlsx_bytes(
    header: Sequence[str], rows: Iterable[Sequence[object]], lost: Counter[str], title: str = "Spans"
) -> Iterator[bytes]:
    return workbook_bytes([Sheet(title, header, rows)], lost)


def workbook_bytes(sheets: Iterable[Sheet], lost: Counter[str]) -> Iterator[bytes]:
    """Of at most 702 columns. Rows that one sheet cannot hold go on in another."""
    outbox, titles = _Outbox(), list[str]()
    with zipfile.ZipFile(outbox, "w") as archive:
        for title, header, rows in sheets:
            rest, left_over = iter(rows), list[Sequence[object]]()
            for part in count(1):
                titles.append(f"{title} {part}")
                with archive.open(_entry(f"xl/worksheets/sheet{len(titles)}.xml"), "w") as file:
                    left_over = yield from _fill(file, chain([header], left_over, rest), outbox, lost)
                if not left_over:
                    break
        for name, content in _parts_around(titles).items():
            archive.writestr(_entry(name), _XML + content)
    yield from outbox.take()


def _fill(
    file: IO[bytes], rows: Iterable[Sequence[object]], outbox: _Outbox, lost: Counter[str]
) -> Generator[bytes, None, list[Sequence[object]]]:
    """Returns the first row that did not fit, if any."""
    size, left_over = file.write(f'{_XML}<worksheet xmlns="{_MAIN}"><sheetData>'.encode()), []
    for number, cells in enumerate(rows, 1):
        if number > MAX_ROWS or size > _SHEET_BYTES:
            left_over.append(cells)
            break
        size += file.write(_row(number, cells, lost).encode())
        yield from outbox.take()
    file.write(b"</sheetData></worksheet>")
    return left_over


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _row(number: int, cells: Sequence[object], lost: Counter[str]) -> str:
    """Text is always a string, so a spreadsheet runs none of it as a formula."""
    parts = []
    for column, value in zip(_COLUMNS, cells, strict=False):
        if isinstance(value, str):
            kept = _NOT_IN_XML.sub(" ", value).encode("utf-16-le")[: 2 * MAX_CELL].decode("utf-16-le", "ignore")
            lost[gettext_noop("control characters, or the end of a very long cell")] += kept != value
            text = escape(_LIKE_AN_ESCAPE.sub("_x005F_", kept)).replace("\r", "&#13;")
            parts.append(f'<c r="{column}{number}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>')
        elif isinstance(value, bool):
            parts.append(f'<c r="{column}{number}" t="b"><v>{value:d}</v></c>')
        elif value is not None:
            parts.append(f'<c r="{column}{number}"><v>{value}</v></c>')
    return f'<row r="{number}">{"".join(parts)}</row>'


def _parts_around(titles: list[str]) -> dict[str, str]:
    """The files that make a workbook of the sheets."""
    numbers = range(1, len(titles) + 1)
    names = "".join(f'<sheet name="{titles[n - 1]}" sheetId="{n}" r:id="rId{n}"/>' for n in numbers)
    types = "".join(
        f'<Override PartName="/xl/worksheets/sheet{n}.xml" ContentType="{_MEDIA}.worksheet+xml"/>' for n in numbers
    )
    return {
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _links("worksheet", [f"worksheets/sheet{n}.xml" for n in numbers]),
        "_rels/.rels": _links("officeDocument", ["xl/workbook.xml"]),
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_MEDIA}.sheet.main+xml"/>{types}</Types>'
        ),
    }


def _links(kind: str, targets: Sequence[str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_LINKS}/{kind}" Target="{target}"/>' for n, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
