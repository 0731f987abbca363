"""BioC's JSON: a collection, PubTator's reply, or documents in an array or on a line each."""

import json
from collections.abc import Generator, Iterator

import regex

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.limits import MAX_WHOLE
from models_ml.formats.prose.text import joined
from models_ml.formats.source import Source
from models_ml.formats.standoff.bioc import Node, read_document
from models_ml.parser_errors import parser_said
from models_ml.records import Record
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

_LISTS = ("documents", "PubTator3")
_HEADER = {"source", "date", "key", "version", "bioctype", "encoding", "standalone"}
_FIRST_KEY = regex.compile(r'"(text|infons|passages|documents|PubTator3)"\s*:')
_PASSAGES = regex.compile(r'"passages"\s*:\s*\[|"documents"\s*:\s*\[\s*\]')
_SIGN = regex.compile(r'"(infons|offset)"\s*:')
_BETWEEN = regex.compile(r"[\s,\ufeff]*+")
_COLON = regex.compile(r"\s*+:\s*+")
_decode = json.JSONDecoder().raw_decode

# Each document with where it starts and ends in the text; and at last, where the value ends.
_Walk = Generator[tuple[Node, int, int], None, int]


def resembles(start: str) -> bool:
    """A record that has BioC in its metadata has its own text first."""
    first = _FIRST_KEY.search(start) if start.lstrip().startswith(("{", "[")) else None
    return bool(first and first[1] != "text" and _PASSAGES.search(start) and _SIGN.search(start))


def read(source: Source) -> Iterator[Record | Problem]:
    first_lines = [line.strip() for line in source.head[:2]]
    if len(first_lines) == 2 and first_lines[0].endswith("}") and all(line[0] == "{" for line in first_lines):
        for number, line in source.lines_and_gaps():
            yield from _read_text(source, line, number, is_a_line=True)
    else:
        yield from _read_text(source, joined(source, source.blocks(), MAX_WHOLE), 1, is_a_line=False)


def _read_text(source: Source, text: str, first_line: int, is_a_line: bool) -> Iterator[Record | Problem]:
    """The documents before a fault in the syntax are whole, so they are kept."""
    line, counted_to = first_line, 0
    outcome = (
        gettext_noop("{fault}; the rest of the line was not read")
        if is_a_line
        else gettext_noop("{fault}; the rest of the file was not read")
    )
    try:
        for document, start, end in _values(source, text, 0, closing=""):
            line, counted_to = line + text.count("\n", counted_to, start), start
            yield from read_document(source, document, line, text[start:end])
    except json.JSONDecodeError as error:
        cause = _(outcome).format(
            fault=_("the JSON is damaged or cut short: {error}").format(error=parser_said(error.msg))
        )
        yield source.problem(first_line + (0 if is_a_line else error.lineno - 1), cause)
    except (RecursionError, ValueError):
        cause = _(outcome).format(fault=_("the JSON is nested too deeply, or a number is too long"))
        yield source.problem(line, cause)


def _values(source: Source, text: str, at: int, closing: str = "]") -> _Walk:
    """Decodes one document at a time, since a whole collection would take ten times its size in memory."""
    while text[(at := _skip(text, at)) : at + 1] != closing:
        if text.startswith("[", at):
            at = yield from _values(source, text, at + 1)
        elif text.startswith("{", at):
            at = yield from _object(source, text, at)
        elif text.startswith("null", at):
            source.note(gettext_noop("empty entries, left out"))
            at += len("null")
        else:
            raise json.JSONDecodeError(_("Expecting a document"), text, at)
    return at + 1


def _object(source: Source, text: str, start: int) -> _Walk:
    node: Node = {}
    at, is_collection = start + 1, False
    while not text.startswith("}", at := _skip(text, at)):
        key, at = _decode(text, at)
        if not isinstance(key, str) or not (colon := _COLON.match(text, at)):
            raise json.JSONDecodeError(_("Expecting a key and a colon"), text, at)
        if key in _LISTS and text.startswith("[", colon.end()):
            at, is_collection = (yield from _values(source, text, colon.end() + 1)), True
        else:
            node[key], at = _decode(text, colon.end())
    if is_collection:
        for key, value in node.items():
            source.leave_out(file_parts.COLLECTION_KEY, key, bool(value) and key not in _HEADER)
    elif node:
        yield node, start, at + 1
    else:
        source.note(gettext_noop("empty entries, left out"))
    return at + 1


def _skip(text: str, at: int) -> int:
    return gap.end() if (gap := _BETWEEN.match(text, at)) else at
