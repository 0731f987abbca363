"""OBO 1.0 to 1.4, line by line. Only the tags that name or link a term or an instance are read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from models_ml.errors import Problem
from models_ml.formats.source import Source
from models_ml.graphs.facts import INSTANCE_OF, SUBCLASS_OF, Entity, Fact, Triple
from models_ml.wording import gettext as _

_START = re.compile(r"(?i)\s*(format-version:|\[(term|instance|typedef)\])")
_HEADER = re.compile(r"\[\s*(\w+)\s*\]\s*(!.*)?")
_CLAUSE = re.compile(r"([\w-]++)\s*+:\s*+(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
# A value ends at a comment or at trailing modifiers. Chemical names have braces of their own, with no = in them.
_VALUE = re.compile(r"(?:[^\\!{]|\\.|\{(?![^{}=]*+=))*+")
_ESCAPE, _ESCAPED = re.compile(r"\\(.)"), {"n": "\n", "r": "\r", "f": "\f", "t": "\t", "W": " "}
_SYNONYMS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
_TYPES = {"is_a": SUBCLASS_OF, "instance_of": INSTANCE_OF}


@dataclass
class _Frame:
    kind: str
    line: int
    id: str = ""
    names: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    is_obsolete: bool = False

    def add(self, tag: str, rest: str) -> None:
        """Raises `ValueError` with what was expected."""
        value = found[0].strip() if (found := _VALUE.match(rest)) else ""
        words = value.replace("\\ ", "\\W").split()
        if tag in _SYNONYMS:
            if not (quoted := _QUOTED.match(rest)):
                raise ValueError(_("a synonym in quotation marks"))
            self.synonyms.append(_unescaped(quoted[1]))
        elif tag == "name":
            self.names.append(_unescaped(value))
        elif tag == "is_obsolete":
            self.is_obsolete = value.lower() == "true"
        elif tag == "id" or tag in _TYPES:
            if len(words) != 1:
                raise ValueError(_("one id"))
            if tag == "id":
                self.id = words[0]
            else:
                self.links.append((_TYPES[tag], words[0]))
        elif tag == "relationship":
            if len(words) < 2:
                raise ValueError(_("a relation and an id"))
            self.links.append((words[0], words[1]))
        elif tag == "property_value" and self.kind == "instance" and len(words) == 2 and '"' not in value:
            self.links.append((words[0], words[1]))

    def facts(self, source: Source) -> Iterator[Fact | Problem]:
        if self.kind not in ("term", "instance") or self.is_obsolete:
            return
        if not self.id:
            yield source.problem(
                self.line, _("this is not valid OBO: the {kind} that starts here has no id").format(kind=self.kind)
            )
            return
        yield Entity(self.id, self.names[0] if self.names else "", (*self.names[1:], *self.synonyms))
        yield from (Triple(self.id, relation, tail) for relation, tail in self.links)


def resembles(source: Source) -> bool:
    return any(map(_START.match, source.head))


def read(source: Source) -> Iterator[Fact | Problem]:
    frame = _Frame("header", 1)
    for number, line in _lines(source):
        expected = ""
        if line[0] == "[":
            yield from frame.facts(source)
            header = _HEADER.fullmatch(line)
            frame = _Frame((header[1] if header else line.strip("[] ")).lower(), number)
            expected = "" if header else _("a header such as [Term]")
        elif clause := _CLAUSE.match(line):
            if (tag := clause[1].lower()) == "id" and (frame.id or frame.kind == "header"):
                # What follows must not go to the term before.
                yield from frame.facts(source)
                frame = _Frame("term" if frame.kind == "header" else frame.kind, number)
                yield source.problem(
                    number, _("an id with no header such as [Term] above it was read all the same"), True
                )
            try:
                frame.add(tag, clause[2])
            except ValueError as error:
                expected = str(error)
        else:
            expected = _("a tag, a colon and a value")
        if expected:
            yield source.problem(
                number,
                _("this is not valid OBO: expected {expected}, found {line!r:.80}").format(
                    expected=expected, line=line
                ),
            )
    yield from frame.facts(source)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """Without blank ones and comments. One that ends in a backslash goes on in the next."""
    begun: list[str] = []
    for number, line in source.lines_and_gaps():
        line = line.rstrip()
        if (len(line) - len(line.rstrip("\\"))) % 2:
            begun.append(line[:-1])
            continue
        if (whole := "".join([*begun, line]).lstrip()) and whole[0] != "!":
            yield number - len(begun), whole
        begun = []
    if whole := "".join(begun).strip():
        yield number + 1 - len(begun), whole


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text)
