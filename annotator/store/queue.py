"""The queue: which passage comes next, whose it is meanwhile, and how many annotators each one wants."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import Any, NamedTuple

from django.utils import timezone

from annotator.models import Annotator, Lease, Passage, Project
from annotator.store import sql
from annotator.store.derived import HALF_DONE
from models_ml.active.reasons import Reason

LEASE = timedelta(minutes=30)
DISPUTED = "disputed"  # the reason
_RECENT = 1000  # passages of one person, among which the held-out share is kept up


class Served(NamedTuple):
    id: int
    document: int
    held_out: bool
    accepted: bool
    scored: int


# Throughout, `t` is the passage.
_SERVED = "SELECT t.id, t.document_id, t.held_out, t.accepted, t.scored FROM annotator_passage t"
_VISIBLE = """(SELECT c.complete FROM annotator_document d JOIN annotator_changeset c ON c.id = d.change_set_id
WHERE d.id = t.document_id)"""
_UNFINISHED = """(SELECT count(*) FROM annotator_revision r
WHERE r.passage_id = t.id AND r.annotator_id = %s AND r.finished) = 0"""
_LEASES = "(SELECT count(*) FROM annotator_lease l WHERE l.passage_id = t.id AND l.expires > %s)"
_ASSIGNED = "t.document_id IN (SELECT document_id FROM annotator_document_assignees WHERE user_id = %s)"
_WOULD_FINISH = """AND NOT t.accepted AND EXISTS (SELECT 1 FROM annotator_passage p
WHERE p.project_id = t.project_id AND p.document_id = t.document_id AND p.opinions > 0)"""
# A member `m` who can log in, and has not yet done or skipped the passage.
_MEMBERS = "annotator_membership m JOIN auth_user u ON u.id = m.user_id AND u.is_active"
_HAS_NOT_FINISHED = """NOT EXISTS (SELECT 1 FROM annotator_revision r
JOIN annotator_annotator a ON a.id = r.annotator_id
WHERE r.passage_id = t.id AND r.finished AND a.user_id = m.user_id)"""
_IS_AWAITED = f"s.document_id = t.document_id AND m.project_id = t.project_id AND {_HAS_NOT_FINISHED}"
_ASSIGNEES = f"{_MEMBERS} JOIN annotator_document_assignees s ON s.user_id = m.user_id"
# The places that are kept for its assignees. One that holds a lease is counted among the leases.
_RESERVED = f"""(SELECT count(*) FROM {_ASSIGNEES} WHERE {_IS_AWAITED}
AND NOT EXISTS (SELECT 1 FROM annotator_lease l JOIN annotator_annotator a ON a.id = l.annotator_id
    WHERE l.passage_id = t.id AND l.expires > %s AND a.user_id = m.user_id))"""


class _LeaseColumns(NamedTuple):
    passage_id: int
    annotator_id: int
    expires: Any


def renew(annotator: Annotator, exclude: Sequence[int], to_finish: bool = False) -> Served | None:
    """Their oldest lease that is still of use; with `to_finish`, in finishing a document that is begun."""
    is_of_use = f"t.open AND {_VISIBLE} AND {_UNFINISHED} {_not_in(exclude)} {_WOULD_FINISH if to_finish else ''}"
    query = f"""{_SERVED} JOIN annotator_lease l ON t.id = l.passage_id
    WHERE l.annotator_id = %s AND {is_of_use} ORDER BY l.id LIMIT 1"""
    if served := _first(query, [annotator.pk, annotator.pk]):
        statement = "UPDATE annotator_lease SET expires = %s WHERE passage_id = %s AND annotator_id = %s"
        sql.write(statement, [sql.moment(timezone.now() + LEASE), served.id, annotator.pk])
    return served


def lease(annotator: Annotator, exclude: Sequence[int]) -> Served | None:
    """The most useful passage that has a place for them."""
    now = sql.moment()
    looks = (_free(annotator, place, exclude, now) for place in _places(annotator))
    if (served := next(filter(None, looks), None)) is None:
        return None
    if annotator.project.order == Project.Order.DOCUMENTS:  # begin at its beginning
        looks = (_free(annotator, place, exclude, now) for place in _within(annotator, served.document))
        served = next(filter(None, looks), served)
    return _hand_out(annotator, served, now)


def lease_to_finish(annotator: Annotator, documents: Sequence[int], exclude: Sequence[int]) -> Served | None:
    """A passage that nobody has accepted, from the first of these documents that has one with a place for them."""
    now = sql.moment()
    for assigned in _kinds_of_claim(annotator):
        for place in _among(documents, assigned):
            if served := _free(annotator, place, exclude, now):
                return _hand_out(annotator, served, now)
    return None


def return_to_held_document(annotator: Annotator) -> None:
    """A page fetches ahead, so it may have begun the next document before it left the end of this one undone."""
    leases = Lease.objects.filter(annotator=annotator.pk, passage__open=True).order_by("pk")
    annotator.document_id = leases.values_list("passage__document", flat=True).first() or annotator.document_id


def _hand_out(annotator: Annotator, served: Served, now: Any) -> Served:
    sql.write("DELETE FROM annotator_lease WHERE passage_id = %s AND expires <= %s", [served.id, now])
    sql.insert(Lease, [_LeaseColumns(served.id, annotator.pk, sql.moment(timezone.now() + LEASE))])
    statement = "UPDATE annotator_annotator SET served = served + 1, document_id = %s WHERE id = %s"
    sql.write(statement, [served.document, annotator.pk])
    return served


class _Place(NamedTuple):
    """Where to look for a passage."""

    condition: str
    order: str
    assigned: bool  # among those that are assigned to the annotator


def _kinds_of_claim(annotator: Annotator) -> tuple[bool, ...]:
    return (True, False) if annotator.project.has_assignments else (False,)


def _within(annotator: Annotator, document: int) -> list[_Place]:
    return [_Place(f"t.document_id = {int(document)}", "t.start", assigned) for assigned in _kinds_of_claim(annotator)]


def _among(documents: Sequence[int], assigned: bool) -> Iterator[_Place]:
    """In their order. The first few nearly always have a place, so more are taken at a time only if they do not."""
    first, count = 0, 4
    while batch := documents[first : first + count]:
        ranks = " ".join(f"WHEN {int(document)} THEN {rank}" for rank, document in enumerate(batch))
        condition = f"t.document_id IN ({sql.listed(batch)}) AND NOT t.accepted"
        yield _Place(condition, f"CASE t.document_id {ranks} END, t.start", assigned)
        first, count = first + count, min(4 * count, 500)


def _is_held_out_turn(annotator: Annotator) -> bool:
    """Held-out passages come at their share of the turns, in an order that no model has a say in."""
    share, turn = annotator.project.holdout, annotator.served + 1
    if not share or annotator.project.order != Project.Order.DOCUMENTS:
        return int(turn * share + 1e-9) > int((turn - 1) * share + 1e-9)
    # Only a document's first turn is chosen, so one is due when their recent work has fallen short of the share.
    recent = f"""SELECT passage_id FROM (SELECT passage_id FROM annotator_revision
    WHERE annotator_id = %s AND finished AND NOT from_file ORDER BY id DESC LIMIT {_RECENT}) AS done
    UNION SELECT passage_id FROM annotator_lease WHERE annotator_id = %s"""
    query = f"SELECT held_out, count(*) FROM annotator_passage WHERE id IN ({recent}) GROUP BY held_out"
    counts: dict[bool, int] = {
        bool(held_out): count for held_out, count in sql.rows(query, [annotator.pk, annotator.pk])
    }
    return counts.get(True, 0) < int((sum(counts.values()) + 1) * share + 1e-9)


def _places(annotator: Annotator) -> Iterator[_Place]:
    project = annotator.project
    if project.order == Project.Order.DOCUMENTS and annotator.document_id:
        yield from _within(annotator, annotator.document_id)
    kinds = ("t.held_out", "NOT t.held_out") if _is_held_out_turn(annotator) else ("NOT t.held_out", "t.held_out")
    for assigned in _kinds_of_claim(annotator):
        for kind in kinds:
            yield _Place(f"t.project_id = {int(project.pk)} AND {kind}", "t.priority DESC, t.id", assigned)


def _free(annotator: Annotator, place: _Place, exclude: Sequence[int], now: Any) -> Served | None:
    """Anyone may take a place that a passage's assignees cannot fill, because they are too few or have skipped it."""
    has_room, values = f"t.wanted > t.done + {_LEASES}", [annotator.pk, now]
    if place.assigned:
        has_room, values = f"{has_room} AND {_ASSIGNED}", [*values, annotator.user_id]
    elif annotator.project.has_assignments:
        has_room, values = f"{has_room} + {_RESERVED}", [*values, now]
    conditions = f"t.open AND {place.condition} AND {_VISIBLE} AND {_UNFINISHED} AND {has_room} {_not_in(exclude)}"
    return _first(f"{_SERVED} WHERE {conditions} ORDER BY {place.order} LIMIT 1", values)


