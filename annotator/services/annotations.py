"""Saving one person's work on one passage."""

from collections.abc import Iterable, Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Length, Substr

from annotator.errors import Conflict
from annotator.models import Document, Lease, Pair, Passage, Revision, Span
from annotator.queries.review import with_content, work_of
from annotator.queries.suggestions import proposals
from annotator.services.entries import entries_for, recount_passages
from annotator.services.gold import refresh_gold
from annotator.services.projects import annotator_of, label_set_of
from models_ml import records
from models_ml.errors import BynameError
from models_ml.formats.fields import pair_json, span_json
from models_ml.pairs.mentions import Definition
from models_ml.records import Range, check_range, contains


def span_row(revision: Revision, span: records.Span, label: int, source: str) -> Span:
    more = {"role": span.role or "", "concept": span.concept or "", "full_name": span.full_name or "", "source": source}
    return Span(revision_id=revision.pk, start=span.start, end=span.end, label_id=label, **more)


def pair_row(
    revision: Revision,
    document: int,
    definition: Definition,
    entries: Mapping[Definition, int],
    spans: Iterable[records.Span],
    labels: Mapping[str, int],
) -> Pair:
    row = Pair(
        revision_id=revision.pk, document_id=document, entry_id=entries[definition], **Pair.values_of(definition)
    )
    typed = {span.range: labels[span.label] for span in spans if span.label}
    row.label_id = typed.get(row.as_pair().full) or typed.get(row.as_pair().abbreviation)
    return row


@transaction.atomic
def save_annotation(
    *,
    passage: Passage,
    user: User,
    revision: int,
    status: str,
    spans: Sequence[records.Span],
    pairs: Sequence[records.Pair] | None,
    seconds: float | None = None,
    reviewed_for: Sequence[str] | None = None,
) -> Revision:
    """Add the revision after the caller's own `revision`. Spans with no label are suggestions left untyped."""
    project = passage.project
    list(Passage.objects.select_for_update().filter(pk=passage.pk).values_list("pk"))
    annotator = annotator_of(project, user)
    labels = dict(project.labels.values_list("name", "pk"))
    spans = [span for span in dict.fromkeys(spans) if span.label is not None]
    for span in spans:
        _check_inside(passage, "span", span.range)
        if span.label not in labels:
            raise BynameError(f"The project has no label called {span.label}.")
    definitions = [_definition(passage, pair) for pair in dict.fromkeys(pairs or [])]

    mine = passage.revisions.filter(annotator=annotator, latest=True)
    last = mine.prefetch_related(*with_content()).first()
    current = last.number if last else 0
    if last and revision == current - 1 and _says(last, status, spans, pairs):
        return last  # the same request again
    if revision != current:
        raise Conflict("This passage was saved elsewhere since you opened it.", revision=current)

    shown = proposals([passage], project, {pk: name for name, pk in labels.items()})[0]
    earlier = work_of(last)[0] if last else []
    sources = {(span.range, span.label): span.source for span in (*shown.spans, *earlier)}
    seen = set(labels if reviewed_for is None else reviewed_for) | {span.label for span in spans}
    mine.update(latest=False)
    saved = passage.revisions.create(
        annotator=annotator,
        number=current + 1,
        status=status,
        author=user,
        reviewed_for=label_set_of(project, (pk for name, pk in labels.items() if name in seen)),
        pairs_reviewed=pairs is not None,
        seconds=seconds,
        shown=None
        if last
        else {
            "spans": list(map(span_json, shown.spans)),
            "pairs": list(map(pair_json, shown.pairs)),
            "model_version": shown.model_version,
        },
    )
    Span.objects.bulk_create(span_row(saved, span, labels[span.label or ""], _source(span, sources)) for span in spans)
    entries = entries_for(project, definitions)
    Pair.objects.bulk_create(pair_row(saved, passage.document_id, one, entries, spans, labels) for one in definitions)
    if status != records.DRAFT:
        Lease.objects.filter(passage=passage, annotator=annotator).delete()
        refresh_gold(passage)
        recount_passages([passage.pk])
    return saved


def _source(span: records.Span, sources: dict[tuple[Range, str | None], str | None]) -> str:
    """Who found it: a suggestion that was kept or only typed, else the person."""
    return sources.get((span.range, span.label)) or sources.get((span.range, None)) or "person"


def _says(revision: Revision, status: str, spans: Sequence[records.Span], pairs: Sequence[records.Pair] | None) -> bool:
    own_spans, own_pairs = work_of(revision)
    return (revision.status, set(own_spans), set(own_pairs)) == (status, set(spans), set(pairs or []))


def _check_inside(passage: Passage, what: str, part: Range) -> None:
    check_range(what, *part, max(part))
    if not contains(passage.range, part):
        raise BynameError(f"The {what} {part[0]}-{part[1]} is not inside the passage, {passage.start}-{passage.end}.")


def _definition(passage: Passage, pair: records.Pair) -> Definition:
    """The abbreviation lies in the passage; the full name may lie anywhere in the document."""
    _check_inside(passage, "abbreviation", pair.abbreviation)
    if pair.full == pair.abbreviation:
        raise BynameError("A pair cannot join a name to itself.")
    start, end = pair.full
    if start < end and contains(passage.range, pair.full):
        full_name = passage.text[start - passage.start : end - passage.start]
    else:
        document = Document.objects.filter(pk=passage.document_id)
        check_range("full name", start, end, document.values_list(Length("text"), flat=True).get())
        full_name = document.values_list(Substr("text", start + 1, end - start), flat=True).get()
    short_start, short_end = pair.abbreviation
    return Definition(pair, full_name, passage.text[short_start - passage.start : short_end - passage.start])
