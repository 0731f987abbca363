"""The concepts that a mention may stand for, best first."""

import math
from collections import Counter

from models_ml.graphs.index import name_key, word_keys
from models_ml.graphs.store import Concept, Graph

_WORDS, _PER_WORD, _RESCORED = 12, 2000, 40


def link(graph: Graph, mention: str, full_name: str | None = None, count: int = 5) -> list[Concept]:
    """Exact names come first, then names that share rare words. An abbreviation goes by its full name."""
    words = word_keys(full_name or mention)[-_WORDS:]
    found = graph.names.get(name_key(words))[:count].tolist()
    if full_name and not found:  # the graph may know the short form, and among its meanings one that fits
        near = set(words)
        short = graph.names.get(name_key(word_keys(mention)))[:count].tolist()
        found = [entity for entity in short if near.intersection(word_keys(graph.concept(entity).name))]
    if len(found) < count:
        found += _similar(graph, words)
    return [graph.concept(entity) for entity in list(dict.fromkeys(found))[:count]]


def _similar(graph: Graph, words: tuple[int, ...]) -> list[int]:
    """By the weighted share of words that the mention and the name have in common."""

    def weight(word: int) -> float:
        return math.log(1 + len(graph.degrees) / (1 + len(graph.words.get(word))))

    weights = {word: weight(word) for word in words}
    shared: Counter[int] = Counter()
    for word, value in weights.items():
        shared.update(dict.fromkeys(graph.words.get(word)[:_PER_WORD].tolist(), value))
    scores = {}
    for entity in sorted(shared, key=lambda entity: (-shared[entity], entity))[:_RESCORED]:
        extra = sum(map(weight, set(word_keys(graph.concept(entity).name)) - weights.keys()))
        scores[entity] = shared[entity] / (sum(weights.values()) + extra / 2) + math.log1p(graph.degrees[entity]) / 50
    # A name is often a known one with a word before it: "inherited breast cancer".
    tails = graph.names.find([name_key(words[first:]) for first in range(1, len(words))])
    for place, entities in tails.items():
        share = sum(weights[word] for word in set(words[place + 1 :])) / sum(weights.values())
        scores[int(entities[0])] = max(scores.get(int(entities[0]), 0), share + 0.2)
    return sorted(scores, key=lambda entity: -scores[entity])
