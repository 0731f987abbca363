"""Keeps the glossary's entries in step with the pairs that rules find and people accept."""

from collections.abc import Collection, Iterable
from itertools import islice

from django.db.models import Q, QuerySet

from annotator import sql
from annotator.models import ChangeSet, Entry, FoundPair, Pair, Project
from annotator.models.glossary import digest_of
from annotator.queries.definitions import lookup_word
from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Definition, plain

_OWN = """JOIN annotator_document d ON d.id = p.document_id JOIN annotator_changeset c ON c.id = d.change_set_id
WHERE c.complete AND p.entry_id = annotator_entry.id"""
_FOUND = f"FROM annotator_foundpair p {_OWN}"
_ACCEPTED = f"FROM annotator_pair p JOIN annotator_revision r ON r.id = p.revision_id {_OWN} AND r.gold"
_WORK = "SELECT 1 FROM annotator_revision r WHERE r.passage_id = p.passage_id"
# An imported file may lack a pair without anyone having looked at it, so only work that was shown here refuses one.
_RECOUNT = f"""UPDATE annotator_entry SET found = (SELECT count(*) {_FOUND}), accepted = (SELECT count(*) {_ACCEPTED}),
refused = (SELECT count(*) {_FOUND} AND EXISTS ({_WORK} AND r.shown IS NOT NULL)
  AND EXISTS ({_WORK} AND r.gold AND r.pairs_reviewed
    AND NOT EXISTS (SELECT 1 FROM annotator_pair k WHERE k.revision_id = r.id AND k.entry_id = p.entry_id))),
latest_label_id = (SELECT p.label_id {_ACCEPTED} AND p.label_id IS NOT NULL ORDER BY r.id DESC LIMIT 1)"""


def new_entry(project: Project, abbreviation: str, full_name: str) -> Entry:
    return Entry(
        project_id=project.pk,
        digest=digest_of(abbreviation, full_name),
        abbreviation=plain(abbreviation)[:200],
        full_name=plain(full_name),
        folded=plain(f"{abbreviation} {full_name}").casefold(),
        short_word=lookup_word(abbreviation),
        full_word=lookup_word(full_name),
        generic=is_generic(abbreviation),
    )


def stored(project: Project, entries: Iterable[Entry]) -> dict[str, int]:
    """By digest, the id of each entry or of the one that it was merged into. Those that are new are added."""
    ids: dict[str, int] = {}
    remaining = iter(entries)
    while batch := list(islice(remaining, 500)):
        Entry.objects.bulk_create(batch, ignore_conflicts=True)
        rows = project.entries.filter(digest__in=[entry.digest for entry in batch])
        ids |= {digest: root or pk for digest, pk, root in rows.values_list("digest", "pk", "merged_into")}
    return ids


def entries_for(project: Project, definitions: Collection[Definition]) -> dict[Definition, int]:
    entries = {one: new_entry(project, one.short_name, one.full_name) for one in definitions}
    ids = stored(project, entries.values())
    return {definition: ids[entry.digest] for definition, entry in entries.items()}


def recount(entries: QuerySet[Entry]) -> None:
    _recount(list(entries.values_list("pk", flat=True)))


def _recount(ids: list[int]) -> None:
    for start in range(0, len(ids), 5000):
        sql.rows(f"{_RECOUNT} WHERE id IN ({sql.listed(ids[start : start + 5000])})")


def recount_passages(passages: Collection[int]) -> None:
    own = f"WHERE passage_id IN ({sql.listed(passages)})"
    query = f"SELECT entry_id FROM annotator_foundpair {own} UNION SELECT entry_id FROM annotator_pair"
    _recount([pk for (pk,) in sql.rows(f"{query} JOIN annotator_revision r ON r.id = revision_id {own}")])


def recount_change(change: ChangeSet) -> None:
    found = FoundPair.objects.filter(document__change_set=change).values("entry")
    accepted = Pair.objects.filter(revision__change_set=change).values("entry")
    recount(Entry.objects.filter(Q(pk__in=found) | Q(pk__in=accepted)))
