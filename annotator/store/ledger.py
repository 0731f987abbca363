"""The ledger: the only writer of revisions and verdicts, and of every column that follows from them.

Saves, imports, joins, splits, bulk changes and undo all append here. Hold the project, read the passages, and then
append: `settling` decides what stands, and this module writes that down.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from annotator.models import Passage, Project, Revision, Verdict
from annotator.store import labels, passages, sql, verdicts
from annotator.store.derived import HALF_DONE, PassageFlags, RevisionFlags, passage_flags, revision_flags, with_marks
from annotator.store.locks import writing_a_batch
from annotator.store.packing import compact_json, pack
from annotator.store.pairs import Reindexing, named_in
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion, Standing, settle
from annotator.store.verdicts import Decision

_UNSAVED = 2**62  # stands in for the ids that new revisions will get, which are above all others

# A passage, and what to append to it.
Appending = tuple[PassageState, Sequence[Opinion]]
Deciding = tuple[PassageState, Sequence[Decision]]


class Provenance(NamedTuple):
    """Where revisions come from, which has no bearing on what stands."""

    author: int | None
    change: int | None = None
    seconds: float | None = None
    shown: str | None = None  # as JSON
    changed: bool | None = None


class RevisionColumns(NamedTuple):
    passage_id: int
    annotator_id: int
    number: int
    status: str
    content: str
    reviewed_for_id: int
    pairs_reviewed: bool
    final: bool
    from_file: bool
    copy_of: int | None
    act: int | None
    author_id: int | None
    change_set_id: int | None
    seconds: float | None
    shown: str | None
    changed: bool | None
    latest: bool
    standing: bool
    gold: bool
    finished: bool
    staged: bool


class _VerdictColumns(NamedTuple):
    passage_id: int
    annotator_id: int
    start: int
    end: int
    label_id: int | None
    ruled_out_id: int | None
    author_id: int | None
    change_set_id: int | None
    standing: bool


class _Stands(NamedTuple):
    standing: bool


class _Marks(NamedTuple):
    marks: str


def append(project: Project, work: Sequence[Appending], provenance: Provenance) -> None:
    """Each opinion becomes its annotator's next revision, and its passage is settled anew."""
    discard_hidden([state for state, _ in work])
    for state, new in work:
        for opinion in new:
            if opinion.copy_of is None:
                named_in(state, opinion.content.pairs)  # refuses a full name that is not in the document
    _write(project, work, provenance)


def stage(project: Project, work: Sequence[Appending], provenance: Provenance) -> None:
    """As `append`, but nothing counts until the change is complete. `resettle` the passages after that."""
    rows: list[RevisionColumns] = []
    marks = []
    for state, new in work:
        put_in_turn(list(state.opinions), new)
        rows += (_columns(project, state, opinion, RevisionFlags(staged=True), provenance) for opinion in new)
        if (more := with_marks(state.flags.marks, new)) != state.flags.marks:
            marks.append((state.id, _Marks(more)))
    sql.insert(Revision, rows)
    sql.update(Passage, marks)


def append_verdicts(project: Project, work: Sequence[Deciding], provenance: Provenance, every_label: int = 0) -> None:
    """Each decision gets its id. No revision, and nothing that follows from revisions, changes.

    An import does not know its labels yet, so it gives the label set for a rejection that names none.
    """
    rows = []
    for state, new in work:
        standing = set(verdicts.standing_among([*state.decisions, *new], state.range, state.standing))
        sql.update(Verdict, _reflagged(state, standing))
        rows += [_verdict_columns(project, state, one, one in standing, provenance, every_label) for one in new]
    ids = sql.reserve_ids(Verdict, len(rows)) if rows else []
    for pk, decision in zip(ids, (decision for _, new in work for decision in new), strict=True):
        decision.id = pk
    sql.insert(Verdict, rows, ids)
    _mark(work)


def stage_verdicts(project: Project, work: Sequence[Deciding], provenance: Provenance) -> None:
    """As `stage`, and before it, since its marks are added to those that the passage was read with."""
    rows = [_verdict_columns(project, state, decision, False, provenance) for state, new in work for decision in new]
    sql.insert(Verdict, rows)
    _mark(work)


