"""An HTML page as one document of the text that it shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.prose.annotated import entity_tags_in_html
from models_ml.formats.prose.text import joined
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.wording import gettext

_WRAPPERS_DEPTH, _MOST_DEPTH = 256, 400  # of the tree, which is laid out by recursion
_TABLES_DEPTH = 16  # each table copies the text of all those inside it
_TABLE = {"table", "tr", "td", "th"}
_STRUCTURE = {*_TABLE, "ul", "ol", "li", "pre", "br"}
_UNSEEN = {"head", "script", "style", "title"}
_RAW = {"iframe", "noembed", "noframes", "plaintext", "textarea", "xmp"}  # a tag inside one of these is text
_LAID_OUT = re.compile(r"(?i)display\s*:\s*none|white-space\s*:\s*pre")
_PIECE = re.compile(r"(?s).{1,4096}[^<]*")  # it ends before a tag


def read(source: Source) -> Iterator[Record | Problem]:
    from inscriptis.html_engine import Inscriptis

    page = joined(source, source.blocks(), 5 * MAX_DOCUMENT)
    yield from entity_tags_in_html(source, page)
    try:
        tree: Any = _parsed(re.sub(r"^\s*+<\?xml[^>]*>", "", page).strip())
        text = Inscriptis(tree).get_text()
    except (ValueError, OverflowError, SyntaxError) as error:
        raise source.unreadable(
            None, gettext("the page cannot be laid out: {error!s:.100}").format(error=error)
        ) from None
    lines = (re.sub(" {2,}", "\t", line.strip()) for line in text.splitlines())
    yield Record("\n\n".join(filter(None, lines)), line=1)


def _parsed(page: str) -> Element:
    from lxml import etree

    tree = _ShallowTree()
    parser = etree.HTMLParser(target=tree, encoding="utf-8", huge_tree=True, no_network=True)
    parser.feed(b"")
    for piece in _PIECE.finditer(page):
        parser.feed(piece[0].encode(errors="replace"))
        # The parser looks through every open tag for each stray end tag, so those that the tree left out are closed.
        if end_tags := tree.surplus_end_tags():
            tree.is_tidying = True
            parser.feed(end_tags.encode())
            tree.is_tidying = False
    root: Element = parser.close()
    return root


@dataclass(slots=True)
class _Open:
    tag: str
    is_in_tree: bool


class _ShallowTree:
    """A target for lxml's parser, whose own tree ends the page at a depth of 256.

    Each unclosed tag holds all that follows it. Past that depth, one that only wraps text leaves its line break alone.
    """

    def __init__(self) -> None:
        from inscriptis.css_profiles import CSS_PROFILES
        from inscriptis.html_properties import Display
        from lxml.etree import Comment

        self._blocks = {tag for tag, style in CSS_PROFILES["relaxed"].items() if style.display == Display.block}
        self._comment = Comment
        self._builder, self._depth, self._tables_depth = TreeBuilder(), 0, 0
        self._open: list[_Open] = []  # the tags that the parser has open
        self._table_parts: list[_Open] = []  # those of them that make tables
        self.is_tidying = self._is_within_word = False
        self._builder.start("page", {})  # a filing may hold several html elements

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            self._make_way_for_table()
        if tag in self._blocks or tag in _STRUCTURE:
            self._is_within_word = False
        opened = _Open(tag, self._has_room(tag, attributes))
        self._open.append(opened)
        if tag in _TABLE:
            self._table_parts.append(opened)
        if opened.is_in_tree:
            self._depth += 1
            self._tables_depth += tag == "table"
            self._builder.start(tag, dict(attributes))
        else:
            self._mark_border(tag)

    def _has_room(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _UNSEEN or tag in _RAW:
            return self._depth <= _MOST_DEPTH
        if tag == "table" and self._tables_depth >= _TABLES_DEPTH:
            return False
        if tag in _TABLE and tag != "table" and self._table_parts and not self._table_parts[-1].is_in_tree:
            return False
        shapes_text = tag in _STRUCTURE or _LAID_OUT.search(attributes.get("style", ""))
        return self._depth < (_MOST_DEPTH if shapes_text else _WRAPPERS_DEPTH)

    def _make_way_for_table(self) -> None:
        """As in a browser, a table ends the one before it unless it is in a cell."""
        if self._table_parts and self._table_parts[-1].is_in_tree and self._table_parts[-1].tag in ("table", "tr"):
            for opened in reversed(self._open) if self._tables_depth else ():
                self._leave(opened)
                if opened.tag == "table":
                    break
        if self._is_within_word:  # or its first cell would go on from that word
            self._add_empty("div")

    def end(self, _: str) -> None:
        if not self._open:
            return
        opened = self._open.pop()
        if opened.tag in _TABLE:
            self._table_parts.pop()
        if not (opened.is_in_tree or self.is_tidying):
            self._mark_border(opened.tag)
        self._leave(opened)

    def _leave(self, opened: _Open) -> None:
        if opened.is_in_tree:
            opened.is_in_tree = False
            self._depth -= 1
            self._tables_depth -= opened.tag == "table"
            self._builder.end(opened.tag)

    def data(self, text: str) -> None:
        self._builder.data(text)
        self._is_within_word = not text[-1:].isspace()

    def comment(self, _: str) -> None:
        self._add_empty(self._comment)

    def close(self) -> Element:
        while self._open:
            self.end("")
        self._builder.end("page")
        return self._builder.close()

    def surplus_end_tags(self) -> str:
        """For the innermost tags that the tree lacks, once there are many."""
        tags = []
        for opened in reversed(self._open) if len(self._open) > 2 * _MOST_DEPTH else ():
            if opened.is_in_tree or opened.tag in _TABLE:
                break
            tags.append(f"</{opened.tag}>")
        return "".join(tags)

    def _mark_border(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._builder.start("gap", {"style": "white-space: pre"})  # untranslated: CSS
            self._builder.data("  ")
            self._builder.end("gap")
        elif tag in self._blocks or tag in _STRUCTURE:
            self._add_empty("div")

    def _add_empty(self, tag: Any) -> None:
        self._builder.start(tag, {})
        self._builder.end(tag)
