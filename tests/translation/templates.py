"""Messages and unmarked text in Django's templates."""

import ast
import re
from html.parser import HTMLParser

from django.template.base import Lexer, Token, TokenType
from django.utils.translation.template import templatize

from tests.translation.found import EXCUSE, MARKERS, Found, Message, has_words, reads_as_prose

TEXT_ATTRIBUTES = {"alt", "aria-description", "aria-label", "aria-valuetext", "hx-confirm", "placeholder", "title"}
VERBATIM_ELEMENTS = {"code", "kbd", "pre", "samp", "script", "style"}
_VOID_ELEMENTS = {"br", "col", "hr", "img", "input", "link", "meta", "wbr"}

_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CALL = re.compile(rf" (_|n?p?gettext)\((u?{_STRING}(?:, u?{_STRING})*)")
_LITERAL = re.compile(rf"(_\(|\|\w+:|\w+=|[=!]= |\bin |\bcontext )?({_STRING})")
_YES_OR_NO = re.compile(r"""\|yesno:["']([^"']*)""")
_COUNT_OF_TEXT = re.compile(r"^blocktrans.* (\w+)=.* count \w+=\1\b")
_FOR_PROGRAMS = {"_(", "== ", "!= ", "in ", "context ", "also=", "class=", "|date:", "|time:"}


def read(source: str, path: str) -> Found:
    found = Found()
    as_python = templatize(source)  # as `makemessages` reads a template; it keeps the lines
    for call in _CALL.finditer(as_python):
        texts = ast.literal_eval(f"[{call[2]}]")
        line = as_python.count("\n", 0, call.start()) + 1
        found.messages.append((line, Message(**dict(zip(MARKERS[call[1]], texts, strict=True)))))
    _Page(found).read(_unmarked_html(source, found))
    lines = source.split("\n")
    found.faults = [(line, fault) for line, fault in found.faults if not EXCUSE.search(lines[line - 1])]
    return found


def _unmarked_html(source: str, found: Found) -> str:
    """The template with no tag, variable or message in it, line for line."""
    html, skipping_until = [], ""
    for token in Lexer(source).tokenize():
        tag = token.contents.split(" ")[0] if token.token_type is TokenType.BLOCK else ""
        if token.token_type is TokenType.TEXT:
            html.append("\n" * token.contents.count("\n") if skipping_until else token.contents)
        elif skipping_until:
            skipping_until = "" if tag == skipping_until else skipping_until
            if token.token_type is TokenType.VAR and not token.contents.isidentifier():
                found.faults.append((token.lineno, f"only a plain name can stand in a message: {token.contents!r}"))
        else:
            if tag in ("blocktranslate", "blocktrans", "comment") or token.contents == "block width":  # a class
                skipping_until = f"end{tag}"
            if token.token_type is not TokenType.COMMENT and tag not in ("translate", "trans", "comment"):
                _read_literals(token, found)
            html.append(" ".join(["", *_YES_OR_NO.findall(token.contents), ""]))  # where these land decides
    return "".join(html)


def _read_literals(token: Token, found: Found) -> None:
    if "|pluralize" in token.contents:
        found.faults.append((token.lineno, "`pluralize` is always English: use `blocktranslate count`"))
    if _COUNT_OF_TEXT.search(token.contents):
        found.faults.append((token.lineno, "`count` is read after `with`, which has given its name another value"))
    for before, literal in _LITERAL.findall(token.contents):
        text = literal[1:-1]
        if before not in _FOR_PROGRAMS and has_words(text) and reads_as_prose(text):
            found.unmarked(token.lineno, text)


class _Page(HTMLParser):
    def __init__(self, found: Found) -> None:
        super().__init__()
        self.found = found
        self.verbatim: list[str] = []  # the elements that are open, from the first whose text is not for translating

    def read(self, html: str) -> None:
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        is_verbatim = bool(self.verbatim) or given.get("translate") == "no"
        if (is_verbatim or tag in VERBATIM_ELEMENTS) and tag not in _VOID_ELEMENTS:
            self.verbatim.append(tag)
        for name, text in given.items():
            if is_verbatim or not text or not has_words(text):
                continue
            is_caption = name == "label" or (name == "value" and tag == "input" and given.get("type") == "submit")
            if name in TEXT_ATTRIBUTES or is_caption or (name.startswith("data-") and _is_a_sentence(text)):
                self.found.unmarked(self.getpos()[0], text)

    def handle_endtag(self, tag: str) -> None:
        while tag in self.verbatim and self.verbatim.pop() != tag:
            pass

    def handle_data(self, data: str) -> None:
        if not self.verbatim and has_words(data):
            blank_lines = data[: len(data) - len(data.lstrip())].count("\n")
            self.found.unmarked(self.getpos()[0] + blank_lines, data)


def _is_a_sentence(text: str) -> bool:
    return text.strip()[:1].isupper() and " " in text.strip() and reads_as_prose(text)