def _mark(work: Sequence[Deciding]) -> None:
    for state, new in work:
        if (more := with_marks(state.flags.marks, (), new)) != state.flags.marks:
            state.flags = state.flags._replace(marks=more)
            sql.update(Passage, [(state.id, _Marks(more))])


def _reflagged(state: PassageState, standing: Collection[Decision]) -> list[tuple[int, _Stands]]:
    stands = set(standing)
    return [(one.id, _Stands(not stored)) for one, stored in state.decisions.items() if stored != (one in stands)]


def _verdict_columns(
    project: Project,
    state: PassageState,
    decision: Decision,
    stands: bool,
    provenance: Provenance,
    every_label: int = 0,
) -> _VerdictColumns:
    label = ruled_out = None
    if (decided := decision.decided) and decided.label:
        label = int(decided.label)
    elif decided:
        ruled_out = labels.set_id(project, state.vocabulary, decided.ruled_out) if decided.ruled_out else every_label
    return _VerdictColumns(
        state.id, decision.annotator, *decision.range, label, ruled_out, provenance.author, provenance.change, stands
    )


def discard_verdicts(change: int, ids: Collection[int]) -> None:
    """Those that a change has staged on these passages, which it is about to do again."""
    sql.write(f"DELETE FROM annotator_verdict WHERE change_set_id = %s AND passage_id IN ({sql.listed(ids)})", [change])


def discard_hidden(states: Sequence[PassageState]) -> None:
    """A person's act comes first. The large change that staged these will notice, and do the passages again."""
    if ids := [state.id for state in states if state.has_hidden_revisions]:
        hidden = f"SELECT r.id FROM annotator_revision r WHERE r.passage_id IN ({sql.listed(ids)})"
        sql.write(f"DELETE FROM annotator_mistake WHERE revision_id IN ({hidden} AND {passages.IS_HIDDEN})")
        sql.write(f"DELETE FROM annotator_revision WHERE id IN ({hidden} AND {passages.IS_HIDDEN})")


def resettle(project: Project, ids: Sequence[int], relink: bool = False) -> Iterator[None]:
    """Bring the derived columns up to date, in short transactions. It yields after each."""
    for batch in passages.batches(ids):
        with writing_a_batch(project.pk):
            resettle_now(project, batch, relink)
        yield


def resettle_now(project: Project, ids: Collection[int], relink: bool = False, whole_history: bool = False) -> None:
    states = passages.read(project.pk, ids, to_write=True, whole_history=whole_history)
    _write(project, [(state, ()) for state in states], Provenance(None), relink)


def is_in_step(project: Project, state: PassageState) -> bool:
    """Whether what is stored equals what its revisions give. Read it with its whole history."""
    opinions = list(state.opinions)
    marks = with_marks(state.flags.marks, opinions, state.decisions)
    return (
        state.flags == passage_flags(state.standing, state.wanted, marks, state.vocabulary.merged)
        and list(state.opinions.values()) == revision_flags(state.standing, opinions)
        and not _reflagged(state, state.standing_decisions)
        and not Reindexing(project.pk, [(state, state.standing)])
    )


def put_in_turn(earlier: Sequence[Opinion], new: Sequence[Opinion]) -> None:
    """Number the new opinions, and order them after all that were said before."""
    numbers: dict[int, int] = {}
    for opinion in earlier:
        numbers[opinion.annotator] = max(opinion.number, numbers.get(opinion.annotator, 0))
    for pk, opinion in enumerate(new, _UNSAVED):
        opinion.number = numbers[opinion.annotator] = numbers.get(opinion.annotator, 0) + 1
        opinion.id, opinion.act = pk, opinion.act or pk


