"""Undoing an import, a bulk change or a change to a label, as a whole."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.errors import Conflict
from annotator.models import ChangeSet, Comment, Job, Label, Revision, Span
from annotator.queries.review import contents
from annotator.services.activity import log
from annotator.services.entries import recount_change
from annotator.services.jobs import create_job
from annotator.services.labels import undo_label_change
from annotator.services.projects import label_ids, lock
from annotator.services.revisions import New, add_revisions, locked


@transaction.atomic
def undo_change(*, change: ChangeSet, user: User) -> dict[str, int]:
    """`kept` counts passages that people have saved since, which stay as they left them."""
    project, kept = change.project, 0
    lock(project)
    if not project.change_sets.filter(pk=change.pk, complete=True, undone=False).update(undone=True):
        raise Conflict("This has already been undone.")
    if change.kind == ChangeSet.Kind.IMPORT:
        _undo_import(change, user)
    elif change.kind == ChangeSet.Kind.LABEL:
        undo_label_change(change)
    else:
        kept = _undo_bulk(change, user)
    what = project.activities.filter(change_set=change).values_list("text", flat=True).first()
    log(project, user, change.kind, f"Undid: {what}")
    return {"kept": kept}


def _undo_import(change: ChangeSet, user: User) -> None:
    """It vanishes at once, and a worker deletes its rows."""
    inside = {"passage__document__change_set": change}
    if Revision.objects.filter(**inside, change_set=None).exists() or Comment.objects.filter(**inside).exists():
        raise Conflict("People have worked on this import, so it cannot be undone.")
    ChangeSet.objects.filter(pk=change.pk).update(complete=False, job=None)
    recount_change(change)
    for label in change.details.get("labels", []):
        if not Span.objects.filter(label=label).exclude(revision__passage__document__change_set=change).exists():
            Label.objects.filter(pk=label).update(retired=True)
    create_job(project=change.project, author=user, kind=Job.Kind.CLEANUP, options={})


def _undo_bulk(change: ChangeSet, user: User) -> int:
    change.suggestions.all().delete()
    before = dict(change.details["revisions"])
    passages = {one.pk: one for one in locked(list(change.revisions.values_list("passage", flat=True)))}
    own = list(change.revisions.order_by("pk"))
    untouched = {(one.passage_id, one.annotator_id) for one in own if one.latest}
    undone = [one for one in own if (one.passage_id, one.annotator_id) in untouched]
    old = {one.revision.pk: one for one in contents(Revision.objects.filter(pk__in=[before[one.pk] for one in undone]))}
    new = [New.like(old[before[one.pk]], passages[one.passage_id]) for one in undone]
    add_revisions(change.project, list(passages.values()), new, label_ids(change.project), user.pk, change)
    return len({one.passage_id for one in own if (one.passage_id, one.annotator_id) not in untouched})
