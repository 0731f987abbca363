"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

from collections.abc import Iterator

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats.source import Source
from models_ml.records import Record, Span, check_name, check_range

_TEXT = regex.compile(r"\s*([^|\s]+)\|([taTA])\|(.*)", regex.DOTALL)
_NOT_A_LETTER = regex.compile(r"\W+")


def resembles(lines: list[str]) -> bool:
    return any((match := _TEXT.match(line)) and match[2] in "tT" for line in lines[:10])


def read(source: Source) -> Iterator[Record | Problem]:
    block: list[tuple[int, str]] = []
    for number, line in source.lines():
        match = _TEXT.match(line)
        if block and match and match[2] in "tT":
            yield from _document(source, block)
            block = []
        if line.strip():
            block.append((number, line.rstrip("\r\n")))
    if block:
        yield from _document(source, block)


def _document(source: Source, block: list[tuple[int, str]]) -> Iterator[Record | Problem]:
    parts = [match for _, line in block if (match := _TEXT.match(line))]
    number = block[0][0]
    if not parts:
        yield source.problem(number, "expected a line that starts with id|t|")
        return
    record = Record(" ".join(part[3] for part in parts), parts[0][1], line=number)
    spans = []
    try:
        for number, line in block:
            match = _TEXT.match(line)
            cells = [match[1]] if match else [cell.strip() for cell in line.split("\t")]
            if check_name("the id", cells[0]) != record.id:
                raise BynameError(f"expected a tab-separated line of document {record.id}, found {line!r:.60}")
            if len(cells) == 4 and not cells[1].isdecimal():
                yield source.problem(number, "a relation between concepts was left out", kept=True)
            elif not match:
                spans.append(_mention(cells, record.text))
    except BynameError as error:
        yield source.problem(number, str(error))
        return
    # The format cannot tell "checked, no mentions" from "never opened", and unknown is not negative.
    record.spans = list(dict.fromkeys(spans)) or None
    yield record


def _mention(cells: list[str], text: str) -> Span:
    if len(cells) < 5 or not all(cell.isdecimal() and len(cell) < 12 for cell in cells[1:3]):
        raise BynameError("a mention needs an id, start, end, text and type, separated by tabs")
    start, end = check_range("span", int(cells[1]), int(cells[2]), len(text))
    # Public corpora blank out quotation marks in this column, so only letters and digits must agree.
    if _NOT_A_LETTER.sub("", cells[3]).casefold() != _NOT_A_LETTER.sub("", text[start:end]).casefold():
        raise BynameError(f"span {start}-{end} is {text[start:end]!r:.60} in the text, not {cells[3]!r:.60}")
    concept = check_name("the concept", cells[5]) if len(cells) > 5 and cells[5] else None
    return Span(start, end, check_name("the type", cells[4]), concept=concept)
