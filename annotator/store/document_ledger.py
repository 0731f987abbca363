"""Appending the revisions of whole documents, and keeping the table of their conflicts in step."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import F, Max

from annotator.models import Annotator, ChangeSet, Project
from annotator.models.document_relations import DocumentConflict, DocumentRevision, DocumentSuggestion
from annotator.store import document_revisions, sql
from annotator.store.document_links import pack_links
from annotator.store.document_settling import DocumentOpinion
from annotator.store.locks import writing_a_batch
from annotator.store.packing import compact_json

BATCH = 200  # documents in one transaction


class _RevisionColumns(NamedTuple):
    project_id: int
    document_id: int
    annotator_id: int
    number: int
    status: str
    links: str
    reviewed_for: str
    final: bool
    from_file: bool
    author_id: int | None
    change_set_id: int | None


class _ConflictColumns(NamedTuple):
    document_id: int
    type_key: str


def in_batches(documents: Collection[int]) -> Iterator[list[int]]:
    ordered = sorted(documents)
    return (ordered[first : first + BATCH] for first in range(0, len(ordered), BATCH))


def append(
    project: int, work: Sequence[tuple[int, DocumentOpinion]], author: int | None, change: int | None = None
) -> None:
    """Each opinion with its document. It is given its number, which follows hidden ones too. Hold the project."""
    documents = {document for document, _ in work}
    earlier = DocumentRevision.objects.filter(document__in=documents).values_list("document", "annotator")
    numbers = {(document, annotator): last for document, annotator, last in earlier.annotate(Max("number"))}
    rows = []
    for document, opinion in work:
        opinion.number = numbers[document, opinion.annotator] = numbers.get((document, opinion.annotator), 0) + 1
        said = compact_json(pack_links(opinion.links)), " ".join(sorted(opinion.reviewed_for, key=int))
        whose = project, document, opinion.annotator, opinion.number
        rows.append(_RevisionColumns(*whose, opinion.status, *said, opinion.final, opinion.from_file, author, change))
    sql.insert(DocumentRevision, rows)
    resettle_now(documents)


def _out_of_step(documents: Collection[int]) -> dict[int, set[str]]:
    """The conflicts that those documents have, where the table says otherwise.

    A document that its import still hides is settled as it will be when that shows.
    """
    hidden = ChangeSet.objects.filter(documents__in=documents, complete=False).values_list("pk", flat=True)
    standings = document_revisions.read(documents, set(hidden))
    stored: dict[int, set[str]] = {document: set() for document in documents}
    for document, key in DocumentConflict.objects.filter(document__in=documents).values_list("document", "type_key"):
        stored[document].add(key)
    return {pk: standings[pk].conflicts for pk in documents if standings[pk].conflicts != stored[pk]}


def resettle_now(documents: Collection[int]) -> None:
    """Hold the project."""
    if conflicts := _out_of_step(documents):
        DocumentConflict.objects.filter(document__in=conflicts).delete()
        sql.insert(DocumentConflict, [_ConflictColumns(pk, key) for pk, keys in conflicts.items() for key in keys])


def catch_up(change: ChangeSet) -> Iterator[None]:
    """After a large change has shown: its own revisions now count, and those that it withdraws are deleted."""
    withdrawn = [change.details["withdraws"]] if "withdraws" in change.details else []
    revisions = DocumentRevision.objects.filter(change_set__in=[change.pk, *withdrawn])
    documents = set(revisions.values_list("document", flat=True))
    for key in change.details.get("disputable", ()):  # a type may have lost its direction, or got it back
        with_type = document_revisions.with_type(DocumentRevision.objects.filter(project=change.project_id), key)
        documents.update(with_type.values_list("document", flat=True))
    for batch in in_batches(documents):
        with writing_a_batch(change.project_id):
            DocumentRevision.objects.filter(change_set__in=withdrawn, document__in=batch).delete()
            resettle_now(batch)
        yield
    for addition in withdrawn:
        DocumentSuggestion.objects.filter(change_set=addition).delete()


def move(documents: Collection[int], layer: Annotator, into: Annotator) -> None:
    """Give one annotator's revisions of these documents to another. Hold the project."""
    there = DocumentRevision.objects.filter(document__in=documents)
    own = there.filter(annotator=into)
    shared = there.filter(annotator=layer, document__in=own.values("document"))
    for document, last in shared.values_list("document").annotate(Max("number")):
        # Their own saves take the higher numbers. They pass through the other layer, where no number is in their way.
        own.filter(document=document).update(annotator=layer, number=F("number") + last)
    there.filter(annotator=layer).update(annotator=into)
    resettle_now(documents)


def documents_with_work(project: Project) -> set[int]:
    """With those that the table of conflicts names, rightly or not."""
    conflicts = DocumentConflict.objects.filter(document__project=project).values_list("document", flat=True)
    return {*project.document_revisions.values_list("document", flat=True), *conflicts}


def check(documents: Collection[int], mend: bool) -> list[int]:
    """Those that are out of step. Hold the project."""
    wrong = sorted(_out_of_step(documents))
    if mend:
        resettle_now(wrong)
    return wrong
