"""A Word file as one document: its body with tracked changes accepted, then its notes, headers and footers."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters
from typing import Any

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT, MAX_WHOLE, most_unpacked
from models_ml.formats.source import Source
from models_ml.parser_errors import parser_said
from models_ml.records import Record
from models_ml.wording import gettext, gettext_noop

Element = Any  # of lxml, which has no types

# Transitional and strict OOXML have the same elements under two namespaces.
_WORD = (
    "{http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "{http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOL_FONT = dict(zip(ascii_letters, "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_LEFT_OUT = {
    "del": gettext_noop("tracked deletions, left out"),
    "commentReference": gettext_noop("comments, left out"),
    "rt": gettext_noop("phonetic guides, left out"),
    ":oMath": gettext_noop("equations, left out"),
}
_NO_TEXT = {"pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "sectPr", "moveFrom"}
_PAGE_NUMBER = re.compile(r"(?i)\W*+(page\W*+)?\d++(\W*+(of\W*+)?\d++)?\W*+")
_PAGE_BREAK = "\f"  # XML cannot hold it, so it is never the file's own
_BREAK_BETWEEN_WORDS = re.compile(r"(?<=\S)\f++(?=\S)")


def read(source: Source) -> Iterator[Record | Problem]:
    walk = _Walk(source)
    try:
        with source.plain() as stream:
            package = _Package(source, zipfile.ZipFile(io.BytesIO(stream.read())))
        main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        paragraphs = list(walk.blocks(package.part(main)))
        for name in package.related(main, "footnotes", "endnotes"):
            paragraphs += map(str.strip, walk.blocks(package.part(name)))
        margins = [
            line for name in package.related(main, "header", "footer") for line in walk.blocks(package.part(name))
        ]
    except (
        KeyError,
        ValueError,
        SyntaxError,
        EOFError,
        RuntimeError,
        OSError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise source.unreadable(
            None, gettext("the Word file cannot be opened: {error!s:.100}").format(error=parser_said(error))
        ) from None
    worded = [line for line in margins if not _PAGE_NUMBER.fullmatch(line)]
    source.note(gettext_noop("page numbers, left out"), len(margins) - len(worded))
    if walk.embedded:
        yield source.problem(
            None, gettext("text of an embedded file is left out; save it again in Word to bring it in"), True
        )
    yield Record("\n\n".join(filter(str.strip, [*paragraphs, *dict.fromkeys(worded)])), line=1)


class _Package:
    def __init__(self, source: Source, archive: zipfile.ZipFile) -> None:
        self._source, self._archive = source, archive
        self._names = {name.lower(): name for name in archive.namelist()}
        self._room = self._most = min(MAX_WHOLE, most_unpacked(source.size))

    def part(self, name: str) -> Element:
        from lxml import etree

        entry = self._archive.getinfo(self._names.get(name.lower(), name))
        self._room -= entry.file_size
        if self._room < 0:
            cause = gettext("its text would unpack to more than {limit:,} MB, the limit for a file of its size").format(
                limit=self._most >> 20
            )
            raise self._source.unreadable(None, cause)
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self._archive.read(entry), parser)
        if root.getroottree().docinfo.doctype:
            raise ValueError(gettext("{name} declares a document type, which Word does not allow").format(name=name))
        return root

    def related(self, name: str, *kinds: str) -> list[str]:
        """The names of the parts that this one refers to, kind by kind."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = self.part(listing) if listing.lower() in self._names else []
        targets = (
            posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for kind in kinds
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        )
        return list(dict.fromkeys(targets))


@lru_cache(maxsize=1024)
def _name(tag: str) -> str:
    """Word's own elements by their local names, and all others with a colon in front."""
    namespace, _, local = tag.rpartition("}")
    return local if namespace in _WORD else f":{local}"


def _attribute(element: Element, name: str, default: str = "") -> str:
    return str(element.get(f"{element.tag.rpartition('}')[0]}}}{name}", default))


def _number(element: Element, path: str, default: int) -> int:
    found = element.find(path)
    return default if found is None else int(_attribute(found, "val", str(default)))


