"""The concepts that a mention may stand for, best first."""

import json
import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from models_ml.errors import BynameError
from models_ml.graphs.evidence import Evidence, evidence_for, is_plain_match
from models_ml.graphs.ids import resolved
from models_ml.graphs.lessons import Lessons
from models_ml.graphs.links import Link, Memory, Name, names_nothing
from models_ml.graphs.thesaurus import Concept, Thesaurus
from models_ml.graphs.weights import WEIGHTS
from models_ml.wording import gettext as _

FORMAT = 1
SURE = 0.7  # the chance at which a concept is given to a span that nobody will be asked about


class _Ranking(NamedTuple):
    ids: list[str]  # the likeliest first
    is_sure: bool  # of the first


class Linker:
    """What people linked a name to comes first. The rest are ranked by their evidence, which those links add to.

    `prefix` keeps to the graph's ids that begin with it. A linked id that the graph lacks is kept whatever it is.
    """

    def __init__(self, graph: Thesaurus | None, links: Iterable[Link] = (), prefix: str = "") -> None:
        self.graph, self.prefix = graph, prefix
        self.links = _in_graphs_terms(graph, list(links), prefix) if graph else list(links)
        self.memory = Memory(self.links)
        self._ranking = lru_cache(1 << 12)(self._rank)

    @cached_property
    def lessons(self) -> Lessons:
        return Lessons(self.graph, self.links)

    def candidates(self, name: Name, count: int = 5, prefix: str = "") -> list[str | None]:
        """Concepts' ids. None stands for "in no graph", if people have said that of this name."""
        ranked = self._ranking(name, prefix or self.prefix).ids
        every = dict.fromkeys([*self.memory.recall(name), *ranked])
        return [id for id in every if id is None or id.startswith(prefix)][:count]

    def best(self, name: Name) -> str | None:
        """However poor it is. None if there is no candidate, or if people have said that it is in no graph."""
        recalled = self.memory.recall(name)
        return recalled[0] if recalled else next(iter(self.candidates(name, 1)), None)

    def sure(self, name: Name) -> str | None:
        """What people linked the name to, or else a candidate in the graph that is very likely right."""
        if recalled := self.memory.recall(name):
            return recalled[0]
        if self.graph is None or names_nothing(name.meaning):
            return None
        ids, is_sure = self._ranking(name, self.prefix)
        return ids[0] if is_sure else None

    def known_names(self, id: str) -> list[str]:
        """Those that people linked to it."""
        return list(self.lessons.names.get(id, ()))

    def _rank(self, name: Name, prefix: str) -> _Ranking:
        """Chances are a softmax over the candidates and its being none of them."""
        evidence = evidence_for(name, self.graph, self.lessons, prefix)
        odds = {id: math.exp(_score(own)) for id, own in evidence.items()}
        ids = sorted(filter(None, odds), key=lambda id: -odds[id])
        if plain := [id for id in ids if is_plain_match(evidence[id], evidence[ids[0]])]:
            return _Ranking(list(dict.fromkeys(plain + ids)), is_sure=True)
        return _Ranking(ids, bool(ids) and odds[ids[0]] >= SURE * sum(odds.values()))

    def to_bytes(self) -> bytes:
        """Its links, from which all that it has learned follows. The graph is not among them."""
        return json.dumps({"format": FORMAT, "prefix": self.prefix, "links": self.links}).encode()

    @classmethod
    def from_bytes(cls, data: bytes, graph: Thesaurus | None = None) -> "Linker":
        try:
            stored = json.loads(data)
            if stored["format"] > FORMAT:
                raise BynameError(
                    _("the links were written by a newer Byname (format {format}); upgrade").format(
                        format=stored["format"]
                    )
                )
            links, prefix = [Link(Name(*name), *rest) for name, *rest in stored["links"]], stored["prefix"]
        except (ValueError, KeyError, TypeError) as error:
            raise BynameError(_("the links are damaged: {error!r:.200}").format(error=error)) from error
        return cls(graph, links, prefix)


def _score(evidence: Evidence) -> float:
    return sum(WEIGHTS[kind] * value for kind, value in evidence.items())


def _in_graphs_terms(graph: Thesaurus, links: list[Link], prefix: str) -> list[Link]:
    ids = resolved(graph, {link.concept for link in links if link.concept}, prefix)
    kept = []
    for link in links:
        if link.concept is None:
            kept.append(link)
            continue
        for id in ids[link.concept]:
            if id.startswith(prefix) or graph.find(id) is None:
                kept.append(link if id == link.concept else link._replace(concept=id))
    return kept


def link(graph: Thesaurus, mention: str, full_name: str | None = None, count: int = 5) -> list[Concept]:
    """The best candidates by the graph alone. An abbreviation goes by its full name."""
    entities = (graph.find(id) for id in Linker(graph).candidates(Name(mention, None, full_name), count) if id)
    return [graph.concept(entity) for entity in entities if entity is not None]
