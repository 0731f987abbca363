"""Keeping the register of entities in step with the work, which it follows only when somebody reads it.

There are three steps, each in short transactions: stale documents are read for their mentions, stale aliases are given
their entities, and stale entities are counted. Any process may take any step, and one that dies leaves the rest marked.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext_noop

from annotator.models import Job, Project
from annotator.models.entities import Register
from annotator.queries.register import totals_of
from annotator.queries.register_sources import mentions_in
from annotator.services.jobs import Attempt, create_job
from annotator.shapes.register import RegisterJob
from annotator.store import (
    database,
    register_duplicates,
    register_entities,
    register_groups,
    register_mentions,
    register_watch,
)
from annotator.store.locks import writing, writing_a_batch
from annotator.store.register_decisions import decided_in
from models_ml.progress import Progress, silent

_DOCUMENTS = 500  # that are read between two reports
_STEPS = {"Reading documents": (0, 70), "Grouping names": (70, 90), "Counting": (90, 99)}  # each one's share of a bar
_REST = timedelta(minutes=10)  # after a job that failed or was cancelled, before reading the register starts another


class Budget(NamedTuple):
    """How much a request does itself, rather than leave it to a worker."""

    documents: int
    characters: int
    names: int  # stale aliases, stale entities, or entities to compare


AT_A_GLANCE = Budget(1000, 300_000, 2000)  # for a page, which can show a job's progress
WORTH_WAITING = Budget(10_000, 3_000_000, 20_000)


class Currency(NamedTuple):
    is_current: bool
    job: Job | None = None  # that is to make it so, or that has just failed to


def open_register(project: Project) -> None:
    """A person has asked for it, so exports name each span's entity from now on."""
    if not project.register_opened:
        project.register_opened = True
        Project.objects.filter(pk=project.pk).update(register_opened=True)


def catch_up(project: Project, budget: Budget = WORTH_WAITING) -> Currency:
    """Call it before reading the register. What is too much to do at once is left to a job."""
    _ensure(project)
    if not register_watch.take_note(project.pk, budget.documents):
        return Currency(False, _job_for(project))
    documents = register_watch.stale_documents(project.pk, budget.documents + 1)
    is_little = (
        len(documents) <= budget.documents
        and register_watch.characters_in(documents) <= budget.characters
        and len(register_groups.stale_aliases(project.pk, budget.names + 1)) <= budget.names
        and len(register_entities.stale_entities(project.pk, budget.names + 1)) <= budget.names
    )
    if not is_little:
        return Currency(False, _job_for(project))
    read_again(project, documents)
    settle(project)
    return Currency(True)


def catch_up_fully(project: Project, progress: Progress = silent) -> None:
    """With all that was done before it was called, however long that takes."""
    _ensure(project)
    register_watch.take_note(project.pk)
    total, done = register_watch.count_stale(project.pk), 0
    while documents := register_watch.stale_documents(project.pk, _DOCUMENTS):
        progress(gettext_noop("Reading documents"), min(done, total), total)
        read_again(project, documents)
        done += len(documents)
        _analyze_after(done, len(documents), _DOCUMENTS)
    settle(project, progress)


def _analyze_after(done: int, last: int, batch: int) -> None:
    """Each time that the number of whole batches has doubled."""
    if last == batch and (done // batch).bit_count() == 1:
        database.analyze_register()


def _ensure(project: Project) -> None:
    if not Register.objects.filter(project=project).exists():
        with writing(project.pk):
            Register.objects.get_or_create(project=project)


def read_again(project: Project, documents: Collection[int]) -> None:
    """Those of them that are stale. One that is marked anew meanwhile is left as it is, and stays stale."""
    if not documents:
        return
    marks = register_watch.stale_documents(project.pk, len(documents), documents)
    # After the marks, so that its settings are at least as new as they are.
    present = Project.objects.get(pk=project.pk)
    for found in mentions_in(present, list(marks)):
        for portions in register_mentions.batches(project.pk, found):
            with writing_a_batch(project.pk):
                own = {portion.document for portion in portions}
                newest = register_watch.stale_documents(project.pk, len(own), own)
                portions = [one for one in portions if newest.get(one.document) == marks[one.document]]
                register_mentions.write(project.pk, portions)
                ended = [one.document for one in portions if one.range[1] == register_mentions.WHOLE[1]]
                register_watch.unmark(project.pk, ended)


def settle(project: Project, progress: Progress = silent) -> None:
    """Group the stale aliases, and count the stale entities."""
    total, done = project.aliases.filter(stale=True).count(), 0
    while register_groups.stale_aliases(project.pk, 1):
        progress(gettext_noop("Grouping names"), min(done, total), total)
        with writing_a_batch(project.pk):
            aliases = register_groups.stale_aliases(project.pk, register_groups.BATCH)
            register_groups.regroup(project.pk, decided_in(project.pk), aliases)
        done += len(aliases)
        _analyze_after(done, len(aliases), register_groups.BATCH)
    total, done = project.entities.filter(stale=True).count(), 0
    while entities := register_entities.next_batch(project.pk):
        progress(gettext_noop("Counting"), min(done, total), total)
        with writing_a_batch(project.pk):
            register_entities.recount(project.pk, decided_in(project.pk), entities)
        done += len(entities)


def find_duplicates(project: Project, budget: Budget = WORTH_WAITING) -> Currency:
    """As `catch_up`, and the list of likely duplicates is then current too."""
    currency = catch_up(project, budget)
    if not currency.is_current or register_duplicates.are_current(project.pk):
        return currency
    if project.entities.filter(mentions__gt=0)[: budget.names + 1].count() > budget.names:
        return Currency(False, _job_for(project, duplicates=True))
    register_duplicates.compare(project.pk)
    return currency


def _job_for(project: Project, duplicates: bool = False) -> Job:
    def awaited() -> Job | None:
        last = project.jobs.filter(kind=Job.Kind.REGISTER).first()
        is_resting = last and last.state != Job.State.DONE and last.finished and last.finished > timezone.now() - _REST
        return last if last and (last.is_open or is_resting) else None

    if job := awaited():
        return job
    with writing(project.pk):
        return awaited() or create_job(project, None, RegisterJob(duplicates))


def start_update(*, project: Project, author: User | None, rebuild: bool = False) -> Job:
    """With `rebuild`, every document is read again. Ids and people's decisions stay."""
    with writing(project.pk):
        if rebuild:
            register_watch.touch(project.pk, None)
        waiting = project.jobs.filter(kind=Job.Kind.REGISTER, state=Job.State.QUEUED).first()
        return waiting or create_job(project, author, RegisterJob())


def progress_of(attempt: Attempt, start: float = 0, end: float = 100) -> Progress:
    """For `catch_up_fully`, as that stretch of a job's bar."""

    def report(step: str, done: int, total: int) -> None:
        low, high = _STEPS[step]
        attempt.report(step, start + (end - start) * (low + (high - low) * done / max(1, total)) / 100)

    return report


def run_update(attempt: Attempt) -> None:
    project = attempt.job.project
    catch_up_fully(project, progress_of(attempt))
    if attempt.options(RegisterJob).duplicates and not register_duplicates.are_current(project.pk):
        attempt.report(gettext_noop("Looking for duplicates"), 99)
        register_duplicates.compare(project.pk)
    attempt.finish(totals_of(project))