def _not_in(exclude: Sequence[int]) -> str:
    return f"AND t.id NOT IN ({sql.listed(exclude)})" if exclude else ""


def _first(query: str, values: Sequence[Any]) -> Served | None:
    for pk, document, held_out, accepted, scored in sql.rows(query, values):
        return Served(pk, document, bool(held_out), bool(accepted), scored)
    return None


class Claim(Enum):
    """Whether an open passage has a place for someone."""

    HELD = auto()  # they have a lease on it
    FREE = auto()
    TAKEN = auto()  # by other people's leases
    RESERVED = auto()  # for its assignees


def claims(annotator: Annotator, ids: Sequence[int]) -> dict[int, Claim]:
    if not ids:
        return {}
    own = "SELECT 1 FROM annotator_lease l WHERE l.passage_id = t.id AND l.annotator_id = %s AND l.expires > %s"
    columns = f"t.id, EXISTS ({own}), {_ASSIGNED}, t.wanted - t.done - {_LEASES}, {_RESERVED}"
    query, now = f"SELECT {columns} FROM annotator_passage t WHERE t.id IN ({sql.listed(ids)})", sql.moment()
    found = {}
    for pk, is_held, is_assignee, places, reserved in sql.rows(query, [annotator.pk, now, annotator.user_id, now, now]):
        if is_held:
            found[pk] = Claim.HELD
        elif is_assignee or places > reserved:
            found[pk] = Claim.FREE
        else:
            found[pk] = Claim.RESERVED if reserved else Claim.TAKEN
    return found


