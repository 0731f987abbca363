"""Exports: streamed at once, or made by a worker. Either way, what a format cannot hold is counted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils.text import slugify
from django.utils.translation import gettext_noop

from annotator.errors import is_disk_full
from annotator.models import Job, Project
from annotator.queries.exports import exported_records, written
from annotator.queries.overview import totals
from annotator.queries.register_records import EntityNamer
from annotator.services.activity import log_download
from annotator.services.files import spooled, store
from annotator.services.jobs import Attempt, create_job
from annotator.services.register import catch_up_fully
from annotator.shapes.jobs import ExportJob
from annotator.shapes.reports import ExportReport
from annotator.shapes.requests import PARTS, Selection
from models_ml.formats.bundles import zipped
from models_ml.formats.catalogue import WRITERS
from models_ml.progress import Progress, silent
from models_ml.records import Record


class _Export:
    """Writes an export's files, and notes what went into them."""

    def __init__(self, project: Project, format: str, namer: EntityNamer | None) -> None:
        self.project, self.format, self.namer = project, format, namer
        self.lost: Counter[str] = Counter()
        self.documents: Counter[str] = Counter()  # by part
        self.sizes: Counter[str] = Counter()  # in bytes, by part

    def records(self, selection: Selection) -> Iterator[Record]:
        for record in exported_records(self.project, selection, self.lost, self.namer):
            self.documents[selection.part] += 1
            yield record

    def file(self, records: Iterable[Record], part: str) -> Iterator[bytes]:
        for chunk in written(records, self.format, self.lost):
            self.sizes[part] += len(chunk)
            yield chunk

    @cached_property
    def blank_parts(self) -> list[str]:
        """Once all is written. A format may leave out every record that it is given, and still write a header."""
        blank = sum(map(len, written([], self.format, Counter())))
        return [part for part, size in self.sizes.items() if not self.documents[part] or size <= blank]

    @property
    def is_empty(self) -> bool:
        return len(self.blank_parts) == len(self.sizes)

    def log(self, user: User | None) -> None:
        code = "exported-nothing" if self.is_empty else "exported-with-losses" if +self.lost else "exported"
        log_download(self.project, user, code, {"format": self.format, "left_out": dict(+self.lost)})


def _namer_for(project: Project, format: str, selection: Selection, progress: Progress = silent) -> EntityNamer | None:
    """Unless the request says, only a project whose register someone has opened exports its entities."""
    is_wanted = project.register_opened if selection.entities is None else selection.entities
    if not is_wanted:
        return None
    try:
        catch_up_fully(project, progress)
    except OperationalError as error:
        if not is_disk_full(error):  # which is when taking work out matters most. The namer can do without
            raise
    return EntityNamer(project, only_concepts=format != "jsonl")


def stream_export(*, project: Project, user: User, format: str, selection: Selection) -> Iterator[bytes]:
    """Its headers have gone before its losses are known, so those go into the activity log."""
    export = _Export(project, format, _namer_for(project, format, selection))
    yield from export.file(export.records(selection), selection.part)
    export.log(user)


def start_export(*, project: Project, author: User, format: str, selection: Selection) -> Job:
    """With a `split` and no `part`, the file is a zip of all three parts."""
    extension = "zip" if selection.is_several_files else WRITERS[format].extension
    name = f"{slugify(project.name, allow_unicode=True) or 'corpus'}.{extension}"
    return create_job(project, author, ExportJob(format, selection, name))


def run_export(attempt: Attempt) -> None:
    project, job = attempt.job.project, attempt.options(ExportJob)
    namer = _namer_for(
        project, job.format, job.filters, lambda *_: attempt.report(gettext_noop("Updating the register"), 0)
    )
    export = _Export(project, job.format, namer)
    whole = totals(project)["documents"]

    def records(selection: Selection) -> Iterator[Record]:
        for record in export.records(selection):
            attempt.report(gettext_noop("Exporting"), min(99, 100 * export.documents.total() / max(1, whole)))
            yield record

    def file_of(selection: Selection) -> Iterator[bytes]:
        return export.file(records(selection), selection.part)

    if job.filters.is_several_files:
        parts = [part for part, share in zip(PARTS, job.filters.split, strict=False) if share]
        extension = WRITERS[job.format].extension
        chunks = zipped((f"{part}.{extension}", file_of(replace(job.filters, part=part))) for part in parts)
    else:
        chunks = file_of(job.filters)
    with spooled(chunks) as file:
        path = store(project.pk, "jobs", file)
    report = ExportReport(
        documents=export.documents.total(),
        parts={part: export.documents[part] for part in export.sizes if part},
        left_out=dict(+export.lost),
        empty=export.is_empty,
        empty_parts=[part for part in export.blank_parts if part],
    )
    attempt.finish(report, path)
    export.log(attempt.job.author)
