"""A round of scoring: a model suggests for a sample of the pool, and a strategy ranks it."""

from collections.abc import Sequence

from annotator.models import ModelVersion, Passage, Project
from annotator.queries.sample import documents_to_relate, sample_of
from annotator.queries.suggesters import offers_for, trust_of
from annotator.services.jobs import Attempt
from annotator.services.versions import Round, publish
from annotator.shapes.reports import ScoringReport
from annotator.store.roster import roster_now
from annotator.store.vocabulary import vocabulary_now
from models_ml.active.rounds import sample_size
from models_ml.active.strategies import Dispute, with_structure
from models_ml.content import Content
from models_ml.neural.learning import rank
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress
from models_ml.suggesters.combining import dispute_of
from models_ml.suggesters.trust import MODEL
from models_ml.wording import gettext_noop
from worker.predicting import Predicted, Predictor
from worker.progress import progress_of
from worker.versions import tagger_of


def run_scoring(attempt: Attempt) -> None:
    project = attempt.job.project
    if (version := project.active_model) is None:
        attempt.finish(ScoringReport(predicted=0))
        return
    scored = score(project, version, tagger_of(version), sample_size(project.trained_on), progress_of(attempt))
    publish(attempt, version, scored)


def score(project: Project, version: ModelVersion, tagger: Tagger, size: int, progress: Progress) -> Round:
    ids, predictor = sample_of(project, size), Predictor(project, version, tagger, project.strategy)
    ranked, others = [], []
    for done, predicted in enumerate(predictor.passages(ids)):
        progress(gettext_noop("Suggesting"), done, len(ids))
        if predicted.part.held_out or all(stretch.gold for stretch in predicted.part.standing.stretches):
            others.append(predicted.scored())
        else:
            ranked.append(predicted)
    for _ in predictor.documents(documents_to_relate(project, predictor.document_types)):
        progress(gettext_noop("Suggesting"), len(ids), len(ids))
    words, guesses = [one.words for one in ranked], [one.found for one in ranked]
    choices = rank(project.strategy, tagger, words, guesses, _disputes(project, version, ranked))
    if not project.goes_by_chance:
        choices = list(map(with_structure, choices, words, guesses))
    chosen = [predicted.scored(choice) for predicted, choice in zip(ranked, choices, strict=True)]
    return Round(others + chosen, predictor.take_links())


def _disputes(project: Project, version: ModelVersion, ranked: Sequence[Predicted]) -> list[Dispute]:
    """Between the model and the added suggesters, for each passage. With none of those, there are none."""
    if not roster_now(project).enabled:
        return []
    vocabulary, ids = vocabulary_now(project.pk), [predicted.part.id for predicted in ranked]
    keys = {name: vocabulary.keys[now] for name, now in vocabulary.present_names(version.label_ids).items()}
    offers, trust = offers_for(project, ids), trust_of(project)
    texts = dict(Passage.objects.filter(pk__in=ids).values_list("pk", "text"))
    disputes = []
    for part, _, found, _ in ranked:
        own = offers[part.id] | {MODEL: Content(tuple(found.spans)).named_spans(keys)}
        disputes.append(dispute_of(texts.get(part.id, ""), part.range[0], own, trust))
    return disputes
