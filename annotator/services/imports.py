"""An import: uploaded files become documents, all at once or not at all."""

import math
from collections.abc import Iterator, Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models import ChangeSet, Job, Project
from annotator.queries.known import count_with_new_spans
from annotator.services.activity import log
from annotator.services.additions import Additions, Effect
from annotator.services.document_relation_imports import RelationImport
from annotator.services.documents import Importer
from annotator.services.files import spooled, store
from annotator.services.findings import Findings, as_chosen, check_settings, opened, reading_options
from annotator.services.jobs import Attempt, create_job
from annotator.services.removal import clear_up
from annotator.services.suggesters import after_import, before_import
from annotator.services.suggesting import match_import
from annotator.services.trust import relearn_if_any
from annotator.services.uploads import Files, store_uploads, uploaded
from annotator.shapes.jobs import ImportJob
from annotator.shapes.reports import ImportReport
from annotator.shapes.requests import ImportSettings
from annotator.store import changes, database
from models_ml.errors import BynameError, Problem
from models_ml.formats.catalogue import READERS
from models_ml.formats.files import Reading
from models_ml.records import Record
from models_ml.text import UNSTORABLE

BATCH_RECORDS, BATCH_CHARACTERS = 1000, 100_000
NAMED_FILES = 3  # in the activity log


def start_import(*, project: Project, author: User | None, files: Files, settings: ImportSettings) -> Job:
    check_settings(settings)
    return create_job(project, author, ImportJob(store_uploads(project, files), settings))


def run_import(attempt: Attempt) -> None:
    job = attempt.options(ImportJob)
    settings, options = job.settings, reading_options(job.settings)
    with (
        spooled() as rejected,
        spooled() as spool,
        spooled() as relation_spool,
        uploaded(job.files, settings.encoding, options) as sources,
        opened(sources, settings) as found,
    ):
        findings = Findings(options, rejected)
        importer = Importer(attempt, _begin(attempt), settings.treat_as == "accepted", findings.counts)
        additions = Additions(importer, settings.known_documents == "work", spool)
        relations = RelationImport(importer, settings.known_documents, relation_spool)
        for index, reading in enumerate(found):
            name = UNSTORABLE.sub("", reading.source.name)
            for share, batch in _batches(reading, settings, findings):
                attempt.report(_("Reading {name:.60}").format(name=name), 100 * (index + share) / len(found))
                known = importer.add(batch, name, findings.add)
                relations.take(batch, known)
                if settings.known_documents == "keep":
                    findings.counts["with_new_spans"] += count_with_new_spans(importer.project, known)
                else:
                    additions.take(known, name, findings.add)
        options.notes.update(importer.notes)
        report = findings.report()
        if report["rejected"]:
            attempt.keep(report, store(attempt.job.project_id, "jobs", rejected))
        if report["rejected"] and not (report["documents"] or report["already_there"]):
            first = next((problem for problem in findings.problems if not problem.kept), "")
            raise BynameError(_("Nothing was imported. {cause}").format(cause=first))
        report["formats"] = sorted({READERS[reading.format].title for reading in found if reading.format})
        report["change"] = importer.change.pk
        _complete(attempt, importer, additions, relations, report)


def _begin(attempt: Attempt) -> ChangeSet:
    job = attempt.job
    job.change_sets.filter(complete=False).update(job=None)  # an earlier attempt's
    clear_up(job.project)
    with attempt.writing():
        before_import(job.project)
        return job.project.change_sets.create(job=job, author=job.author)


def _batches(reading: Reading, settings: ImportSettings, findings: Findings) -> Iterator[tuple[float, list[Record]]]:
    """The records, each with an id, and the share of the file that has been read."""
    digest = reading.source.digest()[:12]
    batch: list[Record] = []
    size = 0
    for position, item in enumerate(reading.items(), 1):
        if isinstance(item, Problem):
            findings.add(item)
            continue
        record = as_chosen(item, reading.source, settings, findings.counts)
        record.id = f"{digest}-{position}" if record.id is None else record.id
        batch.append(record)
        size += len(record.text)
        if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
            yield min(1, (record.line or 0) / max(1, reading.lines)), batch
            batch, size = [], 0
    yield 1.0, batch


def _complete(
    attempt: Attempt, importer: Importer, additions: Additions, relations: RelationImport, report: ImportReport
) -> None:
    if report["passages"] >= BATCH_RECORDS:
        database.analyze()
    additions.write_to_new_documents()
    relations.write_to_new_documents(report)
    match_import(attempt, importer.change)
    _count(additions.effects, report)
    importer.count_pairs()  # first, so that the glossary is right as soon as the job is done
    if additions.has_older_documents or relations.has_older_documents:
        _show_with_additions(attempt, importer, additions, relations, report)
    else:
        with attempt.writing_between_changes():
            _show(attempt, importer, report)
    importer.count_pairs()  # and again, in case another change recounted some while these were still hidden
    relearn_if_any(importer.project)


def _show_with_additions(
    attempt: Attempt, importer: Importer, additions: Additions, relations: RelationImport, report: ImportReport
) -> None:
    """They are a large change of their own, which shows in the same transaction as the new documents."""
    attempt.report(gettext_noop("Adding to the documents that were already there"), 100)
    with changes.taking_turn(importer.project, ChangeSet.Kind.ADDITION, attempt.job.author_id, math.inf) as addition:
        relations.write_to_older_documents(addition, report)
        staging, passages = additions.staging(addition)
        with staging.staged(passages):
            attempt.beat()
            added_to = _count(list(staging.outcomes.values()), report)
            if not added_to and not report.get("related"):
                _show(attempt, importer, report)
                return
            addition.details["import"] = importer.change.pk
            ChangeSet.objects.filter(pk=addition.pk).update(passage_count=added_to)
            changes.show(addition)
            _show(attempt, importer, report, addition)


def _count(effects: Sequence[Effect], report: ImportReport) -> int:
    """Into the report. It gives the number of passages that changed."""
    for effect in effects:
        report["spans"] += effect.spans
        for note, count in effect.notes.items():
            if count:
                report["notes"][note] = report["notes"].get(note, 0) + count
    changed = sum(effect.is_changed for effect in effects)
    report["added_to"] = report.get("added_to", 0) + changed
    return changed


def _show(attempt: Attempt, importer: Importer, report: ImportReport, addition: ChangeSet | None = None) -> None:
    names = [file["name"] for file in attempt.options(ImportJob).files]
    named = ", ".join(names[:NAMED_FILES]) + ("…" if len(names) > NAMED_FILES else "")
    report["labels_added"] = importer.complete()
    importer.report_declared(report)
    values: dict[str, str | int] = {"documents": report["documents"], "files": named}
    if addition:
        values |= {"passages": report["added_to"]} if report["added_to"] else {"related": report["related"]}
        importer.change.details["addition"] = addition.pk
        importer.change.save(update_fields=["details"])
    code = "imported" if not addition else "imported-and-added" if report["added_to"] else "imported-and-related"
    log(importer.project, attempt.job.author, code, values, importer.change)
    after_import(importer.project)
    attempt.finish(report)
