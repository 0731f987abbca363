"""Reading the glossary."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotator.models import Entry, FoundPair, Pair, Passage, Project
from models_ml.pairs.mentions import plain

CONTEXT = 80  # characters on each side of an example


def entries_of(
    project: Project, q: str = "", state: str = "", label: str = "", ambiguous: bool = False
) -> QuerySet[Entry]:
    """In the order of their abbreviations, with terms that have none first."""
    entries = project.entries.exclude(state="").select_related("chosen_label", "latest_label")
    if state:
        entries = entries.filter(state=state)
    if label:
        entries = entries.filter(Q(chosen_label__name=label) | Q(chosen_label=None, latest_label__name=label))
    if ambiguous:
        live = project.entries.filter(state__in=[Entry.State.FOUND, Entry.State.CONFIRMED]).exclude(abbreviation="")
        several = live.values("abbreviation").annotate(meanings=Count("pk")).filter(meanings__gt=1)
        entries = entries.filter(abbreviation__in=several.values("abbreviation"))
    return entries.filter(folded__contains=plain(q).casefold()).order_by("short_word", "abbreviation", "-found", "pk")


def entry_json(entry: Entry) -> dict[str, Any]:
    counts = {key: getattr(entry, key) for key in ("found", "accepted", "refused")}
    names = {"abbreviation": entry.abbreviation, "full_name": entry.full_name}
    return {"id": entry.pk, **names, "label": entry.label and entry.label.name, "state": entry.state, **counts}


def examples_of(entry: Entry, count: int = 5) -> Iterator[dict[str, Any]]:
    """Places where it is defined, with the text on each side."""
    visible = {"entry": entry, "document__change_set__complete": True}
    accepted = Pair.objects.filter(**visible, revision__gold=True).select_related("revision__passage")[:count]
    found = FoundPair.objects.filter(**visible).select_related("passage").order_by("pk")[:count]
    places: dict[Passage, Pair | FoundPair] = {row.passage: row for row in found}
    places = {row.revision.passage: row for row in accepted} | places
    for passage, row in list(places.items())[:count]:
        start = max(0, min(row.full_start, row.short_start) - passage.start)
        end = max(row.full_end, row.short_end) - passage.start
        text = passage.text
        end += text[end : end + 1] in (")", "]", "）")
        before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
        yield {"passage": passage.pk, "before": before, "text": text[start:end], "after": after}
