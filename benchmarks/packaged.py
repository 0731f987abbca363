"""A packaged model in an environment of its own, beside `byname tag` today and at an earlier commit, and spaCy."""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.data import CORPORA, records_of, report, shared_folder
from models_ml.corpus import Document, Passage, prepare
from models_ml.formats.files import read_records
from models_ml.records import Record, Span
from models_ml.scores import Scorer
from models_ml.tags import Tag, to_nern

CHECKOUT = Path(__file__).parents[1]
FOLDER = click.Path(exists=True, path_type=Path, resolve_path=True)
corpus_option = click.option("--corpus", type=click.Choice(CORPORA), default="conll2003-en")


@click.group(help=__doc__)
def main() -> None:
    pass


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    records: list[Record]


def run(command: Sequence[Any], scratch: Path, source: Path | None = None) -> Run:
    """A whole command, with an empty cache of vectors, outside any checkout. `source` holds the Byname to run."""
    with tempfile.TemporaryDirectory() as data, (scratch / "tagged.jsonl").open("wb") as output:
        environment = os.environ | {"BYNAME_DATA_DIR": data, "PYTHONPATH": str(source or "")}
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run(command, cwd=scratch, env=environment, stdout=output, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise click.ClickException(done.stderr)
        seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(seconds, cpu_seconds, list(read_records(scratch / "tagged.jsonl")))


def f1_of(tagged: Sequence[Record], right: Sequence[Record]) -> float:
    scorer = Scorer(frozenset())
    for record, gold in zip(tagged, right, strict=True):
        scorer.add(gold, record.spans or [])
    return float(scorer.report()["f1"])


def installed(wheel: Path, folder: Path) -> float:
    """In a new environment. Gives its megabytes on disk, with pip's own."""
    venv.create(folder, with_pip=True, symlinks=True)
    environment = os.environ | {"PYTHONPATH": ""}
    subprocess.run([folder / "bin/pip", "install", "--quiet", wheel], env=environment, check=True)
    return sum(file.lstat().st_blocks for file in folder.rglob("*")) * 512 / 1e6


@main.command()
@shared_folder
@corpus_option
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--model", required=True, type=FOLDER, help="What `byname train` made of the corpus's training split.")
@click.option("--wheel", required=True, type=FOLDER, help="What `byname package` made of that.")
@click.option("--earlier", type=FOLDER, help="The source of an earlier Byname, as from `git archive`.")
@click.option("--spacy", "peer", type=FOLDER, help="What the command `spacy` made.")
def compare(
    shared: Path, corpus: str, split: str, model: Path, wheel: Path, earlier: Path | None, peer: Path | None
) -> None:
    """A line for each. `start_s` is a whole run on one sentence; `words_s` includes it, and `warm_words_s` does not."""
    gold = records_of(shared, corpus, split)
    words = sum(len(passage.tokens) for record in gold for passage in prepare(record).passages)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        file, sentence = shared.resolve() / "data/corpora" / corpus / getattr(CORPORA[corpus], split), scratch / "1.txt"
        sentence.write_text("The Harbour Safety Office (HSO) opened in Lima.")
        report(corpus=corpus, words=words, installed_mb=round(installed(wheel, scratch / "env")))
        tag = [sys.executable, "-m", "webapp", "tag", model]
        tools: dict[str, tuple[list[Any], Path | None]] = {
            "package": ([scratch / "env/bin/byname-tag"], None),
            "byname tag": (tag, CHECKOUT),
            **({"earlier byname tag": (tag, earlier)} if earlier else {}),
        }
        outputs: dict[str, list[Record]] = {}
        for tool, (command, source) in tools.items():
            start, whole = (run([*command, given], scratch, source) for given in (sentence, file))
            outputs[tool] = whole.records
            report(
                tool=tool,
                f1=f1_of(whole.records, gold),
                agreement={other: f1_of(records, whole.records) for other, records in outputs.items() if other != tool},
                start_s=start.seconds,
                start_cpu_s=start.cpu_seconds,
                words_s=round(words / whole.seconds),
                warm_words_s=round(words / (whole.seconds - start.seconds)),
                words_cpu_s=round(words / whole.cpu_seconds),
                warm_words_cpu_s=round(words / (whole.cpu_seconds - start.cpu_seconds)),
            )
    if peer:
        _report_spacy(peer, gold, words)


def _docs(vocabulary: Any, document: Document) -> Iterator[tuple[Passage, Any]]:
    """spaCy is given Byname's sentences and tokens."""
    from spacy.tokens import Doc

    return ((passage, Doc(vocabulary, document.words(passage))) for passage in document.passages)


def _report_spacy(folder: Path, gold: Sequence[Record], words: int) -> None:
    import spacy

    nlp = spacy.load(folder)
    documents = [list(_docs(nlp.vocab, prepare(Record(r.text, tokens=r.tokens, sentences=r.sentences)))) for r in gold]
    started, cpu_started = time.perf_counter(), time.process_time()
    list(nlp.pipe(doc for document in documents for _, doc in document))
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    tagged = []
    for record, document in zip(gold, documents, strict=True):
        names = [(passage.tokens, name) for passage, doc in document for name in doc.ents]
        spans = [Span(tokens[name.start][0], tokens[name.end - 1][1], name.label_) for tokens, name in names]
        tagged.append(Record(record.text, spans=spans))
    speeds = {"warm_words_s": round(words / seconds), "warm_words_cpu_s": round(words / cpu_seconds)}
    report(tool="spacy", f1=f1_of(tagged, gold), **speeds)


@main.command("spacy")
@shared_folder
@corpus_option
@click.option("--out", required=True, type=click.Path(path_type=Path))
@click.option("--epochs", default=6)
def train_spacy(shared: Path, corpus: str, out: Path, epochs: int) -> None:
    """spaCy's blank recogniser on the whole training split, in batches of 32 sentences, with dropout 0.1."""
    import spacy
    from spacy.training import Example
    from thinc.api import fix_random_seed

    fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("ner")
    for record in records_of(shared, corpus, "train"):
        for passage, doc in _docs(nlp.vocab, prepare(record)):
            tags, _ = to_nern(passage.tokens, passage.gold or [])
            examples.append(Example.from_dict(doc, {"entities": [_biluo(tag) for tag in tags]}))
    optimizer: Any = nlp.initialize(lambda: examples)
    for _ in range(epochs):
        for batch in spacy.util.minibatch(random.sample(examples, len(examples)), 32):
            nlp.update(batch, sgd=optimizer, drop=0.1)
    nlp.to_disk(out)


def _biluo(tag: Tag) -> str:
    return f"{tag.position.translate(str.maketrans('ES', 'LU'))}-{tag.label}" if tag.label else "O"


if __name__ == "__main__":
    main()
