"""Every write to a project's relation types and attributes. Each gives the project a new stamp. Hold the project."""

from collections.abc import Collection, Sequence

from annotator.models import ChangeSet, Project
from annotator.models.projects import Declaration
from annotator.store.labels import FORMER_NAMES, restamp


def save(declaration: Declaration, former_name: str | None = None) -> None:
    if former_name and former_name != declaration.name:
        declaration.former_names = [*declaration.former_names, former_name][-FORMER_NAMES:]
    declaration.save()
    restamp(declaration.project)


def add_hidden(change: ChangeSet, new: Sequence[Declaration]) -> None:
    """They stay retired until the import shows, and go with it if it fails."""
    for declaration in new:
        declaration.retired, declaration.hidden_by = True, change
    Declaration.with_retired.bulk_create(new)
    restamp(change.project)


def retire(project: Project, ids: Collection[int]) -> None:
    """No work is touched: whoever reads it leaves out what has been retired."""
    project.declarations.filter(pk__in=ids).update(retired=True)
    restamp(project)
