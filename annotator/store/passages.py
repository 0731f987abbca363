"""Reading passages with the work that counts on them. This is the one loader, for showing and for writing alike."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from annotator.models import Project
from annotator.store import sql, verdicts
from annotator.store.derived import PassageFlags, RevisionFlags, far_marks
from annotator.store.packing import unpack
from annotator.store.settling import Opinion, Standing, settle
from annotator.store.verdicts import Decision
from annotator.store.vocabulary import Vocabulary, vocabulary_at
from models_ml.active.reasons import Reason
from models_ml.content import Content
from models_ml.records import Pair, Range

FEW_DEFINITIONS = 32  # up to here, reading all of a document's is quicker than looking for some
BATCH_PASSAGES, BATCH_CHARACTERS = 500, 60_000  # in one transaction; each opinion counts its passage's text again


class Named(NamedTuple):
    """A pair with the text of its two names."""

    pair: Pair
    full_name: str
    short_name: str


class FoundRow(NamedTuple):
    id: int
    named: Named
    entry: int
    decided: bool
    refused: bool


class PairRow(NamedTuple):
    id: int
    named: Named
    entry: int
    annotator: int
    label: int | None
    gold: bool


class Surroundings(NamedTuple):
    """What showing a passage needs, and whether it is worth asking for more."""

    document_key: str | int
    file_name: str
    has_suggestions: bool
    definitions: int  # in the document, counted no further than it takes to tell few from many
    has_glossary: bool
    has_listed_names: bool  # that a person imported into the glossary, or confirmed there
    has_rejections: bool  # that a person made in the glossary
    has_webhooks: bool  # so that a save in a project with none asks nothing more


@dataclass
class PassageState:
    id: int
    document: int
    range: Range
    text: str
    tokens: list[list[int]] | None
    held_out: bool
    draw: float
    flagged: bool
    wanted: int
    uncertainty: float | None
    reason: Reason | None
    visible: bool  # its import is complete
    flags: PassageFlags
    vocabulary: Vocabulary
    surroundings: Surroundings | None
    opinions: dict[Opinion, RevisionFlags] = field(default_factory=dict)  # with their flags as they are stored
    shown: dict[Opinion, str] = field(default_factory=dict)  # as JSON, of those that recorded any suggestions
    has_hidden_revisions: bool = False  # of a large change that is still being written
    decisions: dict[Decision, bool] = field(default_factory=dict)  # all, oldest first, with `standing` as it is stored
    found: list[FoundRow] = field(default_factory=list)
    pairs: list[PairRow] = field(default_factory=list)

    @cached_property
    def standing(self) -> Standing:
        return settle(self.range, self.text, list(self.opinions), self.vocabulary.merged)

    @cached_property
    def standing_decisions(self) -> list[Decision]:
        return verdicts.standing_among(self.decisions, self.range, self.standing) if self.decisions else []

    @property
    def verdicts(self) -> Content:
        """The single spans that stand accepted or rejected. Its labels are keys."""
        return verdicts.content_of(self.standing_decisions)

    def last_of(self, annotator: int | None) -> Opinion | None:
        own = (opinion for opinion in self.opinions if opinion.annotator == annotator)
        return max(own, key=lambda opinion: opinion.number, default=None)

    def text_at(self, part: Range) -> str:
        return self.text[part[0] - self.range[0] : part[1] - self.range[0]]

    def is_unassisted(self, project: Project) -> bool:
        """Whether it is in the share that is shown with no suggestions, which is independent of the overlap's."""
        return not self.held_out and self.draw * 997 % 1 < project.unassisted_share


_PASSAGE = (
    *("p.id", "p.document_id", "p.start", 'p."end"', "p.text", "p.tokens", "p.held_out", "p.draw", "p.flagged"),
    *("p.wanted", "p.uncertainty", "p.reason", "p.reason_values", "c.complete", "j.labels_stamp"),
    *(f"p.{name}" for name in PassageFlags._fields),
)
_SOME = f"(SELECT count(*) FROM (SELECT 1 FROM {{}} x WHERE x.document_id = d.id LIMIT {FEW_DEFINITIONS + 1}) AS few)"
# The first test of `verdict` is the index's own condition, which SQLite does not infer from the second.
_DECIDED_ENTRY = """(SELECT e.id FROM annotator_entry e WHERE e.project_id = j.id
AND e.verdict > '' AND e.verdict = '{}' AND (e.state || '') <> '' LIMIT 1)"""
_SURROUNDINGS = (
    *("d.key", "d.key_is_number", "d.file_name"),
    "(SELECT s.id FROM annotator_suggestion s WHERE s.passage_id = p.id LIMIT 1)",
    f"{_SOME.format('annotator_foundpair')} + {_SOME.format('annotator_pair')}",
    "(SELECT e.id FROM annotator_entry e WHERE e.project_id = j.id AND e.state = 'confirmed' LIMIT 1)",
    _DECIDED_ENTRY.format("confirmed"),
    _DECIDED_ENTRY.format("rejected"),
    "(SELECT w.id FROM annotator_webhook w WHERE w.project_id = j.id AND w.stopped = '' LIMIT 1)",
)
_PASSAGES = """FROM annotator_passage p JOIN annotator_document d ON d.id = p.document_id
JOIN annotator_changeset c ON c.id = d.change_set_id JOIN annotator_project j ON j.id = p.project_id
WHERE p.id IN ({})"""

