"""Learning curves from the loop's own code, the advice to stop checked against them, and planted mistakes."""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import pycrfsuite
from seqeval.metrics import f1_score
from seqeval.metrics.sequence_labeling import get_entities

from benchmarks.accuracy import random_share
from benchmarks.advice import HOUR, SHAPES, Counts, HeldOut, cases_of, invented_run, summary
from benchmarks.data import CORPORA, records_of, report, shared_folder
from models_ml.active.rounds import next_training
from models_ml.active.strategies import DEFAULT_STRATEGY, STRATEGIES
from models_ml.corpus import Passage, places_in, prepare
from models_ml.formats.tagged.conll import tagged_passages
from models_ml.neural.learning import find_mistakes
from models_ml.neural.simulation import Simulation
from models_ml.neural.training import train_on
from models_ml.records import Range, Record, Span, overlaps
from models_ml.scores import Scorer, measures
from models_ml.settings import Settings
from models_ml.tags import to_iob2, token_range
from webapp.commands.common import vector_cache

Featured = tuple[Any, list[str]]  # a sentence's features for CRFsuite, and its tags
_QUICK_SAMPLE = 1500  # sentences that are ranked in a round


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@shared_folder
@click.option("--corpus", "names", multiple=True, type=click.Choice(CORPORA), default=["conll2003-en"])
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--strategy", type=click.Choice(STRATEGIES), default=DEFAULT_STRATEGY)
@click.option("--budget", "budgets", multiple=True, default=[10_000], help="Several go on from one to the next.")
@click.option("--seed", "seeds", multiple=True, default=[0, 1, 2])
@click.option("--encoder")
def curves(
    shared: Path, names: list[str], split: str, strategy: str, budgets: list[int], seeds: list[int], encoder: str | None
) -> None:
    """A line for each corpus and seed, with its rounds."""
    for name in names:
        pool, test = records_of(shared, name, "train"), records_of(shared, name, split)
        spans = sum(len(record.spans or []) for record in test)
        for seed in seeds:
            rounds = list(_rounds(Simulation(pool, test, Settings(seed=seed, encoder=encoder), strategy), budgets))
            report(corpus=name, split=split, strategy=strategy, seed=seed, spans=spans, rounds=rounds)


def _rounds(simulation: Simulation, budgets: list[int]) -> Iterator[dict[str, Any]]:
    test, places = simulation.test, places_in(simulation.test, reviewed_only=True)
    passages = [test[at].passages[index] for at, index in places]
    held_out = HeldOut([len(passage.tokens) for passage in passages], simulation.settings.seed)

    def count(indices: list[int]) -> Iterator[Counts]:
        tagger, chosen = simulation.tagger, [places[index] for index in indices]
        found = [one.spans for one in tagger.predict(test, chosen, blind=True)] if tagger else [[]] * len(chosen)
        for index, spans in zip(indices, found, strict=True):
            yield Scorer().compare("", passages[index].gold or [], spans)

    for budget in budgets:
        for one in simulation.run(budget, vector_cache()):
            yield one | {"held_out": held_out.scores(one["tokens"], count)}


@main.command()
@shared_folder
@click.option("--corpus", "names", multiple=True, type=click.Choice(CORPORA), default=["conll2003-en"])
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--budget", default=20_000)
@click.option("--seed", "seeds", multiple=True, default=[0, 1, 2])
def quick_curves(shared: Path, names: list[str], split: str, budget: int, seeds: list[int]) -> None:
    """As `curves`, in seconds: CRFsuite and MNLP on the loop's schedule, to check the advice on many corpora."""
    for name in names:
        pool, test = (_featured(records_of(shared, name, part)) for part in ("train", split))
        spans = sum(len(get_entities(tags)) for _, tags in test)
        for seed in seeds:
            rounds = list(_crfsuite_rounds(pool, test, budget, seed))
            report(corpus=name, split=split, peer="crfsuite", seed=seed, spans=spans, rounds=rounds)


def _crfsuite_rounds(pool: list[Featured], test: list[Featured], budget: int, seed: int) -> Iterator[dict[str, Any]]:
    chance, trainer, tagger = random.Random(seed), _trainer(), pycrfsuite.Tagger()
    waiting, tokens = chance.sample(pool, len(pool)), 0
    held_out, gold = HeldOut([len(tags) for _, tags in test], seed), [set(get_entities(tags)) for _, tags in test]
    with tempfile.NamedTemporaryFile() as file:
        while waiting and tokens < budget:
            for _ in range(min(len(waiting), next_training(len(pool) - len(waiting)))):
                tokens += len(waiting[-1][1])
                trainer.append(*waiting.pop())
            trainer.train(file.name)
            tagger.open(file.name)
            found = (set(get_entities(tagger.tag(features))) for features, _ in test)
            counts = [(len(own & right), len(own), len(right)) for own, right in zip(found, gold, strict=True)]
            f1 = measures(*map(sum, zip(*counts, strict=True)))["f1"]
            yield {"tokens": tokens, "f1": f1, "held_out": held_out.scores(tokens, partial(map, counts.__getitem__))}
            chance.shuffle(waiting)
            waiting[-_QUICK_SAMPLE:] = sorted(waiting[-_QUICK_SAMPLE:], key=partial(_mnlp, tagger))


