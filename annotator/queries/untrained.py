"""How much new work on relations and attributes is worth a model, and whether there is that much."""

from collections.abc import Collection

from annotator.models import Job, Passage, Project
from annotator.queries.document_types import document_types
from annotator.queries.model_names import names_in
from annotator.store.document_revisions import visible_in
from annotator.store.vocabulary import vocabulary_of
from models_ml.active.rounds import next_training
from models_ml.records import ACCEPTED

RECENT = 20  # trainings, among which the last one of the project's own labels is looked for


def passages_needed(project: Project) -> int:
    """A new relation type or attribute starts the schedule again, as if the project were new."""
    scheme = vocabulary_of(project).declared.stored_scheme
    if not scheme:
        return next_training(project.trained_on)
    return next_training(min(project.trained_on, _least_learned(project, names_in(scheme))))


def has_new_document_work(project: Project) -> bool:
    """Enough since the last training began, and none under way. A document counts as its passages do."""
    if not (types := document_types(vocabulary_of(project))):
        return False
    trainings = project.jobs.filter(kind=Job.Kind.TRAINING)
    if trainings.filter(state__in=Job.OPEN).exists():
        return False
    revisions = visible_in(project.pk).filter(status=ACCEPTED)
    begun = trainings.values_list("created", "options")[:RECENT]
    if since := next((created for created, options in begun if options.get("snapshot") is None), None):
        revisions = revisions.filter(created__gt=since)
    needed = next_training(_least_learned(project, types))
    return Passage.objects.filter(document__in=revisions.values("document"), held_out=False)[:needed].count() >= needed


def _least_learned(project: Project, keys: Collection[str]) -> int:
    """Of the passages that the newest model had for each of these relation types and attributes."""
    report = project.model_versions.filter(snapshot=None).values_list("report", flat=True).first() or {}
    passages: dict[str, int] = report.get("reviewed_for", {})
    return min(passages.get(key, 0) for key in keys)
