"""The demo's invented, model-labelled news, and what is declared for it.

A line of news.txt is a document, and one with marks counts as reviewed. A span is written {o:like this}, or
{o company:like this} with an attribute's value. Relations follow the text, as in `| Ada, works_for, Acme`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import product

import regex

from models_ml.records import Attributes, Record, Relation, Span
from models_ml.scheme import Attribute, RelationType, Scheme

ORGANISATION, PERSON, PLACE, LAW, DISEASE = LABELS = ("Organisation", "Person", "Place", "Law", "Disease")
SCHEME = Scheme(
    (
        RelationType("works_for", heads=frozenset([PERSON]), tails=frozenset([ORGANISATION])),
        RelationType("operates_in", heads=frozenset([ORGANISATION]), tails=frozenset([PLACE])),
        RelationType("works_on", heads=frozenset([ORGANISATION]), tails=frozenset([DISEASE]), of_document=True),
    ),
    (
        Attribute("sector", frozenset([ORGANISATION]), ("other", "company", "public"), "other"),
        Attribute("infectious", frozenset([DISEASE])),
    ),
)
_CODES = dict(zip("opgld", LABELS, strict=True))  # g for geography
_BRACE = regex.compile(r"\{(?<code>\w)(?: (?<value>\w+))?:|\}")


def demo_records() -> Iterator[Record]:
    for number, line in enumerate(files("annotator").joinpath("demo/news.txt").read_text("utf-8").splitlines(), 1):
        marked, *written_relations = line.split(" | ")
        record = Record(_BRACE.sub("", marked), f"news-{number}")
        if spans := list(_spans_in(marked)):
            # Each name is an entity of its own here. The project groups them as it does any others.
            record.spans = [replace(span, entity=record.text[slice(*span.range)]) for span in spans]
            record.relations = [_relation(written, record.text, record.spans) for written in written_relations]
        yield record


def _spans_in(marked: str) -> Iterator[Span]:
    begun: list[tuple[int, str, str | None]] = []
    removed = 0
    for brace in _BRACE.finditer(marked):
        offset = brace.start() - removed
        removed += len(brace[0])
        if brace["code"]:
            begun.append((offset, _CODES[brace["code"]], brace["value"]))
        else:
            start, label, value = begun.pop()
            yield Span(start, offset, label, attributes=_attributes(label, value))


def _attributes(label: str, value: str | None) -> Attributes:
    own = (attribute for attribute in SCHEME.attributes if attribute.applies_to(label))
    return tuple((one.name, (value or one.default) if one.choices else value == one.name) for one in own)


def _relation(written: str, text: str, spans: Sequence[Span]) -> Relation:
    """Between the two mentions of those names that share a sentence."""
    head, name, tail = written.split(", ")
    if any(kind.of_document for kind in SCHEME.relation_types if kind.name == name):
        return Relation(head, tail, name)
    mentions = ([span.range for span in spans if span.entity == words] for words in (head, tail))
    first, second = next(ends for ends in product(*mentions) if "." not in text[min(ends)[1] : max(ends)[0]])
    return Relation(first, second, name)
