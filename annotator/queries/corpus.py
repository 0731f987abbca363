"""A project's documents as records: what export and training read."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from annotator import sql
from annotator.models import Document, Pair, Passage, Project
from annotator.queries.access import visible_documents
from models_ml import records
from models_ml.records import ACCEPTED, Layer, Range, Record

PAGE_DOCUMENTS = 1000
# Plain SQL: converting these rows through querysets takes as long as all the rest of an export.
_DOCUMENTS = """SELECT id, key, key_is_number, text, meta, tokens, columns FROM annotator_document
WHERE id IN ({}) ORDER BY id"""
_PASSAGES = """SELECT id, document_id, start, "end", held_out, conflict FROM annotator_passage
WHERE document_id IN ({}) ORDER BY document_id, start"""
_REVISIONS = """SELECT p.id, r.id, a.name, r.status, r.gold, r.final, r.changed, r.reviewed_for_id, r.pairs_reviewed
FROM annotator_passage p JOIN annotator_revision r ON r.passage_id = p.id
JOIN annotator_annotator a ON a.id = r.annotator_id WHERE p.document_id IN ({}) AND r.standing ORDER BY r.id"""
# Every revision's spans, not just the standing ones': someone may save between these queries.
_SPANS = """SELECT r.id, s.start, s."end", l.name, s.role, s.concept, s.full_name
FROM annotator_passage p JOIN annotator_revision r ON r.passage_id = p.id
JOIN annotator_span s ON s.revision_id = r.id JOIN annotator_label l ON l.id = s.label_id
WHERE p.document_id IN ({}) ORDER BY r.id, s.start, s."end", s.id"""


@dataclass(slots=True)
class Work:
    """A standing revision's content."""

    id: int
    annotator: str
    status: str
    gold: bool
    final: bool
    changed: bool | None
    label_set: int
    pairs: list[records.Pair] | None
    spans: list[records.Span] = field(default_factory=list)


class Part(NamedTuple):
    """A passage with the work that stands on it."""

    id: int
    range: Range
    held_out: bool
    conflict: bool
    work: list[Work]

    @property
    def gold(self) -> Work | None:
        return next((work for work in self.work if work.gold), None)

    def opinions(self) -> dict[str, Work]:
        """What each named annotator accepted, on their own."""
        return {one.annotator: one for one in self.work if one.annotator and one.status == ACCEPTED and not one.final}


@dataclass(slots=True)
class Stored:
    id: int
    key: str | int
    text: str
    meta: dict[str, Any]
    tokens: list[Range] | None
    columns: list[list[str]] | None
    parts: list[Part] = field(default_factory=list)

    def gold(self) -> dict[Range, Work]:
        return {part.range: gold for part in self.parts if (gold := part.gold)}


def with_passages(project: Project, **such_that: Any) -> QuerySet[Document]:
    return visible_documents(project).filter(Exists(Passage.objects.filter(document=OuterRef("pk"), **such_that)))


def pages(documents: QuerySet[Document], characters: int = 500_000) -> Iterator[list[Stored]]:
    """Paged by key, so that memory stays flat and no cursor is open while the caller writes."""
    last = 0
    while sizes := documents.filter(pk__gt=last).order_by("pk").values_list("pk", Length("text"))[:PAGE_DOCUMENTS]:
        ids, total = [], 0
        for last, size in sizes:
            ids.append(last)
            if (total := total + size) > characters:
                break
        yield _load(ids)


def _load(ids: list[int]) -> list[Stored]:
    page, own = {}, sql.listed(ids)
    for pk, key, number, text, *stored in sql.rows(_DOCUMENTS.format(own)):
        meta, tokens, columns = (value and json.loads(value) for value in stored)
        page[pk] = Stored(pk, int(key) if number else key, text, meta, tokens and list(map(tuple, tokens)), columns)
    parts = {}
    for pk, document, start, end, held_out, conflict in sql.rows(_PASSAGES.format(own)):
        parts[pk] = Part(pk, (start, end), bool(held_out), bool(conflict), [])
        if document in page:
            page[document].parts.append(parts[pk])
    works = {}
    for passage, pk, name, status, gold, final, changed, label_set, has_pairs in sql.rows(_REVISIONS.format(own)):
        if passage in parts:
            flags = bool(gold), bool(final), changed if changed is None else bool(changed)
            works[pk] = Work(pk, name, status, *flags, label_set, [] if has_pairs else None)
            parts[passage].work.append(works[pk])
    for pk, start, end, label, role, concept, full_name in sql.rows(_SPANS.format(own)):
        span = records.Span(start, end, label, role or None, concept or None, full_name or None)
        if pk in works and span not in works[pk].spans[-1:]:  # merging two labels can leave twins
            works[pk].spans.append(span)
    for pair in sql.select(Pair, f"WHERE document_id IN ({own}) ORDER BY short_start, id", []):
        if pair.revision_id in works and (pairs := works[pair.revision_id].pairs) is not None:
            pairs.append(pair.as_pair())
    return list(page.values())


def labels_missing(project: Project) -> dict[int, list[str]]:
    """For each label set, the project's labels that it lacks."""
    labels = list(project.labels.all())
    missing: dict[int, list[str]] = defaultdict(list)  # a set made from now on lacks none of these
    for label_set in project.label_sets.all():
        missing[label_set.pk] = [label.name for label in labels if label.pk not in label_set.label_ids]
    return missing


def record_of(stored: Stored, missing: dict[int, list[str]], chosen: dict[Range, Work] | None = None) -> Record:
    """The document with its gold labels or the `chosen` work, and the passages as its sentences."""
    gold = stored.gold() if chosen is None else chosen
    record = Record(stored.text, stored.key, meta=stored.meta, tokens=stored.tokens, columns=stored.columns)
    record.sentences = [part.range for part in stored.parts]
    if gold:
        record.spans, record.pairs, record.reviewed = _joined(stored, gold)
    for part, work in gold.items():
        for label in missing[work.label_set]:
            record.unknown_labels.setdefault(label, []).append(part)
    return record


def _joined(
    stored: Stored, works: dict[Range, Work]
) -> tuple[list[records.Span], list[records.Pair] | None, list[Range] | None]:
    known = [work.pairs for work in works.values() if work.pairs is not None]
    return (
        [span for work in works.values() for span in work.spans],
        [pair for pairs in known for pair in pairs] if known else None,
        None if len(works) == len(stored.parts) else list(works),
    )


def layers_of(stored: Stored) -> list[Layer]:
    """Each named annotator's accepted work, if there are several."""
    people: dict[str, dict[Range, Work]] = defaultdict(dict)
    for part in stored.parts:
        for name, work in part.opinions().items():
            people[name][part.range] = work
    return [Layer(name, ACCEPTED, *_joined(stored, works)) for name, works in people.items() if len(people) > 1]
