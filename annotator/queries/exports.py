"""Which of a project's work an export holds."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from annotator.models import Project, Revision
from annotator.models.document_relations import DocumentRevision
from annotator.queries.access import visible_documents
from annotator.queries.corpus import Chosen, Reader, gold_of, with_accepted_work
from annotator.queries.definitions import definitions_of
from annotator.queries.document_records import NO_PASSAGE, DocumentRelater
from annotator.queries.register_records import EntityNamer
from annotator.queries.suggestions import suggested_spans
from annotator.queries.whole import is_whole
from annotator.shapes.requests import PARTS, Selection
from annotator.store import suggestions
from annotator.store.corpus import StoredDocument
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import relabelled
from models_ml.pairs.mentions import MentionFinder, with_full_names
from models_ml.records import Record, Span, overlaps

_UNDATED = gettext_noop("verdicts on single spans, which dates do not select")
_IN_CONFLICT = gettext_noop("passages with an open conflict")
USUAL_SPLIT = (80, 10, 10)


def part_of(key: str, shares: Sequence[float], seed: int) -> str:
    """By a hash of the document's id, so that it stays in its part as the project grows."""
    draw = int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:6]) / 2**48
    return PARTS[bisect_right(list(accumulate(shares)), draw * sum(shares))]


def exported_records(
    project: Project, wanted: Selection, lost: Counter[str], namer: EntityNamer | None = None
) -> Iterator[Record]:
    """With a `namer`, every span has its entity."""
    documents = with_accepted_work(project) if wanted.status == "accepted" else visible_documents(project)
    if wanted.status == "whole":
        documents = documents.filter(is_whole(project))
    reader = Reader(project)
    relater = DocumentRelater(reader, namer)
    dropped = dict.fromkeys(reader.label_ids.keys() - set(wanted.label) if wanted.label else ())
    for page in reader.pages(documents if wanted.document is None else documents.filter(key=wanted.document)):
        page = [document for document in page if _is_in_part(document, wanted)]
        if namer:
            namer.turn_to([document.id for document in page])
        timely = _saved_in_time(project.document_revisions.filter(document__in=[one.id for one in page]), wanted)
        for document, record in _records(reader, page, wanted, lost):
            has_entity_ends = relater.complete(document, record, wanted.annotator, timely)
            if namer:
                namer.name(document.id, record, not wanted.annotator, has_entity_ends)
            yield relabelled(record, dropped) if dropped else record
    if wanted.status != "unreviewed":  # which holds no work at all
        lost.update(reader.left_out)


def _is_in_part(document: StoredDocument, wanted: Selection) -> bool:
    return not wanted.part or part_of(str(document.key), wanted.split or USUAL_SPLIT, wanted.seed) == wanted.part


def _records(
    reader: Reader, page: list[StoredDocument], wanted: Selection, lost: Counter[str]
) -> Iterator[tuple[StoredDocument, Record]]:
    definitions = definitions_of(reader.project, {document.id: document.text for document in page})
    timely = _saved_in_time(Revision.objects.filter(passage__document__in=[document.id for document in page]), wanted)
    guesses = _guesses(reader, page) if wanted.suggestions else {}
    for document in page:
        chosen = _chosen(document, wanted.annotator, timely)
        record = reader.record(document, chosen, wanted.annotator)
        if timely is not None:
            lost[_UNDATED] += len(record.accepted) + len(record.rejected)
            record.accepted, record.rejected = [], []
        if not wanted.annotator:
            lost[_IN_CONFLICT] += sum([part.standing.conflict for part in document.parts])
            record.annotations = reader.layers(document) if timely is None else []
        has_work = record.spans is not None or bool(record.annotations or record.accepted or record.rejected)
        if wanted.status == "accepted" and not has_work and wanted.annotator:
            words = (own.accepted_by(wanted.annotator) for own in document.of_whole.types.values())
            lost[NO_PASSAGE] += sum(len(word.links) for word in words if word and timely is None)
        if wanted.status in (("unreviewed",) if has_work else ("accepted", "whole")):
            continue
        if record.spans and (own := definitions.get(document.id)):
            record.spans = with_full_names(record.spans, MentionFinder(own).find(record.text))
        if guesses:
            record.suggestions = [
                span
                for part, pieces in zip(document.parts, chosen, strict=True)
                for span in part.verdicts.relabel(reader.names).undecided(guesses[part.id])
                if not any(overlaps(span.range, seen) for piece in pieces for seen in piece.content.ranges)
            ]
        yield document, record


def _chosen(document: StoredDocument, annotator: str, timely: set[int] | None) -> Chosen:
    chosen = [part.standing.accepted_by(annotator) for part in document.parts] if annotator else gold_of(document)
    return chosen if timely is None else [[one for one in pieces if one.opinion.id in timely] for pieces in chosen]


def _saved_in_time(revisions: QuerySet[Revision] | QuerySet[DocumentRevision], wanted: Selection) -> set[int] | None:
    """The ids of those that were saved on the days asked for."""
    bounds = {"created__date__gte": wanted.since, "created__date__lte": wanted.until}
    if not any(bounds.values()):
        return None
    return set(revisions.filter(**{key: day for key, day in bounds.items() if day}).values_list("pk", flat=True))


def _guesses(reader: Reader, page: list[StoredDocument]) -> dict[int, list[Span]]:
    """The model's, by passage."""
    guesses: dict[int, list[Span]] = defaultdict(list)
    for suggested in suggestions.of_the_model([document.id for document in page]):
        guesses[suggested.passage] += reader.renaming.spans(suggested_spans(suggested, reader.names))
    return guesses


def _without_own_sentences(record: Record) -> Record:
    """They are the user's data only where they came with tokens."""
    record.sentences = record.sentences if record.tokens else None
    return record


def written(records: Iterable[Record], format: str, lost: Counter[str]) -> Iterator[bytes]:
    """In pieces large enough to send."""
    if format == "jsonl":
        records = map(_without_own_sentences, records)
    pending = bytearray()
    for chunk in WRITERS[format].write(records, lost):
        pending += as_bytes(chunk)
        if len(pending) > 1 << 16:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)
