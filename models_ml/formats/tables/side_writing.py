"""The sheets that follow a workbook's spans: their relations, and any attributes that got no column."""

import json
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from models_ml.formats.losses import (
    BETWEEN_CONCEPTS,
    BETWEEN_SPANS,
    NO_RELATIONS,
    WITH_AN_ENTITY,
    WITH_ONE_SPAN,
)
from models_ml.formats.tables.xlsx import MAX_CELL, Sheet
from models_ml.passages import covered
from models_ml.records import Range, Record, Relation, Span, contains, merge_overlapping
from models_ml.wording import gettext_noop

HELD = {"attributes", BETWEEN_SPANS, BETWEEN_CONCEPTS, WITH_AN_ENTITY, WITH_ONE_SPAN, NO_RELATIONS}
_OF_AN_END = ("", "_label", "_start", "_end", "_concept")
_RELATION_HEADER = (
    *("id", "relation", "scope"),
    *(side + part for side in ("head", "tail") for part in _OF_AN_END),
    "confidence",
)
_ATTRIBUTE_HEADER = ("id", "start", "end", "mention", "label", "attribute", "value")
_BATCH = 1000  # rows that are packed together

Cells = Sequence[object]


class _Held:
    """Rows that wait for their sheet. They are packed, so that a million take a few dozen megabytes."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._latest: list[Cells] = []

    def __bool__(self) -> bool:
        return bool(self._packed or self._latest)

    def add(self, row: Cells) -> None:
        self._latest.append(row)
        if len(self._latest) == _BATCH:
            self._packed.append(zlib.compress(json.dumps(self._latest).encode(), 1))
            self._latest = []

    def __iter__(self) -> Iterator[Cells]:
        for batch in self._packed:
            yield from json.loads(zlib.decompress(batch))
        yield from self._latest


class SideSheets:
    def __init__(self, lost: Counter[str]) -> None:
        self._lost, self._relations = lost, _Held()
        self.attributes = _Held()

    def sheets(self) -> Iterator[Sheet]:
        if self._relations:
            yield Sheet("Relations", _RELATION_HEADER, self._relations)  # untranslated: part of the file
        if self.attributes:
            yield Sheet("Attributes", _ATTRIBUTE_HEADER, self.attributes)  # untranslated: part of the file

    def take_relations(self, record: Record, key: str | int, passages: list[Range]) -> list[Range]:
        """Gives the passages again, joined so that a relation's ends are in one cell, as an import needs them."""
        if not record.relations:
            self._relations.add([key])  # it was checked, and has none
            return passages
        spans, reaches = _spans_by_end(record), []
        for relation in record.relations:
            if len(relation.ranges) == 1:
                self._lost[WITH_ONE_SPAN] += 1
            elif any((end, label) not in spans for end, label in _ends(relation) if not isinstance(end, str)):
                self._lost[gettext_noop("relations whose ends are not spans")] += 1
            else:
                ends = [cell for end in _ends(relation) for cell in _end_cells(record.text, end[0], spans.get(end))]
                scope = "spans" if relation.ranges else "document"
                self._relations.add([key, relation.label, scope, *ends, relation.confidence])
                reaches.append(_reach(relation, record.text))
        joined = _joined(record, passages, reaches)
        starts = [start for start, _ in joined]
        self._lost[
            gettext_noop("relations over unreviewed or very long text, which are listed but cannot be imported")
        ] += sum(
            not record.spans or not contains(joined[max(0, bisect_right(starts, reach[0]) - 1)], reach)
            for reach in reaches
        )
        return joined


def _ends(relation: Relation) -> list[tuple[Range | str, str | None]]:
    return [(relation.head, relation.head_label), (relation.tail, relation.tail_label)]


def _spans_by_end(record: Record) -> dict[tuple[Range | str | None, str | None], Span]:
    """A concept or an entity is shown by its first mention."""
    spans = list(reversed(record.spans or []))
    return (
        {(span.entity, None): span for span in spans}
        | {(span.concept, None): span for span in spans}
        | {(span.range, label): span for span in spans for label in (None, span.label)}
    )


def _end_cells(text: str, end: Range | str, span: Span | None) -> Cells:
    if span is None:  # a concept that no span has
        return None, None, None, None, end
    concept = None if isinstance(end, str) and end != span.concept else span.concept
    return text[span.start : span.end], span.label, *span.range, concept


def _reach(relation: Relation, text: str) -> Range:
    borders = [border for end in relation.ranges for border in end]
    return (min(borders), max(borders)) if borders else (0, len(text))


def _joined(record: Record, passages: list[Range], reaches: list[Range]) -> list[Range]:
    """Never over unreviewed text, which would come back as reviewed, nor past what a cell holds."""
    is_reviewed = covered(passages, record.reviewed_ranges())
    unreviewed = [passage for passage, known in zip(passages, is_reviewed, strict=True) if not known]
    starts = [start for start, _ in passages]
    clear = [reach for reach, is_barred in zip(reaches, covered(reaches, unreviewed), strict=True) if not is_barred]
    joined = []
    for start, end in merge_overlapping([*passages, *(reach for reach in clear if reach[1] - reach[0] <= MAX_CELL)]):
        fits = len(record.text[start:end].encode("utf-16-le", "surrogatepass")) <= 2 * MAX_CELL
        joined += [(start, end)] if fits else passages[bisect_left(starts, start) : bisect_left(starts, end)]
    return joined
