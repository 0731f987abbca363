"""A passage as one annotator is to see it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from django.http import Http404

from annotator.models import Annotator, Project
from annotator.queries.completing import completed_work
from annotator.queries.far_ends import show_far_ends
from annotator.queries.history import opinions_on
from annotator.queries.suggested_structure import suggest_structure
from annotator.queries.suggestions import Proposal, clear_of, is_entity, proposals
from annotator.queries.verdicts import verdict_json, visible
from annotator.queries.visible import (
    handed_over,
    label_ids,
    others_have_accepted,
    reaches,
    saved_spans,
    show_declared,
    show_relations,
    shown_spans,
    why_unasked,
)
from annotator.shapes.records import Role, SpanJson, Status, pair_json, span_json
from annotator.shapes.review import MentionJson, Neighbour, Passage
from annotator.store import passages, queue
from annotator.store.passages import PassageState
from annotator.store.queue import Claim
from annotator.store.settling import Opinion, Piece
from annotator.store.verdicts import VERDICT, content_of
from models_ml.active.reasons import Reason
from models_ml.content import Content
from models_ml.pairs.mentions import Mention, with_full_names
from models_ml.records import DRAFT, Pair, Span, overlaps
from models_ml.text import tokenize

NEIGHBOURS = 2  # on each side


def passage_or_404(project: Project, pk: int) -> PassageState:
    for state in passages.read(project.pk, [pk], to_show=True):
        return state
    raise Http404


def passage_view(state: PassageState, viewer: Annotator, just_leased: bool = False) -> Passage:
    """One passage, with its neighbours."""
    (view,) = passage_views([state], viewer, just_leased)
    view["before"], view["after"] = (
        [Neighbour(id=near.id, start=near.start, end=near.end, text=near.text) for near in side]
        for side in passages.neighbours(state, NEIGHBOURS)
    )
    return view


def passage_views(states: Sequence[PassageState], viewer: Annotator, just_leased: bool = False) -> list[Passage]:
    """For passages of one document. Each holds the work that the viewer may see, and suggestions for the rest."""
    open_ids = [state.id for state in states if state.flags.open]
    claims = dict.fromkeys(open_ids, Claim.HELD) if just_leased else queue.claims(viewer, open_ids)
    proposed = proposals(states, viewer)
    views = [
        _view(state, viewer, proposal, claims.get(state.id)) for state, proposal in zip(states, proposed, strict=True)
    ]
    show_far_ends(views, states, viewer)
    suggest_structure(views, states, proposed, viewer)
    return views


def _view(state: PassageState, viewer: Annotator, proposal: Proposal, claim: Claim | None) -> Passage:
    assert state.surroundings
    project, (start, end) = viewer.project, state.range
    work = completed_work(state, viewer)
    colleagues = handed_over(state, work)
    decisions = visible(state, viewer, state.standing_decisions)
    decided = content_of(decisions).relabel(state.vocabulary.names)
    undecided = replace(
        proposal, content=replace(proposal.content, spans=tuple(decided.undecided(proposal.content.spans)))
    )
    spans, pairs = _spans_and_pairs(state, work, colleagues, undecided)
    if settled := _accepted_alone(decided, work, proposal):
        spans = sorted([*spans, *settled], key=lambda span: span["start"])
    last = state.last_of(viewer.pk)
    view = Passage(
        id=state.id,
        start=start,
        end=end,
        text=state.text,
        tokens=[*(state.tokens or [[first + start, last + start] for first, last in tokenize(state.text)])],
        spans=spans,
        pairs=list(map(pair_json, pairs)),
        mentions=[_mention_json(mention, project) for mention in proposal.mentions],
        label_ids=label_ids(spans, state.vocabulary),
        suggested=not work,
        model_version=proposal.model_version,
        uncertainty=state.uncertainty,
        reason=str(_reason(project, state, proposal) or ""),
        revision=last.number if last else 0,
        ruling=ruling_on(state) if project.can_review else 0,
        status=cast(Status | None, _status(state, work, last)),
        open=state.flags.open,
        accepted=state.flags.accepted,
        unasked=why_unasked(state, viewer, claim),
        flagged=state.flagged,
        held_out=state.held_out,
        adjudicates=project.can_review and not state.flags.open and others_have_accepted(state, viewer),
        document=state.surroundings.document_key,
        document_id=state.document,
        file_name=state.surroundings.file_name,
    )
    show_declared(view, state.vocabulary)
    if seen := visible(state, viewer, state.decisions):
        view["verdicts"] = [verdict_json(state, decision) for decision in decisions]
        view["last_verdict"] = seen[-1].id
    if any(piece.content.relation_coverage for piece in (*work, *colleagues)):
        show_relations(
            view, state, Content.join([piece.content for piece in (*work, *colleagues)]), state.vocabulary.names
        )
    # A reviewer who holds it has been asked for an opinion of their own, and so sees nobody else's.
    if project.can_review and claim is not Claim.HELD and state.standing.conflict:
        show_as_conflict(view, state)
    return view


def show_as_conflict(view: Passage, state: PassageState) -> None:
    view["opinions"], view["adjudicates"], view["unasked"] = opinions_on(state), True, None


def ruling_on(state: PassageState) -> int:
    """The id of the newest ruling that stands, or 0."""
    return max((ruling.id for ruling in state.standing.rulings()), default=0)


def _spans_and_pairs(
    state: PassageState, work: Sequence[Piece], handed: Sequence[Piece], proposal: Proposal
) -> tuple[list[SpanJson], Sequence[Pair]]:
    names, proposed = state.vocabulary.names, proposal.content
    colleagues = Content.join([piece.content for piece in handed])
    if not work and not colleagues.coverage:
        return list(map(span_json, proposed.spans)), proposed.pairs
    content = Content.join([piece.content for piece in work])
    saved = with_full_names(saved_spans(content, names, state.vocabulary), proposal.mentions)
    offered = [replace(span, source="propagation") for span in shown_spans(colleagues, names, state.vocabulary)]
    coverage = (*content.coverage, *colleagues.coverage)
    # Where there is work, only a label that it was never reviewed for is still suggested.
    missing = [(reviewed.range, state.vocabulary.missing_from(reviewed.labels)) for reviewed in coverage]
    for span in clear_of([*saved, *offered], proposed.spans):
        if all(span.label in labels for part, labels in missing if overlaps(part, span.range)):
            offered.append(span)
    spans = list(map(span_json, [*saved, *offered]))
    for span_among_work in spans[len(saved) :] if work else ():
        span_among_work["suggested"] = True
    decided = [reviewed.range for reviewed in coverage if reviewed.pairs]
    undecided = [pair for pair in proposed.pairs if not reaches(pair.abbreviation, decided)]
    return sorted(spans, key=lambda span: span["start"]), [*content.pairs, *colleagues.pairs, *undecided]


def _accepted_alone(decided: Content, work: Sequence[Piece], proposal: Proposal) -> list[SpanJson]:
    """Never inside someone's draft. Each keeps what its suggestion knew of it, such as its role."""
    own = [part for piece in work for part in piece.content.ranges]
    suggested = {span.range: span for span in proposal.content.spans} if decided.decided else {}

    def settled(span: Span) -> SpanJson:
        known = suggested.get(span.range, span)
        concept = known.concept if known.label == span.label else None
        shown = span_json(replace(span, role=known.role, full_name=known.full_name, concept=concept, source=VERDICT))
        shown["suggested"] = False
        return shown

    return [settled(span) for span in decided.accepted if not reaches(span.range, own)]


def _status(state: PassageState, work: Sequence[Piece], last: Opinion | None) -> str | None:
    """Work that covers only a part of the passage, or in different ways, is a draft of the whole."""
    if not work:
        return last.status if last else None
    seen = [part for piece in work for part in piece.content.ranges]
    statuses = {piece.opinion.status for piece in work}
    is_whole = all(reaches(stretch.range, seen) for stretch in state.standing.stretches)
    return statuses.pop() if is_whole and len(statuses) == 1 else DRAFT


def _mention_json(mention: Mention, project: Project) -> MentionJson:
    pair = mention.definition.pair
    return MentionJson(
        start=mention.start,
        end=mention.end,
        role=cast(Role, mention.role),
        full=pair.full if pair else None,
        full_name=mention.definition.meaning,
        entity=is_entity(mention, project),
    )


def _reason(project: Project, state: PassageState, proposal: Proposal) -> Reason | None:
    if state.held_out:
        return Reason("held-out")
    if state.is_unassisted(project):
        return Reason("unassisted")
    if project.goes_by_chance:
        return Reason("random")
    if state.reason:
        return state.reason
    if proposal.content.pairs:
        return Reason("defines")
    return Reason("uses") if proposal.mentions else None