class _Walk:
    def __init__(self, source: Source) -> None:
        self._source, self._room = source, MAX_DOCUMENT
        self._boxes: list[Element] = []  # text boxes that wait for their paragraph or row to end
        self.embedded = False

    def _find(self, parent: Element, *wanted: str) -> Iterator[tuple[str, Element]]:
        """Looks through whatever only wraps them: insertions, content controls, links, smart tags and the like."""
        for child in parent:
            name = _name(child.tag)
            if name in wanted:
                yield name, child
            elif name in _LEFT_OUT:
                self._source.note(_LEFT_OUT[name])
            elif name == "altChunk":
                self.embedded = True
            elif name == "sdt" and child.find("{*}sdtPr/{*}showingPlcHdr") is not None:
                self._source.note(gettext_noop("prompts of content controls that nobody filled in, left out"))
            elif name == ":AlternateContent":  # the same thing twice, for new and old programs
                versions = [one for one in child if one.find(".//{*}t") is not None] or child
                yield from self._find(versions[:1], *wanted)
            elif name in ("drawing", "pict", "object") and child.find(".//{*}txbxContent") is None:
                self._source.note(gettext_noop("pictures, charts and objects, left out"))
            elif name not in _NO_TEXT:
                yield from self._find(child, *wanted)

    def blocks(self, parent: Element, in_cell: bool = False) -> Iterator[str]:
        """A text for each paragraph and each row. A text box follows the one that it is tied to."""
        begun: list[str] = []
        for name, block in self._find(parent, "p", "tbl"):
            if name == "p":
                begun.append(self._paragraph(block))
                if block.find("{*}pPr/{*}rPr/{*}del") is not None:  # its end was deleted, so the next one goes on
                    continue
            if begun:
                yield "".join(begun)
                begun = []
            for row in self._rows(block) if name == "tbl" else ():
                yield row
                yield from () if in_cell else self._waiting_boxes()
            yield from () if in_cell else self._waiting_boxes()
        if begun:
            yield "".join(begun)
        yield from () if in_cell else self._waiting_boxes()

    def _waiting_boxes(self) -> Iterator[str]:
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            yield from self.blocks(box)

    def _rows(self, table: Element) -> Iterator[str]:
        """A cell that is merged downwards gives its text to each of its rows."""
        above: dict[int, str] = {}
        for _, row in self._find(table, "tr"):
            column, cells = _number(row, "{*}trPr/{*}gridBefore", 0), {}
            for _, cell in self._find(row, "tc"):
                text, merge = " ".join(self.blocks(cell, in_cell=True)), cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and _attribute(merge, "val") != "restart" and not text.strip():
                    text = self._counted(above.get(column, ""))
                cells[column] = text
                column += max(1, _number(cell, "{*}tcPr/{*}gridSpan", 1))
            above = cells
            yield "\t".join(cells.values())

    def _paragraph(self, paragraph: Element) -> str:
        parts = []
        fields: list[bool] = []  # for each open field, whether this is within its code or that of one around it
        for name, element in self._find(paragraph, "t", "br", "sym", "fldChar", "txbxContent", *_CHARACTERS):
            if name == "txbxContent":
                self._boxes.append(element)
            elif name == "fldChar":
                mark = _attribute(element, "fldCharType")
                if mark == "begin":
                    fields.append(True)
                elif fields and mark == "separate":
                    fields[-1] = len(fields) > 1 and fields[-2]
                elif fields:
                    fields.pop()
            elif not (fields and fields[-1]):
                parts.append(self._characters(name, element))
        return self._counted(_BREAK_BETWEEN_WORDS.sub("\n", "".join(parts)).replace(_PAGE_BREAK, ""))

    def _characters(self, name: str, element: Element) -> str:
        if name == "t":
            return element.text or ""
        if name == "br":
            return _PAGE_BREAK if _attribute(element, "type") in ("page", "column") else "\n"
        if name != "sym":
            return _CHARACTERS[name]
        key = chr(int(_attribute(element, "char", "0"), 16) & 0xFF)
        letter = _SYMBOL_FONT.get(key, "") if _attribute(element, "font") == "Symbol" else ""
        self._source.note(gettext_noop("symbols of a picture font, left out"), not letter)
        return letter

    def _counted(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            raise self._source.unreadable(
                None, gettext("a document may have at most {limit:,} characters; split it").format(limit=MAX_DOCUMENT)
            )
        return text
