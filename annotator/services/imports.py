"""An import: uploaded files become documents, all at once or not at all."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import islice
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from annotator import sql
from annotator.models import ChangeSet, Job, Project
from annotator.services.activity import log
from annotator.services.documents import DocumentWriter
from annotator.services.files import spooled, store
from annotator.services.jobs import Attempt, create_job
from annotator.services.projects import lock
from annotator.services.removal import clear_up
from models_ml.errors import BynameError, Problem
from models_ml.formats import table
from models_ml.formats.catalogue import NEEDS_WORKER, READERS
from models_ml.formats.fields import to_json
from models_ml.formats.files import Reading, readings, relabelled
from models_ml.formats.limits import MAX_UPLOAD
from models_ml.formats.source import Options, Source, UnreadableFile, check_encoding
from models_ml.records import Record
from models_ml.text import UNSTORABLE

TREAT_AS = ("accepted", "suggested")
MAX_PROBLEMS = 1000  # listed in a report; the job's file has every rejected record
BATCH_RECORDS, BATCH_CHARACTERS = 1000, 100_000
PAUSE = 0.02  # seconds between batches, in which others can write to SQLite
PREVIEWED, SHOWN = 1000, 5  # records
_READING = ("text_column", "id_column", "meta_columns", "tag_names", "empty_is_reviewed")


def store_uploads(project: Project, files: Sequence["File[Any]"]) -> list[dict[str, str]]:
    if sum(file.size for file in files) > MAX_UPLOAD:
        raise BynameError(f"One upload may hold at most {MAX_UPLOAD >> 30} GB. Compress it, or send it in parts.")
    return [{"name": UNSTORABLE.sub("", file.name or ""), "path": store(project.pk, "uploads", file)} for file in files]


@contextmanager
def uploaded(job: Job, options: Options | None = None) -> Iterator[list[Source]]:
    with ExitStack() as stack:
        streams = (
            (one["name"], stack.enter_context(default_storage.open(one["path"]))) for one in job.options["files"]
        )
        yield [Source(name, stream, job.options.get("encoding"), options or Options()) for name, stream in streams]


def start_import(*, project: Project, author: User | None, files: Sequence["File[Any]"], **options: Any) -> Job:
    """Takes `format`, `encoding`, `treat_as`, `label_map`, and the fields of `Options`."""
    if options.get("encoding"):
        check_encoding(options["encoding"])
    options = {"treat_as": "accepted", **options, "files": store_uploads(project, files)}
    return create_job(project=project, author=author, kind=Job.Kind.IMPORT, options=options)


class Report:
    def __init__(self, rejected: IO[bytes] | None = None) -> None:
        names = "documents", "passages", "spans", "pairs_found", "already_there", "empty", "rejected"
        self.counts = Counter(dict.fromkeys(names, 0))
        self.problems: list[Problem] = []
        self._rejected = rejected

    def add(self, problem: Problem) -> None:
        self.counts["rejected"] += not problem.kept
        if self._rejected and not problem.kept:
            self._rejected.write(json.dumps({k: v for k, v in asdict(problem).items() if k != "kept"}).encode() + b"\n")
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(
                Problem(problem.file, problem.line, UNSTORABLE.sub("\ufffd", problem.cause), problem.kept)
            )

    def as_json(self) -> dict[str, Any]:
        in_order = sorted(self.problems, key=lambda one: (one.file, one.line or 0))
        problems = [{"file": one.file, "line": one.line, "cause": one.cause, "kept": one.kept} for one in in_order]
        return {**self.counts, "problems": problems}


def _reading_options(given: dict[str, Any]) -> Options:
    return Options(**{name: given[name] for name in _READING if name in given})


def preview_import(*, files: Sequence["File[Any]"], **given: Any) -> dict[str, Any]:
    """What the first records of some files hold. Nothing is stored."""
    options, report = _reading_options(given), Report()
    labels: Counter[str | None] = Counter()
    shown: list[Record] = []
    columns: list[str] = []
    sources = [Source(file.name or "", file, given.get("encoding"), options) for file in files]
    with readings(sources, given.get("format")) as found:
        for reading in (one for one in found[:SHOWN] if one.format not in NEEDS_WORKER):
            try:
                columns = table.columns_of(reading.source) if reading.format in ("csv", "tsv", "xlsx") else columns
                for item in islice(reading.parse(), PREVIEWED):
                    if isinstance(item, Problem):
                        report.add(item)
                        continue
                    spans = item.spans or item.suggestions or [span for one in item.annotations for span in one.spans]
                    labels.update(span.label for span in spans if span.label)
                    shown += [Record(item.text[:500], item.id, [span for span in spans if span.end <= 500])]
            except UnreadableFile as error:
                report.add(error.problem)
    preview = {
        "formats": sorted({reading.format for reading in found if reading.format}),
        "files": len(found),
        "records": list(map(to_json, shown[:SHOWN])),
        "labels": dict(labels.most_common(200)),
        "columns": columns,
        "notes": dict(options.notes),
        "problems": report.as_json()["problems"][:20],
    }
    return dict(json.loads(UNSTORABLE.sub("\ufffd", json.dumps(preview, ensure_ascii=False))))


def run_import(attempt: Attempt) -> None:
    job, options = attempt.job, _reading_options(attempt.job.options)
    with (
        spooled() as rejected,
        uploaded(job, options) as sources,
        readings(sources, job.options.get("format")) as found,
    ):
        report = Report(rejected)
        writer = DocumentWriter(_begin(attempt), job.options["treat_as"] == "accepted", report.counts)
        for index, reading in enumerate(found):
            name = UNSTORABLE.sub("", reading.source.name)
            for share, batch in _batches(reading, job.options.get("label_map"), report):
                attempt.report(f"Reading {name:.60}", 100 * (index + share) / len(found))
                fresh = writer.prepare(batch, name, report.add)
                with attempt.writing():
                    writer.write(fresh, name)
                time.sleep(PAUSE if len(batch) > 1 and connection.vendor == "sqlite" else 0)
        if report.counts["rejected"]:
            attempt.beat(file=store(job.project_id, "jobs", rejected), report=report.as_json())
    if report.counts["rejected"] and not (report.counts["documents"] or report.counts["already_there"]):
        raise BynameError(f"Nothing was imported. {next((one for one in report.problems if not one.kept), '')}")
    if report.counts["passages"] >= BATCH_RECORDS:
        sql.analyze()
    formats = sorted({READERS[reading.format].title for reading in found if reading.format})
    with attempt.writing():
        more = {
            "labels_added": writer.complete(),
            "notes": options.notes,
            "formats": formats,
            "change": writer.change.pk,
        }
        names = ", ".join(file["name"] for file in job.options["files"][:3]) + "…" * (len(job.options["files"]) > 3)
        log(
            job.project,
            job.author,
            "import",
            f"Imported {report.counts['documents']:,} documents from {names}",
            writer.change,
        )
        attempt.finish(report.as_json() | more)


def _batches(
    reading: Reading, names: dict[str, str | None] | None, report: Report
) -> Iterator[tuple[float, list[Record]]]:
    """The records, each with an id, and the share of the file that has been read."""
    digest = reading.source.digest()[:12]
    batch: list[Record] = []
    size = 0
    for position, item in enumerate(reading.items(), 1):
        if isinstance(item, Problem):
            report.add(item)
            continue
        item.id = f"{digest}-{position}" if item.id is None else item.id
        batch.append(relabelled(item, names) if names else item)
        size += len(item.text)
        if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
            yield min(1, (item.line or 0) / max(1, reading.lines)), batch
            batch, size = [], 0
    yield 1.0, batch


def _begin(attempt: Attempt) -> ChangeSet:
    """Imports into one project take turns, or each would take the other's unfinished documents for duplicates."""
    job = attempt.job
    job.change_sets.filter(complete=False).update(job=None)  # an earlier attempt's
    while True:
        clear_up(job.project)
        with attempt.writing():
            lock(job.project)
            if not job.project.change_sets.filter(complete=False).exists():
                return job.project.change_sets.create(job=job, author=job.author)
        attempt.report("Waiting for another import", 0)
        time.sleep(1)
