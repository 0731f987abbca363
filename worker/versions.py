"""Jobs that use a stored model version as it is: tagging new text, and packing it to take away."""

import tempfile
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.models import ModelVersion
from annotator.queries.graphs import local_graph
from annotator.services.files import store_folder
from annotator.services.jobs import Attempt
from models_ml.errors import BynameError
from models_ml.formats.fields import to_json
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import spare_a_core
from models_ml.neural.folders import DESCRIPTION, WEIGHTS, from_files, save
from models_ml.neural.tagger import Tagger


def vector_cache() -> VectorCache:
    return VectorCache(*settings.VECTOR_CACHE)


def tagger_of(version: ModelVersion) -> Tagger:
    spare_a_core()
    files = {}
    for name in (DESCRIPTION, WEIGHTS):
        if version.pruned or not default_storage.exists(f"{version.folder}/{name}"):
            raise BynameError(f"The files of {version} are gone. Train a new model.")
        with default_storage.open(f"{version.folder}/{name}") as stream:
            files[name] = stream.read()
    return from_files(str(version), files, vector_cache(), local_graph(version.graph) if version.graph else None)


def run_prediction(attempt: Attempt) -> None:
    version = attempt.job.project.model_versions.get(pk=attempt.job.options["version"])
    records = list(map(to_json, tagger_of(version).tag(attempt.job.options["texts"])))
    attempt.finish({"model_version": version.number, "records": records}, options={"version": version.pk})


def run_archive(attempt: Attempt) -> None:
    job = attempt.job
    attempt.report("Packing", 10)
    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        save(tagger_of(job.project.model_versions.get(pk=job.options["version"])), folder, job.options["with_encoder"])
        path = store_folder(job.project_id, "jobs", Path(folder))
    attempt.finish({"bytes": default_storage.size(path)}, file=path)
