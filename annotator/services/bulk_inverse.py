"""Taking a bulk change back out of the work that it was made to, wherever that has been carried since."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

from django.db.models import BigIntegerField, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import ChangeSet, Revision
from annotator.services.activity import description_of
from annotator.services.labels import changes_in_force
from annotator.store import passages
from annotator.store.changes import Edit
from annotator.store.packing import unpack
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion
from annotator.store.verdicts import Decision, content_of
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.passages import covered
from models_ml.records import ACCEPTED, Range

_BATCH = 2000  # revisions that are read at once


class Effect(NamedTuple):
    """On one passage."""

    undone: bool  # a span was put back as it had been
    kept: bool  # a span stays as the change, or a later save, left it


class _Row(NamedTuple):
    """A revision that a bulk change wrote."""

    id: int
    source: int
    act: int
    change: int
    document: int


class _Step(NamedTuple):
    """What a bulk change did to one opinion."""

    change: int
    before: Content
    after: Content
    places: list[Range]  # of the spans that differ


class BulkInverse:
    """Make it in the project's turn, so that no other bulk change comes or goes meanwhile."""

    def __init__(self, change: ChangeSet) -> None:
        self.change, self.project = change, change.project
        rows = _rows_of(change.revisions.all())
        self._last_revision = max((row.id for row in rows), default=0)
        self._steps: dict[int, list[_Step]] = defaultdict(list)  # by act
        places: dict[int, set[Range]] = defaultdict(set)
        for row, step in self._read(rows):
            self._steps[row.act].append(step)
            places[row.document].update(step.places)
        self._places = {document: sorted(own) for document, own in places.items()}

        in_force = self.project.change_sets.filter(kind=ChangeSet.Kind.BULK, complete=True, undone=False)
        self._later_changes = set(in_force.filter(pk__gt=change.pk).values_list("pk", flat=True))
        later = _rows_of(Revision.objects.filter(change_set__in=self._later_changes))
        self._later_steps: dict[int, list[_Step]] = defaultdict(list)  # by act
        for row, step in self._read([row for row in later if row.act in self._steps]):
            self._later_steps[row.act].append(step)

    def _read(self, rows: Sequence[_Row]) -> Iterator[tuple[_Row, _Step]]:
        vocabulary = vocabulary_now(self.project.pk)
        for first in range(0, len(rows), _BATCH):
            some = rows[first : first + _BATCH]
            opinions = passages.opinions_by_id([pk for row in some for pk in (row.id, row.source)], vocabulary)
            for row in some:
                if row.id in opinions and row.source in opinions:  # unless its document has just been erased
                    before, after = opinions[row.source].content, opinions[row.id].content
                    yield row, _Step(row.change, before, after, _differing(before, after))

    def passages(self) -> list[int]:
        """Its own, and those that may have been split off them."""
        since = Revision.objects.filter(annotator__project=self.project, pk__gt=self._last_revision, change_set=None)
        carried = since.exclude(copy_of=None).values_list("passage", "passage__document")
        split_off = {pk for pk, document in carried if document in self._places}
        own = (rows.values_list("passage", flat=True) for rows in (self.change.revisions, self.change.verdicts))
        return sorted(split_off.union(*own))

    def passages_with_suggestions(self) -> set[int]:
        visible = self.change.suggestions.filter(passage__document__change_set__complete=True)
        return {pk for pk, content in visible.values_list("passage", "content") if unpack(content).spans}

    def plan(self, states: list[PassageState]) -> dict[int, Edit[Effect]]:
        edits = {state.id: self._edit(state) for state in states}
        return {pk: edit for pk, edit in edits.items() if edit.opinions or edit.decisions or edit.outcome.kept}

    def _edit(self, state: PassageState) -> Edit[Effect]:
        in_use = state.standing.in_use()
        since = [one for one in in_use if one.act > self._last_revision and one.status == ACCEPTED]
        accepted_since = [part for opinion in since for part in opinion.content.ranges]
        copies, undone, is_kept = [], set[Range](), False
        for opinion in (opinion for opinion in in_use if opinion.act in self._steps):
            places = _places_in(opinion, self._steps[opinion.act])
            is_confirmed = any(covered(opinion.content.ranges, accepted_since))
            content = None if is_confirmed else self._reverted(state, opinion, places)
            if content is None:
                is_kept = is_kept or bool(places)
            elif content != opinion.content:
                copies.append(opinion.carried(content))
                undone.update(places)
        # Any other place is in work that has been replaced, or has been split in two.
        is_kept = is_kept or not undone.issuperset(self._places_starting_in(state))
        inverses = [self._inverse(state, one) for one in state.decisions if one.change == self.change.pk]
        decisions = list(filter(None, inverses))
        effect = Effect(undone=bool(undone or decisions), kept=is_kept or None in inverses)
        return Edit(effect, copies, decisions=decisions)

    def _inverse(self, state: PassageState, own: Decision) -> Decision | None:
        """Of a verdict that it wrote. None if someone has decided on that span since, or reviewed its text."""
        history = [decision for decision in state.decisions if decision.range == own.range]
        before, since = history[history.index(own) - 1], history[history.index(own) :]
        if since[-1] not in state.standing_decisions or any(decision.change is None for decision in since):
            return None
        for later in reversed(since):
            if later.change in self._later_changes:
                self._refuse_for(later.change)
        if since[-1].decided != own.decided:  # a later change was undone, but was kept here
            return None
        self._refuse_for_deleted_labels(state, Content.of(content_of([before]).accepted))
        return before.carried(before.decided)

    def _refuse_for(self, later_change: int) -> NoReturn:
        in_the_way = description_of(self.project.change_sets.get(pk=later_change))
        raise Conflict(_("A later change stands in the way. First undo “{change}”.").format(change=in_the_way))

    def _places_starting_in(self, state: PassageState) -> list[Range]:
        places = self._places.get(state.document, [])
        start, end = (bisect_left(places, (border, 0)) for border in state.range)
        return places[start:end]

    def _reverted(self, state: PassageState, opinion: Opinion, places: Sequence[Range]) -> Content | None:
        """None if a later change to the same spans was kept here when it was undone."""
        for later in reversed(self._later_steps.get(opinion.act, ())):
            if any(covered(places, _places_in(opinion, [later]))):
                self._refuse_for(later.change)
        content = opinion.content
        for step in self._steps[opinion.act]:
            if (reverted := content.reverted(step.before, step.after)) is None:
                return None
            content = reverted
        self._refuse_for_deleted_labels(state, content)
        return content

    def _refuse_for_deleted_labels(self, state: PassageState, content: Content) -> None:
        vocabulary = state.vocabulary
        for key in content.labels - vocabulary.names.keys():
            deletion = changes_in_force(self.project, int(vocabulary.merged.get(key, key)))
            label = vocabulary.past_names[key]
            if deletion:
                raise Conflict(
                    _("Its spans have the label {label}, which has been deleted. First undo “{change}”.").format(
                        label=label, change=description_of(deletion[0])
                    )
                )
            raise Conflict(_("Its spans have the label {label}, which has been deleted.").format(label=label))


def _rows_of(revisions: QuerySet[Revision]) -> list[_Row]:
    copies = revisions.exclude(copy_of=None).order_by("pk")
    act = Coalesce("act", "pk", output_field=BigIntegerField())  # a copy by the first release may be its own act
    return list(map(_Row._make, copies.values_list("pk", "copy_of", act, "change_set", "passage__document")))


def _differing(before: Content, after: Content) -> list[Range]:
    return [span.range for span in set(before.spans) ^ set(after.spans)]


def _places_in(opinion: Opinion, steps: Sequence[_Step]) -> list[Range]:
    """After a split, an act's steps are about several opinions."""
    return [place for step in steps for place in step.places if opinion.content.covers(place)]
