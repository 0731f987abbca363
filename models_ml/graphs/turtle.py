"""The triples of a Turtle or N-Triples file, of which a bad one costs only itself.

Oxigraph does all the parsing, but after an error it loses the rest of the statement, and at times of the file. So it
is given a stretch at a time; of a stretch that fails, each statement; and of a statement that fails, each triple.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pyoxigraph
from pyoxigraph import Quad

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.source import Source
from models_ml.wording import gettext

MAX_PREFIXES = 2000
# Excerpts and query results often use these without declaring them.
PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "http://schema.org/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
}
_TO_LAST_DOT = re.compile(r"(?s).*\.[ \t]*\n")
_IRI, _WORD = r"<[^<>\n]*+>", r"""(?:[^\s<>"';,\[\]()#\\.]|\\.|\.(?![\s#<]))++"""
_LONG = "|".join(rf"{mark * 3}(?:[^{mark}\\]|\\[\s\S]|{mark}(?!{mark * 2}))*+{mark * 3}" for mark in "\"'")
_SHORT = "|".join(rf"{mark}(?!{mark * 2})(?:[^{mark}\\\n]|\\.)*+{mark}" for mark in "\"'")
_TOKEN = re.compile(
    rf"""(?P<comment>#.*)|(?P<term>(?:{_LONG}|{_SHORT})(?:@[\w-]++|\^\^(?:{_IRI}|{_WORD}))?|{_IRI}|{_WORD})"""
    r"""|(?P<open>[\[(]|<<)|(?P<close>[\])]|>>)|(?P<end>[.;,])"""
    r"""|(?P<unclosed>\"\"\"|''')|(?P<broken>["'<](?:.*[^\s.;,])?|\S)"""
)
_DIRECTIVES = {"prefix": 3, "base": 2}  # how many terms each has


class _Token(NamedTuple):
    kind: str
    text: str
    line: int
    indent: int | None  # if it is the first on its line


@dataclass
class _Piece:
    """The terms between two marks of punctuation, or a line's end."""

    line: int
    indent: int | None
    terms: list[list[str]] = field(default_factory=list)  # what stands in brackets is one term
    end: str = ""


class Parser:
    def __init__(self, source: Source) -> None:
        self._source, self._prefixes, self._base = source, dict(PREFIXES), "file:///"

    def __iter__(self) -> Iterator[Quad | Problem]:
        rest, line, wanted = "", 1, 0
        for _, block in self._source.blocks():
            rest += block.replace("\r\n", "\n").replace("\r", "\n")
            if len(rest) >= wanted:
                done = yield from self._stretch(rest, line, is_last=len(rest) > MAX_DOCUMENT)
                rest, line = rest[done:], line + rest.count("\n", 0, done)
                wanted = min(2 * len(rest), MAX_DOCUMENT + 1)  # so that a long statement is not tried at every block
        yield from self._stretch(f"{rest}\n", line, is_last=True)

    def _stretch(self, text: str, line: int, is_last: bool) -> Generator[Quad | Problem, None, int]:
        """Returns how many characters it took. The others begin a statement that has not ended."""
        if not is_last:
            text = whole[0] if (whole := _TO_LAST_DOT.match(text)) else ""
        try:
            yield from self._parse(text)
            return len(text)
        except SyntaxError:
            pass
        statement: list[_Token] = []
        done = 0
        for token, end in _tokens(text, line):
            if token.kind == "unclosed" and not is_last:
                return done
            statement.append(token)
            if token.text == "." or len(statement) == _DIRECTIVES.get(statement[0].text[:7].lower()):
                yield from self._statement(text[done:end], statement)
                statement, done = [], end
        if is_last and statement:
            yield from self._statement(text[done:], statement)
        return len(text) if is_last else done

    def _statement(self, text: str, tokens: list[_Token]) -> Iterator[Quad | Problem]:
        try:
            yield from self._parse(text)
        except SyntaxError as error:
            found = list(self._triple_by_triple(tokens))
            if not any(isinstance(one, Problem) for one in found):
                yield self._problem(
                    tokens[0].line, gettext("{cause}; it was read all the same").format(cause=_cause(error)), kept=True
                )
            yield from found

    def _triple_by_triple(self, tokens: list[_Token]) -> Iterator[Quad | Problem]:
        held: list[str] = []  # the subject, and perhaps the predicate, that the next piece goes on from
        for before, piece in pairwise([_Piece(0, None, end="."), *_pieces(tokens), _Piece(0, 0)]):
            terms = [" ".join(term) for term in piece.terms]
            is_whole = piece.indent is not None and len(terms) > 2
            starts_anew = (piece.indent == 0 or is_whole) if not before.end else (piece.indent == 0 and is_whole)
            if not before.end and held:
                if starts_anew or len(held) > 2:
                    yield self._problem(
                        before.line,
                        gettext("expected a triple and its dot, found {found!r:.80}").format(found=" ".join(held)),
                    )
                held = held[:1] if len(held) > 2 else held
            held = terms if starts_anew else held + terms
            if held and held[0].lower().lstrip("@") in _DIRECTIVES:
                triple, held = " ".join(held).lstrip("@"), []
            elif piece.end and terms:
                triple, held = " ".join([*held, "."]), held[: ".;,".index(piece.end)]
            else:
                continue
            try:
                yield from self._parse(triple)
            except SyntaxError as error:
                yield self._problem(piece.line, _cause(error))

    def _parse(self, text: str) -> list[Quad]:
        """All or nothing. The prefixes and the base that it declares hold from then on."""
        declared = "".join(f"PREFIX {name}:<{iri}>" for name, iri in self._prefixes.items() if f"{name}:" in text)
        parser = pyoxigraph.parse(f"{declared}\n{text}\n".encode(), pyoxigraph.RdfFormat.TURTLE, base_iri=self._base)
        quads = list(parser)
        self._prefixes |= parser.prefixes
        self._base = parser.base_iri or self._base
        if len(self._prefixes) > MAX_PREFIXES:
            raise self._source.unreadable(
                None, gettext("a Turtle file may declare at most {limit:,} prefixes").format(limit=MAX_PREFIXES)
            )
        return quads

    def _problem(self, line: int, cause: str, kept: bool = False) -> Problem:
        return self._source.problem(line, gettext("this is not valid Turtle: {cause}").format(cause=cause), kept)


def _cause(error: SyntaxError) -> str:
    return f"{error.msg.split(': ', 1)[-1]:.200}"


def _tokens(text: str, line: int) -> Iterator[tuple[_Token, int]]:
    """Each with the place where it ends."""
    end = 0
    for found in _TOKEN.finditer(text):
        gap = text[end : found.start()]
        indent = len(gap.rpartition("\n")[2]) if "\n" in gap or not end else None
        line, end = line + gap.count("\n"), found.end()
        if found.lastgroup != "comment":
            yield _Token(found.lastgroup or "", found[0], line, indent), end
        line += found[0].count("\n")


def _pieces(tokens: list[_Token]) -> list[_Piece]:
    pieces: list[_Piece] = []
    depth = 0
    for token in tokens:
        if token.text == "." or (token.indent == 0 and token.kind != "close"):
            depth = 0  # a bracket was left open
        if not pieces or pieces[-1].end or (token.indent is not None and not depth and token.kind != "end"):
            pieces.append(_Piece(token.line, token.indent))
        if depth:
            pieces[-1].terms[-1].append(token.text)
        elif token.kind == "end":
            pieces[-1].end = token.text
        else:
            pieces[-1].terms.append([token.text])
        depth = max(0, depth + (token.kind == "open") - (token.kind == "close"))
    return pieces
