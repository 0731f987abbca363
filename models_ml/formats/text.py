"""Plain text: a file, a line or a paragraph is a document."""

from collections.abc import Iterator
from itertools import groupby

from models_ml.formats.source import Source
from models_ml.records import Record


def read_whole(source: Source) -> Iterator[Record]:
    yield Record("".join(line for _, line in source.lines()), line=1)


def read_lines(source: Source) -> Iterator[Record]:
    for number, line in source.lines():
        if line.strip():
            yield Record(line.rstrip("\r\n"), line=number)


def read_paragraphs(source: Source) -> Iterator[Record]:
    for block in blocks(source):
        yield Record("".join(line for _, line in block).rstrip("\r\n"), line=block[0][0])


def blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    """Runs of numbered lines between blank ones."""
    for filled, run in groupby(source.lines(), lambda numbered: bool(numbered[1].strip())):
        if filled:
            yield list(run)
