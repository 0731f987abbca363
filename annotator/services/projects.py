from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import models, transaction

from annotator.models import Annotator, Label, LabelSet, Membership, Project
from models_ml.errors import BynameError

# The Okabe-Ito colours, then Paul Tol's muted ones: both sets are made for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a600"),
    *("#882255", "#44aa99", "#6655cc", "#999933", "#aa4499"),
)
DEFAULT_KEYS = "123456789"


def _save(row: models.Model) -> None:
    try:
        row.full_clean(validate_constraints=False)
    except ValidationError as error:
        raise BynameError(
            " ".join(f"{name}: {' '.join(found)}" for name, found in error.message_dict.items())
        ) from None
    row.save()


def lock(project: Project) -> None:
    """Within a transaction, wait for others that hold the project. On SQLite every write transaction does."""
    list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values_list("pk"))


@transaction.atomic
def create_project(*, owner: User | None, name: str, labels: Iterable[str] = (), **settings: Any) -> Project:
    project = Project(name=name, **settings)
    _save(project)
    if owner:
        Membership.objects.create(project=project, user=owner)
    for label in dict.fromkeys(label.strip() for label in labels):
        add_label(project=project, name=label)
    return project


@transaction.atomic
def update_project(*, project: Project, **settings: Any) -> Project:
    lock(project)
    project.refresh_from_db()  # a worker may have just changed the active model
    for name, value in settings.items():
        setattr(project, name, value)
    _save(project)
    return project


@transaction.atomic
def add_label(*, project: Project, name: str, colour: str = "", key: str | None = None) -> Label:
    """Without a colour or a key, it takes the next free one."""
    lock(project)
    taken = list(project.labels.values_list("key", flat=True))
    if key is None:
        key = next((free for free in DEFAULT_KEYS if free not in taken), "")
    colour = colour or PALETTE[len(taken) % len(PALETTE)]
    return update_label(label=Label(project=project), name=name, colour=colour, key=key)


@transaction.atomic
def update_label(*, label: Label, name: str | None = None, colour: str | None = None, key: str | None = None) -> Label:
    lock(label.project)
    label.name = label.name if name is None else name.strip()
    label.colour = colour or label.colour
    label.key = label.key if key is None else key.lower()
    others = label.project.labels.exclude(pk=label.pk)
    if others.filter(name=label.name).exists():
        raise BynameError(f"There is already a label called {label.name}.")
    if label.key and (other := others.filter(key=label.key).first()):
        raise BynameError(f"The key {label.key} belongs to {other.name}.")
    _save(label)
    return label


def label_set_of(project: Project, label_ids: Iterable[int]) -> LabelSet:
    wanted = sorted(label_ids)
    known = (label_set for label_set in project.label_sets.order_by("-pk")[:20] if label_set.label_ids == wanted)
    # An empty one may belong to an import, which fills it in when it has seen all its labels.
    return (next(known, None) if wanted else None) or project.label_sets.create(label_ids=wanted)


def annotator_of(project: Project, user: User) -> Annotator:
    """The user's layer of work. One that was imported under their name becomes theirs."""
    if annotator := project.annotators.filter(user=user).first():
        return annotator
    return project.annotators.update_or_create(name=user.username, defaults={"user": user})[0]