OPINION = (
    *("r.id", "r.annotator_id", "a.name", "r.status", "r.content", "r.reviewed_for_id", "r.pairs_reviewed"),
    *("r.final", "r.from_file", "r.act", "r.copy_of", "r.number"),
)
# A large change's revisions count from the moment that it is complete, though their flags come later.
IS_HIDDEN = "(r.staged AND NOT (SELECT k.complete FROM annotator_changeset k WHERE k.id = r.change_set_id))"
MAY_COUNT = "(r.latest OR r.standing OR r.staged)"
_REVISION = ("r.passage_id", IS_HIDDEN, "r.shown", *(f"r.{name}" for name in RevisionFlags._fields), *OPINION)
REVISIONS = "FROM annotator_revision r JOIN annotator_annotator a ON a.id = r.annotator_id"
_VERDICT = (*verdicts.DECISION, "v.passage_id", "v.standing")

_NAMED = ("passage_id", "id", "full_start", "full_end", "short_start", "short_end", "full_name", "short_name")
_FOUND = (*_NAMED, "entry_id", "decided", "refused")
_PAIR = (*_NAMED, "entry_id", "annotator_id", "label_id", "gold")


def opinion_from(row: Sequence[Any], vocabulary: Vocabulary) -> Opinion:
    """From the columns `OPINION`."""
    pk, annotator, name, status, packed, label_set, pairs_reviewed, final, from_file, act, copy_of, number = row
    labels, scheme = vocabulary.sets[label_set], vocabulary.set_schemes[label_set]
    content = unpack(json.loads(packed), labels, bool(pairs_reviewed), scheme)
    place = pk, act or pk, copy_of, number
    return Opinion(annotator, name, status, content, bool(final), bool(from_file), *place, vocabulary.declared.deleted)


def read(
    project: int, ids: Collection[int], *, to_show: bool = False, to_write: bool = False, whole_history: bool = False
) -> list[PassageState]:
    """Those that still exist, by id, from one round trip. To write, hold the project first."""
    listed = sql.listed(ids)
    counted = "" if whole_history else f"AND {MAY_COUNT}"
    pair_queries = [
        sql.Query(_FOUND, f"FROM annotator_foundpair WHERE passage_id IN ({listed})"),
        sql.Query(_PAIR, f"FROM annotator_pair WHERE passage_id IN ({listed})"),
    ]
    # The passages come after their revisions, so that the labels are never older than the work.
    revision_rows, verdict_rows, passage_rows, *pair_rows = sql.together(
        sql.Query(_REVISION, f"{REVISIONS} WHERE r.passage_id IN ({listed}) {counted}"),
        sql.Query(_VERDICT, f"{verdicts.VERDICTS} WHERE v.passage_id IN ({listed}) AND NOT {verdicts.IS_HIDDEN}"),
        sql.Query((*_PASSAGE, *(_SURROUNDINGS if to_show else ())), _PASSAGES.format(listed)),
        *(pair_queries if to_write else ()),
    )
    states = {row[0]: _state(project, row) for row in sorted(passage_rows)}
    for passage, is_hidden, shown, *rest in revision_rows:
        if (state := states.get(passage)) and is_hidden:
            state.has_hidden_revisions = True
        elif state:
            flags, columns = rest[: len(RevisionFlags._fields)], rest[len(RevisionFlags._fields) :]
            opinion = opinion_from(columns, state.vocabulary)
            state.opinions[opinion] = RevisionFlags(*map(bool, flags))
            if shown:
                state.shown[opinion] = shown
    for *columns, passage, stands in sorted(verdict_rows):
        if state := states.get(passage):
            state.decisions[verdicts.decision_from(columns, state.vocabulary)] = bool(stands)
    if to_write:
        _add_pair_rows(states, *pair_rows)
    return list(states.values())


