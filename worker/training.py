"""A training job: learn from the gold labels, score on held-out documents, and suggest for the rest."""

from dataclasses import asdict

from django.conf import settings
from django.db.models import Exists, OuterRef

from annotator.models import ModelVersion, Passage
from annotator.queries.access import visible_documents
from annotator.queries.corpus import labels_missing, pages, record_of, with_accepted_work
from annotator.queries.definitions import known_in
from annotator.services.jobs import Attempt
from annotator.services.trainings import activate, publish_predictions, store_version
from models_ml.corpus import prepare
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import spare_a_core
from models_ml.neural.encoder import Encoder
from models_ml.neural.folders import to_files
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train
from models_ml.records import Record
from models_ml.settings import Settings

# Each step's stretch of the progress bar.
STEPS = {"Loading the encoder": (0, 5), "Encoding": (5, 25), "Training": (25, 70), "Scoring": (70, 75)}
PREDICTING = 75
PAGE_CHARACTERS = 30_000  # encoded between two reports, so that a cancelled job stops soon


def run_training(attempt: Attempt) -> None:
    def progress(step: str, done: int, total: int) -> None:
        low, high = STEPS[step]
        attempt.report(step, low + (high - low) * done / max(1, total))

    spare_a_core()
    project = attempt.job.project
    label_ids = dict(project.labels.values_list("name", "pk"))
    missing = labels_missing(project)
    learn: list[Record] = []
    held_out: list[Record] = []
    revision_ids: list[int] = []
    for page in pages(with_accepted_work(project)):
        for stored in page:
            (held_out if stored.document.held_out else learn).append(record_of(stored, missing))
            revision_ids += [] if stored.document.held_out else [work.id for work in stored.gold().values()]

    cache = VectorCache(*settings.VECTOR_CACHE)
    tagger = train(learn, Settings(**attempt.job.options), cache=cache, progress=progress)
    progress("Scoring", 0, 1)
    version = store_version(
        attempt=attempt,
        files=to_files(tagger),
        settings=asdict(tagger.settings),
        encoder_revision=tagger.reader.revision if isinstance(tagger.reader, Encoder) else "",
        report=tagger.report,
        scores=tagger.evaluate(held_out) if held_out else None,
        revision_ids=revision_ids,
    )
    predicted = _predict(attempt, tagger, version, label_ids)
    report = {
        "model_version": version.number,
        **tagger.report,
        "scores": version.scores,
        "predicted": predicted,
    }
    activate(attempt=attempt, version=version, report=report)


def _predict(attempt: Attempt, tagger: Tagger, version: ModelVersion, label_ids: dict[str, int]) -> int:
    project = attempt.job.project
    waiting = Passage.objects.filter(document=OuterRef("pk"), accepted=False)
    documents = visible_documents(project).filter(Exists(waiting))
    total, done, published = documents.count(), 0, 0
    missing = labels_missing(project)
    for page in pages(documents, PAGE_CHARACTERS):
        attempt.report("Suggesting", PREDICTING + (100 - PREDICTING) * done / max(total, done + 1))
        # People's pairs reach only these predictions. Training and scoring saw the rules' alone.
        known = known_in(project, {stored.document.pk: stored.document.text for stored in page})
        prepared = [
            prepare(
                record_of(stored, missing),
                tagger.settings.wide,
                known[stored.document.pk].definitions,
                list(stored.passages.values()),
            )
            for stored in page
        ]
        predictions = [
            (pk, found.spans, found.uncertainty)
            for stored, results in zip(page, tagger.predict(prepared), strict=True)
            for pk, found in zip(stored.passages, results, strict=True)
        ]
        published += publish_predictions(attempt=attempt, version=version, label_ids=label_ids, predictions=predictions)
        done += len(page)
    return published
