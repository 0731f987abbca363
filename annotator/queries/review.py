"""A passage as one annotator is to see it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Prefetch, Q

from annotator.models import Annotator, Document, Passage, Project, Revision, Span
from annotator.queries.suggestions import Proposal, is_entity, proposals
from models_ml import records
from models_ml.formats.fields import pair_json, span_json
from models_ml.pairs.mentions import with_full_names
from models_ml.text import tokenize

NEIGHBOURS = 2  # on each side


def work_of(revision: Revision) -> tuple[list[records.Span], list[records.Pair]]:
    spans = [
        records.Span(span.start, span.end, span.label.name, span.role or None, span.concept or None, source=span.source)
        for span in revision.spans.all()
    ]
    return spans, [pair.as_pair() for pair in revision.pairs.all()]


def with_content() -> list[Any]:
    """What to prefetch for `work_of`."""
    return [Prefetch("spans", Span.objects.select_related("label")), "pairs"]


def passage_views(passages: Sequence[Passage], annotator: Annotator) -> list[dict[str, Any]]:
    """For passages of one document. Each holds the caller's own work, else the gold, else the suggestions."""
    document = Document.objects.only("key", "key_is_number", "file_name").get(pk=passages[0].document_id)
    names = dict(annotator.project.labels.values_list("pk", "name"))
    revisions = Revision.objects.filter(Q(annotator=annotator, latest=True) | Q(gold=True), passage__in=passages)
    revisions = revisions.prefetch_related(*with_content())
    own = {
        revision.passage_id: revision
        for revision in revisions
        if revision.annotator_id == annotator.pk and revision.latest
    }
    gold = {revision.passage_id: revision for revision in revisions if revision.gold}
    return [
        _view(annotator.project, passage, proposal, own.get(passage.pk), gold.get(passage.pk))
        | {"document": document.record_id, "document_id": document.pk, "file_name": document.file_name}
        for passage, proposal in zip(passages, proposals(passages, annotator.project, names), strict=True)
    ]


def _view(
    project: Project, passage: Passage, proposal: Proposal, own: Revision | None, gold: Revision | None
) -> dict[str, Any]:
    spans, pairs = proposal.spans, proposal.pairs
    # A bare skip says nothing about the spans.
    work = own if own and (own.status != records.SKIPPED or own.spans.all()) else gold
    if work:
        spans, stored = work_of(work)
        spans, pairs = with_full_names(spans, proposal.mentions), stored if work.pairs_reviewed else pairs
    return {
        "id": passage.pk,
        "start": passage.start,
        "end": passage.end,
        "text": passage.text,
        "tokens": passage.tokens or [(a + passage.start, b + passage.start) for a, b in tokenize(passage.text)],
        "spans": list(map(span_json, spans)),
        "pairs": list(map(pair_json, pairs)),
        "mentions": [
            {
                "start": mention.start,
                "end": mention.end,
                "role": mention.role,
                "full": mention.definition.pair and mention.definition.pair.full,
                "full_name": mention.definition.meaning,
                "entity": is_entity(mention, project),
            }
            for mention in proposal.mentions
        ],
        "suggested": work is None,
        "model_version": proposal.model_version,
        "uncertainty": passage.uncertainty,
        "revision": own.number if own else 0,
        "status": own.status if own else gold and gold.status,
    }


def passage_view(passage: Passage, annotator: Annotator) -> dict[str, Any]:
    """One passage, with its neighbours."""
    others = Passage.objects.filter(document=passage.document_id).values("id", "start", "end", "text")
    before = others.filter(start__lt=passage.start).order_by("-start")[:NEIGHBOURS]
    after = others.filter(start__gt=passage.start).order_by("start")[:NEIGHBOURS]
    return passage_views([passage], annotator)[0] | {"before": list(before)[::-1], "after": list(after)}
