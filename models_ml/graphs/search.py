"""Search a graph by name or id, as someone types."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_ml.graphs.finding import find, lexicon_of
from models_ml.graphs.ids import entities_with_id
from models_ml.graphs.queries import Lexicon, Query, Word
from models_ml.graphs.thesaurus import Thesaurus
from models_ml.searching import forms_of
from models_ml.text import HAN

_UNFINISHED = 0.85  # how well a word fits one that begins with it


def search(graph: Thesaurus, text: str, count: int = 10, prefix: str = "", classes: bool = False) -> list[int]:
    """Entities, best first. With `classes`, only those that have something below them."""

    def is_wanted(entities: NDArray[Any]) -> NDArray[np.bool_]:
        wanted = graph.have_prefix(entities, prefix)
        return wanted & (graph.children.lengths(entities) > 0) if classes else wanted

    text = text.strip()
    by_id = np.array(entities_with_id(graph, text) or entities_with_id(graph, text.upper()), np.int32)
    lexicon = lexicon_of(graph)
    query = Query(text, lexicon)
    query.readings = [[_in_any_form(word, lexicon) for word in reading] for reading in query.readings]
    if graph.index and query.readings:
        last = query.readings[0][-1]
        completions = dict.fromkeys(graph.index.completions(last.text), _UNFINISHED)
        query.readings[0][-1] = Word(last.text, last.weight, {**last.alike, **completions, last.text: 1})
    scores = {}
    for entity, names in find(graph, query, [is_wanted], 5 * count).items():
        best = query.best_match(names)
        # Whoever searches wants every word that they typed, and seldom types all of a name.
        scores[entity] = best.score + best.of_query + math.log1p(graph.degrees[entity]) / 40
    ranked = sorted(scores, key=lambda entity: (-scores[entity], entity))
    return list(dict.fromkeys([*by_id[is_wanted(by_id)].tolist(), *ranked]))[:count]


def _in_any_form(word: Word, lexicon: Lexicon) -> Word:
    """A Chinese character is a word, which the graph may have in its traditional or its simplified form."""
    forms = [form for form in forms_of(word.text) if form in lexicon] if HAN.fullmatch(word.text) else []
    if not forms:
        return word
    weight = word.weight if word.text in forms else min(map(lexicon.weight, forms))
    return Word(word.text, weight, {**word.alike, **dict.fromkeys(forms, 1)})
