"""What a graph's names say of each token: what kinds of things have a name that begins, goes on or ends there.

Every name that matches counts, as in SoftLexicon (Ma et al. 2020), because the longest is often of the wrong kind.
Stored models depend on each value here staying as it is.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from models_ml.graphs.index import word_keys
from models_ml.graphs.retrieval import entities_with_word, names_among
from models_ml.graphs.store import Graph
from models_ml.records import Range
from models_ml.tags import POSITIONS, positions

SLOTS = len(POSITIONS) + 1  # one for each position in a name, and the last for the word wherever it stands in one
MEASURES = 7  # that follow the entities' mean vector in each slot
_NAMESAKES, _SAMPLE, _ALIASES = 4, 48, 30  # the most that are looked at: of a name, of a word, and of an entity


class Lexicon:
    def __init__(self, graph: Graph) -> None:
        self.graph, self._size = graph, graph.vectors.shape[1]
        self._of_word = lru_cache(1 << 15)(self._describe_word)
        self._of_name = lru_cache(1 << 15)(self._describe_name)

    def describe(self, tokens: Sequence[str], meanings: Mapping[Range, str]) -> NDArray[np.float16]:
        """(tokens, SLOTS, size + MEASURES). `meanings` gives ranges of tokens that abbreviate a name."""
        slots = np.zeros((len(tokens), SLOTS, self._size + MEASURES), np.float32)
        weights = np.zeros((len(tokens), len(POSITIONS), 1), np.float32)
        names = self._names(tokens, meanings)
        outermost = _outermost([place for place, _ in names], len(tokens))
        for (first, last), entities in names:
            written = meanings.get((first, last)) or " ".join(tokens[first:last])
            values = self._of_name(written, tuple(entities[:_NAMESAKES].tolist()), len(entities)).copy()
            values[-1] = (first, last) in outermost
            weight = (last - first) ** 2  # a long name is seldom there by chance
            for index, slot in enumerate(map(POSITIONS.index, positions(last - first)), first):
                slots[index, slot] += weight * values
                weights[index, slot] += weight
        slots[:, :-1] /= weights.clip(1)
        slots[:, -1] = [self._of_word(token) for token in tokens]
        for (first, last), name in meanings.items():  # a name's last word says most
            slots[first:last, -1] = self._of_word(name.rpartition(" ")[2])
            slots[first:last, -1, -1] = 1
        return slots.astype(np.float16)

    def _names(self, tokens: Sequence[str], meanings: Mapping[Range, str]) -> list[tuple[Range, NDArray[np.int32]]]:
        """An abbreviation that the text defines does not stand for whatever else has those letters."""
        abbreviated = {index for place in meanings for index in range(*place)}
        return [
            ((first, last), entities)
            for (first, last), entities in names_among(self.graph, tokens, meanings)
            if (first, last) in meanings or not {first, last - 1} <= abbreviated
        ]

    def _describe_name(self, written: str, best_known: tuple[int, ...], namesakes: int) -> NDArray[np.float32]:
        graph, best = self.graph, best_known[0]
        weights = np.sqrt(graph.degrees[list(best_known)] + 1.0)
        spellings = (name.replace(" ", "") for entity in best_known for name in graph.names_of(entity, _ALIASES))
        measures = [
            1,
            math.log(len(word_keys(written))),
            math.log1p(graph.degrees[best]) / 4,
            math.log(namesakes) / 2,
            math.log1p(len(graph.children[best])) / 2,  # a class of things, or one thing
            written.replace(" ", "") in spellings,  # in letter case too
            0,  # whether no longer name holds it, which depends on the passage
        ]
        return np.concatenate([weights @ graph.vectors[list(best_known)] / weights.sum(), measures], dtype=np.float32)

    def _describe_word(self, token: str) -> NDArray[np.float32]:
        values = np.zeros(self._size + MEASURES, np.float32)
        if len(entities := entities_with_word(self.graph, token)):
            values[: self._size] = self.graph.vectors[entities[:: len(entities) // _SAMPLE + 1]].mean(0, np.float32)
            values[self._size : self._size + 2] = 1, math.log(len(entities)) / 5
        return values


def _outermost(places: Sequence[Range], tokens: int) -> set[Range]:
    ends = [0] * tokens  # of the longest that begins at each token
    for first, last in places:
        ends[first] = max(ends[first], last)
    reached = [0, *accumulate(ends, max)]  # by those that begin earlier
    return {(first, last) for first, last in enumerate(ends) if last > reached[first]}
