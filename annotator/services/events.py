"""The events that webhooks are told of. Call each in the transaction that causes it, so both happen or neither.

An event names things by their ids, and holds none of the documents' text.
"""

from annotator.models import ChangeSet, Document, Job, ModelVersion
from annotator.models.webhooks import Delivery, Event
from annotator.shapes.webhooks import Message
from annotator.store import outbox
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion
from models_ml.records import ACCEPTED


def passage_saved(project: int, before: PassageState, opinion: Opinion) -> None:
    """Once the opinion is in the ledger. `before` was read `to_show`, and so knows whether anyone is listening."""
    assert before.surroundings
    if not before.surroundings.has_webhooks:
        return
    key = before.surroundings.document_key
    document = {"document": key, "document_id": before.document}
    if opinion.status == ACCEPTED:
        start, end = before.range
        passage = {"passage": before.id, "start": start, "end": end}
        work = {"annotator": opinion.name, "revision": opinion.number, "final": opinion.final}
        outbox.add(project, Message.of(Event.PASSAGE_ACCEPTED, project, document | passage | work), str(key))
    # Even a skip can finish a document, by taking one side out of a conflict.
    if not outbox.is_finished(before.flags):
        finished = Message.of(Event.DOCUMENT_FINISHED, project, document)
        outbox.add_if_finished(project, finished, str(key), before.document)


def document_relations_saved(document: Document, annotator: str) -> None:
    data = {"document": document.record_id, "document_id": document.pk, "annotator": annotator}
    outbox.add(document.project_id, Message.of(Event.RELATIONS_ACCEPTED, document.project_id, data), document.key)


def change_shown(change: ChangeSet, cause: str, undone: bool = False) -> None:
    """One event, however many passages it reached. `cause` is its kind in the activity log."""
    _corpus_changed(change.project_id, cause, change=change.pk, undone=undone)


def document_erased(document: Document) -> None:
    """The events that name it by its owner's id go too, whether they were sent or not."""
    Delivery.objects.filter(webhook__project=document.project_id, document_key=document.key).delete()
    _corpus_changed(document.project_id, "erasure", document=document.pk)


def _corpus_changed(
    project: int, cause: str, change: int | None = None, undone: bool = False, document: int | None = None
) -> None:
    data = {"cause": cause, "change": change, "undone": undone, "document_id": document}
    outbox.add(project, Message.of(Event.CORPUS_CHANGED, project, data))


def job_finished(job: Job, state: str) -> None:
    if job.kind == Job.Kind.TRIAL:  # only the page that asked can read it, and it is gone once that has
        return
    data = {"job": job.pk, "kind": job.kind, "state": state}
    outbox.add(job.project_id, Message.of(Event.JOB_FINISHED, job.project_id, data))


def model_activated(version: ModelVersion) -> None:
    scores = version.scores or {}
    data = {"model": version.pk, "number": version.number, "f1": scores.get("f1")}
    outbox.add(version.project_id, Message.of(Event.MODEL_ACTIVATED, version.project_id, data))
