"""What people do in the glossary: confirm, reject, label, correct, merge and import."""

from collections import defaultdict
from typing import IO, Any

from django.db import transaction

from annotator.models import Entry, FoundPair, Pair, Project
from annotator.models.glossary import digest_of
from annotator.services.entries import new_entry, recount, stored
from annotator.services.imports import Report
from annotator.services.projects import add_label, lock
from models_ml.errors import BynameError, Problem
from models_ml.formats.glossary import read_terms
from models_ml.formats.source import Source
from models_ml.pairs.mentions import plain

CONFIRMED, REJECTED = Entry.State.CONFIRMED, Entry.State.REJECTED


@transaction.atomic
def update_entry(
    *,
    entry: Entry,
    state: str | None = None,
    label: str | None = None,
    full_name: str | None = None,
    merge_into: int | None = None,
    separate: bool = False,
) -> Entry:
    """Gives the entry that now stands for it. An empty `label`, or the state found, leaves that to people's work."""
    project = entry.project
    lock(project)
    entry.refresh_from_db()
    if separate:
        _separate(entry)
    entry = entry.merged_into or entry
    if merge_into is not None:
        target = project.entries.exclude(state="").filter(pk=merge_into).first()
        if target is None or target.abbreviation.removesuffix("s") != entry.abbreviation.removesuffix("s"):
            raise BynameError("An entry can only be merged into another with the same abbreviation.")
        entry = _merge(entry, target)
    if full_name is not None and plain(full_name) != entry.full_name:
        entry = _correct(entry, full_name)
    if label is not None and label != (entry.label.name if entry.label else ""):
        entry.chosen_label = project.labels.filter(name=label).first()
        if label and entry.chosen_label is None:
            raise BynameError(f"The project has no label called {label}.")
        entry.verdict = entry.verdict or (CONFIRMED if label else "")
    if state is not None:
        entry.verdict = state if state != Entry.State.FOUND or not (entry.found or entry.accepted) else ""
    entry.save(update_fields=["verdict", "chosen_label"])
    entry.refresh_from_db()
    return entry


def _correct(entry: Entry, full_name: str) -> Entry:
    """The old name stays behind, merged into the new, so that the rules' next find of it is corrected too."""
    if not full_name.strip():
        raise BynameError("The full name is empty.")
    wanted = new_entry(entry.project, entry.abbreviation, full_name)
    stored(entry.project, [wanted])
    target = entry.project.entries.get(digest=wanted.digest)
    _separate(target)
    target.full_name, target.folded, target.full_word = wanted.full_name, wanted.folded, wanted.full_word
    target.verdict = CONFIRMED
    target.save()
    return _merge(entry, target)


def _merge(entry: Entry, target: Entry) -> Entry:
    if target != entry:
        for rows in (FoundPair.objects, Pair.objects):
            rows.filter(entry=entry).update(entry=target)
        Entry.objects.filter(pk__in=[entry.pk, *entry.merged.values_list("pk", flat=True)]).update(merged_into=target)
        target.chosen_label = target.chosen_label or entry.chosen_label
        target.verdict = target.verdict or (CONFIRMED if entry.verdict == CONFIRMED else "")
        target.save(update_fields=["verdict", "chosen_label"])
        recount(Entry.objects.filter(pk__in=[entry.pk, target.pk]))
    target.refresh_from_db()
    return target


def _separate(entry: Entry) -> None:
    if (root := entry.merged_into_id) is None:
        return
    for rows in (FoundPair.objects, Pair.objects):
        for names in rows.filter(entry=root).order_by().values("short_name", "full_name").distinct():
            if digest_of(**names) == entry.digest:
                rows.filter(entry=root, **names).update(entry=entry)
    Entry.objects.filter(pk=entry.pk).update(merged_into=None)
    recount(Entry.objects.filter(pk__in=[entry.pk, root]))
    entry.refresh_from_db()


def import_glossary(*, project: Project, name: str, stream: IO[bytes], encoding: str = "") -> dict[str, Any]:
    """Its rows become confirmed entries, and so suggestions wherever their names occur."""
    report, terms = Report(), []
    for item in read_terms(Source(name, stream, encoding), project.labels.values_list("name", flat=True)):
        if isinstance(item, Problem):
            report.add(item)
        else:
            terms.append((item, new_entry(project, item.abbreviation, item.full_name)))
    if not terms:
        raise BynameError(f"Nothing was imported. {report.problems[0] if report.problems else f'{name} has no names.'}")
    with transaction.atomic():
        lock(project)
        labels = {label.name.casefold(): label for label in project.labels.all()}
        ids = stored(project, (entry for _, entry in terms))
        groups = defaultdict(list)
        for term, entry in terms:
            if term.label and term.label.casefold() not in labels:
                labels[term.label.casefold()] = add_label(project=project, name=term.label)
            state = term.state if term.state in Entry.State else CONFIRMED
            groups[state, labels.get(term.label.casefold())].append(ids[entry.digest])
        for (state, label), own in groups.items():
            for start in range(0, len(own), 500):
                rows = Entry.objects.filter(pk__in=own[start : start + 500])
                # A row that was merely found says nothing against what is known here.
                rows = rows.filter(state="") if state == Entry.State.FOUND else rows
                rows.update(verdict=state, **({"chosen_label": label} if label else {}))
    return {
        "entries": len(set(ids.values())),
        "rejected": report.counts["rejected"],
        "problems": report.as_json()["problems"],
    }
