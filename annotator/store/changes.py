"""Large changes, which must count as one and yet never hold the project for long.

A change is written in short batches that stay hidden, and one last small step shows it. The derived columns then
catch up, again in batches. A project takes one such change at a time, while people go on saving.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from operator import or_
from typing import Generic, NamedTuple, TypeVar

from django.db import DatabaseError
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.errors import Unavailable
from annotator.models import ChangeSet, JoinedPassage, Passage, Project, Revision, Suggestion, Verdict
from annotator.store import (
    chance,
    document_ledger,
    entries,
    ledger,
    passages,
    queue,
    sql,
    suggestions,
    tallies,
    turns,
    verdicts,
    withdrawal,
)
from annotator.store.derived import attribute_mark, declared_among, gold_counts, labels_among, mark
from annotator.store.ledger import Provenance
from annotator.store.locks import writing, writing_a_batch
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion, settle
from annotator.store.suggestions import NewSuggestion
from annotator.store.verdicts import Decision
from models_ml.content import Content

LONGEST_WAIT = 60  # seconds, for another change to end
_POLL = 0.1
_LAST_STEP = 50  # passages that the last step may still have to do again
_REMEMBERED = (ChangeSet.Kind.ADDITION, ChangeSet.Kind.BULK, ChangeSet.Kind.LABEL, ChangeSet.Kind.UNDO)

Outcome = TypeVar("Outcome")


class Edit(NamedTuple, Generic[Outcome]):
    """What a change does to one passage, and what its author wants to know of that."""

    outcome: Outcome
    opinions: Sequence[Opinion] = ()
    suggested: Content | None = None
    withdrawn: Collection[int] = ()  # revisions of an addition that is being undone
    decisions: Sequence[Decision] = ()


# From some passages as they are now to the edits of those that are to change, by id. It may refuse the whole change.
Plan = Callable[[list[PassageState]], dict[int, Edit[Outcome]]]


@contextmanager
def taking_turn(
    project: Project, kind: ChangeSet.Kind, author: int | None, patience: float | None = None
) -> Iterator[ChangeSet]:
    """A new, hidden change. If the block ends without `show`, nothing of it is left."""
    with between_changes(project.pk, patience or LONGEST_WAIT):
        change = project.change_sets.create(kind=kind, author_id=author, heartbeat=timezone.now())
    try:
        with turns.keeping(change.pk):
            yield change
    finally:
        with suppress(DatabaseError):  # the database is busy or full. The next change, or a sweeper, concludes it
            conclude(change.pk)


@contextmanager
def between_changes(project: int, patience: float = math.inf) -> Iterator[None]:
    """Holds the project at a moment when it has no large change under way. `patience` is in seconds."""
    deadline, others = time.monotonic() + patience, turns.under_way().filter(project=project)
    while time.monotonic() < deadline:
        if (other := others.first()) is None:
            with writing(project):
                if not others.exists():
                    yield
                    return
        elif not conclude_if_lost(other):
            time.sleep(_POLL)
    raise Unavailable(_("Another large change to this project is under way. Try again when it has ended."))


def conclude_if_lost(change: ChangeSet) -> bool:
    """Whoever moves a silent change's heartbeat has taken it over. One that never showed, now never will."""
    if not turns.lost().filter(pk=change.pk).exists():
        return False
    with writing(change.project_id):
        lost = turns.lost().filter(pk=change.pk)
        lost.filter(complete=False).update(undone=True)
        taken = lost.update(heartbeat=timezone.now())
    if taken:
        conclude(change.pk)
    return bool(taken)


def conclude_lost() -> None:
    for change in turns.lost():
        conclude_if_lost(change)


def beat(change: ChangeSet) -> None:
    """Say that it is still being written. Inside a transaction, this also proves that it was not given up."""
    if not ChangeSet.objects.filter(pk=change.pk, undone=False).update(heartbeat=timezone.now()):
        raise Unavailable(_("The change stalled and was given up, so nothing has changed. Try again."))


def show(change: ChangeSet, lagging: bool = True) -> None:
    """The last step. Hold the project."""
    beat(change)
    change.complete, change.lagging = True, lagging
    change.save(update_fields=["complete", "lagging", "details", "description"])


