"""Saving one person's work on one passage."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from django.db import OperationalError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.errors import Conflict
from annotator.models import Annotator
from annotator.models.projects import REVIEWER
from annotator.queries.access import require
from annotator.queries.completing import sides_of_conflict, work_shown
from annotator.queries.review import ruling_on
from annotator.queries.suggestions import proposals
from annotator.queries.verdicts import overruled_by
from annotator.queries.visible import is_finished_by_others
from annotator.services import events
from annotator.services.submitted import Submitted, ends_in_words
from annotator.services.trainings import is_training_due, train_if_due
from annotator.services.trust import learn_if_due
from annotator.shapes.records import Status
from annotator.shapes.requests import Submission
from annotator.shapes.review import Saved
from annotator.store import ledger, passages, queue
from annotator.store.ledger import Provenance
from annotator.store.locks import writing
from annotator.store.packing import compact_json, pack, unpack
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content, Reviewed
from models_ml.content_checks import check_inside, check_limits
from models_ml.errors import BynameError
from models_ml.moves import moves_since
from models_ml.records import ACCEPTED, DRAFT, SKIPPED, Relation, check_range, overlaps
from models_ml.relations import attached, end_labels, loose, renamed
from models_ml.scheme import Scheme

RESHAPED = gettext_noop("This passage was joined or split since you opened it.")


class _Shown(NamedTuple):
    """What was suggested when someone first looked at a passage."""

    content: Content
    model_version: int | None
    hidden: bool  # it was withheld, to measure what suggestions do


def save(passage: int, annotator: Annotator, submission: Submission) -> Saved:
    """Add the revision that follows the annotator's own `submission.revision`."""
    project = require(annotator.project, REVIEWER) if submission.final else annotator.project
    with writing(project.pk):
        state = held_passage(project.pk, passage, to_show=True)
        _check_extent(state, submission)
        submitted = Submitted(project.pk, state, submission)
        content = _content_of(state, annotator, submission, submitted)
        last = state.last_of(annotator.pk)
        if last and _is_repeat(last, submission, submitted, content, state.vocabulary):
            return _saved(state, annotator, last, submission)
        is_ruling = _is_ruling(state, annotator, submission)
        _check_not_stale(state, annotator, submission, is_ruling)
        _check_content(state, content)
        earlier, shown = _work_edited(state, annotator, content, is_ruling), _shown_to(annotator, state)
        content = _with_moves(state, annotator, submitted.completed(content, earlier), earlier, shown)
        opinion, provenance = _observed(state, annotator, submission, content, shown, is_ruling)
        ledger.append(project, [(state, [opinion])], provenance)
        events.passage_saved(project.pk, state, opinion)
        if submission.status != DRAFT:
            queue.release(state.id, annotator.pk)
        may_train = submission.status == ACCEPTED and not state.held_out and is_training_due(project)
    if submission.status != DRAFT and not state.held_out:
        learn_if_due(project)
    if may_train:
        with suppress(OperationalError):  # the work is saved, and the next save will ask again
            train_if_due(project)
    return _saved(state, annotator, opinion, submission)


def _saved(state: PassageState, annotator: Annotator, opinion: Opinion, submission: Submission) -> Saved:
    saved = Saved(revision=opinion.number, status=cast(Status, opinion.status))
    may_overrule = state.decisions and opinion.status == ACCEPTED
    if may_overrule and (overruled := overruled_by(state, annotator, opinion.content, submission.last_verdict)):
        saved["overruled"] = overruled
    return saved


def held_passage(project: int, passage: int, to_show: bool = False) -> PassageState:
    """As it is now. Hold the project first."""
    for state in passages.read(project, [passage], to_write=True, to_show=to_show):
        if state.visible:
            return state
    raise Conflict(_(RESHAPED))


def _check_extent(state: PassageState, submission: Submission) -> None:
    if submission.start not in (None, state.range[0]) or submission.end not in (None, state.range[1]):
        raise Conflict(_(RESHAPED))


