"""Read or write any format by name, and recognise a file's format from its content."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats import conll, jsonl, pubtator, text
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.text import UNSTORABLE

READERS: dict[str, Callable[[Source], Iterator[Record | Problem]]] = {
    "text": text.read_whole,
    "lines": text.read_lines,
    "paragraphs": text.read_paragraphs,
    "jsonl": jsonl.read,
    "conll": conll.read,
    "nern": conll.read,
    "pubtator": pubtator.read,
}
# A writer counts whatever its format cannot hold.
WRITERS: dict[str, Callable[[Iterable[Record], Counter[str]], Iterator[str]]] = {
    "jsonl": jsonl.write,
    "conll": conll.write_iob2,
    "nern": conll.write_nern,
}

_JSON = regex.compile(r'\s*(\[\s*)?\{\s*(["\']|$)')
_STRUCTURED = {".csv", ".tsv", ".xml", ".html", ".htm", ".ann", ".json", ".conll", ".iob", ".bio", ".bmes"}


def detect_format(source: Source) -> str:
    head = list(islice((line for _, line in source.lines() if line.strip()), 200))
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if pubtator.resembles(head):
        return "pubtator"
    if conll.resembles(head):
        return "conll"
    if suffix in (".jsonl", ".ndjson") or any(map(_JSON.match, head[:3])):
        return "jsonl"
    if head and suffix in _STRUCTURED:
        cause = "the content is not JSON Lines, CoNLL or PubTator; to read it as plain text, name the format text"
        raise source.unreadable(None, cause)
    return "text"


def read(source: Source, format: str | None = None) -> Iterator[Record | Problem]:
    """Good records and located problems, in file order. Raises `UnreadableFile` if the bytes are not text."""
    if format and format.lower() not in READERS:
        raise BynameError(f"unknown format {format!r}; use one of {', '.join(READERS)}")
    format = format.lower() if format else detect_format(source)
    # JSON can spell these characters as escapes, which only its parser resolves.
    suspect = any("\x00" in line or "\\u" in line for _, line in source.lines())
    for item in READERS[format](source):
        if suspect and isinstance(item, Record) and (clean := _storable(item)) != item:
            yield source.problem(item.line, "NUL or lone surrogate characters became U+FFFD", kept=True)
            item = clean
        yield item


def _storable(value: Any) -> Any:
    """A copy in which each character that no database takes is replaced, one for one."""
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: _storable(getattr(value, field.name)) for field in fields(value)})
    return value


def read_path(path: Path, format: str | None = None, encoding: str | None = None) -> Iterator[Record | Problem]:
    """As `read`, from a file or from every visible file under a folder."""
    inside = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    for file in sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            yield from read(Source(str(file), stream, encoding), format)


def read_records(path: str | Path, format: str | None = None, encoding: str | None = None) -> Iterator[Record]:
    """The records of a file or folder. The first bad one raises `BynameError`."""
    for item in read_path(Path(path), format, encoding):
        if isinstance(item, Record):
            yield item
        elif not item.kept:
            raise BynameError(str(item))
