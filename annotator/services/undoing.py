"""Undoing an import, a bulk change or a change to a label, by adding its inverse."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.errors import Conflict
from annotator.models import ChangeSet, Comment, Job, Label, Passage, Revision, Verdict
from annotator.models.document_relations import DocumentRevision
from annotator.queries.examples import known_examples
from annotator.services.activity import description_of, log_undo
from annotator.services.addition_inverse import begin_withdrawal, withdraw, withdrawals
from annotator.services.bulk_inverse import BulkInverse
from annotator.services.declaring_inverse import Undeclaring
from annotator.services.jobs import create_job
from annotator.services.labels import revert_label_change
from annotator.services.scheme import reverting
from annotator.services.trust import relearn_if_any
from annotator.shapes.corpus import Undone
from annotator.shapes.jobs import CleanupJob
from annotator.store import changes, labels, suggestions
from annotator.store.changes import Edit, Staging
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from annotator.store.verdicts import content_of
from annotator.store.vocabulary import vocabulary_now

UNDOABLE = (ChangeSet.Kind.IMPORT, ChangeSet.Kind.BULK, ChangeSet.Kind.LABEL)
_QUOTED = 60  # characters of an example


def undo_change(change: ChangeSet, user: User) -> Undone:
    """If later work stands in the way of all of it, it is refused with what that is, and nothing changes."""
    undone = _undo(change, user)
    relearn_if_any(change.project)
    return undone


def _undo(change: ChangeSet, user: User) -> Undone:
    with changes.taking_turn(change.project, ChangeSet.Kind.UNDO, user.pk) as undoing:
        if not ChangeSet.objects.filter(pk=change.pk, complete=True, undone=False).exists():
            raise Conflict(_("This has already been undone."))
        undoing.details["undoes"] = change.pk
        if change.kind == ChangeSet.Kind.IMPORT:
            return _undo_import(change, undoing, user)
        if change.kind == ChangeSet.Kind.BULK:
            return _undo_bulk(change, undoing, user)
        if "declaration" in change.details:
            with reverting(change, undoing):
                _conclude(change, undoing, user)
            return Undone(undone=0, kept=0)
        with writing(change.project_id):
            revert_label_change(change, undoing)
            _conclude(change, undoing, user)
        return Undone(undone=0, kept=0)


def _conclude(change: ChangeSet, undoing: ChangeSet, user: User) -> None:
    ChangeSet.objects.filter(pk=change.pk).update(undone=True)
    changes.show(undoing)
    log_undo(change, user)


def _undo_import(change: ChangeSet, undoing: ChangeSet, user: User) -> Undone:
    """It vanishes at once, and a worker deletes its rows."""
    project, inside = change.project, Q(passage__document__change_set=change)
    saves = Revision.objects.filter(inside, change_set=None, copy_of=None)
    addition = project.change_sets.filter(pk=change.details.get("addition")).first()
    of_documents = project.document_revisions.filter(document__change_set=change)
    _refuse_for_later_additions(Revision.objects.filter(inside))
    _refuse_for_later_additions(of_documents)

    def plan(states: list[PassageState]) -> dict[int, Edit[bool]]:
        _refuse_for_recent_work(states, saves)
        edits = withdrawals(addition, states) if addition else {}
        going = {pk for edit in edits.values() for pk in edit.withdrawn}
        unused.difference_update(
            *(one.content.labels for state in states for one in state.opinions if one.id not in going)
        )
        unused.difference_update(span.label for state in states for span in content_of(state.decisions).accepted)
        undeclaring.keep_what_is_in(one.content for state in states for one in state.opinions if one.id not in going)
        return edits

    staging = Staging(undoing, plan)
    undeclaring = Undeclaring(change, addition)
    unused = _labels_used_only_by(change, addition)
    _refuse_for(saves.values_list("annotator__name", flat=True).first())
    with staging.staged(begin_withdrawal(addition, undoing) if addition else []):
        _refuse_for(Comment.objects.filter(inside).values_list("annotator__name", flat=True).first())
        _refuse_for(Verdict.objects.filter(inside, change_set=None).values_list("annotator__name", flat=True).first())
        _refuse_for(of_documents.filter(change_set=None).values_list("annotator__name", flat=True).first())
        _refuse_for_examples(change)
        count = ChangeSet.objects.values_list("passage_count", flat=True).get(pk=change.pk)
        undone, kept = withdraw(addition, staging.outcomes) if addition else (0, 0)
        if addition and kept and not (undone or count or addition.document_revisions.exists()):
            raise Conflict(_("People have worked on every passage that it added to, so there is nothing left to undo."))
        for job in Job.objects.filter(change_sets=change):  # its report outlives the change
            Job.objects.filter(pk=job.pk).update(report=job.report | {"undone": True})
        ChangeSet.objects.filter(pk=change.pk).update(complete=False, job=None)
        shown = [known.case.content for known in known_examples(project)]
        undeclaring.keep_what_is_in(shown)
        unused.difference_update(*(content.labels for content in shown))
        unused -= set(map(str, project.labels.exclude(guidelines="").values_list("pk", flat=True)))
        labels.retire(project, list(map(int, undeclaring.take_away(unused))))
        _conclude(change, undoing, user)
        create_job(project, user, CleanupJob())
    return Undone(undone=count + undone, kept=kept)


def _refuse_for_later_additions(revisions: QuerySet[Revision] | QuerySet[DocumentRevision]) -> None:
    later = revisions.filter(change_set__kind=ChangeSet.Kind.ADDITION, change_set__complete=True).first()
    if later and later.change_set:
        in_the_way = description_of(ChangeSet.objects.get(pk=later.change_set.details["import"]))
        raise Conflict(
            _("A later import added work to its documents. First undo “{change}”.").format(change=in_the_way)
        )


def _refuse_for_examples(change: ChangeSet) -> None:
    """The Guidelines page knows them by their text."""
    texts = change.project.examples.filter(document__change_set=change, removed=False).values_list("text", flat=True)
    if count := texts.count():
        message = ngettext(
            "This import holds {count} example, “{text}”. First remove it on the Guidelines page.",
            "This import holds {count} examples, such as “{text}”. First remove them on the Guidelines page.",
            count,
        )
        raise Conflict(message.format(count=count, text=Truncator(texts[0]).chars(_QUOTED)))


def _refuse_for(name: str | None) -> None:
    if name is not None:
        raise Conflict(
            _("People have worked on this import, {name} among them, so it cannot be undone.").format(name=name)
        )


def _refuse_for_recent_work(states: list[PassageState], saves: QuerySet[Revision]) -> None:
    """What was saved while the labels were being looked for."""
    if states:
        recent = saves.filter(passage__in=[state.id for state in states])
        _refuse_for(recent.values_list("annotator__name", flat=True).first())


def _labels_used_only_by(change: ChangeSet, addition: ChangeSet | None) -> set[str]:
    """Of those that an import added. One that any other work, suggestion, entry or merge has is not among them.

    The passages of its `addition` are passed over, since only the plan knows what will be left on those.
    """
    project = change.project
    added = Label.objects.filter(pk__in=change.details.get("labels", []))
    unused = {str(pk) for pk in added.values_list("pk", flat=True)}
    if not unused:
        return unused
    unused -= set(vocabulary_now(project.pk).merged.values())
    unused -= set(map(str, project.entries.exclude(chosen_label=None).values_list("chosen_label", flat=True)))
    elsewhere = Passage.objects.filter(project=project, document__change_set__complete=True)
    own_suggestions = set(addition.suggestions.values_list("pk", flat=True)) if addition else set()
    if addition:
        elsewhere = elsewhere.exclude(pk__in=addition.revisions.values("passage"))
    unused -= changes.labels_ever_in(elsewhere.exclude(document__change_set=change))
    for suggested in suggestions.outside_import(project.pk, change.pk):
        if not unused:
            break
        if suggested.id not in own_suggestions:
            unused -= suggested.content.labels
    return unused


def _undo_bulk(change: ChangeSet, undoing: ChangeSet, user: User) -> Undone:
    """Where someone has saved the passage since, it stays as they left it."""
    inverse = BulkInverse(change)
    staging = Staging(undoing, inverse.plan)
    reached, suggested = inverse.passages(), inverse.passages_with_suggestions()
    with staging.staged(reached):
        undone = suggested | {pk for pk, effect in staging.outcomes.items() if effect.undone}
        kept = sum(effect.kept for effect in staging.outcomes.values())
        if kept and not undone:
            raise Conflict(
                _(
                    "People have saved every passage of this change since, or split it inside a deleted span, so "
                    "there is nothing left to undo."
                )
            )
        _conclude(change, undoing, user)
    return Undone(undone=len(undone), kept=kept)
