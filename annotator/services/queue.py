"""Which passage comes next, and for how long it is someone's."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from annotator import sql
from annotator.models import Annotator, Lease, Passage, Project
from annotator.services.projects import lock
from annotator.services.trainings import score_if_stale

LEASE = timedelta(minutes=30)

# Plain SQL, since building these as querysets takes longer than running them. `t` is the passage.
_LEASED = """JOIN annotator_lease l ON t.id = l.passage_id
JOIN annotator_document d ON d.id = t.document_id JOIN annotator_changeset c ON c.id = d.change_set_id
WHERE l.annotator_id = %s AND t.open AND c.complete {} ORDER BY l.id LIMIT 1"""
_FREE = """WHERE t.open AND {}
AND (SELECT c.complete FROM annotator_document d JOIN annotator_changeset c ON c.id = d.change_set_id
     WHERE d.id = t.document_id)
AND (SELECT count(*) FROM annotator_revision r WHERE r.passage_id = t.id AND r.annotator_id = %s AND r.standing) = 0
AND t.wanted > t.done + (SELECT count(*) FROM annotator_lease l WHERE l.passage_id = t.id AND l.expires > %s)
{} ORDER BY {} LIMIT 1"""
_ASSIGNED = "t.document_id IN (SELECT document_id FROM annotator_document_assignees WHERE user_id = %s)"
_UNASSIGNED = "NOT EXISTS (SELECT 1 FROM annotator_document_assignees a WHERE a.document_id = t.document_id)"


def lease_next(*, annotator: Annotator, exclude: Sequence[int] = (), fresh: bool = False) -> Passage | None:
    """The annotator's oldest open lease, else a new one.

    With `fresh`, they first give back the leases that are not in `exclude`, so that the present ranking decides.
    """
    others = f"AND t.id NOT IN ({sql.listed(exclude)})" if exclude else ""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with transaction.atomic():
        lock(annotator.project)
        if fresh:
            annotator.leases.exclude(passage__in=exclude).delete()
        if passage := _first(_LEASED.format(others), [annotator.pk]):
            annotator.leases.filter(passage=passage).update(expires=timezone.now() + LEASE)
            return passage
        for where, values, order in _sources(annotator):
            if passage := _first(_FREE.format(where, others, order), [*values, annotator.pk, now]):
                break
        else:
            return None
        if annotator.project.order == Project.Order.DOCUMENTS:  # begin at its beginning
            passage = (
                _first(_FREE.format("t.document_id = %s", others, "t.start"), [passage.document_id, annotator.pk, now])
                or passage
            )
        sql.rows("DELETE FROM annotator_lease WHERE passage_id = %s AND expires <= %s", [passage.pk, now])
        sql.insert(Lease, [{"passage_id": passage.pk, "annotator_id": annotator.pk, "expires": timezone.now() + LEASE}])
        query = "UPDATE annotator_annotator SET served = served + 1, document_id = %s WHERE id = %s"
        sql.rows(query, [passage.document_id, annotator.pk])
    score_if_stale(annotator, passage)
    return passage


def _first(query: str, values: list[Any]) -> Passage | None:
    return next(iter(sql.select(Passage, query, values)), None)


def _sources(annotator: Annotator) -> Iterator[tuple[str, list[Any], str]]:
    """Where to look, in turn: a condition, its values and an order."""
    project, turn = annotator.project, annotator.served + 1
    # Held-out passages come at their share of the turns, in an order that no model has a say in.
    held_out = int(turn * project.holdout + 1e-9) > int((turn - 1) * project.holdout + 1e-9)
    people = [(_ASSIGNED, [annotator.user_id]), (_UNASSIGNED, [])] if project.has_assignments else [("TRUE", [])]
    for whose, values in people if project.order == Project.Order.DOCUMENTS else ():
        yield f"t.document_id = %s AND {whose}", [annotator.document_id, *values], "t.start"
    for whose, values in people:
        for kind in ("t.held_out", "NOT t.held_out")[:: 1 if held_out else -1]:
            yield f"t.project_id = %s AND {kind} AND {whose}", [project.pk, *values], "t.priority DESC, t.id"
