"""Jobs that learn from the gold labels: a new model version, or a search for mistakes in those labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from annotator.models import Mistake, ModelVersion, Project, Snapshot
from annotator.queries.corpus import labels_missing, pages, record_of, with_passages
from annotator.queries.graphs import local_graph
from annotator.queries.snapshots import snapshot_records
from annotator.services.activity import log
from annotator.services.jobs import Attempt
from annotator.services.versions import prune_automatic, publish, replace_mistakes, store_version
from models_ml.active.intervals import clearly_worse
from models_ml.active.rounds import LARGEST_SAMPLE, sample_size
from models_ml.corpus import Document, Place, prepare
from models_ml.errors import BynameError
from models_ml.neural.devices import spare_a_core
from models_ml.neural.folders import to_files
from models_ml.neural.learning import FOLDS, find_mistakes, held_out_scores, keeping_gold
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train_on
from models_ml.settings import Settings
from worker.graphs import graph_from
from worker.progress import progress_of
from worker.scoring import score
from worker.versions import tagger_of, vector_cache

MOST_MISTAKES = 500


@dataclass
class Labelled:
    documents: list[Document] = field(default_factory=list)
    held_out: set[Place] = field(default_factory=set)
    revisions: dict[Place, int] = field(default_factory=dict)  # the gold ones; not known of a snapshot

    @classmethod
    def of(cls, project: Project, wide: bool) -> "Labelled":
        self, missing = cls(), labels_missing(project)
        for stored in (stored for page in pages(with_passages(project, accepted=True)) for stored in page):
            for index, part in enumerate(stored.parts):
                if part.gold:
                    self.revisions[len(self.documents), index] = part.gold.id
                    self.held_out.update([(len(self.documents), index)] * part.held_out)
            self.documents.append(
                prepare(record_of(stored, missing), wide, ranges=[part.range for part in stored.parts])
            )
        return self

    @classmethod
    def frozen(cls, snapshot: Snapshot, wide: bool) -> "Labelled":
        self = cls()
        for at, record in enumerate(snapshot_records(snapshot)):
            apart = snapshot.held_out.get(str(record.id), [])
            self.held_out.update(
                (at, index) for index, part in enumerate(record.sentences or []) if list(part) in apart
            )
            self.documents.append(prepare(record, wide, ranges=record.sentences))
        return self


def run_training(attempt: Attempt) -> None:
    spare_a_core()
    project, options, progress = attempt.job.project, dict(attempt.job.options), progress_of(attempt)
    automatic, snapshot = (
        options.pop("automatic", False),
        project.snapshots.filter(pk=options.pop("snapshot", None)).first(),
    )
    settings, active = Settings(**options), project.active_model
    data = Labelled.frozen(snapshot, settings.wide) if snapshot else Labelled.of(project, settings.wide)
    ids = (
        snapshot.revision_ids
        if snapshot
        else [pk for place, pk in data.revisions.items() if place not in data.held_out]
    )
    if automatic and active and active.revision_ids == ids:
        attempt.finish({"skipped": "Nothing has changed since the active model was trained."})
        return
    graph = (project.graph or graph_from(attempt)) if settings.model == "kawr" else None
    previous = None
    with suppress(BynameError):  # a damaged model is the best reason for a new one
        previous = tagger_of(active) if automatic and active else None
    tagger = train_on(
        keeping_gold(data.documents, lambda place: place not in data.held_out),
        settings,
        graph=local_graph(graph) if graph else None,
        cache=vector_cache(),
        progress=progress,
        previous=previous,
    )
    progress("Scoring", 0, 1)
    scores = _compare(tagger, previous, data)
    version = store_version(
        attempt=attempt,
        files=to_files(tagger),
        settings=asdict(tagger.settings),
        encoder_revision=tagger.reader.encoder.revision if tagger.reader.encoder else "",
        report=tagger.report,
        scores=scores,
        revision_ids=ids,
        snapshot=snapshot,
        graph=graph,
        pinned=not automatic,
    )
    _conclude(attempt, tagger, version, sample_size(tagger.report["passages"]) if automatic else LARGEST_SAMPLE)


def _compare(tagger: Tagger, previous: Tagger | None, data: Labelled) -> dict[str, Any] | None:
    """The held-out scores. The report is marked if the model before does clearly better on the same passages."""
    if not data.held_out:
        return None
    documents = keeping_gold(data.documents, data.held_out.__contains__)
    scores, counts = held_out_scores(tagger, documents)
    if previous and previous.labels == tagger.labels and clearly_worse(counts, held_out_scores(previous, documents)[1]):
        tagger.report["rejected"] = "It scored clearly worse than the active model, which stays."
    return scores


def _conclude(attempt: Attempt, tagger: Tagger, version: ModelVersion, size: int) -> None:
    project, report = attempt.job.project, {"model_version": version.number, **tagger.report, "scores": version.scores}
    if "rejected" in report:
        attempt.finish(report)
    else:
        publish(
            attempt=attempt, version=version, scored=score(project, tagger, size, progress_of(attempt)), report=report
        )
    log(project, attempt.job.author, "training", f"Trained {version} on {tagger.report['passages']:,} passages")
    prune_automatic(project)


def run_mistake_search(attempt: Attempt) -> None:
    spare_a_core()
    settings = replace(Settings(**attempt.job.options), model="taner")
    data = Labelled.of(attempt.job.project, settings.wide)

    def train(documents: Sequence[Document], fold: int) -> Tagger:
        progress = progress_of(attempt, 100 * fold / FOLDS, 100 * (fold + 1) / FOLDS)
        return train_on(documents, settings, cache=vector_cache(), progress=progress)

    found: dict[Place, Mistake] = {}
    for one in find_mistakes(data.documents, train)[:MOST_MISTAKES]:
        fields = {"start": one.range[0], "end": one.range[1], "score": one.score, "reason": one.reason}
        found.setdefault(one.place, Mistake(revision_id=data.revisions[one.place], **fields))
    replace_mistakes(attempt=attempt, found=list(found.values()))