def _content_of(state: PassageState, annotator: Annotator, submission: Submission, submitted: Submitted) -> Content:
    """With each name as its key. Spans that have none are suggestions that were left untyped, and are not kept."""
    vocabulary, typed = state.vocabulary, [span for span in submission.spans if span.label is not None]
    keys = _keys_for({span.label or "" for span in typed}, submission, vocabulary)
    looked_for = vocabulary.keys.keys() if submission.reviewed_for is None else submission.reviewed_for
    ids = {} if submission.reviewed_for is None else submission.label_ids
    labels = frozenset([*keys.values(), *filter(None, (vocabulary.key_for(name, ids) for name in looked_for))])
    coverage = Reviewed(state.range, labels, pairs=submission.pairs is not None)
    content = Content.of(
        Content(tuple(submitted.keyed_spans(typed))).named_spans(keys), submission.pairs or (), [coverage]
    )
    if submission.relations is not None:
        relations = renamed(submission.relations, _keys_for(end_labels(submission.relations), submission, vocabulary))
        _check_ends(state, relations, content)
        relations = attached(submitted.keyed_relations(relations), content.spans, state.range)
        content = content.with_relations(relations, [state.range])
        content = content.with_scheme(Scheme(submitted.types_looked_for(relations)))
    content = submitted.checked(content)
    return _less_own_acceptance(state, annotator, content) if submission.status == SKIPPED else content


def _keys_for(names: Iterable[str], submission: Submission, vocabulary: Vocabulary) -> dict[str, str]:
    keys = {}
    for name in names:
        if (key := vocabulary.key_for(name, submission.label_ids)) is None:
            raise BynameError(_("The project has no label called {name}.").format(name=name))
        keys[name] = key
    return keys


def _check_ends(state: PassageState, relations: Sequence[Relation], content: Content) -> None:
    """An end in another passage need not be a span yet: that may be labelled later, or by someone else."""
    for relation in relations:
        if not any(overlaps(state.range, end) for end in relation.ranges):
            raise BynameError(
                _("One end of the relation {type} must be a span of this passage.").format(type=relation.label)
            )
    for relation in loose(relations, content.spans, state.range):
        ends = ends_in_words(relation)
        raise BynameError(
            _("The relation {type} at {ends} has an end that is not one of the spans.").format(
                type=relation.label, ends=ends
            )
        )
    places = [end for relation in relations for end in relation.ranges]
    furthest = max(
        (check_range(gettext_noop("a relation's end"), *place, max(place))[1] for place in places), default=0
    )
    if furthest > state.range[1] and not passages.text_at(state.document, (furthest - 1, furthest)):
        raise BynameError(
            _("A relation reaches to {furthest}, which is past the end of the document.").format(furthest=furthest)
        )


def _work_edited(state: PassageState, annotator: Annotator, content: Content, is_ruling: bool) -> list[Content]:
    """What the person had before them, with the likeliest source of their save first."""
    if not state.vocabulary.declarations and all(opinion.content.is_plain for opinion in state.opinions):
        return []
    shown = work_shown(state, annotator)
    return [*sides_of_conflict(state, shown, content), shown] if is_ruling else [shown]


def _with_moves(
    state: PassageState, annotator: Annotator, content: Content, earlier: Sequence[Content], shown: _Shown
) -> Content:
    """With where its spans came from. A relation may end in any work's span, or in one that was only suggested."""
    if not state.vocabulary.declared.has_had_relation_types:
        return content
    standing = state.standing
    accepted = (
        Content.join([piece.content for piece in pieces])
        for pieces in (standing.accepted_by(annotator.name), standing.gold())
    )
    sources = (*earlier, *accepted, Content(tuple(state.verdicts.accepted)), shown.content)
    moves = moves_since(content.spans, [(work.spans, work.moved) for work in sources], state.vocabulary.merged)
    return replace(content, moved=moves)


def _less_own_acceptance(state: PassageState, annotator: Annotator, skip: Content) -> Content:
    """Someone who had accepted one half of a joined passage skips the other half, and does not take back their work."""
    runs = state.standing.runs(
        lambda stretch: next((word for word in stretch.people if word.annotator == annotator.pk), None)
    )
    rest = [part for part, accepted in runs if accepted is None]
    return skip.clip(*rest) if 0 < len(rest) < len(runs) else skip


