"""Adding an import's records to a project, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.models import Annotator, ChangeSet, Project
from annotator.queries.completing import completed_gold
from annotator.queries.matches import members_without_work
from annotator.services.cutting import Cut, Unknown, count_unused, cut
from annotator.services.declaring import Declarer
from annotator.services.jobs import Attempt
from annotator.services.labels import MAX_LABELS
from annotator.services.removal import clear_up
from annotator.services.verdict_imports import add_verdicts
from annotator.shapes.reports import ImportReport
from annotator.store import documents, entries, labels
from annotator.store.documents import NewPassage
from annotator.store.settling import Opinion, settle
from annotator.store.vocabulary import vocabulary_now
from models_ml.active.rounds import cold_priority, lot_of, spread
from models_ml.completing import completed
from models_ml.content import Content, Reviewed, as_accepted, distinct
from models_ml.errors import BynameError, Problem
from models_ml.passages import tokens_of
from models_ml.records import ACCEPTED, Range, Record
from models_ml.relations import renamed

MAX_ANNOTATORS = 5000  # names in a project
MAX_LABEL_SETS = 1000  # combinations of unknown labels in one import
# A longer document is held out in blocks, or a project of a few books would have no held-out text, or too much.
LONG_DOCUMENT, BLOCK = 60, 10  # passages
_NOT_YET_KNOWN = frozenset[str]()  # what the work was reviewed for: every label of the file, once it has all been read


class Brought(NamedTuple):
    """What a record says of one passage. Its labels are keys."""

    range: Range
    opinions: list[Opinion]
    suggested: Content | None
    unknown: Unknown


def id_taken(key: str) -> str:
    return _(
        "the id {key} already belongs to another text; the option prefix_ids keeps different files' ids apart"
    ).format(key=key)


class Importer:
    """It cuts records into passages outside any transaction, and has the store write them under a hidden change."""

    def __init__(self, attempt: Attempt, change: ChangeSet, accept: bool, counts: Counter[str]) -> None:
        self.attempt, self.change, self.project = attempt, change, change.project
        self.accept, self.counts = accept, counts
        self.notes: Counter[str] = Counter()  # of what the records have, and the project does not keep
        imports = self.project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, complete=True)
        earlier = imports.values_list("document_count", "passage_count")
        self._units, self._position = (sum(row[column] for row in earlier) for column in (0, 1))
        self.label_keys = dict(vocabulary_now(self.project.pk).keys)  # by the names that the file has
        self._used: set[str] = set()
        self._hidden: dict[str, int] = {}  # the labels that it adds
        self._annotators = dict(self.project.annotators.values_list("name", "pk"))
        self._label_sets: dict[Unknown, int] = {}
        self._declarer = Declarer(attempt, change, self.notes)

    @property
    def document_type_keys(self) -> dict[str, str]:
        """By the names that the files have."""
        return self._declarer.document_type_keys

    def add(self, batch: Sequence[Record], file: str, report: Callable[[Problem, Record], None]) -> list[Record]:
        """Those records that are new. It gives back those that are already there."""
        texts, new, known = self._known_texts(batch), [], []
        for record in batch:
            key = str(record.id)
            if not record.text.strip():
                self.counts["empty"] += 1
            elif texts.get(key) == record.text:
                known.append(record)
            elif key in texts:
                self.counts["ids_taken"] += 1
                report(Problem(file, record.line, id_taken(key), record=record.text), record)
            else:
                try:
                    new.append((record, cut(record, self.project.language_code, self.accept)))
                    texts[key] = record.text
                except BynameError as error:
                    report(Problem(file, record.line, str(error), record=record.text), record)
        self._make_room_for(new)
        passages = [(record, list(self._passages(record, cuts))) for record, cuts in new]
        documents.add(self.change, file, passages, vocabulary_now(self.project.pk), self._holding)
        if any(one.decided for _, cuts in new for one in cuts):
            add_verdicts(
                self.attempt, self.change, new, self.label_keys, self._annotators[""], self._label_sets[Unknown()]
            )
        self.counts["documents"] += len(new)
        self.counts["already_there"] += len(known)
        return known

    def work_in(self, cut_records: Sequence[tuple[Record, Sequence[Cut]]]) -> Iterator[list[Brought]]:
        """For each record of a document that is already there, what it says of the passages that it speaks of."""
        self._make_room_for(cut_records)
        for record, cuts in cut_records:
            self.notes.update(count_unused(record, cuts, is_new=False))
            yield [
                Brought(
                    one.range,
                    self._opinions(record, one),
                    self._suggested(one),
                    one.unknown,
                )
                for one in cuts
                if one.shares or one.suggested
            ]

    def annotator_ids(self, names: Iterable[str]) -> dict[str, int]:
        """By name. It adds those that the project does not have."""
        wanted = list(dict.fromkeys(names))
        new = [name for name in wanted if name not in self._annotators]
        if new and len(self._annotators) + len(new) > MAX_ANNOTATORS:
            raise BynameError(
                _("Nothing was imported. There may be at most {most:,} annotators in a project.").format(
                    most=MAX_ANNOTATORS
                )
            )
        for first in range(0, len(new), entries.BATCH):
            self._add_annotators(new[first : first + entries.BATCH])
        return {name: self._annotators[name] for name in wanted}

    def _keys_besides(self, unknown: frozenset[str]) -> list[str]:
        """Of the labels that the files were reviewed for, once they have all been read."""
        return [key for name, key in self.label_keys.items() if name not in unknown]

    def as_reviewed(self, content: Content, unknown: Unknown) -> Content:
        """For all that the files were reviewed for, once they have all been read."""
        keys = self._keys_besides(unknown.labels)
        return content.reviewed_for(more=keys).with_scheme(self._declarer.scheme_besides(unknown))

    def _suggested(self, one: Cut) -> Content | None:
        return one.suggested and self._declarer.renaming.content(one.suggested.relabel(self.label_keys))

    def _known_texts(self, batch: Sequence[Record]) -> dict[str, str]:
        known = self.project.documents.filter(key__in=[str(record.id) for record in batch])
        rows = list(known.values_list("key", "text", "change_set", "change_set__complete"))
        if any(change != self.change.pk and not is_visible for _, _, change, is_visible in rows):
            clear_up(self.project)  # they were undone or erased a moment ago, so they are not already there
            return dict(known.values_list("key", "text"))
        return {key: text for key, text, _, _ in rows}

    @contextmanager
    def _holding(self) -> Iterator[Project]:
        with self.attempt.writing_a_batch():
            self.project.refresh_from_db(fields=["annotators_per_passage", "overlap_share", "strategy", "labels_stamp"])
            yield self.project

    def _make_room_for(self, cut_records: Sequence[tuple[Record, Sequence[Cut]]]) -> None:
        """Add the labels, relation types, attributes, annotators and label sets that these need."""
        cuts = [one for _, own in cut_records for one in own]
        names = dict.fromkeys(name for one in cuts for name in one.labels())
        self._used.update(names)
        new_labels = [name for name in names if name not in self.label_keys]
        people = dict.fromkeys(share.annotator for one in cuts for share in one.shares)
        unknowns = {one.unknown for one in cuts if one.shares}
        if any(one.decided for one in cuts):  # verdicts come under no name, and a rejection is of every label
            people[""] = None
            unknowns.add(Unknown())
        new_sets = unknowns - self._label_sets.keys()
        if new_labels and len(self.label_keys) + len(new_labels) > MAX_LABELS:
            raise BynameError(
                _("Nothing was imported. There may be at most {most:,} labels in a project.").format(most=MAX_LABELS)
            )
        if len(self._label_sets) + len(new_sets) > MAX_LABEL_SETS:
            raise BynameError(
                _(
                    "Nothing was imported. There may be at most {most:,} combinations of unknown labels, relation "
                    "types and attributes in an import."
                ).format(most=MAX_LABEL_SETS)
            )
        for first in range(0, len(new_labels), entries.BATCH):
            self._add_labels(new_labels[first : first + entries.BATCH])
        self.annotator_ids(people)
        for unknown in new_sets:
            with self.attempt.writing_a_batch():
                self._label_sets[unknown] = labels.add_set(self.project)
        has_more = self._declarer.take([record for record, _ in cut_records])
        # What people agree on depends on these, so unlike the labels they cannot wait until the end.
        for unknown in self._label_sets if has_more else new_sets:
            if scheme := self._declarer.scheme_besides(unknown):
                with self.attempt.writing_a_batch():
                    labels.fill_set(self.project, self._label_sets[unknown], (), scheme)

    def _add_labels(self, names: Sequence[str]) -> None:
        with self.attempt.writing_a_batch():
            added = labels.add_hidden(self.project, names, len(self._hidden))
            self._hidden |= added
            ChangeSet.objects.filter(pk=self.change.pk).update(details={"hidden_labels": list(self._hidden.values())})
        self.label_keys |= {name: str(pk) for name, pk in added.items()}

    def _add_annotators(self, names: Sequence[str]) -> None:
        """A manager who imports work under a member's name gives it to them. Whoever joins later needs a match."""
        with self.attempt.writing_a_batch():
            members = members_without_work(self.project)
            new = [Annotator(project=self.project, name=name, user_id=members.get(name)) for name in names]
            Annotator.objects.bulk_create(new, ignore_conflicts=True)
        self._annotators.update(self.project.annotators.filter(name__in=names).values_list("name", "pk"))

    def _hold_out_next(self) -> bool:
        # Evenly spaced rather than random: a small project gets its exact share, and its first document trains.
        self._units += 1
        return int(self._units * self.project.holdout + 1e-9) > int((self._units - 1) * self.project.holdout + 1e-9)

    def _passages(self, record: Record, cuts: Sequence[Cut]) -> Iterator[NewPassage]:
        if unused := count_unused(record, cuts, is_new=True):
            self.notes.update(unused)
        for index, one in enumerate(cuts):
            if not index or (len(cuts) > LONG_DOCUMENT and not index % BLOCK):
                held_out = self._hold_out_next()
            position, self._position = self._position, self._position + 1
            opinions = self._opinions(record, one)
            # A record's own spans may repeat what its annotators agree on.
            spans = [span for opinion in opinions for span in opinion.content.spans]
            self.counts["spans"] += len(distinct(spans) if len(opinions) > 1 else spans)
            self.counts["spans"] += len(one.suggested.spans) if one.suggested else 0
            self.counts["spans"] += sum(bool(decided.label) for decided in one.decided)
            self.counts["passages"] += 1
            self.counts["pairs_found"] += len(one.found)
            yield NewPassage(
                range=one.range,
                tokens=tokens_of(record, one.range) if record.tokens else None,
                held_out=held_out,
                draw=(position + 1) * 2**0.5 % 1,
                priority=-spread(position, 1)
                if held_out
                else cold_priority(position, bool(one.found), one.mentions_a_pair),
                lot=lot_of(position),
                found=one.found,
                opinions=opinions,
                label_set=self._label_sets[one.unknown] if opinions else 0,
                suggested=self._suggested(one),
            )

    def _opinions(self, record: Record, one: Cut) -> list[Opinion]:
        keys, opinions = self.label_keys, []
        scheme = self._declarer.scheme_besides(one.unknown)
        for name, status, content, has_pairs in one.shares:
            spans = [as_accepted(span, keys[span.label or ""]) for span in content.spans]
            stored = Content(tuple(spans), content.pairs, (Reviewed(one.range, _NOT_YET_KNOWN, has_pairs, scheme),))
            if content.relation_coverage:
                relations = (replace(relation, confidence=None) for relation in renamed(content.relations, keys))
                stored = stored.with_relations(relations, content.relation_coverage)
            stored = self._declarer.renaming.content(stored)
            opinions.append(Opinion(self._annotators[name], name, status, stored, from_file=True))
        if len(opinions) < 2 or opinions[0].name or not any(other.status == ACCEPTED for other in opinions[1:]):
            return opinions
        # The record has spans of its own beside its annotators'.
        agreed = completed_gold(settle(one.range, record.text[slice(*one.range)], opinions[1:], {}), {})
        if agreed and _only_repeats(opinions[0].content, agreed[0].content):
            return opinions[1:]  # they only repeat those, and must not close the passage to further annotators
        opinions[0].final = True
        return opinions

    def count_pairs(self) -> None:
        entries.recount(self.project.pk, entries.used_by(self.change.pk), showing=self.change.pk)

    def complete(self) -> list[str]:
        """Make it all visible, and name the labels that it added. Hold the project first."""
        project = self.project
        added = labels.show(project, self._hidden | self._deleted_meanwhile())
        vocabulary = vocabulary_now(project.pk)
        for unknown, pk in self._label_sets.items():
            known = (int(key) for key in self._keys_besides(unknown.labels) if key in vocabulary.labels)
            labels.fill_set(project, pk, known, self._declarer.scheme_besides(unknown))
        declared = self._declarer.show(self.label_keys)
        self.change.complete, self.change.details = True, {"labels": list(added.values()), **declared}
        self.change.document_count, self.change.passage_count = self.counts["documents"], self.counts["passages"]
        self.change.save()
        return list(added)

    def report_declared(self, report: ImportReport) -> None:
        """Once it is complete."""
        details = self.change.details
        if "declarations" in details:
            rows = vocabulary_now(self.project.pk).declarations
            added = [rows[str(pk)] for pk in details["declarations"]]
            report["relation_types_added"] = [row.name for row in added if row.is_relation_type]
            report["attributes_added"] = [row.name for row in added if not row.is_relation_type]
            report["widened"] = [rows[key].name for key in details["widened"]]

    def _deleted_meanwhile(self) -> dict[str, int]:
        """Labels that its spans have, and that somebody deleted while those did not show. They come back."""
        vocabulary = vocabulary_now(self.project.pk)
        keys = {self.label_keys[name] for name in self._used - self._hidden.keys()} - vocabulary.names.keys()
        return {vocabulary.past_names[key]: int(vocabulary.merged.get(key, key)) for key in keys}


def _only_repeats(own: Content, agreed: Content) -> bool:
    """It may leave out the relations and attributes that the annotators have."""
    own = completed(own.with_scheme(replace(own.coverage[0].scheme, attributes=())), [agreed], {})
    return set(own.spans) == set(agreed.spans) and own.known_relations == agreed.known_relations
