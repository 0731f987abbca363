"""A passage as one annotator is to see it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from annotator.models import Annotator, Comment, Document, Pair, Passage, Revision, Span
from annotator.queries.suggestions import Proposal, is_entity, label_names, proposals
from annotator.sql import rows
from models_ml import records
from models_ml.formats.fields import pair_json, span_json
from models_ml.pairs.mentions import Definition, with_full_names
from models_ml.records import ACCEPTED, SKIPPED, overlaps
from models_ml.text import tokenize

NEIGHBOURS = 2  # on each side


@dataclass
class Content:
    """What a revision says."""

    revision: Revision
    spans: list[records.Span] = field(default_factory=list)
    definitions: list[Definition] | None = None  # None if it says nothing of pairs

    @property
    def pairs(self) -> list[records.Pair] | None:
        return None if self.definitions is None else [one.pair for one in self.definitions if one.pair]

    def as_json(self) -> dict[str, Any]:
        one = self.revision
        who = {"annotator": str(one.annotator), "revision": one.number, "status": one.status, "final": one.final}
        work = {"spans": list(map(span_json, self.spans)), "pairs": list(map(pair_json, self.pairs or []))}
        model = (one.shown or {}).get("model_version")
        return {"id": one.pk, **who, "gold": one.gold, "created": one.created, "model_version": model, **work}


def contents(revisions: Iterable[Revision]) -> list[Content]:
    found = {one.pk: Content(one, definitions=[] if one.pairs_reviewed else None) for one in revisions}
    ids = list(found)
    for start in range(0, len(ids), 5000):
        fields = "revision", "start", "end", "label__name", "role", "concept", "full_name", "source"
        for pk, *own in Span.objects.filter(revision__in=ids[start : start + 5000]).values_list(*fields):
            span = records.Span(*own[:3], *(value or None for value in own[3:6]), source=own[6])  # type: ignore[misc]
            found[pk].spans += [] if span in found[pk].spans[-1:] else [span]
        for pair in Pair.objects.filter(revision__in=ids[start : start + 5000]):
            if (definitions := found[pair.revision_id].definitions) is not None:
                definitions.append(Definition(pair.as_pair(), pair.full_name, pair.short_name))
    return list(found.values())


def current_work(passages: Sequence[int]) -> dict[int, list[Content]]:
    """For each passage, the revisions that stand or are someone's latest, oldest first."""
    work: dict[int, list[Content]] = defaultdict(list)
    if len(passages) == 1 and not rows(f"SELECT 1 FROM {Revision._meta.db_table} WHERE passage_id = %s", passages):
        return work  # the queue's usual case
    revisions = Revision.objects.filter(Q(latest=True) | Q(standing=True), passage__in=passages).order_by("pk")
    for content in contents(revisions.select_related("annotator", "reviewed_for")):
        work[content.revision.passage_id].append(content)
    return work


def passage_views(passages: Sequence[Passage], annotator: Annotator) -> list[dict[str, Any]]:
    """For passages of one document. Each holds work that the caller may see, or else the suggestions."""
    query = f"SELECT key, key_is_number, file_name FROM {Document._meta.db_table} WHERE id = %s"
    key, is_number, file_name = rows(query, [passages[0].document_id])[0]
    document = {
        "document": int(key) if is_number else key,
        "document_id": passages[0].document_id,
        "file_name": file_name,
    }
    names, work = label_names(annotator.project), current_work([passage.pk for passage in passages])
    return [
        _view(annotator, passage, proposal, work[passage.pk], names) | document
        for passage, proposal in zip(passages, proposals(passages, annotator, names), strict=True)
    ]


def _shown_work(annotator: Annotator, passage: Passage, own: Content | None, gold: Content | None) -> Content | None:
    """An annotator sees their own and what was imported. A reviewer sees the gold too, once it has left the queue."""
    if own and own.revision.status == SKIPPED and not own.spans:  # a bare skip says nothing about the spans
        own = None
    reviewing = annotator.project.can_review and not passage.open
    if gold and reviewing and not (own and own.revision.pk > gold.revision.pk):
        return gold
    return own or (gold if gold and not gold.revision.annotator.name else None)


