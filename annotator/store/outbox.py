"""Writing an event for each webhook that wants it. Inside `writing()`, on PostgreSQL, that takes no round trip."""

from collections.abc import Sequence

from annotator.shapes.webhooks import Message
from annotator.store import sql
from annotator.store.derived import PassageFlags

_INSERT = """INSERT INTO annotator_delivery
(webhook_id, message_id, event, body, document_key, state, due, failures, attempts, created)
SELECT w.id, %s, %s, %s, %s, 'pending', %s, 0, '[]', %s FROM annotator_webhook w
WHERE w.project_id = %s AND w.stopped = '' AND w.subscribed LIKE %s"""
# From the end, since people work from the beginning and a book has thousands.
_UNFINISHED = """SELECT p.id FROM annotator_passage p WHERE p.document_id = %s
AND (p.open OR p.conflict OR NOT p.accepted) ORDER BY p.start DESC LIMIT 1"""


def is_finished(passage: PassageFlags) -> bool:
    """It is accepted, wants no further opinion, and is in no conflict."""
    return passage.accepted and not passage.open and not passage.conflict


def add(project: int, message: Message, document_key: str = "") -> None:
    _add(project, message, document_key)


def add_if_finished(project: int, message: Message, document_key: str, document: int) -> None:
    """Only if every passage of the document `is_finished`."""
    _add(project, message, document_key, f"AND ({_UNFINISHED}) IS NULL", [document])


def _add(project: int, message: Message, document_key: str, condition: str = "", values: Sequence[int] = ()) -> None:
    # Else a webhook that is being deleted would break the foreign key, and with it the act that caused the event.
    lock = "" if sql.on_sqlite() else "FOR KEY SHARE OF w"
    now = sql.moment(message.created)
    columns = [message.id, message.event, message.body, document_key, now, now]
    sql.write(f"{_INSERT} {condition} {lock}", [*columns, project, f"% {message.event} %", *values])
