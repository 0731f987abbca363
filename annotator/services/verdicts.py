"""Accepting and rejecting single spans, in text that nobody has reviewed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from django.db import OperationalError
from django.utils.translation import gettext as _

from annotator.models import Annotator, Project
from annotator.models.projects import REVIEWER
from annotator.queries.access import require, visible_passages
from annotator.queries.verdicts import why_kept_apart
from annotator.services.trainings import train_if_due
from annotator.services.trust import learn_if_due
from annotator.shapes.verdicts import NewVerdict, Outcome
from annotator.store import ledger, passages, verdicts
from annotator.store.ledger import Provenance
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from annotator.store.verdicts import Decision
from models_ml.content import Decided
from models_ml.errors import BynameError
from models_ml.records import contains, overlaps

MOST_VERDICTS = 100  # in one request


def give_verdicts(annotator: Annotator, wanted: Sequence[NewVerdict]) -> list[Outcome]:
    """Each is stored or refused by itself, so one passage that has moved on costs no other line."""
    project = require(annotator.project, REVIEWER)
    results: list[Decision | str] = []
    with writing(project.pk):
        homes = [_passage_at(project, one) for one in wanted]
        states = {state.id: state for state in passages.read(project.pk, set(filter(None, homes)))}
        new: dict[int, list[Decision]] = defaultdict(list)
        for one, home in zip(wanted, homes, strict=True):
            try:
                if home is None:
                    raise BynameError(_("Its document is no longer there."))
                results.append(_decide(states[home], annotator, one, new[home]))
            except BynameError as refusal:
                results.append(str(refusal))
        ledger.append_verdicts(project, [(states[pk], own) for pk, own in new.items()], Provenance(annotator.user_id))
    if any(new.values()):
        learn_if_due(project)
        with suppress(OperationalError):  # the work is saved, and the next save will ask again
            train_if_due(project)
    return [
        Outcome(id=None, refused=one) if isinstance(one, str) else Outcome(id=one.id, refused=None) for one in results
    ]


def _passage_at(project: Project, wanted: NewVerdict) -> int | None:
    before = visible_passages().filter(project=project, document=wanted.document_id, start__lte=wanted.start)
    return before.order_by("-start").values_list("pk", flat=True).first()


def _decide(state: PassageState, annotator: Annotator, wanted: NewVerdict, new: list[Decision]) -> Decision:
    """The decision that says this. Unless it has been made already, it is added to those that are `new`."""
    decision = Decision(annotator.pk, annotator.name, (wanted.start, wanted.end), _decided(state, wanted))
    latest = verdicts.newest([*state.decisions, *new])
    last = latest.pop(decision.range, None)
    if last and last.annotator == annotator.pk and _say_the_same(state, last, decision):
        return last  # only the reply was lost
    _check_place(state, annotator.project, decision)
    if last and last.decided and (last in new or last.id != wanted.replaces):
        raise BynameError(_("It has been {judged} since you opened it.").format(judged=_in_words(state, last)))
    if decision.decided and decision.decided.label:
        _check_no_rival(state, decision, verdicts.standing_among(latest.values(), state.range, state.standing))
    new.append(decision)
    return decision


def _decided(state: PassageState, wanted: NewVerdict) -> Decided | None:
    place, vocabulary = (wanted.start, wanted.end), state.vocabulary
    if wanted.verdict == "withdrawn" and wanted.restores:
        for earlier in state.decisions:
            if (earlier.id, earlier.range) == (wanted.restores, place):
                return earlier.decided
        raise BynameError(_("The span has no such earlier verdict."))
    if wanted.verdict == "withdrawn":
        return None
    if wanted.verdict == "rejected":
        if not vocabulary.keys:
            raise BynameError(_("The project has no labels to rule out."))
        return Decided(place, None, frozenset(vocabulary.keys.values()))
    key = vocabulary.key_for(wanted.label, {wanted.label: wanted.label_id} if wanted.label_id else {})
    if key is None:
        raise BynameError(_("The project has no label called {name}.").format(name=wanted.label))
    return Decided(place, key)


def _say_the_same(state: PassageState, one: Decision, other: Decision) -> bool:
    own, others = (said.decided and said.decided.relabel(state.vocabulary.names) for said in (one, other))
    return own == others and (one.decided is None) == (other.decided is None)


def _check_place(state: PassageState, project: Project, decision: Decision) -> None:
    if not contains(state.range, decision.range):
        raise BynameError(_("It is not inside one passage. That may have been split since you opened it."))
    if verdicts.is_reviewed(decision.range, state.standing):
        raise BynameError(_("Its passage has been reviewed as a whole. Open the passage to change it."))
    if decision.decided and (reason := why_kept_apart(state, project)):
        raise BynameError(reason)


def _check_no_rival(state: PassageState, decision: Decision, others: Sequence[Decision]) -> None:
    """One line of context does not show the other span, so whoever wants both must see the passage."""
    for other in others:
        if other.decided and other.decided.label and overlaps(other.range, decision.range):
            raise BynameError(
                _("It overlaps “{text}”, which was {judged}.").format(
                    text=state.text_at(other.range), judged=_in_words(state, other)
                )
            )


def _in_words(state: PassageState, decision: Decision) -> str:
    label = decision.decided and decision.decided.label
    who = _("a bulk change") if decision.change and decision.name else decision.name or _("an import")
    if label:
        return _("accepted as {label} by {who}").format(label=state.vocabulary.past_names[label], who=who)
    return _("rejected by {who}").format(who=who)