def _trainer() -> Any:
    return pycrfsuite.Trainer("lbfgs", {"c1": 0.1, "c2": 0.1, "max_iterations": 60}, verbose=False)


def _mnlp(tagger: Any, sentence: Featured) -> float:
    return -float(tagger.probability(tagger.tag(sentence[0])) ** (1 / len(sentence[1])))


@main.command()
@shared_folder
@click.option("--seed", "seeds", multiple=True, default=[0, 1, 2])
def crfsuite(shared: Path, seeds: list[int]) -> None:
    """A peer: CRFsuite with the usual features and MNLP, in ten rounds to 10,000 tokens of CoNLL-2003."""
    pool, test = (_featured(records_of(shared, "conll2003-en", split)) for split in ("train", "test"))
    for seed in seeds:
        waiting, tokens = random.Random(seed).sample(pool, len(pool)), 0
        trainer = _trainer()
        with tempfile.NamedTemporaryFile() as file:
            for budget in range(1000, 10_001, 1000):
                while tokens + len(waiting[-1][1]) <= budget:
                    tokens += len(waiting[-1][1])
                    trainer.append(*waiting.pop())
                trainer.train(file.name)
                (tagger := pycrfsuite.Tagger()).open(file.name)
                waiting.sort(key=partial(_mnlp, tagger))
        f1 = f1_score([tags for _, tags in test], [tagger.tag(features) for features, _ in test])
        report(peer="crfsuite", seed=seed, tokens=tokens, passages=len(pool) - len(waiting), f1=100 * float(f1))


def _featured(records: list[Record]) -> list[Featured]:
    sentences = []
    for record in records:
        for tokens, tags in tagged_passages(record, record.spans or [], Counter()):
            words = [record.text[start:end] for start, end in tokens]
            own = [[w.lower(), f"^{w[:3]}", f"{w[-3:]}$", f"{w.istitle()}{w.isupper()}{w.isdigit()}"] for w in words]
            near = [[], *own, []]
            features = [[f"{side} {name}" for side in range(3) for name in near[at + side]] for at in range(len(words))]
            sentences.append((pycrfsuite.ItemSequence(features), [str(to_iob2(tag)) for tag in tags]))
    return sentences


@main.command()
@click.option("--seeds", default=20, help="Of each shape.")
@click.option("--first-seed", default=100, help="The advice was tuned on the first ten.")
def invented_curves(seeds: int, first_seed: int) -> None:
    """As `curves`, but made up: shaped like the default encoder's, with as much noise."""
    for name, shape in SHAPES.items():
        for seed in range(first_seed, first_seed + seeds):
            report(corpus=name, **invented_run(shape, seed))


@main.command()
@click.argument("files", type=click.File(), nargs=-1, required=True)
@click.option("--hour", default=HOUR, help="In tokens.")
def advice(files: list[Any], hour: int) -> None:
    """How often the advice was right and its range held the gain, on the output of any of the curves' commands."""
    runs = [json.loads(line) for file in files for line in file]
    for scores in ("whole split", "held out"):
        if cases := [case for run in runs for case in cases_of(run, scores == "held out", hour)]:
            report(scores=scores, curves=len(runs), **summary(cases))


@main.command()
@shared_folder
@click.option("--seed", "seeds", multiple=True, default=[0, 1, 2])
def mistakes(shared: Path, seeds: list[int]) -> None:
    """Corrupt 5% of the spans in 20,000 tokens of CoNLL-2003, and count those among the first hundred doubts."""
    records = records_of(shared, "conll2003-en", "train")
    labels = sorted({span.label or "" for record in records for span in record.spans or []})
    for seed in seeds:
        documents, chance = random_share([prepare(record) for record in records], 20_000, seed), random.Random(seed)
        planted = {
            (at, n): list(_corrupt(documents[at].passages[n], labels, chance)) for at, n in places_in(documents, True)
        }
        found = find_mistakes(documents, lambda own, _: train_on(own, Settings(), cache=vector_cache()))[:100]
        real = {(one.place, part) for one in found for part in planted[one.place] if overlaps(one.range, part)}
        report(seed=seed, planted=sum(map(len, planted.values())), listed=len(found), real=len(real))


def _corrupt(passage: Passage, labels: list[str], chance: random.Random) -> Iterator[Range]:
    """Move a border, change a label or drop a span, and give where."""
    kept: list[Span] = []
    for span in passage.gold or []:
        if chance.random() >= 0.05:
            kept.append(span)
            continue
        first, last = token_range(passage.tokens, span.range)
        moves = [(first + a, last + b) for a, b in ((-1, 0), (1, 0), (0, -1), (0, 1))]
        parts = [
            (passage.tokens[a][0], passage.tokens[b - 1][1]) for a, b in moves if 0 <= a < b <= len(passage.tokens)
        ]
        parts = [
            one for one in parts if not any(overlaps(one, other.range) for other in passage.gold or [] if other != span)
        ]
        kind = chance.choice(["border", "label", "dropped"][not parts :])
        if kind == "border":
            kept.append(Span(*chance.choice(parts), span.label, span.role))
        elif kind == "label":
            kept.append(replace(span, label=chance.choice([label for label in labels if label != span.label])))
        yield span.range
    passage.gold = kept


if __name__ == "__main__":
    main()
