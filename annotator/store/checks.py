"""Recomputing every derived column from the revisions, to compare it with what is stored."""

from typing import NamedTuple

from annotator.models import ChangeSet, Job, Passage, Project
from annotator.store import document_ledger, entries, ledger, passages, queue, turns
from annotator.store.locks import writing_a_batch


class OutOfStep(NamedTuple):
    passages: list[int]
    entries: list[int]


def check(project: Project, mend: bool = False) -> OutOfStep:
    """People can go on working: each batch of passages is compared while the project is held.

    What is met during a large change is passed over, since the columns are then meant to lag.
    """
    wrong = []
    for batch in passages.batches(list(project.passages.order_by("pk").values_list("pk", flat=True))):
        with writing_a_batch(project.pk):
            if not turns.under_way().filter(project=project).exists():
                wrong += _check_passages(project.pk, batch, mend)
    was_counting, miscounted = _is_counting(project), entries.miscounted(project.pk)
    if was_counting or _is_counting(project):
        miscounted = []
    if mend:
        entries.recount(project.pk, miscounted)
    return OutOfStep(wrong, miscounted)


def _check_passages(project_id: int, ids: list[int], mend: bool) -> list[int]:
    if (project := Project.objects.filter(pk=project_id).first()) is None:
        return []  # it has just been erased
    wrong = []
    for state in passages.read(project.pk, ids, to_write=True, whole_history=True):
        wanted = queue.wanted_for(project, state.draw)
        if state.wanted != wanted or not ledger.is_in_step(project, state):
            wrong.append(state.id)
        if mend and state.wanted != wanted:
            Passage.objects.filter(pk=state.id).update(wanted=wanted)
    if mend and wrong:
        ledger.resettle_now(project, wrong, relink=True, whole_history=True)
    return wrong


def _is_counting(project: Project) -> bool:
    """Whether the glossary's counts are on their way: an import's pairs are counted just before it shows."""
    importing = project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, job__state=Job.State.RUNNING)
    return importing.exists() or turns.under_way().filter(project=project).exists()


def check_documents(project: Project, mend: bool = False) -> list[int]:
    """The same for the conflicts about whole documents' relations. It gives the documents that are out of step."""
    wrong = []
    for batch in document_ledger.in_batches(document_ledger.documents_with_work(project)):
        with writing_a_batch(project.pk):
            if not turns.under_way().filter(project=project).exists():
                wrong += document_ledger.check(batch, mend)
    return wrong
