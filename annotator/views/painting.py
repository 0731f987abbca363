"""A tagged record as a page shows it: its text with marks that nest, and lists of what joins them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import pgettext_lazy

from annotator.shapes.records import Offsets, RecordJson, SpanJson
from models_ml.records import contains

_ROLE_NAMES = {"F": pgettext_lazy("tag of a span", "full"), "A": pgettext_lazy("tag of a span", "abbr")}
_DEEPEST = 3  # levels of marks inside a mark, for which its box grows


class Mark(NamedTuple):
    words: str
    label: str
    colour: str
    role: str
    attributes: list[str]
    concept: str
    confidence: float | None
    depth: int


class Run(NamedTuple):
    """Text that no border cuts, with the marks that begin before it and those that end after it."""

    opened: list[Mark]
    text: str
    is_paired: bool
    closed: list[Mark]


class Link(NamedTuple):
    head: str
    label: str
    tail: str
    confidence: float | None
    of_document: bool


class Painting(NamedTuple):
    runs: list[Run]
    marks: list[Mark]
    pairs: list[tuple[str, str]]
    links: list[Link]


def painting_of(record: RecordJson, colours: Mapping[str, str]) -> Painting:
    """The record's spans may nest but not cross, as a model's do."""
    text, pairs = record["text"], record.get("pairs", [])
    spans = sorted(record.get("spans", []), key=lambda span: (span["start"], -span["end"]))
    marks = [_mark(text, span, depth, colours) for span, depth in zip(spans, _depths(spans), strict=True)]
    halves = [half for pair in pairs for half in (pair["full"], pair["abbreviation"])]
    return Painting(
        list(_runs(text, spans, marks, halves)),
        marks,
        [(text[slice(*pair["abbreviation"])], text[slice(*pair["full"])]) for pair in pairs],
        list(_links(record, spans)),
    )


def _mark(text: str, span: SpanJson, depth: int, colours: Mapping[str, str]) -> Mark:
    label = span["label"] or ""
    stated = ((name, value) for name, value in span.get("attributes", {}).items() if value is not False)
    return Mark(
        words=text[span["start"] : span["end"]],
        label=label,
        colour=colours.get(label, ""),
        role=str(_ROLE_NAMES.get(span.get("role") or "", "")),
        attributes=[name if value is True else f"{name}: {value}" for name, value in stated],
        concept=span.get("concept") or "",
        confidence=span.get("confidence"),
        depth=min(depth, _DEEPEST),
    )


def _depths(spans: Sequence[SpanJson]) -> list[int]:
    """How many levels lie inside each of the spans, which are sorted with the outer ones first."""
    depths = [0] * len(spans)
    around: list[int] = []
    for index, span in enumerate(spans):
        around = [outer for outer in around if spans[outer]["end"] > span["start"]]
        for levels, outer in enumerate(reversed(around), 1):
            depths[outer] = max(depths[outer], levels)
        around.append(index)
    return depths


def _runs(text: str, spans: Sequence[SpanJson], marks: Sequence[Mark], halves: Sequence[Offsets]) -> Iterator[Run]:
    opened: dict[int, list[Mark]] = {}
    closed: dict[int, list[Mark]] = {}
    for span, mark in zip(spans, marks, strict=True):
        opened.setdefault(span["start"], []).append(mark)
        closed.setdefault(span["end"], []).insert(0, mark)
    cuts = sorted({0, len(text), *opened, *closed, *(border for half in halves for border in half)})
    for start, end in pairwise(cuts):
        is_paired = any(contains((half[0], half[1]), (start, end)) for half in halves)
        yield Run(opened.get(start, []), text[start:end], is_paired, closed.get(end, []))


def _links(record: RecordJson, spans: Sequence[SpanJson]) -> Iterator[Link]:
    """An entity goes by the words of its first mention."""
    text = record["text"]
    first_mentions: dict[str | None, str] = {}
    for span in spans:
        for key in (span.get("concept"), span.get("entity")):
            first_mentions.setdefault(key, text[span["start"] : span["end"]])

    def words(end: Offsets | str) -> str:
        return first_mentions.get(end, end) if isinstance(end, str) else text[slice(*end)]

    for relation in record.get("relations", []):
        head, tail = relation["head"], relation["tail"]
        yield Link(words(head), relation["label"], words(tail), relation.get("confidence"), isinstance(head, str))
