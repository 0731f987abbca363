"""Adding documents, in transactions that stay short however large one of them is."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import ChangeSet, Document, FoundPair, Pair, Passage, Project, Revision, Suggestion
from annotator.store import chance, entries, ledger, queue, sql, suggestions
from annotator.store.derived import HALF_DONE, passage_flags, revision_flags, with_marks
from annotator.store.ledger import Provenance
from annotator.store.packing import compact_json, pack
from annotator.store.pairs import FoundColumns, PairColumns, accepted_in, name_columns, verdict_on
from annotator.store.passages import Named
from annotator.store.settling import Opinion, settle
from annotator.store.suggestions import NewSuggestion
from annotator.store.vocabulary import Vocabulary
from models_ml import records
from models_ml.content import Content
from models_ml.records import Range, Record
from models_ml.searching import search_key

BATCH_ROWS, BATCH_CHARACTERS = 4000, 400_000  # in one transaction


@dataclass(slots=True)
class NewPassage:
    range: Range
    tokens: list[Range] | None
    held_out: bool
    draw: float
    priority: float
    lot: float
    found: Sequence[records.Pair]  # by the rules
    opinions: list[Opinion]
    label_set: int  # that the opinions were reviewed for. An import fills it in once it knows all its labels
    suggested: Content | None


class _DocumentColumns(NamedTuple):
    project_id: int
    change_set_id: int
    file_name: str
    key: str
    key_is_number: bool
    text: str
    meta: str
    tokens: str | None
    columns: str | None


class _PassageColumns(NamedTuple):
    document_id: int
    project_id: int
    start: int
    end: int
    text: str
    folded: str
    tokens: str | None
    held_out: bool
    draw: float
    wanted: int
    priority: float
    lot: float
    done: int
    opinions: int
    accepted: bool
    settled: bool
    open: bool
    conflict: bool
    tally: str
    marks: str


class _Wanted(NamedTuple):
    wanted: int


class _Ready(NamedTuple):
    """A passage's rows, but for the ids that they will get. The work of making them needs no transaction."""

    document: int  # its place in the batch
    passage: _PassageColumns
    revisions: list[ledger.RevisionColumns]
    suggested: str | None
    found: list[tuple[entries.EntryNames, FoundColumns]]
    pairs: list[tuple[entries.EntryNames, PairColumns]]

    @property
    def rows(self) -> int:
        return 1 + len(self.revisions) + bool(self.suggested) + 4 * (len(self.found) + len(self.pairs))

    @property
    def characters(self) -> int:
        return len(self.passage.text) + sum([len(revision.content) for revision in self.revisions])


def add(
    change: ChangeSet,
    file_name: str,
    new: Sequence[tuple[Record, Sequence[NewPassage]]],
    vocabulary: Vocabulary,
    holding: Callable[[], AbstractContextManager[Project]],
) -> None:
    """Under an import, which hides them. `holding` gives each transaction, and the project as it then is."""
    documents = [_document_columns(change, file_name, record) for record, _ in new]
    ready = (
        _ready(change, place, record, passage, vocabulary) for place, (record, own) in enumerate(new) for passage in own
    )
    document_ids: list[int] = []
    for batch in _batches(ready):
        with holding() as project:
            if not document_ids:
                document_ids = sql.reserve_ids(Document, len(documents))
                sql.insert(Document, documents, document_ids)
            _insert(project, batch, document_ids, vocabulary)


def _document_columns(change: ChangeSet, file_name: str, record: Record) -> _DocumentColumns:
    return _DocumentColumns(
        change.project_id,
        change.pk,
        file_name,
        str(record.id),
        isinstance(record.id, int),
        record.text,
        json.dumps(record.meta) if record.meta else "{}",
        None if record.tokens is None else compact_json(record.tokens),
        None if record.columns is None else compact_json(record.columns),
    )


