"""The rows that index pairs for the glossary, kept in step with each passage's standing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.models import FoundPair, Pair
from annotator.store import entries, sql
from annotator.store.passages import Named, PassageState, text_at
from annotator.store.settling import Standing
from models_ml import records
from models_ml.errors import BynameError
from models_ml.pairs.keys import name_key
from models_ml.records import contains


class Accepted(NamedTuple):
    """A pair in an acceptance that stands."""

    pair: records.Pair
    annotator: int
    label: int | None  # of the span on either half
    gold: bool


class Verdict(NamedTuple):
    """What the gold says of a pair that the rules found."""

    decided: bool
    refused: bool


class PairColumns(NamedTuple):
    document_id: int
    passage_id: int
    entry_id: int
    full_start: int
    full_end: int
    short_start: int
    short_end: int
    full_name: str
    short_name: str
    short_key: int
    full_key: int
    annotator_id: int
    label_id: int | None
    gold: bool


class FoundColumns(NamedTuple):
    document_id: int
    passage_id: int
    entry_id: int
    full_start: int
    full_end: int
    short_start: int
    short_end: int
    full_name: str
    short_name: str
    short_key: int
    full_key: int
    rule: str
    confidence: float | None
    decided: bool
    refused: bool


class _FoundChange(NamedTuple):
    entry_id: int
    decided: bool
    refused: bool


def name_columns(named: Named) -> tuple[int, int, int, int, str, str, int, int]:
    pair, full_name, short_name = named
    return *pair.full, *pair.abbreviation, full_name, short_name, name_key(short_name), name_key(full_name)


def accepted_in(standing: Standing) -> list[Accepted]:
    accepted = []
    for stretch in standing.stretches:
        for opinion in filter(None, (*stretch.people, stretch.imported, stretch.ruling)):
            content = opinion.content
            labels = {span.range: span.label for span in content.spans} if content.pairs else {}
            for pair in (pair for pair in content.pairs if records.overlaps(stretch.range, pair.abbreviation)):
                label = labels.get(pair.full) or labels.get(pair.abbreviation)
                accepted.append(
                    Accepted(pair, opinion.annotator, int(label) if label else None, opinion is stretch.gold)
                )
    return list(dict.fromkeys(accepted))


def verdict_on(found: records.Pair, standing: Standing, is_accepted: bool) -> Verdict:
    """A file may lack a pair without anyone having looked at it, so only work that was done here refuses one."""
    for stretch in standing.stretches:
        gold = stretch.gold
        if gold and gold.content.known_pairs is not None and records.overlaps(stretch.range, found.abbreviation):
            return Verdict(decided=True, refused=not is_accepted and not gold.from_file)
    return Verdict(decided=False, refused=False)


def named_in(state: PassageState, pairs: Sequence[records.Pair]) -> dict[records.Pair, Named]:
    """With their text. It is asked for only if a full name lies outside the passage and is not yet indexed."""
    indexed = [*(row.named for row in state.found), *(row.named for row in state.pairs)]
    full_names = {named.pair.full: named.full_name for named in indexed}
    for start, end in {pair.full for pair in pairs} - full_names.keys():
        inside = contains(state.range, (start, end))
        name = state.text_at((start, end)) if inside else text_at(state.document, (start, end))
        if len(name) < end - start:
            raise BynameError(
                _("The full name {start}-{end} runs past the end of the text.").format(start=start, end=end)
            )
        full_names[start, end] = name
    return {pair: Named(pair, full_names[pair.full], state.text_at(pair.abbreviation)) for pair in pairs}


class Reindexing:
    """The changes that bring some passages' pair rows, and their entries' counts, into line with their standings."""

    def __init__(self, project: int, work: Sequence[tuple[PassageState, Standing]], relink: bool = False) -> None:
        """With `relink`, each pair's entry is looked up afresh, as it must be after entries are merged."""
        self._added: list[PairColumns] = []
        self._removed: list[int] = []
        self._found: list[tuple[int, _FoundChange]] = []
        self._accepted: Counter[int] = Counter()
        self._refused: Counter[int] = Counter()
        self._latest_labels: dict[int, int] = {}  # by entry
        passages = [(state, standing, accepted_in(standing)) for state, standing in work]
        passages = [passage for passage in passages if passage[2] or passage[0].found or passage[0].pairs]
        names = {state.id: named_in(state, [one.pair for one in accepted]) for state, _, accepted in passages}
        self._entries = {} if relink else dict(_indexed_entries([state for state, _, _ in passages]))
        wanted = {named for own in names.values() for named in own.values()}
        wanted.update(row.named for state, _, _ in passages for row in state.found)
        self._look_up(project, sorted({(one.short_name, one.full_name) for one in wanted} - self._entries.keys()))
        for state, standing, accepted in passages:
            self._compare(state, standing, [(one, names[state.id][one.pair]) for one in accepted])

    def _look_up(self, project: int, names: Sequence[tuple[str, str]]) -> None:
        new = {both: entries.names_of(*both) for both in names}
        ids = entries.ids_for(project, new.values())
        self._entries.update({both: ids[entry.digest] for both, entry in new.items()})

    def _entry(self, named: Named) -> int:
        return self._entries[named.short_name, named.full_name]

    def _compare(self, state: PassageState, standing: Standing, accepted: list[tuple[Accepted, Named]]) -> None:
        counted = int(state.visible)  # an import that does not show yet counts for nothing
        wanted = {(one, self._entry(named)): named for one, named in accepted}
        gold_entries = {entry for one, entry in wanted if one.gold}
        for row in state.pairs:
            if not wanted.pop((Accepted(row.named.pair, row.annotator, row.label, row.gold), row.entry), None):
                self._removed.append(row.id)
                self._accepted[row.entry] -= counted * row.gold
        for (one, entry), named in wanted.items():
            self._added.append(
                PairColumns(state.document, state.id, entry, *name_columns(named), one.annotator, one.label, one.gold)
            )
            self._accepted[entry] += counted * one.gold
            if counted and one.gold and one.label:
                self._latest_labels[entry] = one.label
        for found in state.found:
            entry = self._entry(found.named)
            now = _FoundChange(entry, *verdict_on(found.named.pair, standing, entry in gold_entries))
            if now != (found.entry, found.decided, found.refused):
                self._found.append((found.id, now))
                self._refused[found.entry] -= counted * found.refused
                self._refused[entry] += counted * now.refused

    def __bool__(self) -> bool:
        return bool(self._added or self._removed or self._found)

    def write(self) -> None:
        if self._removed:
            sql.write(f"DELETE FROM annotator_pair WHERE id IN ({sql.listed(self._removed)})")
        sql.insert(Pair, self._added)
        sql.update(FoundPair, self._found)
        entries.adjust(
            [
                entries.Step(0, self._accepted[entry], self._refused[entry], self._latest_labels.get(entry), entry)
                for entry in sorted(self._accepted.keys() | self._refused.keys())
            ]
        )


def _indexed_entries(states: Sequence[PassageState]) -> Iterator[tuple[tuple[str, str], int]]:
    for state in states:
        yield from (((row.named.short_name, row.named.full_name), row.entry) for row in state.found)
        yield from (((row.named.short_name, row.named.full_name), row.entry) for row in state.pairs)
