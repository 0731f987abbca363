"""KAWR's entity retrieval: for each token, a few of the entities whose name or alias contains it."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from models_ml.graphs.index import name_key, word_keys
from models_ml.graphs.store import Graph
from models_ml.records import Range
from models_ml.tags import POSITIONS, positions

CANDIDATES = 8
LONGEST_NAME = 10  # tokens
# What is known of a token's match: how many candidates match whole, its place in that name, and four measures.
MATCH_SIZE = 1 + len(POSITIONS) + 4


def names_among(
    graph: Graph, tokens: Sequence[str], meanings: Mapping[Range, str]
) -> list[tuple[Range, NDArray[np.int32]]]:
    """Each run of tokens that is a whole name, with the entities of that name, the best known first.

    `meanings` gives ranges of tokens that abbreviate a name, and are looked up by it.
    """
    words = list(map(word_keys, tokens))
    places: list[Range] = list(meanings)
    keys = [name_key(word_keys(name)) for name in meanings.values()]
    for first in range(len(tokens)):
        key = 0
        for last in range(first, min(len(tokens), first + LONGEST_NAME) if words[first] else first):
            if words[last]:
                key = name_key(words[last], key)
                if (first, last + 1) not in meanings:
                    places.append((first, last + 1))
                    keys.append(key)
            elif tokens[last] in ",;:()":
                break
    return [(places[hit], entities) for hit, entities in graph.names.find(keys).items()]


def entities_with_word(graph: Graph, token: str) -> NDArray[np.int32]:
    """A token of several words, such as IL-2, counts as its rarest."""
    return min(map(graph.words.get, word_keys(token)), key=len, default=graph.words.entities[:0])


class Retriever:
    """Whole names in the sentence come first, then names that share a neighbouring word, then the best known."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._containing = lru_cache(1 << 16)(partial(entities_with_word, graph))
        self._sharing = lru_cache(1 << 16)(self._find_sharing)

    def retrieve(
        self, tokens: Sequence[str], meanings: Mapping[Range, str] = {}
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Entity numbers plus one, with 0 for none: (tokens, CANDIDATES); and (tokens, MATCH_SIZE)."""
        candidates = np.full((len(tokens), CANDIDATES), -1, np.int32)
        matches = np.zeros((len(tokens), MATCH_SIZE), np.float32)
        whole: list[list[int]] = [[] for _ in tokens]
        for (first, last), entities in self._names(tokens, meanings):
            for index, position in enumerate(positions(last - first), first):
                whole[index] = entities
                matches[index, [0, 1 + POSITIONS.index(position)]] = len(entities), 1
                matches[index, -4:-2] = math.log(last - first), math.log1p(self.graph.degrees[entities[0]]) / 4
        for index, token in enumerate(tokens):
            own = self._containing(token)
            if not len(own) and not whole[index]:
                continue
            near = [other for at in (index - 1, index + 1) for other in tokens[max(0, at) : at + 1]]
            near.sort(key=lambda other: len(self._containing(other)))
            shared = [entity for other in near for entity in self._sharing(token, other)]
            best = list(islice(dict.fromkeys(chain(whole[index], shared, own[:CANDIDATES].tolist())), CANDIDATES))
            candidates[index, : len(best)] = best
            matches[index, -2:] = math.log1p(len(own)) / 5, bool(shared)
        return candidates + 1, matches

    def _names(self, tokens: Sequence[str], meanings: Mapping[Range, str]) -> list[tuple[Range, list[int]]]:
        """Whole names that do not overlap, the longest winning."""
        taken: set[int] = set()
        names = []
        for place, entities in sorted(names_among(self.graph, tokens, meanings), key=lambda hit: hit[0][0] - hit[0][1]):
            if taken.isdisjoint(inside := range(*place)):
                taken.update(inside)
                names.append((place, entities[:CANDIDATES].tolist()))
        return names

    def _find_sharing(self, token: str, other: str) -> list[int]:
        few, many = sorted((self._containing(token), self._containing(other)), key=len)
        if not len(few):
            return []
        few = few[:256]
        shared: list[int] = few[many[many.searchsorted(few).clip(max=len(many) - 1)] == few][:CANDIDATES].tolist()
        return shared
