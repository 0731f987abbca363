"""Train on a public corpus and score on its test split. It takes the options of `byname train`."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from benchmarks.data import CORPORA, mean, records_of, report, shared_folder
from models_ml.commands.common import progress_bars
from models_ml.corpus import Document, Place, places_in, prepare
from models_ml.neural.learning import keeping_gold
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train_on
from models_ml.records import Record
from models_ml.scores import Scorer
from webapp.commands.common import vector_cache
from webapp.commands.models import model_options, settings_and_graph


def random_share(documents: list[Document], tokens: int, seed: int) -> list[Document]:
    """With gold on random passages alone, up to so many tokens."""
    places = places_in(documents, reviewed_only=True)
    kept: set[Place] = set()
    for at, index in random.Random(seed).sample(places, len(places)):
        if (size := len(documents[at].passages[index].tokens)) <= tokens:
            kept.add((at, index))
            tokens -= size
    return keeping_gold(documents, kept.__contains__)


def scores_of(tagger: Tagger, records: list[Record]) -> dict[str, float]:
    """With the expected calibration error of the predicted spans, over ten bins."""
    scorer, gaps, count = Scorer(tagger.known), [0.0] * 10, 0
    for record, tagged in zip(records, tagger.tag(records), strict=True):
        scorer.add(record, tagged.spans or [])
        right = {(span.range, span.label) for span in record.spans or []}
        for span in tagged.spans or []:
            confidence, count = span.confidence or 0, count + 1
            gaps[min(9, int(10 * confidence))] += confidence - ((span.range, span.label) in right)
    found = scorer.report()
    scores = {key: found[key] for key in ("precision", "recall", "f1")}
    return scores | {"unseen_f1": found["unseen"]["f1"], "ece": sum(map(abs, gaps)) / max(1, count)}


@click.command(help=__doc__)
@shared_folder
@click.option("--corpus", "names", multiple=True, type=click.Choice(CORPORA), default=list(CORPORA)[:2])
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="Tune on dev only.")
@click.option("--tokens", type=int, help="Train on this many, in random passages.")
@click.option("--seeds", default=1)
@model_options
def main(shared: Path, names: list[str], split: str, tokens: int | None, seeds: int, **options: Any) -> None:
    for name in names:
        given = options.copy()
        if options["model"] == "kawr" and not options["graph"]:
            given["graph"] = str(shared / "data/graphs" / CORPORA[name].graph)
        settings, graph = settings_and_graph(**given)
        documents = [prepare(record, settings.wide) for record in records_of(shared, name, "train")]
        test, runs = records_of(shared, name, split), []
        for seed in range(settings.seed, settings.seed + seeds):
            own = random_share(documents, tokens, seed) if tokens else documents
            with progress_bars() as progress:
                tagger = train_on(
                    own, replace(settings, seed=seed), graph=graph, cache=vector_cache(), progress=progress
                )
            runs.append(scores_of(tagger, test) | {key: tagger.report[key] for key in ("passages", "seconds")})
        means = {key: mean([run[key] for run in runs], 3 if key == "ece" else 1) for key in runs[0]}
        asked = {key: value for key, value in options.items() if value and value != "crf"}
        report(corpus=name, split=split, tokens=tokens, **asked, **means, each_f1=[run["f1"] for run in runs])


if __name__ == "__main__":
    main()
