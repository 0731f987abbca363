"""Tagging the whole corpus: the active model's suggestions for every unreviewed passage, for the register's sake."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Job, ModelVersion, Passage, Project, Suggestion
from annotator.queries.access import visible_passages
from annotator.services.activity import log
from annotator.services.jobs import Attempt, create_job
from annotator.services.register import catch_up_fully, open_register, progress_of
from annotator.services.versions import Scored, rows_of
from annotator.shapes.register import TaggingJob, TaggingReport
from annotator.store import document_suggestions, suggestions
from annotator.store.document_links import Link
from annotator.store.locks import writing
from annotator.store.suggestions import NewSuggestion
from models_ml.errors import BynameError

TAGGING_SHARE = 85  # percent of the job's bar. The register has the rest


def start_tagging(*, project: Project, author: User) -> Job:
    open_register(project)
    with writing(project.pk):
        if (version := Project.objects.values_list("active_model", flat=True).get(pk=project.pk)) is None:
            raise BynameError(_("The project has no active model to tag with. Train one first."))
        if project.jobs.filter(kind=Job.Kind.TAGGING, state__in=Job.OPEN).exists():
            raise Conflict(_("The corpus is already being tagged."))
        return create_job(project, author, TaggingJob(version))


def unreviewed(project: Project) -> QuerySet[Passage]:
    return visible_passages().filter(project=project, accepted=False)


def to_tag(project: Project) -> QuerySet[Passage]:
    """People must label held-out passages without the model's help, if its scores are to be honest."""
    return unreviewed(project).filter(held_out=False) if project.blind_holdout else unreviewed(project)


def keep_tags(attempt: Attempt, version: ModelVersion, tagged: Sequence[Scored]) -> list[Scored]:
    """In place of the model's earlier suggestions, and with no bearing on the queue. Gives those that it kept.

    It passes over what was joined, split or accepted since it was read, and what a later model has suggested for.
    """
    packed = rows_of(version, tagged).guesses
    source = Suggestion.Source.MODEL.value
    with attempt.writing_a_batch():
        rows = Passage.objects.filter(pk__in=packed, accepted=False).values_list("pk", "start", "end", "opinions")
        opinions = {(pk, (start, end)): count for pk, start, end, count in rows}
        active = Project.objects.values_list("active_model", flat=True).get(pk=version.project_id)
        later = Suggestion.objects.filter(passage__in=packed, source=source, model_version=active)
        overtaken = set(later.values_list("passage", flat=True)) if active not in (None, version.pk) else set()
        kept = [one for one in tagged if (one.passage, one.range) in opinions and one.passage not in overtaken]
        suggestions.remove_of_the_model([one.passage for one in kept])
        new = []
        for one in kept:
            is_learned = opinions[one.passage, one.range] > 0  # in part, as after a join
            new.append(NewSuggestion(one.passage, source, packed[one.passage], version.pk, hindsight=is_learned))
        suggestions.add(new)
    return kept


def keep_links(attempt: Attempt, version: ModelVersion, links: Mapping[int, Sequence[Link]]) -> None:
    """The relations of whole documents, by id, unless a later model is active and has its own to give."""
    if links:
        with attempt.writing_a_batch():
            active = Project.objects.values_list("active_model", flat=True).get(pk=version.project_id)
            if active in (None, version.pk):
                document_suggestions.replace(links, version.pk)


def finish_tagging(attempt: Attempt, version: ModelVersion, passages: int, spans: int) -> None:
    """Once it is done, the register holds what was found."""
    project = attempt.job.project
    catch_up_fully(project, progress_of(attempt, TAGGING_SHARE))
    held_out = unreviewed(project).filter(held_out=True).count() if project.blind_holdout else 0
    with attempt.writing():
        log(project, attempt.job.author, "corpus-tagged", {"number": version.number, "passages": passages})
        attempt.finish(TaggingReport(model_version=version.number, passages=passages, spans=spans, held_out=held_out))
