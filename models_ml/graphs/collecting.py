"""Facts gathered into arrays, with entities numbered by falling degree."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from models_ml.errors import BynameError
from models_ml.graphs.facts import TYPE_RELATIONS, Fact, Triple
from models_ml.progress import Progress
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop


@dataclass
class Collected:
    ids: list[str]
    names: list[list[str]]  # each entity's name, then its aliases; empty if it has none
    relations: list[str]
    triples: NDArray[np.int32]  # (triples, 3): head, relation, tail
    degrees: NDArray[np.int64]

    def type_triples(self) -> NDArray[np.bool_]:
        typing = [index for index, name in enumerate(self.relations) if name in TYPE_RELATIONS]
        return np.isin(self.triples[:, 1], typing)


def collect(facts: Iterable[Fact], progress: Progress) -> Collected:
    rows: dict[str, int] = defaultdict(count().__next__)
    relations: dict[str, int] = defaultdict(count().__next__)
    names: dict[int, list[str]] = defaultdict(list)
    aliases: dict[int, list[str]] = defaultdict(list)
    flat = array("i")
    for done, fact in enumerate(facts):
        if not done % 100_000:
            progress(gettext_noop("Reading the graph"), done, done + 1_000_000)
        if isinstance(fact, Triple):
            flat.extend((rows[fact.head], relations[fact.relation], rows[fact.tail]))
        else:
            names[rows[fact.id]].append(fact.name)
            if fact.aliases:
                aliases[rows[fact.id]] += fact.aliases
    if not any(map(any, names.values())) and not aliases:
        raise BynameError(_("the graph has no entity with a name; beside triples it needs a file called entities.tsv"))
    triples = np.unique(np.array(flat, dtype=np.int32).reshape(-1, 3), axis=0)
    degrees = np.bincount(triples[:, ::2].ravel(), minlength=len(rows))
    order = np.argsort(-degrees, kind="stable")
    triples[:, ::2] = np.argsort(order)[triples[:, ::2]]
    ids, old = list(rows), order.tolist()
    every = [list(filter(None, dict.fromkeys(map(str.strip, names[row] + aliases.get(row, []))))) for row in old]
    return Collected([ids[row] for row in old], every, list(relations), triples, degrees[order])
