"""How far annotators agree on relations and attributes. As for spans, a figure is a mean over each two people."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Set
from itertools import combinations
from statistics import fmean

from models_ml.agreement import Coincidences

Two = tuple[str, str]


class _Shares:
    def __init__(self) -> None:
        self._agreed: Counter[Two] = Counter()
        self._all: Counter[Two] = Counter()

    def add(self, people: Two, agreed: int, of: int) -> None:
        self._agreed[people] += agreed
        self._all[people] += of

    def percent(self) -> float | None:
        shares = [100 * self._agreed[people] / count for people, count in self._all.items() if count]
        return round(fmean(shares), 2) if shares else None


class RelationMatches:
    """F1 between people's relations, by type and, under None, over all types."""

    def __init__(self) -> None:
        self._shares: dict[str | None, _Shares] = defaultdict(_Shares)
        self._units: dict[str | None, set[Hashable]] = defaultdict(set)

    def add(
        self, units: Collection[Hashable], people: Two, type_name: str, one: Set[object], other: Set[object]
    ) -> None:
        """`units` are the passages or documents that both reviewed for the type."""
        for name in (type_name, None) if units else ():
            self._shares[name].add(people, 2 * len(one & other), len(one) + len(other))
            self._units[name].update(units)

    @property
    def types(self) -> list[str]:
        return sorted(name for name in self._units if name is not None)

    def f1(self, type_name: str | None = None) -> float | None:
        return self._shares[type_name].percent()

    def units(self, type_name: str | None = None) -> int:
        return len(self._units.get(type_name, ()))


class ValueMatches:
    """Of one attribute."""

    def __init__(self) -> None:
        self._shares, self._coincidences = _Shares(), Coincidences()
        self.spans = 0

    def add(self, values: Mapping[str, str | bool]) -> None:
        """What two or more people gave one span, by their names."""
        self.spans += 1
        self._coincidences.add(list(values.values()))
        for one, other in combinations(sorted(values), 2):
            self._shares.add((one, other), values[one] == values[other], 1)

    def percent(self) -> float | None:
        return self._shares.percent()

    def alpha(self) -> float | None:
        return self._coincidences.alpha()
