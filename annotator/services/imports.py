"""An import: uploaded files become documents, all at once or not at all."""

import hashlib
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage

from annotator.models import ChangeSet, Job, Project
from annotator.services.documents import DocumentWriter
from annotator.services.jobs import Attempt, create_job
from annotator.services.projects import lock
from models_ml.errors import BynameError, Problem
from models_ml.formats.files import read
from models_ml.formats.source import Source, UnreadableFile, check_encoding
from models_ml.records import Record
from models_ml.text import UNSTORABLE

TREAT_AS = ("accepted", "suggested")
MAX_PROBLEMS = 1000  # listed in a report; the rest are counted
BATCH_RECORDS, BATCH_CHARACTERS = 500, 100_000
PAUSE = 0.02  # seconds between batches, in which others can write to SQLite


def start_import(
    *,
    project: Project,
    author: User | None,
    files: Sequence["File[Any]"],
    format: str = "",
    encoding: str = "",
    treat_as: str = "accepted",
) -> Job:
    options = {"format": format, "encoding": encoding and check_encoding(encoding), "treat_as": treat_as}
    stored = [
        {
            "name": UNSTORABLE.sub("", file.name or ""),
            "path": default_storage.save(f"uploads/{uuid.uuid4()}", file),
        }
        for file in files
    ]
    return create_job(project=project, author=author, kind=Job.Kind.IMPORT, options={**options, "files": stored})


class Report:
    def __init__(self) -> None:
        names = "documents", "passages", "spans", "pairs_found", "already_there", "empty", "rejected"
        self.counts = Counter(dict.fromkeys(names, 0))
        self.problems: list[Problem] = []

    def add(self, problem: Problem) -> None:
        self.counts["rejected"] += not problem.kept
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(problem)

    def as_json(self) -> dict[str, Any]:
        problems = [
            {
                "file": one.file,
                "line": one.line,
                "cause": UNSTORABLE.sub("\ufffd", one.cause),
                "kept": one.kept,
            }
            for one in sorted(self.problems, key=lambda one: (one.file, one.line or 0))
        ]
        return {**self.counts, "problems": problems}


def run_import(attempt: Attempt) -> None:
    job, report = attempt.job, Report()
    writer = DocumentWriter(_begin(attempt), job.options["treat_as"] == "accepted", report.counts)
    for index, file in enumerate(job.options["files"]):
        for share, batch in _batches(file, job.options, report):
            attempt.report(f"Reading {file['name']:.60}", 100 * (index + share) / len(job.options["files"]))
            fresh = writer.prepare(batch, file["name"], report.add)
            with attempt.writing():
                writer.write(fresh)
            time.sleep(PAUSE if len(batch) > 1 else 0)
    if report.counts["rejected"] and not (report.counts["documents"] or report.counts["already_there"]):
        attempt.beat(report=report.as_json())
        raise BynameError(f"Nothing was imported. {next(one for one in report.problems if not one.kept)}")
    with attempt.writing():
        labels = writer.complete()
        attempt.finish(report.as_json() | {"labels_added": labels})


def _batches(file: dict[str, str], options: dict[str, Any], report: Report) -> Iterator[tuple[float, list[Record]]]:
    """The file's records, each with an id, and the share of the file that has been read."""
    with default_storage.open(file["path"]) as stream:
        digest = hashlib.sha256()
        for chunk in stream.chunks():
            digest.update(chunk)
        source = Source(file["name"], stream, options["encoding"])
        try:
            lines = sum(1 for _ in source.lines())  # decoding it all first means that none of a bad file gets in
            items = read(source, options["format"])
            batch: list[Record] = []
            size = 0
            for position, item in enumerate(items, 1):
                if isinstance(item, Problem):
                    report.add(item)
                    continue
                item.id = f"{digest.hexdigest()[:12]}-{position}" if item.id is None else item.id
                batch.append(item)
                size += len(item.text)
                if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
                    yield (item.line or 0) / max(1, lines), batch
                    batch, size = [], 0
            yield 1.0, batch
        except UnreadableFile as error:
            report.add(error.problem)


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


def clear_up(project: Project) -> None:
    """Remove what imports that have ended left behind: their uploads, and their documents if they did not finish."""
    for change in project.change_sets.filter(complete=False).exclude(job__state__in=Job.OPEN):
        while ids := list(change.documents.values_list("pk", flat=True)[:200]):
            change.documents.filter(pk__in=ids).delete()
        change.delete()
    ended = project.jobs.filter(kind=Job.Kind.IMPORT, options__files__0__has_key="path").exclude(state__in=Job.OPEN)
    for job in ended:
        for file in job.options["files"]:
            default_storage.delete(file.pop("path"))
        job.save(update_fields=["options"])
