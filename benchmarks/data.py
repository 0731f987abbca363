"""The public data that benchmarks read, and how they print."""

import json
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from models_ml.formats.files import read_records
from models_ml.records import Record


class Corpus(NamedTuple):
    train: str
    dev: str
    test: str
    graph: str = "general"


CORPORA = {
    "conll2003-en": Corpus("eng.train.gz", "eng.testa.gz", "eng.testb.gz"),
    "ncbi-disease": Corpus(
        "NCBItrainset_corpus.txt.gz", "NCBIdevelopset_corpus.txt", "NCBItestset_corpus.txt", "biomedical"
    ),
    "sec-fin": Corpus("FIN5.txt.gz", "", "FIN3.txt"),
    "wnut16": Corpus("train.gz", "dev", "test.gz"),
    "resume-zh": Corpus("train.char.bmes.gz", "dev.char.bmes", "test.char.bmes"),
}
shared_folder = click.argument("shared", type=click.Path(exists=True, path_type=Path))


def records_of(shared: Path, name: str, split: str) -> list[Record]:
    if not (file := getattr(CORPORA[name], split)):
        raise click.UsageError(f"{name} has no {split} split")
    return list(read_records(shared / "data/corpora" / name / file))


def mean(values: Sequence[float], digits: int = 1) -> float:
    return round(statistics.fmean(values), digits)


def report(**figures: Any) -> None:
    click.echo(json.dumps(figures))
