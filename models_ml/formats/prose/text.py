"""Plain text: a file, a line or a paragraph is a document."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.lines import count_ends
from models_ml.formats.prose.annotated import SAMPLE, signs_in
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.wording import gettext


def joined(source: Source, lines: Iterable[tuple[int, str]], most: int = MAX_DOCUMENT) -> str:
    """From numbered lines, or blocks of them."""
    parts, size = [], 0
    for number, line in lines:
        parts.append(line)
        if (size := size + len(line)) > most:
            number += count_ends(line[: most - size + len(line)])
            raise source.unreadable(
                number,
                gettext("more than {limit:,} characters in one piece; split it, or read it by line").format(limit=most),
            )
    return "".join(parts)


def read_whole(source: Source) -> Iterator[Record | Problem]:
    text = joined(source, source.blocks())
    yield from signs_in(source, text)
    yield Record(text, line=1)


def _sample(source: Source) -> str:
    text = ""
    for _, block in source.blocks():
        if len(text := text + block[:SAMPLE]) >= SAMPLE:
            break
    return text


def read_lines(source: Source) -> Iterator[Record | Problem]:
    yield from signs_in(source, _sample(source))
    for number, line in source.lines_and_gaps():
        if line.strip():
            yield Record(line.rstrip("\r\n"), line=number)


def read_paragraphs(source: Source) -> Iterator[Record | Problem]:
    yield from signs_in(source, _sample(source))
    for filled, run in groupby(source.lines_and_gaps(), lambda numbered: bool(numbered[1].strip())):
        if filled:
            number, first = next(run)
            yield Record((first + joined(source, run)).rstrip("\r\n"), line=number)  # noqa: B031
