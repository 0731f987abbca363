"""Reading the glossary."""

from collections.abc import Collection, Iterator
from typing import Any, cast

from django.db.models import Count, Q, QuerySet

from annotator.models import Entry, FoundPair, Pair, Passage, Project
from annotator.queries.occurrences import example_in, occurrences_of
from annotator.shapes.corpus import EntryJson, EntryRow, Example
from annotator.store.vocabulary import vocabulary_of
from models_ml.searching import search_key
from models_ml.suggesters.folding import key_of, stem_of
from models_ml.suggesters.match_keys import match_key


def entries_of(
    project: Project, q: str = "", state: str = "", label: str = "", ambiguous: bool = False
) -> QuerySet[Entry]:
    """In the order of their abbreviations, with terms that have none first."""
    entries = project.entries.exclude(state="").select_related("chosen_label", "latest_label")
    if state:
        entries = entries.filter(state=state)
    if label:
        names = vocabulary_of(project).names
        wanted = [key for key, name in names.items() if name == label]
        entries = entries.filter(Q(chosen_label__in=wanted) | Q(~Q(chosen_label__in=names), latest_label__in=wanted))
    if ambiguous:
        live = project.entries.filter(state__in=[Entry.State.FOUND, Entry.State.CONFIRMED]).exclude(abbreviation="")
        several = live.values("abbreviation").annotate(meanings=Count("pk")).filter(meanings__gt=1)
        entries = entries.filter(abbreviation__in=several.values("abbreviation"))
    return entries.filter(folded__contains=search_key(q)).order_by("short_word", "abbreviation", "-found", "pk")


def entry_row(entry: Entry) -> EntryRow:
    label = entry.label
    return EntryRow(
        id=entry.pk,
        abbreviation=entry.abbreviation,
        full_name=entry.full_name,
        label=label.name if label else None,
        state=cast(Any, entry.state),
        found=entry.found,
        accepted=entry.accepted,
        refused=entry.refused,
    )


def entry_json(entry: Entry, with_examples: bool) -> EntryJson:
    """An imported name's examples are places where it occurs."""
    if not with_examples:
        return EntryJson(**entry_row(entry), examples=[])
    listed = occurrences_of(entry.project, [entry]).get(entry.pk)
    return EntryJson(**entry_row(entry), examples=listed.examples[:5] if listed else list(examples_of(entry)))


def examples_of(entry: Entry, count: int = 5) -> Iterator[Example]:
    """Places where it is defined, with the text on each side."""
    visible = {"entry": entry, "document__change_set__complete": True}
    accepted = Pair.objects.filter(**visible, gold=True).select_related("passage").order_by("short_start", "pk")[:count]
    found = FoundPair.objects.filter(**visible).select_related("passage").order_by("pk")[:count]
    places: dict[Passage, Pair | FoundPair] = {row.passage: row for row in found}
    places = {row.passage: row for row in accepted} | places
    for passage, row in list(places.items())[:count]:
        start = max(0, min(row.full_start, row.short_start) - passage.start)
        end = max(row.full_end, row.short_end) - passage.start
        text = passage.text
        end += text[end : end + 1] in (")", "]", "）")
        yield example_in(passage.pk, text, start, end)


def entries_named(project: Project, names: Collection[str], most: int = 20) -> list[Entry]:
    """Those whose full name is one of an entity's names. Another meaning of its abbreviation is not among them."""
    spellings = {stem_of(key_of(name)) for name in names}
    near = project.entries.filter(match_key__in=set(map(match_key, names)))
    own = {entry.merged_into_id or entry.pk for entry in near if stem_of(key_of(entry.full_name)) in spellings}
    return list(entries_of(project).filter(pk__in=own)[:most])
