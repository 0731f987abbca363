"""TANER's mention pair extractor: the patterns of its Table 1, defined terms, and Chinese short names."""

from itertools import chain

from models_ml.pairs.brackets import bracketed
from models_ml.pairs.phrases import phrased
from models_ml.records import Pair, overlaps
from models_ml.text import on_token_borders

# How often each strategy was right on the tuning half of the benchmark's data: see `benchmarks.pairs`.
RELIABILITY: dict[str, float | None] = {
    "Chinese short name": 0.98,
    "initials": 0.95,
    "word beginnings": 0.93,
    "inner letters": 0.9,
    "skipped words": 0.73,
    "reordered": 0.71,
    "missing letters": 0.63,
    "Latin acronym": 0.6,
    "translated": 0.59,
    "defined term": None,  # none of the sets labels them
}


def find_pairs(text: str) -> list[Pair]:
    """The pairs that the text defines, in the order of their abbreviations."""
    found: dict[int, Pair] = {}
    for short, pattern, (full, strategy) in chain(bracketed(text), phrased(text)):
        if short[0] not in found and not overlaps(short, full) and on_token_borders(text, *short, *full):
            found[short[0]] = Pair(full, short, f"{pattern}: {strategy}", RELIABILITY[strategy])
    return [found[start] for start in sorted(found)]
