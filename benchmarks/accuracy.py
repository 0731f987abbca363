"""Train on a public corpus and score on its test split. It takes the options of `byname train`."""

import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from benchmarks.data import CORPORA, records_of, report, shared_folder
from models_ml.commands.common import progress_bars
from models_ml.corpus import Document, Place, places_in, prepare
from models_ml.neural.learning import keeping_gold
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train_on
from models_ml.records import Record
from models_ml.scores import Scorer
from webapp.commands.common import vector_cache
from webapp.commands.models import model_options, settings_and_graph

BINS = 10  # of confidence, for the calibration error
MOST_FOLDS = 10


def random_share(documents: list[Document], tokens: int, seed: int) -> list[Document]:
    """With gold on random passages alone, up to so many tokens."""
    places = places_in(documents, reviewed_only=True)
    kept: set[Place] = set()
    for at, index in random.Random(seed).sample(places, len(places)):
        if (size := len(documents[at].passages[index].tokens)) <= tokens:
            kept.add((at, index))
            tokens -= size
    return keeping_gold(documents, kept.__contains__)


class Tally:
    """Scores over everything that is added, which may be by several models."""

    def __init__(self) -> None:
        self.scorer, self.gaps, self.spans = Scorer(), [0.0] * BINS, 0

    def add(self, tagger: Tagger, records: list[Record]) -> None:
        self.scorer.known = tagger.known
        for record, tagged in zip(records, tagger.tag(records), strict=True):
            self.scorer.add(record, tagged.spans or [])
            right = {(span.range, span.label) for span in record.spans or []}
            for span in tagged.spans or []:
                confidence = span.confidence or 0
                self.gaps[min(BINS - 1, int(BINS * confidence))] += confidence - ((span.range, span.label) in right)
                self.spans += 1

    def scores(self) -> dict[str, float]:
        """With the expected calibration error of the predicted spans."""
        found = self.scorer.report()
        scores = {key: found[key] for key in ("precision", "recall", "f1")}
        return scores | {"unseen_f1": found["unseen"]["f1"], "ece": sum(map(abs, self.gaps)) / max(1, self.spans)}


def scores_of(tagger: Tagger, records: list[Record]) -> dict[str, float]:
    tally = Tally()
    tally.add(tagger, records)
    return tally.scores()


def _trials(shared: Path, name: str, split: str, wide: bool) -> Iterator[tuple[list[Document], list[Record]]]:
    """What to train on, and what to score."""
    records = records_of(shared, name, "train")
    if split == "folds" and len(records) > MOST_FOLDS:
        raise click.UsageError(f"{name} has {len(records):,} training documents, too many to hold out each in turn")
    documents = [prepare(record, wide) for record in records]
    if split == "folds":
        yield from ((documents[:at] + documents[at + 1 :], [record]) for at, record in enumerate(records))
    else:
        yield documents, records_of(shared, name, split)


@click.command(help=__doc__)
@shared_folder
@click.option("--corpus", "names", multiple=True, type=click.Choice(CORPORA), default=list(CORPORA)[:2])
@click.option(
    "--split",
    type=click.Choice(["dev", "folds", "test"]),
    default="test",
    help="Tune on dev only, or where there is none on folds, which hold out each training document in turn.",
)
@click.option("--tokens", type=int, help="Train on this many, in random passages.")
@click.option("--seeds", default=1)
@model_options
def main(shared: Path, names: list[str], split: str, tokens: int | None, seeds: int, **options: Any) -> None:
    for name in names:
        given = options.copy()
        if options["model"] == "kawr" and not options["graph"]:
            given["graph"] = str(shared / "data/graphs" / CORPORA[name].graph)
        settings, graph = settings_and_graph(**given)
        trials, runs = list(_trials(shared, name, split, settings.wide)), []
        for seed in range(settings.seed, settings.seed + seeds):
            tally, seconds = Tally(), 0.0
            for documents, scored in trials:
                own, started = random_share(documents, tokens, seed) if tokens else documents, time.process_time()
                with progress_bars() as progress:
                    tagger = train_on(
                        own, replace(settings, seed=seed), graph=graph, cache=vector_cache(), progress=progress
                    )
                seconds += time.process_time() - started
                tally.add(tagger, scored)
            runs.append(tally.scores() | {"passages": tagger.report["passages"], "cpu_seconds": seconds})
        columns = {key: [run[key] for run in runs] for key in runs[0]}
        means = {key: statistics.fmean(values) for key, values in columns.items()}
        spreads = {f"{key}_sd": statistics.stdev(columns[key]) for key in ("recall", "f1") if seeds > 1}
        asked = {key: value for key, value in options.items() if value and value != "crf"}
        report(corpus=name, split=split, tokens=tokens, **asked, **means, **spreads, each_f1=columns["f1"])


if __name__ == "__main__":
    main()
