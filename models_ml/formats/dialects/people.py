"""Several people's work on one text, as the layers of one record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from models_ml.formats import file_parts
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, Record


def name_of_person(who: object) -> str:
    # untranslated: a name that is stored
    return f"annotator {who}" if isinstance(who, int) else f"{who or ''!s:.150}".strip()


def merged(source: Source, records: Sequence[Record]) -> Record:
    """From records of one text, each with its layers. Each layer gets a name of its own: people answer twice."""
    record = replace(records[0], annotations=[layer for one in records for layer in one.annotations])
    if len(records) > 1:
        record.suggestions = list(dict.fromkeys(span for one in records for span in one.suggestions or [])) or None
        record.meta = dict(record.meta)
        for key, value in (field for one in records[1:] for field in one.meta.items()):
            if record.meta.setdefault(key, value) != value:
                source.leave_out(file_parts.KEY, key)
    seen: Counter[str] = Counter()
    names: set[str] = set()
    for layer in record.annotations:
        name = layer.annotator = layer.annotator or "unnamed"
        while layer.annotator in names:
            seen[name] += 1
            layer.annotator = f"{name} ({seen[name] + 1})"
        names.add(layer.annotator)
    return with_agreed_spans(record)


def with_agreed_spans(record: Record) -> Record:
    """What everyone accepted becomes the record's own spans, which is all that most formats hold."""
    accepted = [layer for layer in record.annotations if layer.status == ACCEPTED]
    if not accepted or any(layer.reviewed != accepted[0].reviewed for layer in accepted):
        return record
    opinions = [layer.spans for layer in accepted]
    if len(set(map(frozenset, opinions))) > 1:  # they may still agree on all but attributes
        opinions = [list(dict.fromkeys(replace(span, attributes=()) for span in spans)) for spans in opinions]
    if len(set(map(frozenset, opinions))) == 1:
        record.spans, record.pairs, record.reviewed = opinions[-1], accepted[-1].pairs, accepted[-1].reviewed
        if len({frozenset(layer.relations or []) for layer in accepted}) == 1:
            record.relations = accepted[-1].relations
    return record
