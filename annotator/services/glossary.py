"""What people do in the glossary: confirm, reject, label, correct and merge."""

from django.utils.translation import gettext as _

from annotator.models import ChangeSet, Entry
from annotator.shapes.requests import EntryChange
from annotator.store import changes, entries
from annotator.store.locks import writing
from models_ml.errors import BynameError
from models_ml.pairs.mentions import plain

CONFIRMED = Entry.State.CONFIRMED


def update_entry(entry: Entry, wanted: EntryChange) -> Entry:
    """Gives the entry that now stands for it."""
    project = entry.project
    is_corrected = wanted.full_name is not None and plain(wanted.full_name) != (entry.merged_into or entry).full_name
    if wanted.separate or wanted.merge_into is not None or is_corrected:
        # Its pairs may be all over the corpus, so they follow it in batches.
        with changes.taking_turn(project, ChangeSet.Kind.GLOSSARY, None) as change, writing(project.pk):
            regrouped: list[int] = []
            entry = _decide(_regroup(entry, wanted, regrouped), wanted)
            change.details["entries"] = regrouped
            changes.show(change)
    else:
        with writing(project.pk):
            entry.refresh_from_db()
            entry = _decide(entry.merged_into or entry, wanted)
    entry.refresh_from_db()
    return entry


def _regroup(entry: Entry, wanted: EntryChange, regrouped: list[int]) -> Entry:
    """It adds to `regrouped` every entry that gains or loses pairs."""
    entry.refresh_from_db()
    if wanted.separate:
        _separate(entry, regrouped)
    entry = entry.merged_into or entry
    if wanted.merge_into is not None:
        target = entry.project.entries.exclude(state="").filter(pk=wanted.merge_into).first()
        if target is None or target.abbreviation.removesuffix("s") != entry.abbreviation.removesuffix("s"):
            raise BynameError(_("An entry can only be merged into another with the same abbreviation."))
        entry = _merge(entry, target, regrouped)
    if wanted.full_name is not None and plain(wanted.full_name) != entry.full_name:
        entry = _correct(entry, wanted.full_name, regrouped)
    return entry


def _decide(entry: Entry, wanted: EntryChange) -> Entry:
    if wanted.label is not None and wanted.label != (entry.label.name if entry.label else ""):
        entry.chosen_label = entry.project.labels.filter(name=wanted.label).first()
        if wanted.label and entry.chosen_label is None:
            raise BynameError(_("The project has no label called {name}.").format(name=wanted.label))
        entry.verdict = entry.verdict or (CONFIRMED if wanted.label else "")
    if wanted.state is not None:
        is_left_to_review = wanted.state == Entry.State.FOUND and (entry.found or entry.accepted)
        entry.verdict = "" if is_left_to_review else wanted.state
    entry.save(update_fields=["verdict", "chosen_label"])
    return entry


def _correct(entry: Entry, full_name: str, regrouped: list[int]) -> Entry:
    """The old name stays behind, merged into the new, so that the rules' next find of it is corrected too."""
    if not full_name.strip():
        raise BynameError(_("The full name is empty."))
    names = entries.names_of(entry.abbreviation, full_name)
    entries.ids_for(entry.project_id, [names])
    target = entry.project.entries.get(digest=names.digest)
    _separate(target, regrouped)
    entries.rename(target, names)
    target.verdict = CONFIRMED
    target.save(update_fields=["verdict"])
    return _merge(entry, target, regrouped)


def _merge(entry: Entry, target: Entry, regrouped: list[int]) -> Entry:
    if target != entry:
        Entry.objects.filter(pk__in=[entry.pk, *entry.merged.values_list("pk", flat=True)]).update(merged_into=target)
        target.chosen_label = target.chosen_label or entry.chosen_label
        target.verdict = target.verdict or (CONFIRMED if entry.verdict == CONFIRMED else "")
        target.save(update_fields=["verdict", "chosen_label"])
        regrouped += [entry.pk, target.pk]
    target.refresh_from_db()
    return target


def _separate(entry: Entry, regrouped: list[int]) -> None:
    if entry.merged_into_id:
        regrouped += [entry.merged_into_id, entry.pk]
        entry.merged_into = None
        entry.save(update_fields=["merged_into"])
