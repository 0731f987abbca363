"""How the default strategy's time grows, on prose and on pools whose passages are alike. The doubts are invented."""

import math
import random
import time
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.data import report, sentences, shared_folder
from models_ml.active.strategies import DEFAULT_STRATEGY, STRATEGIES, Pool
from models_ml.predictions import Prediction

# Each makes a passage, in which the model doubts the words that have a capital.
ALIKE: dict[str, Callable[[random.Random], str]] = {
    "one shape": lambda chance: f"Team{chance.random()} {chance.randrange(99)} {chance.randrange(99)}",
    "one phrase": lambda chance: "paid to Delta Freight on " + " ".join(chance.choices(["a", "1"], k=20)),
    "identical": lambda _: "All rights reserved by Delta Freight",
    "shared phrases": lambda chance: " and ".join(f"Firm{chance.randrange(300)}" for _ in range(chance.randint(1, 9))),
    "a mixture": lambda chance: chance.choice(list(ALIKE.values())[:-1])(chance),
}


def pool_of(texts: list[str], chance: random.Random) -> Pool:
    """Faint doubts are the hard case, since each choice lowers the others only a little."""
    words, predictions = [text.split() for text in texts], []
    for own in words:
        doubts = [0.021 + 0.5 * chance.random() ** 6 if word[0].isupper() else 0.001 for word in own]
        log_probability = sum(math.log1p(-doubt) for doubt in doubts)
        predictions.append(Prediction([], log_probability, doubts, sum(doubts), [chance.random(), chance.random()]))
    return Pool(words, predictions, {"common": 500, "rare": 20})


def _seconds(pool: Pool) -> float:
    started = time.process_time()
    STRATEGIES[DEFAULT_STRATEGY](pool)
    return time.process_time() - started


@click.command(help=__doc__)
@shared_folder
@click.option(
    "--size",
    type=click.IntRange(10, 14_000),
    default=14_000,
    help="Passages in the larger pool. The smaller has a tenth.",
)
def main(shared: Path, size: int) -> None:
    chance = random.Random(0)
    texts = {"CoNLL-2003": [record.text for record in sentences(shared)[:size]]}
    texts |= {kind: [make(chance) for _ in range(size)] for kind, make in ALIKE.items()}
    for kind, own in texts.items():
        pools = (pool_of(own[:count], chance) for count in (size // 10, size))
        small, large = (min(_seconds(pool) for _ in range(3)) for pool in pools)
        report(pool=kind, passages=size, seconds=large, times_a_tenth=round(large / small, 1))


if __name__ == "__main__":
    main()
