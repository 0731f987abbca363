"""Learn relations, attributes and inner spans from public corpora, and score them as `byname evaluate` does.

Each line gives one figure's mean, standard deviation and value for each seed. It takes the options of `byname train`.
"""

import random
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.data import report, shared_folder
from models_ml.corpus import Document, prepare
from models_ml.formats.files import read_records
from models_ml.graphs.linking import Linker
from models_ml.graphs.spans import links_in
from models_ml.graphs.store import Graph
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train_on
from models_ml.records import Record
from models_ml.scheme import Scheme
from models_ml.settings import Settings
from webapp.commands.common import vector_cache
from webapp.commands.models import model_options, settings_and_graph


class Figure(NamedTuple):
    given_spans: bool
    keys: tuple[str, ...]  # that lead to it in the report of `evaluate`


FIGURES = {
    "conll04": [Figure(False, ("f1",)), Figure(False, ("relations", "f1")), Figure(True, ("relations", "f1"))],
    "bc5cdr": [Figure(False, ("document_relations", "f1")), Figure(True, ("document_relations", "f1"))],
    "genia-nested": [Figure(False, ("f1",)), Figure(False, ("inner", "recall")), Figure(False, ("inner", "precision"))],
    "negex": [
        Figure(True, ("attributes", "negation", "values", "negated", "f1")),
        Figure(True, ("attributes", "time", "f1")),
    ],
}


def splits_of(shared: Path, name: str, split: str) -> tuple[list[Record], list[Record]]:
    """To learn from and to score on. Where there is no dev split, a quarter of the training records stands in."""
    folder = shared / "data/corpora" / name
    training = list(read_records(folder / "train.jsonl.gz"))
    if (file := folder / f"{split}.jsonl.gz").exists():
        return training, list(read_records(file))
    return [record for number, record in enumerate(training) if number % 4], training[::4]


def figures_of(tagger: Tagger, records: Sequence[Record], figures: Sequence[Figure]) -> dict[str, float]:
    reports = {given: tagger.evaluate(records, given) for given in {figure.given_spans for figure in figures}}
    values = {}
    for given_spans, keys in figures:
        value: Any = reports[given_spans]
        for key in keys:
            value = value.get(key, {})
        values[".".join(keys) + ", given spans" * given_spans] = value or 0.0  # it may have had no example
    return values


def calibration_error(tagger: Tagger, records: Sequence[Record]) -> float:
    """Of the relations and attributes that it predicts on given spans, or else of its inner spans, over ten bins."""
    guesses: list[tuple[float | None, bool]] = []
    for gold, tagged in zip(records, tagger.tag(records, given_spans=bool(tagger.scheme)), strict=True):
        guesses += [(one.confidence, one in (gold.relations or ())) for one in tagged.relations or ()]
        right = {(span.range, span.label): dict(span.attributes) for span in gold.spans or ()}
        end = 0
        for span in tagged.spans or ():
            for name, confidence in span.attribute_confidences:
                guesses.append((confidence, dict(span.attributes).get(name) == right[span.range, span.label].get(name)))
            if not tagger.scheme and span.end <= end:
                guesses.append((span.confidence, (span.range, span.label) in right))
            end = max(end, span.end)
    gaps = [0.0] * 10
    for chance, is_right in guesses:
        gaps[min(9, int(10 * (chance or 0)))] += (chance or 0) - is_right
    return sum(map(abs, gaps)) / max(1, len(guesses))


def time_ratios(
    documents: Sequence[Document], settings: Settings, graph: Graph | None, model: Tagger
) -> dict[str, float]:
    """Processor time with the heads over that without, on cached vectors: afresh, and going on from the `model`."""

    def seconds(previous: Tagger | None, with_heads: bool) -> float:
        started, scheme = time.process_time(), None if with_heads else Scheme()
        train_on(
            documents, settings, graph=graph, cache=vector_cache(), previous=previous, scheme=scheme, nested=with_heads
        )
        return time.process_time() - started

    starts = {"time ratio, afresh": None, "time ratio, going on": model}
    return {name: seconds(previous, True) / seconds(previous, False) for name, previous in starts.items()}


@click.command(help=__doc__)
@shared_folder
@click.option("--corpus", "names", multiple=True, type=click.Choice(FIGURES), default=list(FIGURES))
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="Tune on dev only.")
@click.option("--records", "count", type=click.IntRange(1), help="Train on this many, at random.")
@click.option("--seeds", default=3)
@click.option("--time", "is_timed", is_flag=True, help="Also compare the time to train with and without the heads.")
@model_options
def main(
    shared: Path, names: list[str], split: str, count: int | None, seeds: int, is_timed: bool, **options: Any
) -> None:
    first, graph = settings_and_graph(**options)
    for name in names:
        training, test = splits_of(shared, name, split)
        runs = defaultdict(list)
        for settings in (replace(first, seed=seed) for seed in range(first.seed, first.seed + seeds)):
            records = random.Random(settings.seed).sample(training, min(count, len(training))) if count else training
            documents = [prepare(record, settings.wide) for record in records]
            tagger = train_on(documents, settings, graph=graph, cache=vector_cache(), scheme=None)
            if links := links_in(records):
                tagger.linker = Linker(graph, links)
            figures = figures_of(tagger, test, FIGURES[name]) | {"calibration error": calibration_error(tagger, test)}
            for figure, value in (
                figures | (time_ratios(documents, settings, graph, tagger) if is_timed else {})
            ).items():
                runs[figure].append(round(value, 3))
        for figure, values in runs.items():
            mean, deviation = statistics.fmean(values), statistics.stdev(values) if seeds > 1 else None
            report(
                corpus=name,
                split=split,
                records=len(records),
                figure=figure,
                mean=mean,
                deviation=deviation,
                each=values,
            )


if __name__ == "__main__":
    main()
