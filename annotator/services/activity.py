"""The activity log."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils import timezone

from annotator.models import Activity, ChangeSet, Document, Project
from annotator.services import events
from annotator.shapes.activity import UNDONE, WORDING, Value, worded

ONE_ACT = timedelta(minutes=1)


def log(
    project: Project,
    user: User | None,
    code: str,
    values: Mapping[str, Value] | None = None,
    change: ChangeSet | None = None,
) -> None:
    """With a `change`, call it in the transaction that shows the change: webhooks are told of that from here."""
    who = user.username if user else ""
    project.activities.create(who=who, kind=WORDING[code].kind, code=code, values=values or {}, change_set=change)
    if change:
        events.change_shown(change, WORDING[code].kind)


def log_for_document(document: Document, user: User | None, code: str, values: Mapping[str, Value]) -> None:
    """The same thing done to many documents in a row makes one line, which counts them. Hold the project first.

    A line for one document has its id and not its name, which an erasure would have to find.
    """
    last = document.project.activities.first()
    is_same = last and (last.who, last.code) == (user.username if user else "", code)
    if last and is_same and values.items() <= last.values.items() and last.created > timezone.now() - ONE_ACT:
        last.values = {**values, "documents": last.values["documents"] + 1}
        last.save(update_fields=["values"])
    else:
        log(document.project, user, code, {**values, "documents": 1, "document": document.pk})


def log_download(project: Project, user: User | None, code: str, values: Mapping[str, Value]) -> None:
    """Taking work out must not fail for want of a line in the log. It matters most when the disk is full."""
    with suppress(OperationalError):
        log(project, user, code, values)


def log_undo(change: ChangeSet, user: User) -> None:
    if done := _entry_for(change):
        values = {**done.values, UNDONE: True}
        change.project.activities.create(
            who=user.username, kind=done.kind, code=done.code, values=values, text=done.text
        )
        events.change_shown(change, done.kind, undone=True)


def description_of(change: ChangeSet) -> str:
    done = _entry_for(change)
    return worded(done) if done else str(change)


def _entry_for(change: ChangeSet) -> Activity | None:
    return change.project.activities.filter(change_set=change).first()
