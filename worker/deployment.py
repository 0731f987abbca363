"""The job that builds a model version's wheel."""

import tempfile
from dataclasses import replace
from pathlib import Path

from django.core.files.storage import default_storage

from annotator.services.files import store
from annotator.services.jobs import Attempt
from annotator.shapes.jobs import PackageJob
from annotator.shapes.reports import ArchiveReport
from models_ml.neural.packaging import build_wheel
from models_ml.wording import gettext_noop
from worker.versions import tagger_of


def run_package(attempt: Attempt) -> None:
    project, job = attempt.job.project, attempt.options(PackageJob)
    version = project.model_versions.get(pk=job.version)
    attempt.report(gettext_noop("Loading the model"), 0)
    tagger = tagger_of(version)
    # For the model card:
    snapshot = f"the snapshot {version.snapshot} of " if version.snapshot else ""  # untranslated: for the wheel's card
    tagger.report["data"] = f"{snapshot}the project {project.name}"  # untranslated: for the wheel's card
    if version.scores:
        tagger.report["dev"] = version.scores

    def progress(step: str, done: int, total: int) -> None:
        attempt.report(step, 10 + 85 * done / max(1, total))

    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        wheel = build_wheel(tagger, Path(folder), project.name, str(version.number), progress)
        with wheel.open("rb") as stream:
            path = store(project.pk, "jobs", stream)
    try:
        with attempt.writing():
            attempt.forget_input(replace(job, name=wheel.name))  # pip refuses a wheel under any other name
            attempt.finish(ArchiveReport(bytes=default_storage.size(path)), path)
    except Exception:
        default_storage.delete(path)
        raise
