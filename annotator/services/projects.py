"""Making a project, and changing its settings."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import ChangeSet, Label, Membership, Project
from annotator.models.projects import BY_CHANCE, MANAGER
from annotator.services.labels import add_label, add_labels, edit_labels
from annotator.services.validation import validate
from annotator.shapes.requests import LabelFields, ProjectSettings
from annotator.store import changes
from annotator.store.locks import writing

_OVERLAP = ("annotators_per_passage", "overlap_share")


@transaction.atomic
def create_project(
    *, owner: User | None, settings: ProjectSettings, labels: Iterable[str] = (), is_demo: bool = False
) -> Project:
    project = Project(**settings, is_demo=is_demo)
    validate(project)
    project.save()
    if owner:
        Membership.objects.create(project=project, user=owner)
        project.role = MANAGER
    add_labels(project, labels)
    return project


def update_project(*, project: Project, settings: ProjectSettings, labels: Iterable[str] = ()) -> Project:
    """Of `labels`, those that are new are added."""
    with _updating(project, settings):
        add_labels(project, labels)
    return project


def pass_suggesters(*, project: Project) -> None:
    """Mark that step of a new project as one that its team does without."""
    with writing(project.pk):
        Project.objects.filter(pk=project.pk).update(suggesters_passed=True)


def save_settings(
    *, project: Project, user: User, settings: ProjectSettings, edits: Mapping[Label, LabelFields], new_label: str = ""
) -> None:
    """With changes to its labels. If any part is refused, nothing is saved."""
    with _updating(project, settings):
        edit_labels(project, user, edits)
        if new_label:
            add_label(project, LabelFields(name=new_label))


@contextmanager
def _updating(project: Project, settings: ProjectSettings) -> Iterator[None]:
    """A transaction that begins by saving the settings."""
    changed = {name for name, value in settings.items() if value != getattr(project, name)}
    reorders = "strategy" in changed and (project.goes_by_chance or settings["strategy"] == BY_CHANCE)
    if changed.isdisjoint(_OVERLAP) and not reorders:
        with writing(project.pk):
            _update(project, settings, skipped={*_OVERLAP, "strategy"} - changed)
            yield
        return
    # Each passage holds how many annotators it wants and its priority, so these catch up like any other large change.
    with changes.taking_turn(project, ChangeSet.Kind.OVERLAP, None) as change, writing(project.pk):
        changes.show(change)
        _update(project, settings)
        yield


def _update(project: Project, settings: ProjectSettings, skipped: Iterable[str] = ()) -> None:
    if settings.get("guidelines", project.guidelines) != project.guidelines:
        Project.objects.filter(pk=project.pk).update(guidelines_are_plain=False)
    for name, value in settings.items():
        setattr(project, name, value)
    validate(project)
    project.save(update_fields=settings.keys() - set(skipped))  # a worker may have just changed the others
