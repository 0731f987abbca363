"""Which of a project's work an export holds."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from annotator.models import Project, Revision, Suggestion
from annotator.queries.access import visible_documents
from annotator.queries.corpus import Stored, Work, labels_missing, layers_of, pages, record_of, with_passages
from annotator.queries.definitions import known_in
from annotator.queries.suggestions import label_names, stored_spans
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import relabelled
from models_ml.pairs.mentions import MentionFinder, with_full_names
from models_ml.records import Range, Record, Span

STATUSES = ("accepted", "unreviewed", "all")
PARTS = ("train", "dev", "test")


@dataclass
class Selection:
    status: str = "accepted"  # of documents: those with accepted work, those with none, or both
    label: Sequence[str] = ()
    annotator: str = ""  # their own layer in place of the gold
    since: str = ""  # ISO dates, both included
    until: str = ""
    suggestions: bool = False
    split: Sequence[float] = (80, 10, 10)
    part: str = ""
    seed: int = 0
    document: str | None = None


def part_of(key: str, shares: Sequence[float], seed: int) -> str:
    """By a hash of the document's id, so that it stays in its part as the project grows."""
    draw = int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:6]) / 2**48
    return PARTS[bisect_right(list(accumulate(shares)), draw * sum(shares))]


def exported_records(project: Project, wanted: Selection, lost: Counter[str]) -> Iterator[Record]:
    documents = with_passages(project, accepted=True) if wanted.status == "accepted" else visible_documents(project)
    missing, names = labels_missing(project), label_names(project)
    dropped = dict.fromkeys(set(names.values()).difference(wanted.label) if wanted.label else ())
    for whole in pages(documents if wanted.document is None else documents.filter(key=wanted.document)):
        page = [
            one for one in whole if not wanted.part or part_of(str(one.key), wanted.split, wanted.seed) == wanted.part
        ]
        known = known_in(project, {stored.id: stored.text for stored in page})
        timely = _timely(page, wanted)
        guesses = _suggestions(page, names) if wanted.suggestions else {}
        for stored in page:
            chosen = _chosen(stored, wanted.annotator, timely)
            record = record_of(stored, missing, chosen)
            if not wanted.annotator:
                lost["passages with an open conflict"] += sum(part.conflict for part in stored.parts)
                record.annotations = layers_of(stored) if timely is None else []
            if wanted.status == ("unreviewed" if chosen or record.annotations else "accepted"):
                continue
            if record.spans and stored.id in known and (definitions := known[stored.id].definitions):
                record.spans = with_full_names(record.spans, MentionFinder(definitions).find(record.text))
            if guesses:
                record.suggestions = [
                    one for part in stored.parts if part.range not in chosen for one in guesses[part.id]
                ]
            yield relabelled(record, dropped) if dropped else record


def _chosen(stored: Stored, annotator: str, timely: set[int] | None) -> dict[Range, Work]:
    works = ((part.range, part.opinions().get(annotator) if annotator else part.gold) for part in stored.parts)
    return {part: work for part, work in works if work and (timely is None or work.id in timely)}


def _timely(page: list[Stored], wanted: Selection) -> set[int] | None:
    bounds = {"created__date__gte": wanted.since, "created__date__lte": wanted.until}
    if not any(bounds.values()):
        return None
    revisions = Revision.objects.filter(passage__document__in=[stored.id for stored in page], standing=True)
    return set(revisions.filter(**{key: day for key, day in bounds.items() if day}).values_list("pk", flat=True))


def _suggestions(page: list[Stored], names: dict[int, str]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = defaultdict(list)
    rows = Suggestion.objects.filter(
        passage__document__in=[stored.id for stored in page], source=Suggestion.Source.MODEL
    )
    for row in rows:
        found[row.passage_id] += stored_spans(row, names)
    return found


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
