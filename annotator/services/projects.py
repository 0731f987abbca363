import json
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import connection, models, transaction
from django.db.models import Case, F, Q, When

from annotator import sql
from annotator.models import Annotator, Label, LabelSet, Membership, Project
from annotator.models.projects import MANAGER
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
    if connection.vendor != "sqlite":
        sql.rows(f"SELECT 1 FROM {Project._meta.db_table} WHERE id = %s FOR NO KEY UPDATE", [project.pk])


@transaction.atomic
def create_project(*, owner: User | None, name: str, labels: Iterable[str] = (), **settings: Any) -> Project:
    project = Project(name=name, **settings)
    _save(project)
    if owner:
        Membership.objects.create(project=project, user=owner)
        project.role = MANAGER
    for label in dict.fromkeys(label.strip() for label in labels):
        add_label(project=project, name=label)
    return project


@transaction.atomic
def update_project(*, project: Project, **settings: Any) -> Project:
    lock(project)
    project.refresh_from_db()  # a worker may have just changed the active model
    overlap = project.annotators_per_passage, project.overlap_share
    for name, value in settings.items():
        setattr(project, name, value)
    _save(project)
    if overlap != (project.annotators_per_passage, project.overlap_share):
        project.passages.update(
            wanted=Case(When(draw__lt=project.overlap_share, then=project.annotators_per_passage), default=1)
        )
        project.passages.update(open=Q(settled=False, done__lt=F("wanted")))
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


def label_ids(project: Project) -> dict[str, int]:
    query = f"SELECT name, id FROM {Label._meta.db_table} WHERE project_id = %s AND NOT retired ORDER BY id"
    return dict(sql.rows(query, [project.pk]))


def label_set_of(project: Project, ids: Iterable[int]) -> int:
    wanted = sorted(ids)
    query = f"SELECT id, label_ids FROM {LabelSet._meta.db_table} WHERE project_id = %s ORDER BY id DESC LIMIT 20"
    known = (pk for pk, own in sql.rows(query, [project.pk]) if json.loads(own) == wanted)
    # An empty one may belong to an import, which fills it in when it has seen all its labels.
    return (next(known, None) if wanted else None) or project.label_sets.create(label_ids=wanted).pk


def annotator_of(project: Project, user: User) -> Annotator:
    """The user's layer of work. One that was imported under their name becomes theirs."""
    own = sql.select(Annotator, "WHERE project_id = %s AND user_id = %s", [project.pk, user.pk])
    annotator = own[0] if own else project.annotators.update_or_create(name=user.username, defaults={"user": user})[0]
    annotator.project = project  # with the role that it carries
    return annotator
