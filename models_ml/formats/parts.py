"""What the writers of other tools' formats share: only reviewed text, and only the relations that they hold."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from models_ml.formats.losses import BETWEEN_SPANS, relations_by_kind
from models_ml.passages import by_passage, covered, passages_of
from models_ml.records import Pair, Range, Record, Relation, Span, contains, overlaps
from models_ml.wording import gettext_noop


def reviewed_parts(record: Record, lost: Counter[str], holds: Collection[str] = (BETWEEN_SPANS,)) -> Iterator[Record]:
    """The record if all of it was reviewed. Otherwise each reviewed passage as a record, with its offset in its id.

    They have only the kinds of relation that the format `holds`, since `count_lost` has counted the others.
    """
    record = with_held_relations(record, holds)
    typed = [span for span in record.spans or [] if span.label]
    lost[gettext_noop("untyped spans")] += len(record.spans or []) - len(typed)
    if record.spans is not None and record.reviewed is None:
        yield replace(record, spans=typed)
        return
    passages = passages_of(record)
    reviewed = covered(passages, record.reviewed_ranges())
    if reviewed and all(reviewed):
        yield replace(record, spans=typed, reviewed=None)
        return
    lost[gettext_noop("unreviewed passages")] += reviewed.count(False)
    spans = by_passage(passages, typed, lambda span: span.start)
    pairs = by_passage(passages, record.pairs or [], lambda pair: pair.abbreviation[0])
    between_spans = [relation for relation in record.relations or [] if len(relation.ranges) == 2]
    relations = by_passage(passages, between_spans, lambda relation: relation.ranges[0][0])
    left = len(record.relations or [])
    for part, known, own_spans, own_pairs, own_relations in zip(
        passages, reviewed, spans, pairs, relations, strict=True
    ):
        if known:
            inside = [pair for pair in own_pairs if contains(part, pair.full)]
            lost[gettext_noop("pairs across passages")] += len(own_pairs) - len(inside)
            within = [relation for relation in own_relations if contains(part, relation.ranges[1])]
            left -= len(within)
            cut = _cut(record, part, own_spans, inside, within)
            yield replace(cut, relations=None) if own_relations and not within else cut  # it did have some
    lost[gettext_noop("relations across passages")] += left


def with_held_relations(record: Record, holds: Collection[str]) -> Record:
    """One that is left with none says nothing of relations, which is not to say that it has none."""
    kinds = relations_by_kind(record)
    if all(kind in holds for kind in kinds):
        return record
    return replace(record, relations=[relation for kind in kinds if kind in holds for relation in kinds[kind]] or None)


def _cut(record: Record, part: Range, spans: list[Span], pairs: list[Pair], relations: list[Relation]) -> Record:
    def shift(one: Range) -> Range:
        return one[0] - part[0], one[1] - part[0]

    def unknown_here(unknown: dict[str, list[Range]]) -> dict[str, list[Range]]:
        return {name: [shift(part)] for name, ranges in unknown.items() if any(overlaps(part, one) for one in ranges)}

    return Record(
        record.text[slice(*part)],
        None if record.id is None else f"{record.id}#{part[0]}",
        [replace(span, start=span.start - part[0], end=span.end - part[0]) for span in spans],
        None if record.pairs is None else [Pair(shift(pair.full), shift(pair.abbreviation)) for pair in pairs],
        record.meta,
        relations=None
        if record.relations is None
        else [replace(one, head=shift(one.ranges[0]), tail=shift(one.ranges[1])) for one in relations],
        unknown_relations=unknown_here(record.unknown_relations),
        unknown_attributes=unknown_here(record.unknown_attributes),
    )