def _ready(change: ChangeSet, place: int, record: Record, new: NewPassage, vocabulary: Vocabulary) -> _Ready:
    start, end = new.range
    text, wanted = record.text[start:end], queue.wanted_for(change.project, new.draw)
    ledger.put_in_turn((), new.opinions)
    standing = settle(new.range, text, new.opinions, vocabulary.merged)
    flags = passage_flags(standing, wanted, with_marks("", new.opinions), vocabulary.merged)
    tokens = None if new.tokens is None else compact_json(new.tokens)
    priority = ledger.priority_of(flags) or new.priority
    passage = _PassageColumns(
        0,
        change.project_id,
        start,
        end,
        text,
        search_key(text),
        tokens,
        new.held_out,
        new.draw,
        wanted,
        priority,
        new.lot,
        *flags,
    )
    provenance = Provenance(change.author_id, change.pk)
    revisions = [
        ledger.columns_of(0, opinion, compact_json(pack(opinion.content)), new.label_set, own_flags, provenance)
        for opinion, own_flags in zip(new.opinions, revision_flags(standing, new.opinions), strict=True)
    ]
    found, pairs = [], []
    for pair in new.found:
        entry, names = _names(record, pair)
        verdict = verdict_on(pair, standing, is_accepted=True)  # no file refuses a pair
        found.append((entry, FoundColumns(0, 0, 0, *names, pair.rule or "", pair.confidence, *verdict)))
    for accepted in accepted_in(standing):
        entry, names = _names(record, accepted.pair)
        pairs.append((entry, PairColumns(0, 0, 0, *names, accepted.annotator, accepted.label, accepted.gold)))
    return _Ready(place, passage, revisions, suggestions.packed(new.suggested) if new.suggested else None, found, pairs)


def _names(
    record: Record, pair: records.Pair
) -> tuple[entries.EntryNames, tuple[int, int, int, int, str, str, int, int]]:
    named = Named(pair, record.text[slice(*pair.full)], record.text[slice(*pair.abbreviation)])
    return entries.names_of(named.short_name, named.full_name), name_columns(named)


def _batches(ready: Iterator[_Ready]) -> Iterator[list[_Ready]]:
    batch: list[_Ready] = []
    rows = characters = 0
    for passage in ready:
        batch.append(passage)
        rows, characters = rows + passage.rows, characters + passage.characters
        if rows >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, rows, characters = [], 0, 0
    if batch:
        yield batch


def _insert(project: Project, batch: list[_Ready], document_ids: list[int], vocabulary: Vocabulary) -> None:
    ids = sql.reserve_ids(Passage, len(batch))
    if project.goes_by_chance:
        batch = list(map(_by_chance, batch))
    placed = [(document_ids[ready.document], pk, ready) for pk, ready in zip(ids, batch, strict=True)]
    sql.insert(Passage, [_PassageColumns._make((document, *ready.passage[1:])) for document, _, ready in placed], ids)
    sql.insert(
        Revision, [ledger.RevisionColumns._make((pk, *row[1:])) for _, pk, ready in placed for row in ready.revisions]
    )
    source = Suggestion.Source.IMPORT.value
    suggestions.add([NewSuggestion(pk, source, ready.suggested) for _, pk, ready in placed if ready.suggested])
    names = [entry for ready in batch for entry, _ in ready.found]
    entry_ids = entries.ids_for(project.pk, names + [entry for ready in batch for entry, _ in ready.pairs])
    found = [
        row._replace(document_id=document, passage_id=pk, entry_id=entry_ids[entry.digest])
        for document, pk, ready in placed
        for entry, row in ready.found
    ]
    accepted = [
        row._replace(document_id=document, passage_id=pk, entry_id=entry_ids[entry.digest])
        for document, pk, ready in placed
        for entry, row in ready.pairs
    ]
    sql.insert(FoundPair, found)
    sql.insert(Pair, accepted)
    _follow_changes(project, placed, vocabulary)


def _by_chance(ready: _Ready) -> _Ready:
    passage = ready.passage
    if passage.held_out or passage.priority == HALF_DONE:
        return ready
    return ready._replace(passage=passage._replace(priority=chance.priority_for(passage.draw)))


def _follow_changes(project: Project, placed: list[tuple[int, int, _Ready]], vocabulary: Vocabulary) -> None:
    """The overlap or the labels may have changed since these rows were made."""
    outdated = [
        (pk, _Wanted(wanted))
        for _, pk, ready in placed
        if (wanted := queue.wanted_for(project, ready.passage.draw)) != ready.passage.wanted
    ]
    sql.update(Passage, outdated)
    if outdated or project.labels_stamp != vocabulary.stamp:
        ledger.resettle_now(project, [pk for _, pk, _ in placed])