class _Moment(NamedTuple):
    """How far people's work had come. It is exact for a project that is held while it is taken."""

    revision: int
    verdict: int
    passage: int
    joined: frozenset[int]  # the passages that have been joined to others

    @classmethod
    def now(cls) -> "_Moment":
        last_passage = Passage.objects.aggregate(last=Max("pk", default=0))["last"]
        joined = JoinedPassage.objects.values_list("pk", flat=True)
        return cls(ledger.last_revision_id(), verdicts.last_id(), last_passage, frozenset(joined))

    def touched_since(self, earlier: "_Moment", project: int) -> list[int]:
        """Joining or splitting passages that nobody has reviewed adds no revision, so those are looked for too."""
        joins = JoinedPassage.objects.filter(pk__in=self.joined - earlier.joined, into__project=project)
        new = Passage.objects.filter(project=project, pk__gt=earlier.passage, document__change_set__complete=True)
        reshaped = {*joins.values_list("into", flat=True), *new.values_list("pk", flat=True)}
        decided = verdicts.touched_since(project, earlier.verdict)
        return sorted(reshaped.union(ledger.touched_since(project, earlier.revision), decided))


class Staging(Generic[Outcome]):
    """Writes a plan's edits under a hidden change, and again wherever somebody works meanwhile."""

    def __init__(self, change: ChangeSet, plan: Plan[Outcome], growth: Mapping[int, int] | None = None) -> None:
        """Make it before looking for the passages, so that no save can fall between the two.

        `growth` says, in characters by passage, how much the plan writes beyond copies of what is there.
        """
        self.change, self.project, self._plan, self._growth = change, change.project, plan, growth
        self.outcomes: dict[int, Outcome] = {}
        self._gains: dict[int, Counter[str]] = {}  # in each passage's gold spans, by label
        with writing(self.project.pk):
            self._seen = _Moment.now()

    @contextmanager
    def staged(self, ids: Sequence[int]) -> Iterator[None]:
        """The block holds the project, and every edit is then of the passages as they are. It may `show` the change."""
        while True:
            for batch in passages.batches(ids, self._growth):
                with writing_a_batch(self.project.pk):
                    self._stage(batch)
            before = tallies.gold_spans(self.project) if self._gains else None
            with writing(self.project.pk):
                earlier, self._seen = self._seen, _Moment.now()
                ids = self._seen.touched_since(earlier, self.project.pk)
                if len(ids) <= _LAST_STEP and len(list(passages.batches(ids, self._growth))) <= 1:
                    self._stage(ids)
                    self._note_counts(before)
                    yield
                    return

    def _stage(self, ids: Collection[int]) -> None:
        beat(self.change)
        for pk in (*ids, *JoinedPassage.objects.filter(into__in=ids).values_list("pk", flat=True)):
            self.outcomes.pop(pk, None)
            self._gains.pop(pk, None)
        states = [state for state in passages.read(self.project.pk, ids) if state.visible]
        ledger.discard_hidden(states)
        suggestions.remove_of_change(self.change.pk, ids)
        ledger.discard_verdicts(self.change.pk, ids)
        edits = self._plan(states)
        edited = [(state, edits[state.id]) for state in states if state.id in edits]
        work = [(state, edit.opinions) for state, edit in edited if edit.opinions]
        provenance = Provenance(self.change.author_id, self.change.pk)
        ledger.stage_verdicts(self.project, [(state, edit.decisions) for state, edit in edited], provenance)
        ledger.stage(self.project, work, provenance)
        is_import = self.change.kind == ChangeSet.Kind.ADDITION
        source = (Suggestion.Source.IMPORT if is_import else Suggestion.Source.BULK).value
        suggestions.add(
            [
                NewSuggestion(state.id, source, suggestions.packed(edit.suggested), change_set_id=self.change.pk)
                for state, edit in edited
                if edit.suggested
            ]
        )
        self.outcomes.update({state.id: edit.outcome for state, edit in edited})
        self._gains.update({state.id: _gain(state, opinions) for state, opinions in work})
        self._gains.update(withdrawal.prepare(self.project, {state.id: edit.withdrawn for state, edit in edited}))

    def _note_counts(self, counts: Counter[str] | None) -> None:
        """What the labels' totals will be, to be shown until the passages' own have caught up."""
        if counts is not None:
            for gain in self._gains.values():
                counts.update(gain)
            self.change.details[tallies.WHILE_LAGGING] = dict(+counts)


def _gain(state: PassageState, new: Sequence[Opinion]) -> Counter[str]:
    merged = state.vocabulary.merged
    gain = Counter(gold_counts(settle(state.range, state.text, [*state.opinions, *new], merged), merged))
    gain.subtract(gold_counts(state.standing, merged))
    return gain


