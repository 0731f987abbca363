"""Score and time the pair extractor beside the `abbreviations` package (Schwartz-Hearst).

python -m benchmarks.pairs DATA [--split tune] [--errors] [--no-growth]

Of each set, the records at even positions are for tuning and those at odd positions for reporting.
"""

import gzip
import json
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from abbreviations.schwartz_hearst import extract_abbreviation_definition_pairs

from models_ml.pairs.extract import find_pairs
from models_ml.pairs.letters import search
from models_ml.pairs.shorts import short_form
from models_ml.pairs.words import word_of
from models_ml.records import Pair
from models_ml.scores import measures

# Model-labelled before any Chinese rule was written. Each pair is four offsets: the full name's, then the short's.
CHINESE_KEY = Path(__file__).parent / "keys/finance-zh.jsonl"
HOSTILE = {
    "prose": "The net tonnage index (NTI) rose, or so it seems. ",
    "unclosed": "A Big (AB ",
    "nested": "(A " * 500 + ")" * 500,
    "opening": "(",
    "cues": "远帆公司（以下简称“",
    "one word": "A",
    "closing": "A) ",
    "signs": "herein short for ",
    "symbols": "the intracellular Ca(2+) level ([Ca2+]o), ",
}


@dataclass
class PairSet:
    texts: list[str]
    gold: list[set[Any]]
    answer: Callable[[str, Pair], Hashable]  # a pair in the form of the gold
    peer_answer: Callable[[str, str], Hashable] | None = None  # the same, from a short and a full name
    published: list[set[Any]] | None = None


def _lines(path: Path) -> list[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def pair_sets(folder: Path, part: slice) -> Iterator[tuple[str, PairSet]]:
    rows = _lines(folder / "medline.jsonl.gz")[part]
    yield (
        "medline",
        PairSet(
            [row["text"] for row in rows],
            [set(map(tuple, row["defined"])) for row in rows],
            lambda text, pair: (text[slice(*pair.abbreviation)], text[slice(*pair.full)]),
            lambda short, full: (short, full),
            [set(map(tuple, row["found_by_ab3p"])) for row in rows],
        ),
    )
    rows = json.loads(gzip.decompress((folder / "legal-en.json.gz").read_bytes()))[part]
    yield (
        "legal-en",
        PairSet(
            [row["text"] for row in rows],
            [{row["text"][start:end] for start, end in row["long-forms"]} for row in rows],
            lambda text, pair: text[slice(*pair.full)],
            lambda short, full: full,
        ),
    )
    rows = _lines(folder / "finance-zh.jsonl")[part]
    key = {row["id"]: set(map(tuple, row["pairs"])) for row in _lines(CHINESE_KEY)}
    yield (
        "finance-zh",
        PairSet(
            [row["text"] for row in rows],
            [key[row["id"]] for row in rows],
            lambda _, pair: pair.full + pair.abbreviation,
        ),
    )


def score(answers: list[set[Any]], gold: list[set[Any]]) -> dict[str, float]:
    correct = sum(len(given & right) for given, right in zip(answers, gold, strict=True))
    return measures(correct, sum(map(len, answers)), sum(map(len, gold)))


def _seconds(find: Callable[[str], Any], texts: list[str]) -> float:
    for cached in (word_of, short_form, search):  # or later passes would know every word already
        cached.cache_clear()
    started = time.process_time()
    for text in texts:
        find(text)
    return time.process_time() - started


def timed(finders: Sequence[Callable[[str], Any]], texts: list[str], passes: int = 9) -> list[float]:
    """Each one's least CPU time. They take turns, so that a busy spell of the machine slows all alike."""
    rounds = [[_seconds(find, texts) for find in finders] for _ in range(passes)]
    return [round(min(seconds), 3) for seconds in zip(*rounds, strict=True)]


def peer_pairs(text: str) -> Any:
    return extract_abbreviation_definition_pairs(doc_text=text)


def strategy_of(pair: Pair) -> str:
    return (pair.rule or "").rpartition(": ")[2]


def show(**values: Any) -> None:
    click.echo(json.dumps(values, ensure_ascii=False))


@click.command(help=__doc__)
@click.argument("shared", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["tune", "test"]), default="test")
@click.option("--errors", is_flag=True, help="List the mistakes on the tuning part.")
@click.option("--growth/--no-growth", default=True, help="Time a megabyte of each hostile kind of text.")
def main(shared: Path, split: str, errors: bool, growth: bool) -> None:
    right: Counter[str] = Counter()
    fired: Counter[str] = Counter()
    for name, data in pair_sets(shared / "data/pairs", slice(split == "test" and not errors, None, 2)):
        seconds, peer_seconds = timed([find_pairs, peer_pairs], data.texts)
        answers: list[set[Any]] = []
        for text, gold in zip(data.texts, data.gold, strict=True):
            pairs = find_pairs(text)
            answers.append({data.answer(text, pair) for pair in pairs})
            fired.update(map(strategy_of, pairs))
            right.update(strategy_of(pair) for pair in pairs if data.answer(text, pair) in gold)
            if errors and answers[-1] != gold:
                show(data=name, wrong=sorted(answers[-1] - gold), missed=sorted(gold - answers[-1]), text=text)
        show(data=name, system="byname", **score(answers, data.gold), seconds=seconds)
        if data.peer_answer:
            answers = [{data.peer_answer(*item) for item in peer_pairs(text).items()} for text in data.texts]
            show(data=name, system="abbreviations", **score(answers, data.gold), seconds=peer_seconds)
        if data.published:
            show(data=name, system="Ab3P, as published", **score(data.published, data.gold))
    for rule, count in fired.most_common():
        # The rule of succession keeps a rule that seldom fired away from certainty.
        show(strategy=rule, pairs=count, right=right[rule], confidence=round((right[rule] + 1) / (count + 2), 2))
    for name, unit in HOSTILE.items() if growth and not errors else ():
        sizes = {f"seconds_{size}": timed([find_pairs], [unit * (size // len(unit))], 2)[0] for size in (10**5, 10**6)}
        show(characters=name, **sizes)


if __name__ == "__main__":
    main()
