"""What the writers of other tools' formats share: only reviewed text, and counting the rest."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from models_ml.formats.entity_ids import count_entity_ids, without_entity_ends
from models_ml.passages import by_passage, covered, passages_of
from models_ml.records import Pair, Range, Record, Relation, Span, contains


def count_lost(record: Record, lost: Counter[str], holds: Collection[str] = ()) -> None:
    spans, between_concepts = record.spans or [], without_entity_ends(record)[0].relations
    counts = {
        "pairs": len(record.pairs or []),
        "roles": sum(span.role is not None for span in spans),
        "relations": sum(bool(relation.ranges) for relation in record.relations or []),
        "relations of a whole document": sum(not relation.ranges for relation in between_concepts or []),
        "attributes": sum(len(span.attributes) for span in spans),
        "concepts": sum(span.concept is not None for span in spans),
        "entity ids": count_entity_ids(record),
        "annotators' own layers": len(record.annotations),
        "suggestions": len(record.suggestions or []),
        "verdicts on single spans": len(record.accepted) + len(record.rejected),
        "metadata": bool(record.meta),
        "marks that a passage was not reviewed for a later label": sum(map(len, record.unknown_labels.values())),
        "marks that a passage was not reviewed for a relation type": sum(map(len, record.unknown_relations.values())),
        "marks that a passage was not reviewed for an attribute": sum(map(len, record.unknown_attributes.values())),
    }
    lost.update({what: count for what, count in counts.items() if count and what not in holds})


def reviewed_parts(record: Record, lost: Counter[str]) -> Iterator[Record]:
    """The record if all of it was reviewed. Otherwise each reviewed passage as a record, with its offset in its id."""
    record, ends = without_entity_ends(record)
    lost["relations that end in an entity"] += ends
    typed = [span for span in record.spans or [] if span.label]
    lost["untyped spans"] += len(record.spans or []) - len(typed)
    if record.spans is not None and record.reviewed is None:
        yield replace(record, spans=typed)
        return
    passages = passages_of(record)
    reviewed = covered(passages, record.reviewed_ranges())
    if reviewed and all(reviewed):
        yield replace(record, spans=typed, reviewed=None)
        return
    lost["unreviewed passages"] += reviewed.count(False)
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
            lost["pairs across passages"] += len(own_pairs) - len(inside)
            within = [relation for relation in own_relations if contains(part, relation.ranges[1])]
            left -= len(within)
            yield _cut(record, part, own_spans, inside, within)
    lost["relations across passages"] += left


def _cut(record: Record, part: Range, spans: list[Span], pairs: list[Pair], relations: list[Relation]) -> Record:
    def shift(one: Range) -> Range:
        return one[0] - part[0], one[1] - part[0]

    return Record(
        record.text[slice(*part)],
        None if record.id is None else f"{record.id}#{part[0]}",
        [replace(span, start=span.start - part[0], end=span.end - part[0]) for span in spans],
        None if record.pairs is None else [Pair(shift(pair.full), shift(pair.abbreviation)) for pair in pairs],
        record.meta,
        relations=None
        if record.relations is None
        else [replace(one, head=shift(one.ranges[0]), tail=shift(one.ranges[1])) for one in relations],
    )