def conclude(pk: int) -> None:
    """Clear a change away if it never showed, or else let the derived columns catch up. It can be run again."""
    if (change := ChangeSet.objects.select_related("project").filter(pk=pk, heartbeat__isnull=False).first()) is None:
        return
    with turns.keeping(pk):
        for _batch in _catch_up(change) if change.complete else _discard(change):
            if not turns.under_way().filter(pk=pk).exists():
                return  # this process stalled, and another has concluded it
    with writing(change.project_id):
        if change.complete and change.kind in _REMEMBERED:
            change.details.pop(tallies.WHILE_LAGGING, None)
            ChangeSet.objects.filter(pk=pk).update(heartbeat=None, lagging=False, details=change.details)
        else:
            ChangeSet.objects.filter(pk=pk).delete()  # nothing refers to it, and there is nothing to undo


def _discard(change: ChangeSet) -> Iterator[None]:
    for table in (Revision._meta.db_table, Verdict._meta.db_table, Suggestion._meta.db_table):
        yield from _delete_rows(change.project_id, table, change.pk)
    if addition := change.details.get("withdraws"):
        yield from withdrawal.conclude(change.project, addition)


def _delete_rows(project: int, table: str, change: int) -> Iterator[None]:
    own = f"SELECT id FROM {table} WHERE change_set_id = %s LIMIT {4 * passages.BATCH_PASSAGES}"
    while ids := [pk for (pk,) in sql.rows(own, [change])]:
        with writing_a_batch(project):
            sql.write(f"DELETE FROM {table} WHERE id IN ({sql.listed(ids)})")
        yield


def _catch_up(change: ChangeSet) -> Iterator[None]:
    """Its `details` name whatever it has put out of step, besides the passages of its own work."""
    project, details = change.project, change.details
    staged = change.revisions.filter(staged=True).values_list("passage", flat=True)
    yield from ledger.resettle(project, sorted({*staged, *change.verdicts.values_list("passage", flat=True)}))
    yield from document_ledger.catch_up(change)
    if sides := details.get("sides"):
        yield from ledger.resettle(project, _with_both(project, *sides))
    if keys := details.get("disputable"):  # relation types and attributes on which people may now agree, or differ
        several = (with_declared(project, key).filter(opinions__gt=1).values_list("pk", flat=True) for key in keys)
        yield from ledger.resettle(project, sorted(set[int]().union(*several)))
    if entry_ids := details.get("entries"):
        yield from ledger.resettle(project, entries.passages_with(entry_ids), relink=True)
        entries.recount(project.pk, entry_ids)
    if change.kind == ChangeSet.Kind.OVERLAP:
        yield from _apply_overlap(project)
        yield from chance.follow_strategy(project)
    if addition := details.get("withdraws"):
        yield from withdrawal.conclude(project, addition)
        yield from _delete_rows(project.pk, Suggestion._meta.db_table, addition)
    if undone := details.get("undoes"):
        yield from _delete_rows(project.pk, Suggestion._meta.db_table, undone)
        entries.recount(project.pk, entries.used_by(undone))


def _apply_overlap(project: Project) -> Iterator[None]:
    """It looks again, because a join or a split can hand the old number to a passage that was not on the list."""
    inside = Q(draw__lt=project.overlap_share)
    outdated = project.passages.filter((inside & ~Q(wanted=project.annotators_per_passage)) | (~inside & ~Q(wanted=1)))
    while ids := sorted(outdated.values_list("pk", flat=True)):
        for batch in passages.batches(ids):
            with writing_a_batch(project.pk):
                queue.apply_overlap(project, batch)
            yield


def with_label(project: Project, keys: Collection[str]) -> QuerySet[Passage]:
    """Passages where a span has, or once had, one of these labels."""
    return project.passages.filter(reduce(or_, (Q(marks__contains=mark("label", key)) for key in keys)))


def with_declared(project: Project, key: str) -> QuerySet[Passage]:
    """Passages where work has, or once had, that relation type or attribute."""
    return project.passages.filter(Q(marks__contains=mark("type", key)) | Q(marks__contains=attribute_mark(key)))


def labels_ever_in(some: QuerySet[Passage]) -> set[str]:
    return {label for marks in some.values_list("marks", flat=True).distinct() for label in labels_among(marks)}


def declared_ever_in(some: QuerySet[Passage]) -> set[tuple[str, str]]:
    return {item for marks in some.values_list("marks", flat=True).distinct() for item in declared_among(marks)}


def _with_both(project: Project, one: list[str], other: list[str]) -> list[int]:
    """Only where both labels occur can merging them, or parting them, change what people agree on."""
    return sorted((with_label(project, one) & with_label(project, other)).values_list("pk", flat=True))