def _state(project: int, row: sql.Row) -> PassageState:
    pk, document, start, end, text, tokens, held_out, draw, flagged, wanted, uncertainty = row[:11]
    reason, reason_values, visible, stamp = row[11:15]
    done, opinions, accepted, settled, is_open, conflict, tally, marks = row[15 : len(_PASSAGE)]
    surroundings = None
    if len(row) > len(_PASSAGE):
        key, key_is_number, file_name, suggestion, definitions, *entries = row[len(_PASSAGE) :]
        key = int(key) if key_is_number else key
        has_entries = (entry is not None for entry in entries)
        surroundings = Surroundings(key, file_name, suggestion is not None, definitions, *has_entries)
    return PassageState(
        id=pk,
        document=document,
        range=(start, end),
        text=text,
        tokens=tokens and json.loads(tokens),
        held_out=bool(held_out),
        draw=draw,
        flagged=bool(flagged),
        wanted=wanted,
        uncertainty=uncertainty,
        reason=Reason(reason, json.loads(reason_values or "{}")) if reason else None,
        visible=bool(visible),
        flags=PassageFlags(done, opinions, bool(accepted), bool(settled), bool(is_open), bool(conflict), tally, marks),
        vocabulary=vocabulary_at(project, stamp),
        surroundings=surroundings,
    )


def _add_pair_rows(states: dict[int, PassageState], found_rows: list[sql.Row], pair_rows: list[sql.Row]) -> None:
    def named(row: sql.Row) -> Named:
        return Named(Pair((row[2], row[3]), (row[4], row[5])), row[6], row[7])

    for row in sorted(found_rows):
        entry, decided, refused = row[len(_NAMED) :]
        if row[0] in states:
            states[row[0]].found.append(FoundRow(row[1], named(row), entry, bool(decided), bool(refused)))
    for row in sorted(pair_rows):
        entry, annotator, label, gold = row[len(_NAMED) :]
        if row[0] in states:
            states[row[0]].pairs.append(PairRow(row[1], named(row), entry, annotator, label, bool(gold)))


def opinions_by_id(ids: Collection[int], vocabulary: Vocabulary) -> dict[int, Opinion]:
    """Any revisions, whether they still count or not."""
    rows = sql.rows(f"SELECT {', '.join(OPINION)} {REVISIONS} WHERE r.id IN ({sql.listed(ids)})")
    return {row[0]: opinion_from(row, vocabulary) for row in rows}


def batches(ids: Sequence[int], growth: Mapping[int, int] | None = None) -> Iterator[list[int]]:
    """Groups that are each quick to write, however long their passages are, or the `growth` that is to be written."""
    for first in range(0, len(ids), 10 * BATCH_PASSAGES):
        listed = sql.listed(ids[first : first + 10 * BATCH_PASSAGES])
        sizes = f'SELECT id, ("end" - start) * (1 + opinions) FROM annotator_passage WHERE id IN ({listed}) ORDER BY id'
        batch: list[int] = []
        total = 0
        for pk, size in sql.rows(sizes):
            size += growth.get(pk, 0) if growth else 0
            if batch and (len(batch) == BATCH_PASSAGES or total + size > BATCH_CHARACTERS):
                yield batch
                batch, total = [], 0
            batch.append(pk)
            total += size
        if batch:
            yield batch


class Neighbour(NamedTuple):
    id: int
    start: int
    end: int
    text: str


def neighbours(state: PassageState, count: int) -> tuple[list[Neighbour], list[Neighbour]]:
    """Those before it and those after it, each in reading order."""
    side = 'SELECT * FROM (SELECT id, start, "end", text FROM annotator_passage WHERE document_id = %s AND start'
    before, after = f"{side} < %s ORDER BY start DESC LIMIT %s) a", f"{side} > %s ORDER BY start LIMIT %s) b"
    query = f"{before} UNION ALL {after} ORDER BY start"
    sides = defaultdict(list)
    for row in sql.rows(query, [state.document, state.range[0], count] * 2):
        sides[row[1] < state.range[0]].append(Neighbour(*row))
    return sides[True], sides[False]


def linked_with(document: int, parts: Sequence[Range], offsets: Collection[int]) -> list[int]:
    """The passages that hold these offsets, and those that may have a relation which ends in one of the parts."""
    starts = sorted(set(offsets))
    reaching = set[str]().union(*map(far_marks, parts))
    around = 'OR (start <= %s AND "end" > %s)' if starts else ""
    query = f"""SELECT id, start, "end", marks FROM annotator_passage
    WHERE document_id = %s AND (marks LIKE %s {around}) ORDER BY start"""
    return [
        pk
        for pk, start, end, marks in sql.rows(query, [document, "% f%", *starts[-1:], *starts[:1]])
        if bisect_left(starts, start) < bisect_left(starts, end) or any(one in marks for one in reaching)
    ]


def text_at(document: int, part: Range) -> str:
    """Any range of a document, cut short at its end. From a passage's copy if it can be, since that loads no book."""
    start, end = part
    nearest = "SELECT start, text FROM annotator_passage WHERE document_id = %s AND start <= %s ORDER BY start DESC"
    for offset, text in sql.rows(f"{nearest} LIMIT 1", [document, start]):
        if end <= offset + len(text):
            return str(text[start - offset : end - offset])
    whole = "SELECT substr(text, %s, %s) FROM annotator_document WHERE id = %s"
    return str(sql.rows(whole, [min(start + 1, 2**31 - 1), end - start, document])[0][0])