def extend(annotator: int, ids: Sequence[int]) -> None:
    """Even leases that have run out. One that somebody else has taken since is no longer there."""
    Lease.objects.filter(annotator=annotator, passage__in=ids).update(expires=timezone.now() + LEASE)


def end(annotator: int, ids: Sequence[int]) -> None:
    """They run out now, so that a page which was only reloaded can have them back."""
    Lease.objects.filter(annotator=annotator, passage__in=ids).update(expires=timezone.now())


def release(passage: int, annotator: int) -> None:
    sql.write("DELETE FROM annotator_lease WHERE passage_id = %s AND annotator_id = %s", [passage, annotator])


def release_all_but(annotator: int, kept: Sequence[int]) -> None:
    others = f"AND passage_id NOT IN ({sql.listed(kept)})" if kept else ""
    sql.write(f"DELETE FROM annotator_lease WHERE annotator_id = %s {others}", [annotator])


def awaited_assignees(project: int) -> dict[str, int]:
    """For each assignee, the open passages that they have yet to do."""
    query = f"""SELECT u.username, count(*) FROM {_ASSIGNEES} JOIN annotator_passage t ON t.document_id = s.document_id
    WHERE m.project_id = %s AND t.open AND {_VISIBLE} AND {_IS_AWAITED} GROUP BY u.username ORDER BY u.username"""
    return dict(sql.rows(query, [project]))


def left_by_everyone(project: int) -> list[tuple[int, bool]]:
    """Open passages that every member has done or skipped, each with whether any of them skipped it."""
    skipped = "EXISTS (SELECT 1 FROM annotator_revision r WHERE r.passage_id = t.id AND r.standing AND r.status = %s)"
    query = f"""SELECT t.id, {skipped} FROM annotator_passage t
    WHERE t.id IN (SELECT r.passage_id FROM annotator_revision r JOIN annotator_annotator a ON a.id = r.annotator_id
        WHERE a.project_id = %s AND a.user_id IS NOT NULL AND r.finished) AND t.open AND {_VISIBLE}
    AND NOT EXISTS (SELECT 1 FROM {_MEMBERS} WHERE m.project_id = t.project_id AND {_HAS_NOT_FINISHED}) ORDER BY t.id"""
    return [(pk, bool(was_skipped)) for pk, was_skipped in sql.rows(query, ["skipped", project])]


def wanted_for(project: Project, draw: float) -> int:
    return project.annotators_per_passage if draw < project.overlap_share else 1


def apply_overlap(project: Project, ids: Sequence[int]) -> None:
    """Give these passages the number of annotators that the project now asks for. Hold the project first."""
    wanted = "(CASE WHEN draw < %s THEN %s ELSE 1 END)"
    is_open = f"(NOT settled AND done < {wanted})"
    statement = f"""UPDATE annotator_passage SET wanted = {wanted}, open = {is_open},
    priority = CASE WHEN {is_open} AND opinions > 0 THEN {HALF_DONE} ELSE priority END
    WHERE id IN ({sql.listed(ids)})"""
    sql.write(statement, [project.overlap_share, project.annotators_per_passage] * 3)


class Rank(NamedTuple):
    priority: float
    uncertainty: float
    reason: str
    reason_values: str
    scored: int

    @classmethod
    def of(cls, priority: float, uncertainty: float, reason: Reason, this_round: int) -> "Rank":
        return cls(priority, uncertainty, reason.code, json.dumps(reason.values), this_round)


def rank(ranks: Sequence[tuple[int, Rank]]) -> None:
    sql.update(Passage, ranks)


class _Raised(NamedTuple):
    priority: float
    reason: str
    reason_values: str | None


def raise_disputed(disputes: Mapping[int, tuple[float, str]]) -> None:
    """Each with the priority that its dispute is worth, and the name that is disputed. Hold the project first.

    A passage that is raised remembers its own priority, and goes back to it once the dispute is worth less.
    """
    query = f"""SELECT id, priority, reason, reason_values FROM annotator_passage
    WHERE id IN ({sql.listed(disputes)}) AND priority < {HALF_DONE}"""
    changes = []
    for pk, priority, reason, values in sql.rows(query):
        worth, name = disputes[pk]
        own = json.loads(values).get("before", priority) if reason == DISPUTED else priority
        if worth > own and worth != priority:
            changes.append((pk, _Raised(worth, DISPUTED, json.dumps({"name": name, "before": own}))))
        elif worth <= own < priority:
            changes.append((pk, _Raised(own, "", None)))
    sql.update(Passage, changes)
