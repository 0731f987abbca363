"""Named, frozen copies of a project's gold labels."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Final

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.errors import Conflict
from annotator.models import Job, Project, Revision, Snapshot
from annotator.queries.corpus import Reader, Sentence, gold_of, sentences_of, with_accepted_work
from annotator.queries.document_records import DocumentRelater
from annotator.queries.guidelines import label_guidelines
from annotator.queries.model_names import choice_codes
from annotator.queries.register_records import EntityNamer
from annotator.queries.team import agreement
from annotator.services.activity import log
from annotator.services.files import spooled, store
from annotator.services.jobs import Attempt, create_job
from annotator.services.register import catch_up_fully
from annotator.shapes.corpus import DataSheet, DeclarationGuidelines, OverallAgreement
from annotator.shapes.jobs import SnapshotJob
from annotator.shapes.reports import SnapshotReport
from annotator.store.corpus import Part, StoredDocument
from annotator.store.locks import writing
from models_ml.errors import BynameError
from models_ml.formats.dialects.jsonl import line_of
from models_ml.formats.fields import to_json
from models_ml.formats.flags import choice_text
from models_ml.records import Range, Record
from models_ml.text import tokenize

# In a data sheet:
_IF_ANY: Final = ("relations", "relations_left_out", "attributes", "single_spans_accepted", "single_spans_rejected")
_STRUCTURE: Final = ("relations", "document_relations", "attributes")  # in its agreement


def _check_name(project: Project, name: str) -> None:
    if project.snapshots.filter(name=name).exists():
        raise BynameError(_("There is already a snapshot called {name}.").format(name=name))


def start_snapshot(*, project: Project, author: User, name: str) -> Job:
    _check_name(project, name)
    return create_job(project, author, SnapshotJob(name))


def delete_snapshot(*, snapshot: Snapshot, user: User) -> None:
    """Models that learned from it stay."""
    project = snapshot.project
    with writing(project.pk):
        if project.jobs.filter(kind=Job.Kind.TRAINING, state__in=Job.OPEN, options__snapshot=snapshot.pk).exists():
            raise Conflict(_("A model is being trained on this snapshot. Wait for that job, or cancel it."))
        for version in project.model_versions.filter(snapshot=snapshot).only("report", "project"):
            version.report["snapshot_deleted"] = True  # so that it still stays off the learning curve
            version.save(update_fields=["report"])
        log(project, user, "snapshot-deleted", {"name": snapshot.name})
        snapshot.delete()
        transaction.on_commit(lambda: default_storage.delete(snapshot.file))


class _Freezer:
    def __init__(self, project: Project) -> None:
        self.project, self.reader = project, Reader(project)
        has_ends = project.register_opened and any(one.of_document for one in self.reader.scheme.relation_types)
        if has_ends:  # which entities a document's relations join is the register's to say, as in an export
            catch_up_fully(project)
        self.namer = EntityNamer(project) if has_ends else None
        self.relater = DocumentRelater(self.reader, self.namer)
        self.counts: Counter[str] = Counter()
        self.labels = Counter(dict.fromkeys(self.reader.label_ids, 0))
        self.relation_types: Counter[str] = Counter()
        self.attribute_values: dict[str, Counter[str]] = defaultdict(Counter)
        self.changed: Counter[bool | None] = Counter()  # whether the suggestions were, in each gold revision
        self.held_out: dict[str, list[Range]] = {}
        self.revision_ids: list[int] = []
        self.verdict_ids: list[int] = []
        self.digest = hashlib.sha256()

    def lines(self, attempt: Attempt) -> Iterator[bytes]:
        for page in self.reader.pages(with_accepted_work(self.project)):
            attempt.report(gettext_noop("Freezing"), 50)
            acts: set[int] = set()
            if self.namer:
                self.namer.turn_to([document.id for document in page])
            for document in page:
                self.counts["conflicts_left_out"] += sum(part.standing.conflict for part in document.parts)
                decided = [part for part in document.parts if part.standing_decisions]
                if any(gold := gold_of(document)) or decided:
                    for sentence in (sentence for sentence in sentences_of(document, gold) if sentence.pieces):
                        self._count(document, sentence)
                        acts.update(piece.opinion.act for piece in sentence.pieces)
                    record = self.reader.record(document, gold)
                    self.relater.complete(document, record)
                    if self.namer and not all(relation.ranges for relation in record.relations or ()):
                        self.namer.name(document.id, record, is_gold=True)
                    self.counts.update(documents=1)
                    self._count_structure(record)
                    self._count_verdicts(document, decided)
                    self.digest.update(line := line_of(to_json(record)).encode())
                    yield line
            saves = Revision.objects.filter(passage__document__in=[document.id for document in page])
            assisted = saves.exclude(changed=None).values_list("pk", "changed")
            self.changed.update(changed for pk, changed in assisted if pk in acts)

    def _count(self, document: StoredDocument, sentence: Sentence) -> None:
        self.counts.update(passages=1, tokens=len(tokenize(document.text, *sentence.range)))
        for _piece, content in sentence.pieces:
            spans = self.reader.spans(content)
            self.counts.update(spans=len(spans), pairs=len(content.pairs))
            self.labels.update(span.label for span in spans if span.label)
        if sentence.part.held_out:
            self.held_out.setdefault(str(document.key), []).append(sentence.range)
        else:
            self.revision_ids += [piece.opinion.id for piece in sentence.pieces]

    def _count_structure(self, record: Record) -> None:
        self.relation_types.update(relation.label for relation in record.relations or ())
        for name, value in (attribute for span in record.spans or () for attribute in span.attributes):
            self.attribute_values[name][choice_text(value)] += 1

    def _count_verdicts(self, document: StoredDocument, parts: list[Part]) -> None:
        for part in parts:
            accepted = len(part.verdicts.accepted)
            self.counts.update(
                single_spans_accepted=accepted, single_spans_rejected=len(part.standing_decisions) - accepted
            )
            if part.held_out:
                self.held_out.setdefault(str(document.key), []).append(part.range)
            else:
                self.verdict_ids += [decision.id for decision in part.standing_decisions]

    def sheet(self) -> DataSheet:
        assisted, figures = self.changed[True] + self.changed[False], agreement(self.project)
        sheet = DataSheet(
            project=self.project.name,
            documents=self.counts["documents"],
            passages=self.counts["passages"],
            tokens=self.counts["tokens"],
            spans=self.counts["spans"],
            pairs=self.counts["pairs"],
            conflicts_left_out=self.counts["conflicts_left_out"],
            labels=dict(self.labels),
            guidelines=self.project.guidelines,
            agreement=OverallAgreement(
                f1=figures["f1"],
                partial_f1=figures["partial_f1"],
                pairs_f1=figures["pairs_f1"],
                alpha=figures["alpha"],
                passages=figures["passages"],
                conflicts=figures["conflicts"],
                labels=figures["labels"],
            ),
            passages_with_suggestions=assisted,
            unchanged_percent=round(100 * self.changed[False] / assisted, 1) if assisted else None,
        )
        if of_labels := label_guidelines(self.project):
            sheet["label_guidelines"] = of_labels
        if of_declarations := self.project.declarations.exclude(guidelines="").order_by("-kind", "pk"):
            sheet["declaration_guidelines"] = [
                DeclarationGuidelines(kind=row.kind, name=row.name, text=row.guidelines) for row in of_declarations
            ]
        if self.relation_types:
            sheet["relation_types"] = dict(self.relation_types)
        if self.attribute_values:
            sheet["attribute_values"] = {name: dict(values) for name, values in self.attribute_values.items()}
        for kind in _STRUCTURE:
            if kind in figures:
                sheet["agreement"][kind] = figures[kind]
        self.counts["relations"] = self.relation_types.total()
        self.counts["attributes"] = sum(values.total() for values in self.attribute_values.values())
        self.counts["relations_left_out"] = self.reader.left_out.total()
        for name in _IF_ANY:
            if self.counts[name]:
                sheet[name] = self.counts[name]
        return sheet


def run_snapshot(attempt: Attempt) -> None:
    project, name = attempt.job.project, attempt.options(SnapshotJob).snapshot
    freezer = _Freezer(project)
    with spooled(freezer.lines(attempt)) as file:
        if not freezer.counts["documents"]:
            raise BynameError(_("There is no accepted work to freeze."))
        _check_name(project, name)
        snapshot = Snapshot(
            project=project,
            name=name,
            sha256=freezer.digest.hexdigest(),
            sheet=freezer.sheet(),
            label_ids=freezer.reader.label_ids,
            relation_ids=freezer.reader.relation_ids or None,
            attribute_ids=freezer.reader.attribute_ids or None,
            choice_codes=choice_codes(freezer.reader.renaming) or None,
            held_out=freezer.held_out,
            revision_ids=freezer.revision_ids,
            verdict_ids=freezer.verdict_ids or None,
            file=store(project.pk, "snapshots", file),
        )
    with attempt.writing():
        snapshot.save()
        log(project, attempt.job.author, "snapshot-made", {"name": name})
        attempt.finish(SnapshotReport(snapshot=snapshot.pk, sha256=snapshot.sha256))
