"""A round of scoring: a model suggests spans for a sample of the pool, and a strategy ranks it."""

from collections.abc import Iterator

from annotator.models import Document, Passage, Project
from annotator.queries.corpus import labels_missing, pages, record_of
from annotator.queries.definitions import known_in
from annotator.queries.sample import sample_of
from annotator.services.jobs import Attempt
from annotator.services.versions import Scored, publish
from models_ml.active.rounds import sample_size
from models_ml.corpus import prepare
from models_ml.neural.learning import predict_for, rank
from models_ml.neural.tagger import Tagger
from models_ml.predictions import Prediction
from models_ml.progress import Progress
from worker.progress import progress_of
from worker.versions import tagger_of

PAGE_CHARACTERS = 60_000  # of documents between two reports, so that a cancelled job stops soon
PLACES = 400


def run_scoring(attempt: Attempt) -> None:
    project = attempt.job.project
    if (version := project.active_model) is None:
        attempt.finish({"predicted": 0})
        return
    scored = score(project, tagger_of(version), sample_size(project.trained_on), progress_of(attempt))
    publish(attempt=attempt, version=version, scored=scored, report={"model_version": version.number})


def score(project: Project, tagger: Tagger, size: int, progress: Progress) -> list[Scored]:
    ids = sample_of(project, size)
    ranked: list[tuple[int, list[str], Prediction]] = []
    others = []
    for done, (pk, words, found) in enumerate(_predictions(project, tagger, ids)):
        progress("Suggesting", done, len(ids))
        if words:
            ranked.append((pk, words, found))
        else:
            others.append(Scored(pk, found.spans, None))
    choices = rank(project.strategy, tagger, [words for _, words, _ in ranked], [found for _, _, found in ranked])
    return others + [Scored(pk, found.spans, choice) for (pk, _, found), choice in zip(ranked, choices, strict=True)]


def _predictions(project: Project, tagger: Tagger, ids: list[int]) -> Iterator[tuple[int, list[str], Prediction]]:
    """Each with its words, if it is to be ranked."""
    wanted, missing = set(ids), labels_missing(project)
    documents = sorted(set(Passage.objects.filter(pk__in=ids).values_list("document", flat=True)))
    for start in range(0, len(documents), 500):
        for page in pages(Document.objects.filter(pk__in=documents[start : start + 500]), PAGE_CHARACTERS):
            # People's pairs reach only these predictions. Training and held-out scores see the rules' alone.
            known = known_in(project, {stored.id: stored.text for stored in page})
            prepared = [
                prepare(
                    record_of(one, missing),
                    tagger.settings.wide,
                    known[one.id].definitions,
                    [part.range for part in one.parts],
                )
                for one in page
            ]
            places = [(at, n) for at, one in enumerate(page) for n, part in enumerate(one.parts) if part.id in wanted]
            for first in range(0, len(places), PLACES):
                chunk = places[first : first + PLACES]
                for (at, n), found in zip(chunk, predict_for(project.strategy, tagger, prepared, chunk), strict=True):
                    part, passage = page[at].parts[n], prepared[at].passages[n]
                    yield (
                        part.id,
                        [] if part.held_out or passage.gold is not None else prepared[at].words(passage),
                        found,
                    )
