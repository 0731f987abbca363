"""Making one person's work of two annotators' layers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import F, Max

from annotator.models import Annotator, ChangeSet, Comment, Pair, Project, Revision, Verdict
from annotator.store import changes, document_ledger, ledger, passages
from annotator.store.locks import writing, writing_a_batch


@contextmanager
def merged(change: ChangeSet, layer: Annotator, into: Annotator) -> Iterator[None]:
    """`into` takes the work of `layer`, and then its name. The block runs in that last transaction.

    Each batch leaves its passages whole and in step, so people go on working meanwhile.
    """
    project, left = change.project, Revision.objects.filter(annotator=layer)
    of_documents = layer.document_revisions.all()
    while True:  # a join or a split may carry work to a passage that was not on the list
        for batch in passages.batches(sorted(left.values_list("passage", flat=True).distinct())):
            with writing_a_batch(project.pk):
                changes.beat(change)
                _move(project, batch, layer, into)
        for batch in document_ledger.in_batches(set(of_documents.values_list("document", flat=True))):
            with writing_a_batch(project.pk):
                changes.beat(change)
                document_ledger.move(batch, layer, into)
        with writing(project.pk):
            if not left.exists() and not of_documents.exists():
                changes.beat(change)
                Comment.objects.filter(annotator=layer).update(annotator=into)
                Verdict.objects.filter(annotator=layer).update(annotator=into)
                Annotator.objects.filter(pk=layer.pk).delete()
                Annotator.objects.filter(pk=into.pk).update(name=layer.name)
                yield
                return


def _move(project: Project, ids: Sequence[int], layer: Annotator, into: Annotator) -> None:
    there = Revision.objects.filter(passage__in=ids)
    own = there.filter(annotator=into)
    shared = there.filter(annotator=layer, passage__in=own.values("passage"))
    last_numbers = dict(shared.values_list("passage").annotate(Max("number")))
    for passage, last in last_numbers.items():
        # Their own saves take the higher numbers. They pass through the other layer, where no number is in their way.
        own.filter(passage=passage).update(annotator=layer, number=F("number") + last)
    there.filter(annotator=layer).update(annotator=into)
    Pair.objects.filter(passage__in=ids, annotator=layer).update(annotator=into)
    if last_numbers:  # two opinions have become one
        ledger.resettle_now(project, list(last_numbers), whole_history=True)
