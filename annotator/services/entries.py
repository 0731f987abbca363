"""Keeps the glossary's entries in step with the pairs that rules find and people accept."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator import sql
from annotator.models import ChangeSet, Entry, FoundPair, Pair, Project, Revision
from annotator.models.glossary import digest_of
from annotator.queries.definitions import lookup_word
from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Definition, plain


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


def _count(pairs: QuerySet[Any]) -> Coalesce:
    return Coalesce(Subquery(pairs.order_by().values("entry").annotate(count=Count("pk")).values("count")), 0)


def recount(entries: QuerySet[Entry]) -> None:
    own = {"entry": OuterRef("pk"), "document__change_set__complete": True}
    found, accepted = FoundPair.objects.filter(**own), Pair.objects.filter(**own, revision__gold=True)
    # An imported file may lack a pair without anyone having looked at it, so only work done here refuses one.
    seen = Revision.objects.filter(passage=OuterRef("passage"), shown__isnull=False)
    decided = Revision.objects.filter(passage=OuterRef("passage"), gold=True, pairs_reviewed=True)
    kept = Pair.objects.filter(revision__passage=OuterRef("passage"), revision__gold=True, entry=OuterRef("entry"))
    entries.update(
        found=_count(found),
        accepted=_count(accepted),
        refused=_count(found.filter(Exists(seen), Exists(decided), ~Exists(kept))),
        latest_label=Subquery(accepted.exclude(label=None).order_by("-revision").values("label")[:1]),
    )


def recount_passages(passages: Collection[int]) -> None:
    marks = ", ".join(["%s"] * len(passages))
    query = (
        f"SELECT entry_id FROM {FoundPair._meta.db_table} WHERE passage_id IN ({marks}) UNION SELECT entry_id"
        f" FROM {Pair._meta.db_table} JOIN {Revision._meta.db_table} r ON r.id = revision_id"
        f" WHERE passage_id IN ({marks})"
    )
    if ids := [pk for (pk,) in sql.rows(query, [*passages] * 2)]:
        recount(Entry.objects.filter(pk__in=ids))


def recount_change(change: ChangeSet) -> None:
    found = FoundPair.objects.filter(document__change_set=change).values("entry")
    accepted = Pair.objects.filter(revision__change_set=change).values("entry")
    recount(Entry.objects.filter(Q(pk__in=found) | Q(pk__in=accepted)))
