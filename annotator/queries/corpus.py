"""A project's documents as records: what export and training read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from annotator.models import Document, Pair, Passage, Project, Revision, Span
from annotator.queries.access import visible_documents
from annotator.queries.definitions import known_in
from models_ml import records
from models_ml.pairs.mentions import MentionFinder, with_full_names
from models_ml.records import ACCEPTED, Layer, Range, Record

PAGE_DOCUMENTS = 500


@dataclass
class Work:
    """One revision's content."""

    id: int
    annotator: str
    status: str
    gold: bool
    latest: bool
    label_set: int
    pairs: list[records.Pair] | None
    spans: list[records.Span] = field(default_factory=list)


@dataclass
class Stored:
    """A document with its passages and the current work on each."""

    document: Document
    passages: dict[int, Range] = field(default_factory=dict)
    work: dict[int, list[Work]] = field(default_factory=lambda: defaultdict(list))

    def gold(self) -> dict[Range, Work]:
        return {part: work for pk, part in self.passages.items() for work in self.work[pk] if work.gold}


def with_accepted_work(project: Project) -> QuerySet[Document]:
    return visible_documents(project).filter(Exists(Passage.objects.filter(document=OuterRef("pk"), accepted=True)))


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
    page = {document.pk: Stored(document) for document in Document.objects.filter(pk__in=ids).order_by("pk")}
    owners = {}
    passages = Passage.objects.filter(document__in=ids).order_by("document", "start")
    for pk, document, start, end in passages.values_list("pk", "document", "start", "end"):
        page[document].passages[pk] = start, end
        owners[pk] = page[document]
    revisions = Revision.objects.filter(passage__document__in=ids).exclude(gold=False, latest=False)
    works = {}
    fields = "passage", "pairs_reviewed", "pk", "annotator__name", "status", "gold", "latest", "reviewed_for"
    for passage, has_pairs, pk, name, status, gold, latest, label_set in revisions.order_by("pk").values_list(*fields):
        if passage in owners:
            works[pk] = Work(pk, name, status, gold, latest, label_set, [] if has_pairs else None)
            owners[passage].work[passage].append(works[pk])
    # Every revision's spans, not just the current ones': someone may save between these queries.
    spans = Span.objects.filter(revision__passage__document__in=ids)
    for pk, start, end, label, role, concept, full_name in spans.values_list(
        "revision", "start", "end", "label__name", "role", "concept", "full_name"
    ):
        if pk in works:
            works[pk].spans.append(records.Span(start, end, label, role or None, concept or None, full_name or None))
    for pair in Pair.objects.filter(document__in=ids):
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


def record_of(stored: Stored, missing: dict[int, list[str]]) -> Record:
    """The document with its gold labels, and the passages as its sentences."""
    document, gold = stored.document, stored.gold()
    record = Record(document.text, document.record_id, meta=document.meta, columns=document.columns)
    record.tokens = document.tokens and [(start, end) for start, end in document.tokens]
    record.sentences = list(stored.passages.values())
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
        None if len(works) == len(stored.passages) else list(works),
    )


def _layers(stored: Stored) -> list[Layer]:
    """Each named annotator's accepted work, if there are several."""
    people: dict[str, dict[Range, Work]] = defaultdict(dict)
    for pk, part in stored.passages.items():
        for work in stored.work[pk]:
            if work.annotator and work.status == ACCEPTED:
                people[work.annotator][part] = work
    return [Layer(name, ACCEPTED, *_joined(stored, works)) for name, works in people.items() if len(people) > 1]


def exported_records(project: Project) -> Iterator[Record]:
    missing = labels_missing(project)
    for page in pages(with_accepted_work(project)):
        known = known_in(project, {stored.document.pk: stored.document.text for stored in page})
        for stored in page:
            record = record_of(stored, missing)
            record.annotations = _layers(stored)
            if record.spans and (definitions := known[stored.document.pk].definitions):
                record.spans = with_full_names(record.spans, MentionFinder(definitions).find(record.text))
            yield record
