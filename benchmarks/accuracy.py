"""Train on a public corpus and score on its test split.

python -m benchmarks.accuracy ../shared [--corpus conll2003-en] [--encoder none] [--split dev]
"""

import json
import statistics
from pathlib import Path

import click

from models_ml.formats.files import read_records
from models_ml.neural.training import train
from models_ml.settings import Settings
from webapp.commands.common import progress_bars, vector_cache

# Train, dev and test.
CORPORA = {
    "conll2003-en": ("eng.train.gz", "eng.testa.gz", "eng.testb.gz"),
    "ncbi-disease": ("NCBItrainset_corpus.txt.gz", "NCBIdevelopset_corpus.txt", "NCBItestset_corpus.txt"),
    "wnut16": ("train.gz", "dev", "test.gz"),
    "resume-zh": ("train.char.bmes.gz", "dev.char.bmes", "test.char.bmes"),
}


@click.command(help=__doc__)
@click.argument("shared", type=click.Path(exists=True, path_type=Path))
@click.option("--corpus", "names", multiple=True, type=click.Choice(CORPORA), default=list(CORPORA)[:2])
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="Tune on dev only.")
@click.option("--encoder")
@click.option("--wide/--no-wide", default=True)
@click.option("--seeds", default=1)
def main(shared: Path, names: list[str], split: str, encoder: str | None, wide: bool, seeds: int) -> None:
    for name in names:
        training, dev, test = (list(read_records(shared / "data/corpora" / name / file)) for file in CORPORA[name])
        runs = []
        for seed in range(seeds):
            with progress_bars() as progress:
                settings = Settings(encoder=encoder, wide=wide, seed=seed)
                tagger = train(training, settings, cache=vector_cache(), progress=progress)
            runs.append(tagger.evaluate(dev if split == "dev" else test) | {"seconds": tagger.report["seconds"]})
        means = {key: round(statistics.mean(run[key] for run in runs), 1) for key in ("precision", "recall", "f1")}
        each = {f"each_{key}": [run[key] for run in runs] for key in ("f1", "seconds")}
        used = {"corpus": name, "split": split, "encoder": tagger.settings.encoder, "wide": wide}
        click.echo(json.dumps(used | means | each))


if __name__ == "__main__":
    main()