def _view(
    annotator: Annotator, passage: Passage, proposal: Proposal, work: list[Content], names: dict[int, str]
) -> dict[str, Any]:
    project = annotator.project
    own = next((one for one in work if one.revision.annotator_id == annotator.pk and one.revision.latest), None)
    shown = _shown_work(annotator, passage, own, next((one for one in work if one.revision.gold), None))
    spans, pairs = list(map(span_json, proposal.spans)), proposal.pairs
    if shown:
        # The model may have found something of a label that this work was never reviewed for.
        new = set(names.values()).difference(map(names.get, shown.revision.reviewed_for.label_ids))
        more = [
            one
            for one in proposal.spans
            if one.label in new and not any(overlaps(one.range, s.range) for s in shown.spans)
        ]
        spans = list(map(span_json, with_full_names(shown.spans, proposal.mentions)))
        spans = sorted(spans + [span_json(span) | {"suggested": True} for span in more], key=lambda span: span["start"])
        pairs = pairs if shown.pairs is None else shown.pairs
    others = any(
        one.revision.annotator.name and one.revision.status == ACCEPTED
        for one in work
        if one.revision.annotator_id != annotator.pk
    )
    return {
        "id": passage.pk,
        "start": passage.start,
        "end": passage.end,
        "text": passage.text,
        "tokens": passage.tokens or [(a + passage.start, b + passage.start) for a, b in tokenize(passage.text)],
        "spans": spans,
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
        "suggested": shown is None,
        "model_version": proposal.model_version,
        "uncertainty": passage.uncertainty,
        "reason": _reason(annotator, passage, proposal),
        "revision": own.revision.number if own else 0,
        "status": (shown or own).revision.status if shown or own else None,  # type: ignore[union-attr]
        "open": passage.open,
        "flagged": passage.flagged,
        "held_out": passage.held_out,
        "adjudicates": project.can_review and not passage.open and others,
    }


def _reason(annotator: Annotator, passage: Passage, proposal: Proposal) -> str:
    if passage.held_out:
        return "Held out at random, to measure the model"
    if passage.unassisted(annotator.project):
        return "Shown without suggestions, to measure what they do"
    if passage.reason:
        return passage.reason
    return "It defines an abbreviation" if proposal.pairs else "It uses an abbreviation" if proposal.mentions else ""


def passage_view(passage: Passage, annotator: Annotator) -> dict[str, Any]:
    """One passage, with its neighbours."""
    side = (
        f'SELECT * FROM (SELECT id, start, "end", text FROM {Passage._meta.db_table} WHERE document_id = %s AND start'
    )
    query = (
        f"{side} < %s ORDER BY start DESC LIMIT %s) a UNION ALL {side} > %s ORDER BY start LIMIT %s) b ORDER BY start"
    )
    found = rows(query, [passage.document_id, passage.start, NEIGHBOURS] * 2)
    near = [dict(zip(("id", "start", "end", "text"), row, strict=True)) for row in found]
    before = [one for one in near if one["start"] < passage.start]
    return passage_views([passage], annotator)[0] | {"before": before, "after": near[len(before) :]}


def history_of(passage: Passage, annotator: Annotator) -> list[dict[str, Any]]:
    """Newest first."""
    revisions = passage.revisions.select_related("annotator").order_by("-pk")
    if not annotator.project.can_review:
        revisions = revisions.filter(Q(annotator=annotator) | Q(annotator__name=""))
    return [content.as_json() for content in contents(revisions[:200])]


def opinions_on(passage: Passage) -> list[dict[str, Any]]:
    """What each annotator accepted, for a reviewer to settle."""
    revisions = passage.revisions.filter(standing=True, status=ACCEPTED, final=False).exclude(annotator__name="")
    return [
        content.as_json() for content in contents(revisions.select_related("annotator").order_by("annotator__name"))
    ]


def comments_on(passage: Passage, annotator: Annotator) -> QuerySet[Comment]:
    comments = passage.comments.select_related("annotator")
    return comments if annotator.project.can_review else comments.filter(Q(annotator=annotator) | Q(for_everyone=True))
