"""The glossary's entries: finding or adding the one for a pair of names, and keeping their counts."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.models import Entry
from annotator.models.glossary import digest_of
from annotator.store import sql
from annotator.store.locks import writing_a_batch
from models_ml.pairs.generic import is_generic
from models_ml.pairs.keys import first_word, name_key
from models_ml.pairs.mentions import plain
from models_ml.searching import search_key
from models_ml.suggesters.match_keys import match_key

BATCH = 500
_RECOUNTS = 4  # after which whoever else is counting the same entries must wait

# Of the pairs `p` of one entry. Those of an import count once it shows, or is about to.
_VISIBLE = """JOIN annotator_document d ON d.id = p.document_id JOIN annotator_changeset c ON c.id = d.change_set_id
WHERE (c.complete OR c.id = {showing}) AND p.entry_id = annotator_entry.id"""
_FOUND = f"(SELECT count(*) FROM annotator_foundpair p {_VISIBLE})"
_REFUSED = f"(SELECT count(*) FROM annotator_foundpair p {_VISIBLE} AND p.refused)"
_ACCEPTED = f"(SELECT count(*) FROM annotator_pair p {_VISIBLE} AND p.gold)"
_LATEST_LABEL = f"""(SELECT p.label_id FROM annotator_pair p {_VISIBLE} AND p.gold AND p.label_id IS NOT NULL
ORDER BY p.id DESC LIMIT 1)"""


class EntryNames(NamedTuple):
    """The columns that follow from an entry's two names."""

    digest: str
    abbreviation: str
    full_name: str
    folded: str
    short_word: str
    full_word: str
    full_key: int
    match_key: int
    generic: bool


def names_of(abbreviation: str, full_name: str) -> EntryNames:
    return EntryNames(
        digest=digest_of(abbreviation, full_name),
        abbreviation=plain(abbreviation)[:200],
        full_name=plain(full_name),
        folded=search_key(f"{abbreviation} {full_name}"),
        short_word=first_word(abbreviation),
        full_word=first_word(full_name),
        full_key=name_key(full_name),
        match_key=match_key(full_name),
        generic=is_generic(abbreviation),
    )


def ids_for(project: int, entries: Iterable[EntryNames]) -> dict[str, int]:
    """By digest, the id of each entry or of the one that it was merged into. Those that are new are added."""
    distinct = list({entry.digest: entry for entry in reversed(list(entries))}.values())[::-1]
    columns = ["project_id", *EntryNames._fields]
    ids: dict[str, int] = {}
    for first in range(0, len(distinct), BATCH):
        batch = distinct[first : first + BATCH]
        tuples = ", ".join([f"({sql.marks(columns)}, '', 0, 0, 0)"] * len(batch))
        sql.write(
            f"INSERT INTO annotator_entry ({', '.join(columns)}, verdict, found, accepted, refused) VALUES {tuples}"
            " ON CONFLICT DO NOTHING",
            [value for entry in batch for value in (project, *entry)],
        )
        known = "SELECT digest, coalesce(merged_into_id, id) FROM annotator_entry WHERE project_id = %s AND digest IN"
        ids.update(sql.rows(f"{known} ({sql.marks(batch)})", [project, *(entry.digest for entry in batch)]))
    return ids


def listed_abbreviations(project: int) -> QuerySet[Entry]:
    """The confirmed ones that no document defines. The others reach the register through their documents."""
    confirmed = Entry.State.CONFIRMED
    own = Entry.objects.filter(project=project, state=confirmed, verdict=confirmed, generic=False)
    return own.filter(found=0, accepted=0).exclude(abbreviation="")


def rejected_entries(project: int) -> QuerySet[Entry]:
    """Those that people have rejected in the glossary, and those that they have merged into one of them."""
    own = Entry.objects.filter(project=project, state=Entry.State.REJECTED, verdict=Entry.State.REJECTED).values("pk")
    return Entry.objects.filter(pk__in=own.union(Entry.objects.filter(merged_into__in=own).values("pk")))


def rename(entry: Entry, names: EntryNames) -> None:
    """To another spelling with the same digest."""
    Entry.objects.filter(pk=entry.pk).update(
        full_name=names.full_name,
        folded=names.folded,
        full_word=names.full_word,
        full_key=names.full_key,
        match_key=names.match_key,
    )


class Step(NamedTuple):
    """How an entry's counts change."""

    found: int
    accepted: int
    refused: int
    latest_label: int | None  # None to have it looked up
    entry: int


def adjust(steps: Sequence[Step], showing: int = 0) -> None:
    """No use of an entry is counted again."""
    # Between a large change and its recount, a count may be too low to take the step.
    larger = "max" if sql.on_sqlite() else "greatest"
    counts = ", ".join(f"{column} = {larger}(0, {column} + %s)" for column in ("found", "accepted", "refused"))
    label = f"coalesce(%s, {_LATEST_LABEL.format(showing=int(showing))})"
    sql.write_each(f"UPDATE annotator_entry SET {counts}, latest_label_id = {label} WHERE id = %s", steps)


def recount(project: int, ids: Collection[int], showing: int = 0) -> None:
    """From their pairs. `showing` is an import that is about to be complete."""
    waiting = sorted(ids)
    for first in range(0, len(waiting), 4 * BATCH):
        _recount(project, waiting[first : first + 4 * BATCH], showing)


def _recount(project: int, ids: list[int], showing: int) -> None:
    """An entry may have a million uses, so they are counted without holding the project.

    A save meanwhile moves the true and the stored count alike, and the difference stays right. Another recount would
    add it twice, hence the next look.
    """
    for _ in range(_RECOUNTS):
        if not (steps := _corrections(f"id IN ({sql.listed(ids)})", showing)):
            return
        with writing_a_batch(project):
            adjust(steps, showing)
        ids = [step.entry for step in steps]
    with writing_a_batch(project):
        adjust(_corrections(f"id IN ({sql.listed(ids)})", showing), showing)


def _corrections(which: str, showing: int) -> list[Step]:
    """From one statement, so that the pairs and the counts are of one moment."""
    columns = f"{_FOUND} - found, {_ACCEPTED} - accepted, {_REFUSED} - refused, {_LATEST_LABEL}, id, latest_label_id"
    rows = sql.rows(f"SELECT {columns.format(showing=int(showing))} FROM annotator_entry WHERE {which}")
    steps = ((Step(*row[:-1]), row[-1]) for row in rows)
    return [step for step, label in steps if step.found or step.accepted or step.refused or step.latest_label != label]


def miscounted(project: int) -> list[int]:
    return sorted(step.entry for step in _corrections(f"project_id = {int(project)}", showing=0))


def used_by(change: int) -> list[int]:
    """The entries of the pairs in an import's documents."""
    own = "p JOIN annotator_document d ON d.id = p.document_id WHERE d.change_set_id = %s"
    query = f"SELECT entry_id FROM annotator_foundpair {own} UNION SELECT entry_id FROM annotator_pair {own}"
    return [pk for (pk,) in sql.rows(query, [change, change])]


def passages_with(ids: Collection[int]) -> list[int]:
    own = f"WHERE entry_id IN ({sql.listed(ids)})"
    query = f"SELECT passage_id FROM annotator_foundpair {own} UNION SELECT passage_id FROM annotator_pair {own}"
    return sorted(pk for (pk,) in sql.rows(query))
