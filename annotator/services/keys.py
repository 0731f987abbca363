"""The keyboard's keys, which labels, relation types and attributes share."""

from annotator.models import Project
from annotator.store.labels import free_keys


def next_free_key(project: Project) -> str:
    """The one that a new relation type or attribute gets unless it is given another. Empty if none is left."""
    return next(iter(free_keys(project)), "")
