"""Which verdicts someone may see, and what has become of each."""

from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotator.models import Annotator, Project, Verdict
from annotator.shapes.verdicts import Fate, PastVerdict, PastVerdicts, VerdictJson
from annotator.store import passages, verdicts
from annotator.store.passages import PassageState
from annotator.store.verdicts import Decision
from models_ml.content import Content
from models_ml.records import Span, contains, overlaps

MOST_LISTED = 200  # of one passage's


def why_kept_apart(state: PassageState, project: Project) -> str | None:
    """What makes a passage's review worthless if some of its spans were settled beforehand."""
    if state.held_out:
        return _("Its passage is held out, so that scores are honest, and can only be reviewed as a whole.")
    if state.is_unassisted(project):
        return _("Its passage is shown with no suggestions, to measure them, and can only be reviewed as a whole.")
    return None


def visible(state: PassageState, viewer: Annotator, decisions: Iterable[Decision]) -> list[Decision]:
    """Where someone's own opinion is the point, they see only their own verdicts."""
    is_blind = state.flags.open and (state.wanted > 1 or why_kept_apart(state, viewer.project))
    return [decision for decision in decisions if not is_blind or decision.annotator == viewer.pk]


def verdict_json(state: PassageState, decision: Decision) -> VerdictJson:
    decided = decision.decided
    label = decided and decided.label and state.vocabulary.past_names[decided.label]
    return VerdictJson(
        id=decision.id,
        start=decision.range[0],
        end=decision.range[1],
        text=state.text_at(decision.range),
        verdict="withdrawn" if decided is None else "accepted" if label else "rejected",
        label=label,
        annotator=decision.name or _("Imported"),
    )


def overruled_by(state: PassageState, viewer: Annotator, saved: Content, last_seen: int | None) -> list[VerdictJson]:
    """Those that an acceptance goes against, and that its author could have seen but had not."""
    unseen = state.standing_decisions
    if last_seen is not None:
        unseen = [decision for decision in verdicts.newest(state.decisions).values() if decision.id > last_seen]
    spans = saved.named_spans(state.vocabulary.names)
    return [verdict_json(state, one) for one in visible(state, viewer, unseen) if not _is_borne_out(state, one, spans)]


def _is_borne_out(state: PassageState, decision: Decision, spans: Sequence[Span]) -> bool:
    """The spans' labels are names."""
    decided = decision.decided and decision.decided.relabel(state.vocabulary.names)
    return decided is None or decided.is_borne_out_by(spans)


def _fate(state: PassageState, decision: Decision, last: Decision) -> Fate:
    if decision is not last:
        return "replaced"
    if not contains(state.range, decision.range):
        return "cut"
    reviews = {
        opinion
        for stretch in state.standing.stretches
        if overlaps(stretch.range, decision.range)
        for opinion in ([stretch.gold] if stretch.gold else stretch.people)
    }
    if not reviews:
        return "standing"
    names = state.vocabulary.names
    is_agreed = all(_is_borne_out(state, decision, review.content.named_spans(names)) for review in reviews)
    return "confirmed" if is_agreed else "overruled"


def _past(rows: Sequence[Verdict], states: Iterable[PassageState]) -> list[PastVerdict]:
    found = {}
    for state in states:
        last = verdicts.newest(state.decisions)
        found.update({one.id: (state, one, last[one.range]) for one in state.decisions})
    return [
        PastVerdict(
            **verdict_json(*found[row.pk][:2]),
            document_id=found[row.pk][0].document,
            fate=_fate(*found[row.pk]),
            change=row.change_set_id,
            created=row.created,
        )
        for row in rows
        if row.pk in found
    ]


def verdicts_on(state: PassageState, viewer: Annotator) -> list[PastVerdict]:
    """Newest first. What became of one tells of the passage's reviews, so an annotator gets only those that stand."""
    decisions = state.decisions if viewer.project.can_review else state.standing_decisions
    ids = [decision.id for decision in visible(state, viewer, decisions)][-MOST_LISTED:]
    return _past(list(Verdict.objects.filter(pk__in=ids).order_by("-pk")), [state])


def given_by(viewer: Annotator, before: int, limit: int) -> PastVerdicts:
    """Newest first, with the copies that bulk changes have made of them."""
    own = _shown(viewer.project).filter(annotator=viewer.pk).order_by("-pk")
    rows = list((own.filter(pk__lt=before) if before else own)[: limit + 1])
    page = rows[:limit]
    states = passages.read(viewer.project_id, {row.passage_id for row in page})
    return PastVerdicts(results=_past(page, states), next=page[-1].pk if len(rows) > limit else None)


def _shown(project: Project) -> QuerySet[Verdict]:
    own = Verdict.objects.filter(annotator__project=project, passage__document__change_set__complete=True)
    return own.filter(Q(change_set=None) | Q(change_set__complete=True))
