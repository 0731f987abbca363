"""Named, frozen copies of a project's gold labels."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User

from annotator.models import Job, Project
from annotator.queries.corpus import labels_missing, pages, record_of, with_passages
from annotator.queries.team import agreement
from annotator.services.activity import log
from annotator.services.files import spooled, store
from annotator.services.jobs import Attempt, create_job
from models_ml.errors import BynameError
from models_ml.formats.fields import to_json
from models_ml.formats.jsonl import line_of
from models_ml.records import Range
from models_ml.text import tokenize


def _check_name(project: Project, name: str) -> None:
    if project.snapshots.filter(name=name).exists():
        raise BynameError(f"There is already a snapshot called {name}.")


def start_snapshot(*, project: Project, author: User, name: str) -> Job:
    _check_name(project, name)
    return create_job(project=project, author=author, kind=Job.Kind.SNAPSHOT, options={"snapshot": name})


class _Freezer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.counts = Counter(
            dict.fromkeys(("documents", "passages", "tokens", "spans", "pairs", "conflicts_left_out"), 0)
        )
        self.labels: Counter[str | None] = Counter(dict.fromkeys(project.labels.values_list("name", flat=True), 0))
        self.changed: Counter[bool | None] = Counter()
        self.held_out: dict[str, list[Range]] = {}
        self.revision_ids: list[int] = []
        self.digest = hashlib.sha256()

    def lines(self, attempt: Attempt) -> Iterator[bytes]:
        missing = labels_missing(self.project)
        for stored in (stored for page in pages(with_passages(self.project, accepted=True)) for stored in page):
            attempt.report("Freezing", 50)
            self.counts["conflicts_left_out"] += sum(part.conflict for part in stored.parts)
            for part, gold in ((part, part.gold) for part in stored.parts if part.gold):
                tokens = len(tokenize(stored.text, *part.range))
                self.counts.update(passages=1, tokens=tokens, spans=len(gold.spans), pairs=len(gold.pairs or []))
                self.labels.update(span.label for span in gold.spans)
                self.changed[gold.changed] += 1
                if part.held_out:
                    self.held_out.setdefault(str(stored.key), []).append(part.range)
                else:
                    self.revision_ids.append(gold.id)
            if stored.gold():
                self.counts["documents"] += 1
                self.digest.update(line := line_of(to_json(record_of(stored, missing))).encode())
                yield line

    def sheet(self) -> dict[str, Any]:
        assisted = self.changed[True] + self.changed[False]
        return {
            "project": self.project.name,
            **self.counts,
            "labels": self.labels,
            "guidelines": self.project.guidelines,
            "agreement": {key: value for key, value in agreement(self.project).items() if key != "people"},
            "passages_with_suggestions": assisted,
            "unchanged_percent": round(100 * self.changed[False] / assisted, 1) if assisted else None,
        }


def run_snapshot(attempt: Attempt) -> None:
    project, name = attempt.job.project, attempt.job.options["snapshot"]
    freezer = _Freezer(project)
    with spooled(freezer.lines(attempt)) as file:
        if not freezer.counts["documents"]:
            raise BynameError("There is no accepted work to freeze.")
        _check_name(project, name)
        fields = {"held_out": freezer.held_out, "revision_ids": freezer.revision_ids, "sheet": freezer.sheet()}
        path = store(project.pk, "snapshots", file)
    with attempt.writing():
        snapshot = project.snapshots.create(name=name, file=path, sha256=freezer.digest.hexdigest(), **fields)
        log(project, attempt.job.author, "snapshot", f"Made the snapshot {name}")
        attempt.finish({"snapshot": snapshot.pk, "sha256": snapshot.sha256})
