"""The public data that benchmarks read, and how they print."""

import json
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import click

from models_ml.formats.fields import to_json
from models_ml.formats.files import read_records
from models_ml.passages import by_passage
from models_ml.records import Record, Span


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
    "bc5cdr": Corpus("train.jsonl.gz", "dev.jsonl.gz", "test.jsonl.gz", "biomedical"),
    "sec-fin": Corpus("FIN5.txt.gz", "", "FIN3.txt"),
    "wnut16": Corpus("train.gz", "dev", "test.gz"),
    "conll2002-es": Corpus("train.conll.gz", "dev.conll.gz", "test.conll.gz"),
    "resume-zh": Corpus("train.char.bmes.gz", "dev.char.bmes", "test.char.bmes"),
}
shared_folder = click.argument("shared", type=click.Path(exists=True, path_type=Path))


def records_of(shared: Path, name: str, split: str) -> list[Record]:
    if not (file := getattr(CORPORA[name], split)):
        raise click.UsageError(f"{name} has no {split} split")
    return list(read_records(shared / "data/corpora" / name / file))


def sentences(shared: Path) -> list[Record]:
    """CoNLL-2003's training sentences, each a document with its spans."""
    found = []
    for record in records_of(shared, "conll2003-en", "train"):
        groups = by_passage(record.sentences or [], record.spans or [], attrgetter("start"))
        for (start, end), spans in zip(record.sentences or [], groups, strict=True):
            found.append(Record(record.text[start:end], spans=[_moved(span, -start) for span in spans]))
    return found


def _moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by, span.label)


def as_jsonl(records: Iterable[Record]) -> bytes:
    return "".join(json.dumps(to_json(record)) + "\n" for record in records).encode()


def timed(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def milliseconds(seconds: Sequence[float], share: float = 0.5) -> float:
    """The median, or another quantile."""
    return round(1000 * sorted(seconds)[int(share * (len(seconds) - 1))], 1)


def mean(values: Sequence[float], digits: int = 1) -> float:
    return round(statistics.fmean(values), digits)


def report(**figures: Any) -> None:
    click.echo(json.dumps({key: round(one, 3) if isinstance(one, float) else one for key, one in figures.items()}))
