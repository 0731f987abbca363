"""The job that learns a new model version from the gold labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, cast

from annotator.models import ModelVersion
from annotator.queries.graphs import linker_of, local_graph
from annotator.queries.model_names import choice_codes, names_in
from annotator.queries.suggesters import matchers_of
from annotator.services.jobs import Attempt
from annotator.services.versions import add_version, prune_automatic
from annotator.shapes.jobs import TrainingJob
from annotator.shapes.reports import ModelComparison, Scores, TrainingReport
from annotator.store.roster import roster_now
from models_ml.active.intervals import clearly_worse
from models_ml.active.rounds import LARGEST_SAMPLE, sample_size
from models_ml.corpus import Document, Place, places_to_learn
from models_ml.errors import BynameError
from models_ml.neural.devices import spare_a_core
from models_ml.neural.folders import to_files
from models_ml.neural.learning import held_out_scores, structure_scores
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train_on
from models_ml.records import Span
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop
from worker.choosing import better_model, trained
from worker.examples import answers_of
from worker.graphs import graph_from
from worker.labelled import Labelled
from worker.progress import progress_of, progress_of_turn
from worker.scoring import score
from worker.versions import tagger_of, vector_cache


def run_training(attempt: Attempt) -> None:
    spare_a_core()
    project, job, progress = attempt.job.project, attempt.options(TrainingJob), progress_of(attempt)
    snapshot = None if job.snapshot is None else project.snapshots.filter(pk=job.snapshot).first()
    if job.snapshot is not None and snapshot is None:
        raise BynameError(_("The snapshot has been deleted."))
    data = Labelled.frozen(snapshot, job.settings.wide) if snapshot else Labelled.of(project, job.settings.wide)
    # An automatic training goes on from the active model, if the labels still mean what they meant to that.
    active = project.active_model
    active = active if job.automatic and active and active.label_ids.items() <= data.label_ids.items() else None
    roster_now(project)
    matchers = matchers_of(project)
    if active and _has_learned(active, data) and active.report.get("matchers", []) == list(matchers):
        attempt.finish(TrainingReport(skipped=gettext_noop("Nothing has changed since the active model was trained.")))
        return
    previous = None
    with suppress(BynameError):  # a damaged model is the best reason for a new one
        previous = tagger_of(active) if active else None
    graph = project.graph or (graph_from(attempt) if job.settings.model == "kawr" else None)

    learned = data.to_learn()

    def train(model: str, turn: int = 0, turns: int = 1) -> Tagger:
        return train_on(
            learned,
            replace(job.settings, model=model),
            graph=local_graph(graph) if graph and model == "kawr" else None,
            cache=vector_cache(),
            progress=progress_of_turn(attempt, turn, turns),
            previous=previous,
            matchers=matchers,
            scheme=data.scheme,
        )

    held_out = data.to_score()
    if job.chooses and graph:
        result = better_model(train, len(places_to_learn(learned)), held_out, graph, active)
    else:
        result = trained(train(job.settings.model), held_out)
    tagger, found = result.tagger, result.found
    tagger.linker = linker_of(project)
    if tagger.linker and tagger.linker.links:
        tagger.report["links"] = True
    progress(gettext_noop("Scoring"), 0, 1)
    scores = _compare(tagger, previous, held_out, found, data.to_score_whole()) if found else None
    version = ModelVersion(
        project=project,
        scores=scores,
        settings=asdict(tagger.settings),
        encoder_revision=tagger.reader.encoder.revision if tagger.reader.encoder else "",
        report=tagger.report | _for_the_project(data, result.comparison),
        label_ids=data.label_ids,
        relation_ids=data.relation_ids or None,
        attribute_ids=data.attribute_ids or None,
        revision_ids=data.revision_ids,
        document_revision_ids=data.document_revision_ids or None,
        verdict_ids=data.verdict_ids or None,
        snapshot=snapshot,
        graph=graph if tagger.reader.graph else None,
        pinned=not job.automatic,
    )
    version.example_answers = answers_of(project, version, tagger, progress) or None
    size = sample_size(tagger.report["passages"]) if job.automatic else LARGEST_SAMPLE
    scored = None if "rejected" in tagger.report else score(project, version, tagger, size, progress)
    forecasts = {data.revisions[place]: spans for place, spans in found.items() if place in data.revisions}
    add_version(attempt, version, to_files(tagger), scored, forecasts)
    prune_automatic(project)


def _has_learned(version: ModelVersion, data: Labelled) -> bool:
    return (
        version.revision_ids == data.revision_ids
        and (version.verdict_ids or []) == data.verdict_ids
        and (version.document_revision_ids or []) == data.document_revision_ids
        and version.label_ids == data.label_ids
        and (version.relation_ids or {}) == data.relation_ids
        and (version.attribute_ids or {}) == data.attribute_ids
    )


def _for_the_project(data: Labelled, comparison: ModelComparison | None) -> dict[str, Any]:
    """What the project needs to know of a version, and a model that leaves does not."""
    known = {
        "reviewed_for": dict(data.reviewed_for),
        "choice_codes": choice_codes(data.renaming),
        "comparison": comparison,
    }
    return {key: value for key, value in known.items() if value}


def _compare(
    tagger: Tagger,
    previous: Tagger | None,
    documents: Sequence[Document],
    found: Mapping[Place, Sequence[Span]],
    whole: Sequence[Document],
) -> Scores:
    """The held-out scores. The report is marked if the model before does clearly better on the same passages.

    The relations of whole documents are scored on those that are held out `whole`.
    """
    scores, counts = held_out_scores(tagger, documents, found)
    if "document_relations" in scores and whole:
        scores["document_relations"] = structure_scores(tagger, whole)["document_relations"]
    if previous is None or _taught(previous) != _taught(tagger):
        return cast(Scores, scores)
    if clearly_worse(counts, held_out_scores(previous, documents)[1]):
        tagger.report["rejected"] = gettext_noop("It scored clearly worse than the active model, which stays.")
    return cast(Scores, scores)


def _taught(tagger: Tagger) -> list[str]:
    """The names of its labels, relation types and attributes."""
    return [*tagger.labels, *names_in(tagger.scheme)]
