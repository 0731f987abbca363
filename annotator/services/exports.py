"""Exports: streamed at once, or made by a worker. Either way, what a format cannot hold is counted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.utils.text import slugify

from annotator.models import Job, Project
from annotator.queries.exports import PARTS, Selection, exported_records, written
from annotator.queries.overview import totals
from annotator.services.activity import log
from annotator.services.files import spooled, store
from annotator.services.jobs import Attempt, create_job
from models_ml.formats.bundles import zipped
from models_ml.formats.catalogue import WRITERS
from models_ml.records import Record


def _log_export(project: Project, user: User | None, format: str, lost: Counter[str]) -> None:
    left_out = "; ".join(f"{what}: {count:,}" for what, count in (+lost).items())
    log(project, user, "export", f"Exported as {format}" + (f". Left out: {left_out}" if left_out else ""))


def stream_export(*, project: Project, user: User, format: str, **filters: Any) -> Iterator[bytes]:
    """Its headers have gone before its losses are known, so those go into the activity log."""
    lost: Counter[str] = Counter()
    yield from written(exported_records(project, Selection(**filters), lost), format, lost)
    _log_export(project, user, format, lost)


def start_export(*, project: Project, author: User, format: str, **filters: Any) -> Job:
    """With a `split` and no `part`, the file is a zip of all three parts."""
    extension = "zip" if "split" in filters and not filters.get("part") else WRITERS[format].extension
    name = f"{slugify(project.name, allow_unicode=True) or 'corpus'}.{extension}"
    options = {"format": format, "filters": filters, "name": name}
    return create_job(project=project, author=author, kind=Job.Kind.EXPORT, options=options)


def run_export(attempt: Attempt) -> None:
    job, format, filters = attempt.job, attempt.job.options["format"], attempt.job.options["filters"]
    lost: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    whole, selection = totals(job.project).documents, Selection(**filters)

    def records(wanted: Selection) -> Iterator[Record]:
        for record in exported_records(job.project, wanted, lost):
            attempt.report("Exporting", min(99, 100 * counts.total() / max(1, whole)))
            counts[wanted.part] += 1
            yield record

    if "split" in filters and not selection.part:
        parts = (replace(selection, part=part) for part, share in zip(PARTS, selection.split, strict=False) if share)
        chunks = zipped(
            (f"{one.part}.{WRITERS[format].extension}", written(records(one), format, lost)) for one in parts
        )
    else:
        chunks = written(records(selection), format, lost)
    with spooled(chunks) as file:
        path = store(job.project_id, "jobs", file)
    with attempt.writing():
        _log_export(job.project, job.author, format, lost)
        by_part = {part: count for part, count in counts.items() if part}
        attempt.finish({"documents": counts.total(), "parts": by_part, "left_out": +lost}, file=path)
