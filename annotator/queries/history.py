"""A passage's revisions, and the opinions that a reviewer has to settle."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from django.db.models import Q, QuerySet

from annotator.models import Annotator, Revision
from annotator.queries.completing import work_shown
from annotator.queries.visible import label_ids, reaches, saved_spans, show_declared, show_relations
from annotator.shapes.records import Status, pair_json, span_json
from annotator.shapes.review import RevisionJson
from annotator.store import passages
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion, Stretch
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content, without
from models_ml.records import Range, contains

MOST_REVISIONS = 200


def history_of(state: PassageState, viewer: Annotator) -> list[RevisionJson]:
    """Newest first. A revision from before a join is filled out with the work that the viewer sees on the rest."""
    revisions = _counted(state).order_by("-pk")
    if not viewer.project.can_review:
        revisions = revisions.filter(Q(annotator=viewer.pk) | Q(annotator__name=""))
    rows = list(revisions[:MOST_REVISIONS])
    state.vocabulary = vocabulary_now(viewer.project_id)  # one of them may be newer than the passage that was read
    opinions = passages.opinions_by_id([row.pk for row in rows], state.vocabulary)
    present = work_shown(state, viewer).spelled_out()
    entries = []
    for row in (row for row in rows if row.pk in opinions):
        own = opinions[row.pk].content.spelled_out()
        if not all(contains(state.range, part) for part in own.ranges):  # it is from before a split
            own = own.clip(state.range)
        reviewed = own.ranges or _marked(own) or [state.range]
        spans = [*own.spans, *(span for span in present.spans if not reaches(span.range, reviewed))]
        pairs = [*own.pairs, *(pair for pair in present.pairs if not reaches(pair.abbreviation, reviewed))]
        whole = replace(Content.of(spans, pairs), moved=own.moved)
        if own.relation_coverage:  # or else restoring it says nothing of relations, and leaves them as they are
            rest = present.clip(*without([state.range], own.relation_coverage))
            whole = whole.with_relations([*own.relations, *rest.relations], [state.range])
        entries.append(_json(state, row, whole, reviewed))
    # A span that said nothing of attributes would keep those that it has now.
    with_attributes = {span.range for span in present.spans if span.attributes}
    for span in (
        span for entry in entries for span in entry["spans"] if (span["start"], span["end"]) in with_attributes
    ):
        span.setdefault("attributes", {})
    return entries


def _marked(content: Content) -> list[Range]:
    """The first release did not record what a revision covered, so of one that it retired only this is known."""
    return [(content.spans[0].start, max(span.end for span in content.spans))] if content.spans else []


def opinions_on(state: PassageState) -> list[RevisionJson]:
    """What each annotator accepted. Any part that has its gold is the same in all, so that settling keeps it."""

    def choose(stretch: Stretch, name: str) -> Opinion | None:
        return stretch.gold or next((word for word in stretch.people if word.name == name), None)

    standing = state.standing
    disputing = sorted({word.name for stretch in standing.stretches if stretch.conflict for word in stretch.people})
    newest = {name: max(piece.opinion.id for piece in standing.accepted_by(name)) for name in disputing}
    rows = _counted(state).in_bulk(newest.values())
    opinions = []
    for name in (name for name in disputing if newest[name] in rows):
        pieces = standing.pieces(lambda stretch: choose(stretch, name))  # noqa: B023
        content = Content.join([piece.content for piece in pieces])
        opinions.append(_json(state, rows[newest[name]], content, content.ranges))
    return opinions


def _counted(state: PassageState) -> QuerySet[Revision]:
    revisions = Revision.objects.filter(passage=state.id).exclude(staged=True, change_set__complete=False)
    return revisions.select_related("annotator").defer("content")


def _json(state: PassageState, row: Revision, content: Content, reviewed: Sequence[Range]) -> RevisionJson:
    spans = list(map(span_json, saved_spans(content, state.vocabulary.past_names, state.vocabulary)))
    entry = RevisionJson(
        id=row.pk,
        annotator=str(row.annotator),
        revision=row.number,
        status=cast(Status, row.status),
        final=row.final,
        gold=any(stretch.gold and stretch.gold.id == row.pk for stretch in state.standing.stretches),
        created=row.created,
        model_version=(row.shown or {}).get("model_version"),
        spans=spans,
        pairs=list(map(pair_json, content.pairs)),
        reviewed=list(reviewed),
        label_ids=label_ids(spans, state.vocabulary),
    )
    show_declared(entry, state.vocabulary)
    if content.relation_coverage:
        show_relations(entry, state, content, state.vocabulary.past_names)
    return entry
