"""BioC's XML, read a document at a time. No entity is expanded, and its DTD is never fetched."""

from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

import regex

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.lines import BLOCK, count_ends
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.standoff.bioc import Node, read_document
from models_ml.parser_errors import parser_said
from models_ml.records import Record
from models_ml.wording import gettext, gettext_noop

_ROOT = regex.compile(r"(?s)(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(collection|document)\b")
_SIGN = regex.compile(r"(?i)bioc|<infon\b|<passage\b|<key\b")
# The elements that each may hold. Those with no entry of their own hold text.
_CHILDREN = {
    "": {"collection", "document"},
    "collection": {"source", "date", "key", "version", "infon", "document"},
    "document": {"id", "infon", "passage", "annotation", "relation"},
    "passage": {"infon", "offset", "text", "sentence", "annotation", "relation"},
    "sentence": {"infon", "offset", "text", "annotation", "relation"},
    "annotation": {"infon", "location", "offset", "length", "text"},
    "relation": {"infon", "node"},
    "location": set(),
    "node": set(),
}
_ATTRIBUTES = {"id", "key", "offset", "length", "refid", "role"}
_MAX_DEPTH = 50
_LONGEST_TAG = 1 << 20  # bytes; the parser reads an unfinished one again with each piece


def resembles(start: str) -> bool:
    return bool(_ROOT.match(start) and _SIGN.search(start))


def read(source: Source) -> Iterator[Record | Problem]:
    """The documents before a fault in the syntax are whole, so they are kept."""
    builder = _Builder(source)
    try:
        for _, block in source.blocks():
            for start in range(0, len(block), BLOCK):
                builder.feed(block[start : start + BLOCK])
                yield from builder.take()
        builder.feed("", is_last=True)
    except UnreadableFile as error:
        yield from builder.take()
        yield error.problem
    else:
        yield from builder.take()


class _Builder:
    """Makes the nodes that BioC's JSON would have."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._open: list[tuple[str | None, Node]] = [("", {})]  # an element that BioC does not have is None
        self._text: list[str] = []
        self._documents: list[tuple[Node, int]] = []
        self._bytes_fed, self._blank_lines = 0, 0
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._blank_lines

    def feed(self, piece: str, is_last: bool = False) -> None:
        if not self._bytes_fed:  # XML allows nothing before its declaration
            self._blank_lines += count_ends(piece) - count_ends(piece := piece.lstrip())
        data = piece.encode("utf-8", "surrogatepass")
        self._bytes_fed += len(data)
        try:
            self._parser.Parse(data, is_last)
        except expat.ExpatError as error:
            self._refuse(
                gettext("the XML is damaged or cut short: {error}").format(
                    error=parser_said(expat.ErrorString(error.code))
                )
            )
        if not is_last and self._bytes_fed - self._parser.CurrentByteIndex > _LONGEST_TAG:
            self._refuse(gettext("a tag or a comment may have at most {limit} MB").format(limit=_LONGEST_TAG >> 20))

    def take(self) -> Iterator[Record | Problem]:
        documents, self._documents = self._documents, []
        for document, line in documents:
            yield from read_document(self._source, document, line)

    def _refuse(self, cause: str) -> NoReturn:
        raise self._source.unreadable(self._line, gettext("{cause}; nothing from here on was read").format(cause=cause))

    def _refuse_entity(self, name: str, *_: object) -> None:
        self._refuse(
            gettext("the entity {name!r:.40} is not expanded; write its characters in its place").format(name=name)
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1][0]
        if len(self._open) > _MAX_DEPTH:
            self._refuse(gettext("the XML is nested too deeply; the limit is {limit} levels").format(limit=_MAX_DEPTH))
        if parent is not None and name in _CHILDREN.get(parent, ()):
            self._text.clear()
            node: Node = {key: value for key, value in attributes.items() if key in _ATTRIBUTES}
            self._open.append((name, node | {"line": self._line}))
        elif parent == "":
            self._refuse(gettext("BioC starts with <collection>, not <{name:.40}>").format(name=name))
        else:
            self._source.leave_out(file_parts.ELEMENT, name, parent is not None)
            self._open.append((None, {}))

    def _end(self, _: str) -> None:
        name, node = self._open.pop()
        parent_name, parent = self._open[-1]
        if name == "document":
            self._documents.append((node, node.pop("line")))
        elif name == "infon" and parent_name == "collection":
            self._source.leave_out(file_parts.COLLECTION_INFON, node.get("key", ""))
        elif name == "infon":
            infons = parent.setdefault("infons", {})
            self._source.note(gettext_noop("further values of one infon, left out"), node.get("key", "") in infons)
            infons.setdefault(node.get("key", ""), "".join(self._text))
        elif name in _CHILDREN:
            parent.setdefault(f"{name}s", []).append(node)
        elif name:
            parent[name] = "".join(self._text)
