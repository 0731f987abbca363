"""Importing a glossary or a list of terms. Whatever it does beyond adding entries is among its report's problems."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext
from rapidfuzz.distance import OSA

from annotator.models import Entry, Project
from annotator.services.findings import Findings
from annotator.services.labels import add_labels
from annotator.shapes.corpus import GlossaryImport
from annotator.store import entries
from annotator.store.locks import writing_a_batch
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError, Problem
from models_ml.formats.source import Source
from models_ml.formats.tables.glossary import Term, read_terms

CONFIRMED, REJECTED = Entry.State.CONFIRMED, Entry.State.REJECTED
_FEW_ROWS = 3  # a label on more rows than this, and than a twentieth of the file, is meant
_MOST_DOUBTED = 200  # rare labels that are compared with the others; a file with more has no column of labels
_EXAMPLES = 5


@dataclass
class _Outcome:
    """The entries that a file touched: their ids, and for what must be reported, their names too."""

    imported: set[int] = field(default_factory=set)
    still_rejected: dict[int, str] = field(default_factory=dict)
    overturned: dict[int, str] = field(default_factory=dict)
    relabelled: dict[int, str] = field(default_factory=dict)

    def remarks(self) -> Iterator[str]:
        for names, remark in (
            (self.still_rejected, _("entries that were rejected here before, and left rejected: {names}")),
            (self.overturned, _("entries that were given another state by the file's state column: {names}")),
            (self.relabelled, _("entries that were given another label by the file: {names}")),
        ):
            if names:
                yield remark.format(names=_listed(names.values()))


def import_glossary(*, project: Project, name: str, stream: IO[bytes], encoding: str = "") -> GlossaryImport:
    """Its rows become confirmed entries, and so suggestions wherever their names occur."""
    findings, terms = Findings(), []
    labels = list(project.labels.values_list("name", flat=True))
    for item in read_terms(Source(name, stream, encoding), labels):
        if isinstance(item, Problem):
            findings.add(item)
        else:
            terms.append(item)
    meant = _misspelt_labels(terms, labels)
    for term in (term for term in terms if term.label.casefold() in meant):
        cause = _(
            "{name:.60} was left out, since its label {label} looks like a slip for {meant}; correct it, or "
            "add that label in Settings first"
        ).format(name=term.full_name, label=term.label, meant=meant[term.label.casefold()])
        findings.add(Problem(name, None, cause))
    if not (terms := [term for term in terms if term.label.casefold() not in meant]):
        first = next((one for one in findings.problems if not one.kept), _("{name} has no names.").format(name=name))
        raise BynameError(_("Nothing was imported. {cause}").format(cause=first))
    new_labels, outcome = _new_labels(terms, labels), _Outcome()
    add_labels(project, new_labels)
    label_ids = {label.casefold(): pk for label, pk in project.labels.values_list("name", "pk")}
    for start in range(0, len(terms), entries.BATCH):
        _import_terms(project, terms[start : start + entries.BATCH], label_ids, outcome)
    remarks = (
        [_("labels that were added to the project: {names}").format(names=_listed(new_labels))] if new_labels else []
    )
    # Ahead of the rows' problems, of which a report lists only so many.
    findings.problems[:0] = [Problem(name, None, remark, kept=True) for remark in (*remarks, *outcome.remarks())]
    rejected = findings.counts["rejected"]
    return GlossaryImport(entries=len(outcome.imported), rejected=rejected, problems=findings.listed_problems())


def _listed(names: Collection[str]) -> str:
    shown = pgettext("between clauses", "; ").join(f"{name:.60}" for name in islice(names, _EXAMPLES))
    if (more := len(names) - _EXAMPLES) <= 0:
        return shown
    return ngettext("{names}, and {count:,} other", "{names}, and {count:,} others", more).format(
        names=shown, count=more
    )


def _new_labels(terms: Iterable[Term], labels: Iterable[str]) -> list[str]:
    """Each in its first spelling."""
    known, new = {label.casefold() for label in labels}, dict[str, str]()
    for term in (term for term in terms if term.label and term.label.casefold() not in known):
        new.setdefault(term.label.casefold(), term.label)
    return list(new.values())


def _misspelt_labels(terms: Sequence[Term], labels: Sequence[str]) -> dict[str, str]:
    """For each rare new label, in small letters, the project's label or the file's common one that it nearly spells."""
    rows = Counter(term.label.casefold() for term in terms)
    new = _new_labels(terms, labels)
    rare = [label.casefold() for label in new if rows[label.casefold()] <= max(_FEW_ROWS, len(terms) // 20)]
    meant = {}
    for label in rare if len(new) <= _MOST_DOUBTED else ():
        common = (other for other in new if rows[other.casefold()] >= _FEW_ROWS * rows[label])
        if right := next((other for other in (*labels, *common) if _is_slip(label, other.casefold())), None):
            meant[label] = right
    return meant


def _is_slip(label: str, right: str) -> bool:
    """DNA is no slip for RNA, nor Type1 for Type2."""
    is_short = len(right) < 6
    if len(right) < 3 or any(map(str.isdigit, set(label) ^ set(right))) or (is_short and label[0] != right[0]):
        return False
    return OSA.distance(label, right, score_cutoff=2) <= (1 if len(right) < 9 else 2)


def _import_terms(project: Project, terms: Sequence[Term], label_ids: dict[str, int], outcome: _Outcome) -> None:
    names = [entries.names_of(term.abbreviation, term.full_name) for term in terms]
    with writing_a_batch(project.pk):
        ids = entries.ids_for(project.pk, names)
        known = Entry.objects.exclude(state="").in_bulk(ids.values())
        label_names = vocabulary_now(project.pk).names
        groups = defaultdict(list)
        for term, pk in zip(terms, (ids[entry.digest] for entry in names), strict=True):
            state, label = term.state if term.state in Entry.State else "", label_ids.get(term.label.casefold())
            if entry := known.get(pk):
                if entry.state == REJECTED and state not in (CONFIRMED, REJECTED):
                    outcome.still_rejected[pk] = str(entry)
                    continue
                if state == Entry.State.FOUND:  # a row that was merely found says nothing against what is known here
                    outcome.imported.add(pk)
                    continue
                if {entry.state, state} == {CONFIRMED, REJECTED}:
                    outcome.overturned[pk] = str(entry)
                had = label_names.get(str(entry.chosen_label_id)) or label_names.get(str(entry.latest_label_id))
                if label and had and had != label_names.get(str(label)):
                    outcome.relabelled[pk] = str(entry)
            groups[state or CONFIRMED, label].append(pk)
            outcome.imported.add(pk)
        for (verdict, label), own in groups.items():
            Entry.objects.filter(pk__in=own).update(verdict=verdict, chosen_label=label or F("chosen_label"))
