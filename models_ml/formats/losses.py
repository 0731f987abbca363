"""What a record has that a format may not hold, in the words of an export's report."""

from collections import Counter, defaultdict
from collections.abc import Collection

from models_ml.formats.entity_ids import count_entity_ids
from models_ml.records import Record, Relation
from models_ml.wording import gettext_noop

BETWEEN_SPANS = gettext_noop("relations")
BETWEEN_CONCEPTS = gettext_noop("relations of a whole document")
WITH_AN_ENTITY = gettext_noop("relations that end in an entity")
WITH_ONE_SPAN = gettext_noop("relations between a span and a concept")
ENTITY_IDS = gettext_noop("entity ids")
OWN_LAYERS = gettext_noop("annotators' own layers")
NO_RELATIONS = gettext_noop("marks that a text has no relations")
UNKNOWN_RELATIONS = gettext_noop("marks that a passage was not reviewed for a relation type")
UNKNOWN_ATTRIBUTES = gettext_noop("marks that a passage was not reviewed for an attribute")


def relations_by_kind(record: Record) -> dict[str, list[Relation]]:
    """An `entity` is kept apart from a concept, since its id means nothing without the spans that have it."""
    kinds: dict[str, list[Relation]] = defaultdict(list)
    spans = record.spans if record.relations and record.spans else ()
    entities = {span.entity for span in spans} - {span.concept for span in spans}
    for relation in record.relations or ():
        if relation.head in entities or relation.tail in entities:
            kinds[WITH_AN_ENTITY].append(relation)
        else:
            kinds[(BETWEEN_CONCEPTS, WITH_ONE_SPAN, BETWEEN_SPANS)[len(relation.ranges)]].append(relation)
    return dict(kinds)


def count_lost(record: Record, lost: Counter[str], holds: Collection[str] = ()) -> None:
    spans = record.spans or []
    counts = {
        gettext_noop("pairs"): len(record.pairs or []),
        gettext_noop("roles"): sum(span.role is not None for span in spans),
        **{kind: len(relations) for kind, relations in relations_by_kind(record).items()},
        gettext_noop("attributes"): sum(len(span.attributes) for span in spans),
        gettext_noop("concepts"): sum(span.concept is not None for span in spans),
        ENTITY_IDS: count_entity_ids(record),
        OWN_LAYERS: len(record.annotations),
        gettext_noop("suggestions"): len(record.suggestions or []),
        gettext_noop("verdicts on single spans"): len(record.accepted) + len(record.rejected),
        gettext_noop("metadata"): bool(record.meta),
        gettext_noop("marks that a passage was not reviewed for a later label"): sum(
            map(len, record.unknown_labels.values())
        ),
        NO_RELATIONS: record.relations == [],
        UNKNOWN_RELATIONS: sum(map(len, record.unknown_relations.values())),
        UNKNOWN_ATTRIBUTES: sum(map(len, record.unknown_attributes.values())),
    }
    lost.update({what: count for what, count in counts.items() if count and what not in holds})