def _write(project: Project, work: Sequence[Appending], provenance: Provenance, relink: bool = False) -> None:
    new_rows: list[RevisionColumns] = []
    reflagged: list[tuple[int, RevisionFlags]] = []
    changed: list[tuple[PassageState, PassageFlags]] = []
    standings: list[tuple[PassageState, Standing]] = []
    for state, new in work:
        put_in_turn(list(state.opinions), new)
        opinions, merged = [*state.opinions, *new], state.vocabulary.merged
        standing = settle(state.range, state.text, opinions, merged)
        standings.append((state, standing))
        for opinion, flags in zip(opinions, revision_flags(standing, opinions), strict=True):
            if opinion not in state.opinions:
                new_rows.append(_columns(project, state, opinion, flags, provenance))
            elif flags != state.opinions[opinion]:
                reflagged.append((opinion.id, flags))
        if state.decisions:
            sql.update(Verdict, _reflagged(state, verdicts.standing_among(state.decisions, state.range, standing)))
        now = passage_flags(standing, state.wanted, with_marks(state.flags.marks, opinions, state.decisions), merged)
        if now != state.flags:
            changed.append((state, now))
    reindexing = Reindexing(project.pk, standings, relink)
    sql.update(Revision, reflagged)
    sql.insert(Revision, new_rows)
    _update_passages(changed)
    reindexing.write()


def _update_passages(changed: Sequence[tuple[PassageState, PassageFlags]]) -> None:
    assignments = ", ".join(f"{name} = %s" for name in PassageFlags._fields)
    statement = f"UPDATE annotator_passage SET {assignments}, priority = coalesce(%s, priority) WHERE id = %s"
    sql.write_each(statement, [(*flags, priority_of(flags), state.id) for state, flags in changed])


def priority_of(flags: PassageFlags) -> float | None:
    """None leaves its place in the queue to the model."""
    return HALF_DONE if flags.open and flags.opinions else None


def _columns(
    project: Project, state: PassageState, opinion: Opinion, flags: RevisionFlags, provenance: Provenance
) -> RevisionColumns:
    label_set = labels.set_id(project, state.vocabulary, opinion.content.coverage[0].labels, opinion.content)
    return columns_of(state.id, opinion, compact_json(pack(opinion.content)), label_set, flags, provenance)


def columns_of(
    passage: int, opinion: Opinion, packed: str, label_set: int, flags: RevisionFlags, provenance: Provenance
) -> RevisionColumns:
    return RevisionColumns(
        passage,
        opinion.annotator,
        opinion.number,
        opinion.status,
        packed,
        label_set,
        opinion.content.coverage[0].pairs,
        opinion.final,
        opinion.from_file,
        opinion.copy_of,
        opinion.act if opinion.copy_of else None,
        *provenance,
        *flags,
    )


def last_revision_id() -> int:
    return int(sql.rows("SELECT coalesce(max(id), 0) FROM annotator_revision")[0][0])


def touched_since(project: int, revision: int) -> list[int]:
    """The passages that people have saved, joined or split since that was the last revision."""
    query = f"""SELECT DISTINCT r.passage_id {passages.REVISIONS}
    WHERE a.project_id = %s AND r.id > %s AND r.change_set_id IS NULL"""
    return sorted(pk for (pk,) in sql.rows(query, [project, revision]))


def count_untrained(project: int, after: int, most: int) -> int:
    """Gold revisions after that one which a model could learn from, and passages with new verdicts, up to `most`.

    It is 0 while a training is under way.
    """
    counts = """NOT (SELECT p.held_out FROM annotator_passage p WHERE p.id = r.passage_id)
    AND (r.change_set_id IS NULL OR (SELECT c.complete FROM annotator_changeset c WHERE c.id = r.change_set_id))"""
    new = f"""SELECT 1 FROM annotator_annotator a JOIN annotator_revision r ON r.annotator_id = a.id
    WHERE a.project_id = %s AND r.id > %s AND r.gold AND {counts}
    UNION ALL SELECT DISTINCT r.passage_id FROM annotator_annotator a JOIN annotator_verdict r ON r.annotator_id = a.id
    WHERE a.project_id = %s AND r.id > (SELECT trained_up_to_verdict FROM annotator_project WHERE id = %s)
    AND r.standing AND {counts}"""
    training = (
        "SELECT 1 FROM annotator_job WHERE project_id = %s AND kind = 'training' AND state IN ('queued', 'running')"
    )
    query = f"SELECT CASE WHEN EXISTS ({training}) THEN 0 ELSE (SELECT count(*) FROM ({new} LIMIT %s) AS new) END"
    return int(sql.rows(query, [project, project, after, project, project, most])[0][0])