def _is_repeat(
    last: Opinion, submission: Submission, submitted: Submitted, content: Content, vocabulary: Vocabulary
) -> bool:
    """Whether this very request has been saved, and only its reply was lost."""
    if last.copy_of or submission.revision != last.number - 1 or submission.status != last.status:
        return False
    if submission.final and submission.status == ACCEPTED and not last.final:
        return False
    saying = submitted.completed(content, [last.content])
    return last.content.relabel(vocabulary.past_names).says_the_same(saying.relabel(vocabulary.past_names))


def _is_ruling(state: PassageState, annotator: Annotator, submission: Submission) -> bool:
    """A reviewer who accepts a passage that has a ruling is shown that ruling, so their save takes its place."""
    replaces_one = annotator.project.can_review and bool(state.standing.rulings())
    return submission.status == ACCEPTED and (submission.final or replaces_one)


def _check_not_stale(state: PassageState, annotator: Annotator, submission: Submission, is_ruling: bool) -> None:
    last = state.last_of(annotator.pk)
    if submission.revision != (current := last.number if last else 0):
        raise Conflict(_("This passage was saved elsewhere since you opened it."), revision=current)
    if submission.if_wanted and not is_ruling and is_finished_by_others(state, annotator):
        raise Conflict(_("Somebody else has finished this passage since you opened it."), revision=current)
    if is_ruling and submission.ruling is not None:
        # Their own ruling is no news to them, and their page need not have learned its id.
        others = (ruling for ruling in state.standing.rulings() if ruling.annotator != annotator.pk)
        if unseen := next((ruling for ruling in others if ruling.id > submission.ruling), None):
            if unseen.name:
                message = _("{name} has settled this passage since you opened it.").format(name=unseen.name)
            else:
                message = _("An import has settled this passage since you opened it.")
            raise Conflict(message, revision=current, ruling=ruling_on(state))


def _observed(
    state: PassageState, annotator: Annotator, submission: Submission, content: Content, shown: _Shown, is_ruling: bool
) -> tuple[Opinion, Provenance]:
    """The opinion, with who found each span, and what suggestions had to do with it."""
    names = state.vocabulary.past_names
    earlier = [opinion.content for opinion in state.standing.current()]
    content = _with_sources(content, [Content() if shown.hidden else shown.content, *earlier], names)
    opinion = Opinion(annotator.pk, annotator.name, submission.status, content, is_ruling)
    provenance = Provenance(annotator.user_id, seconds=submission.seconds)
    has_accepted = any(one.annotator == annotator.pk and one.status == ACCEPTED for one in state.opinions)
    if has_accepted or submission.final:
        return opinion, provenance
    record = {**pack(shown.content), "model_version": shown.model_version, "hidden": shown.hidden}
    guessed, given = (
        {(span.range, span.label) for span in one.named_spans(names) if span.label} for one in (shown.content, content)
    )
    was_assisted = submission.status == ACCEPTED and not shown.hidden and (guessed or shown.model_version)
    return opinion, provenance._replace(shown=compact_json(record), changed=guessed != given if was_assisted else None)


def _check_content(state: PassageState, content: Content) -> None:
    """What is already stored counts against no limit, so a passage from before there were limits can be saved."""
    check_inside(content, state.range)
    stored = [opinion.content for opinion in state.opinions]
    known_pairs = {pair for one in stored for pair in one.pairs} | {row.named.pair for row in state.found}
    check_limits(replace(content, pairs=tuple(pair for pair in content.pairs if pair not in known_pairs)))


def _shown_to(annotator: Annotator, state: PassageState) -> _Shown:
    last = state.last_of(annotator.pk)
    if last in state.shown and last:
        record = json.loads(state.shown[last])
        return _Shown(unpack(record), record["model_version"], record["hidden"])
    (proposal,) = proposals([state], annotator, withheld=True)
    content = state.vocabulary.keyed(proposal.content)
    return _Shown(content, proposal.model_version, state.is_unassisted(annotator.project))


def _with_sources(content: Content, seen: Sequence[Content], names: dict[str, str]) -> Content:
    """Who found each span: a suggestion that was kept or only typed, earlier work that was kept, or else the person."""
    sources = {(span.range, span.label): span.source or "import" for one in seen for span in one.named_spans(names)}
    spans = (
        replace(
            span, source=sources.get((span.range, names[span.label or ""])) or sources.get((span.range, None), "person")
        )
        for span in content.spans
    )
    return replace(content, spans=tuple(spans))
