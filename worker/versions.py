"""Jobs that use a stored model version as it is: tagging new text, and packing it to take away."""

import tempfile
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.models import ModelVersion
from annotator.queries.graphs import linker_of, local_graph
from annotator.queries.model_names import ModelNames
from annotator.services.files import store_folder
from annotator.services.jobs import Attempt
from annotator.shapes.jobs import ArchiveJob, PredictionJob
from annotator.shapes.records import record_json
from annotator.shapes.reports import ArchiveReport, PredictionReport
from models_ml.errors import BynameError
from models_ml.graphs.linking import Linker
from models_ml.graphs.spans import with_concepts
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import spare_a_core
from models_ml.neural.folders import DESCRIPTION, FILES, WEIGHTS, from_files, save
from models_ml.neural.tagger import Tagger
from models_ml.records import Range, Record
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop


def vector_cache() -> VectorCache:
    return VectorCache(*settings.VECTOR_CACHE)


def tagger_of(version: ModelVersion) -> Tagger:
    spare_a_core()
    files = {}
    for name in () if version.pruned else FILES:
        if default_storage.exists(f"{version.folder}/{name}"):
            with default_storage.open(f"{version.folder}/{name}") as stream:
                files[name] = stream.read()
    if not files.keys() >= {DESCRIPTION, WEIGHTS}:
        raise BynameError(_("The files of {version} are gone. Train a new model.").format(version=version))
    return from_files(str(version), files, vector_cache(), local_graph(version.graph) if version.graph else None)


def run_prediction(attempt: Attempt) -> None:
    project, job = attempt.job.project, attempt.options(PredictionJob)
    version = project.model_versions.get(pk=job.version)
    tagger, linker = tagger_of(version), linker_of(project)
    tagger.linker = None  # the project's knows its graph, and the links that were made since
    tagged = list(tagger.tag(job.texts))
    renamed = map(ModelNames(version).present, tagged)
    records = [record_json(_linked(record, linker) if linker else record) for record in renamed]
    with attempt.writing():
        attempt.forget_input(PredictionJob(version.pk))
        attempt.finish(PredictionReport(model_version=version.number, records=records))


def _linked(record: Record, linker: Linker) -> Record:
    """With concepts. A relation of the whole document then ends in the concept that its entity's mentions have."""
    record = with_concepts(record, linker)
    concepts = {span.entity: span.concept for span in record.spans or () if span.entity and span.concept}

    def end(given: Range | str) -> Range | str:
        return concepts.get(given, given) if isinstance(given, str) else given

    if record.relations:
        moved = (replace(relation, head=end(relation.head), tail=end(relation.tail)) for relation in record.relations)
        record.relations = [
            relation for relation in dict.fromkeys(moved) if relation.head != relation.tail or relation.ranges
        ]
    return record


def run_archive(attempt: Attempt) -> None:
    project, job = attempt.job.project, attempt.options(ArchiveJob)
    attempt.report(gettext_noop("Packing"), 10)
    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        save(tagger_of(project.model_versions.get(pk=job.version)), folder, job.with_encoder)
        path = store_folder(project.pk, "jobs", Path(folder))
    attempt.finish(ArchiveReport(bytes=default_storage.size(path)), path)
