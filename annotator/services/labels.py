"""Renaming, merging and deleting labels, each as one step that can be undone."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotator import sql
from annotator.models import ChangeSet, Entry, Label, Pair, Passage, Span
from annotator.services.activity import log
from annotator.services.gold import refresh_gold
from annotator.services.projects import lock, update_label
from annotator.services.revisions import locked
from models_ml.errors import BynameError

_REFERENCES: dict[str, tuple[Any, str]] = {
    "spans": (Span, "label_id"),
    "pairs": (Pair, "label_id"),
    "chosen": (Entry, "chosen_label_id"),
    "latest": (Entry, "latest_label_id"),
}


def _record(label: Label, user: User, text: str, **details: Any) -> None:
    details["label"] = label.pk
    change = label.project.change_sets.create(kind=ChangeSet.Kind.LABEL, author=user, complete=True, details=details)
    log(label.project, user, "label", text, change)


@transaction.atomic
def edit_label(*, label: Label, user: User, **changes: Any) -> Label:
    old = label.name
    if update_label(label=label, **changes).name != old:
        _record(label, user, f"Renamed the label {old} to {label.name}", name=old)
    return label


@transaction.atomic
def retire_label(*, label: Label, user: User, into: Label | None = None) -> None:
    """Merge it into another, in all of history; or, if no current work uses it, delete it."""
    lock(label.project)
    if into == label:
        raise BynameError("A label cannot be merged into itself.")
    if into is None and label.spans.filter(Q(revision__standing=True) | Q(revision__latest=True)).exists():
        raise BynameError(
            f"{label} is in use. Merge it into another label, or first delete its spans from the search page."
        )
    moved = {}
    for name, (model, column) in _REFERENCES.items():
        if into or model is Entry:
            rows = model.objects.filter(**{column: label.pk})
            moved[name] = list(rows.values_list("pk", flat=True))
            rows.update(**{column: into and into.pk})
    Label.with_retired.filter(Q(pk=label.pk) | Q(merged_into=label)).update(retired=True, merged_into=into)
    _record(label, user, f"Merged the label {label} into {into}" if into else f"Deleted the label {label}", moved=moved)
    _resettle(label)


def undo_label_change(change: ChangeSet) -> None:
    label = Label.with_retired.get(pk=change.details["label"])
    if "name" in change.details:
        if label.retired:
            raise BynameError(f"{label} has since been merged or deleted. Undo that first.")
        update_label(label=label, name=change.details["name"])
        return
    label.retired, label.merged_into = False, None
    update_label(label=label, key="" if change.project.labels.filter(key=label.key).exists() else None)
    for name, ids in change.details["moved"].items():
        model, column = _REFERENCES[name]
        sql.update(model, [column], [(label.pk, pk) for pk in ids])
    _resettle(label)


def _resettle(label: Label) -> None:
    """People who differed only in these two labels now agree, or differ again."""
    ids = list(Passage.objects.filter(project=label.project, done__gt=1).values_list("pk", flat=True))
    for start in range(0, len(ids), 500):
        refresh_gold(locked(ids[start : start + 500]))
