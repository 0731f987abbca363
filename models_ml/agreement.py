"""How far annotators agree: on spans, on pairs and on tokens. F1 is in percent."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import combinations, permutations
from statistics import fmean
from typing import Any

from models_ml.records import Pair, Range, Span, overlaps
from models_ml.tags import token_range

Opinion = tuple[Sequence[Span], Sequence[Pair] | None]


class Coincidences:
    """How often each two values were given to one unit."""

    def __init__(self) -> None:
        self._weights: dict[tuple[Hashable, ...], float] = defaultdict(float)

    def add(self, unit: Sequence[Hashable]) -> None:
        for values in permutations(unit, 2):
            self._weights[values] += 1 / (len(unit) - 1)

    def alpha(self) -> float | None:
        """Krippendorff's alpha for nominal values (Krippendorff 2011). None if only one value was ever given."""
        totals: dict[Hashable, float] = defaultdict(float)
        for (value, _), weight in self._weights.items():
            totals[value] += weight
        count = sum(totals.values())
        observed = sum(weight for (one, other), weight in self._weights.items() if one != other)
        expected = count**2 - sum(total**2 for total in totals.values())
        return round(1 - (count - 1) * observed / expected, 4) if len(totals) > 1 else None


class Agreement:
    """Each two people are compared on the passages that both did, and the figures are means over such twos."""

    def __init__(self) -> None:
        # By the two names, then by measure and label: the marks that found a match, and all marks.
        self._counts: dict[tuple[str, str], dict[tuple[str, str], list[int]]] = defaultdict(
            lambda: defaultdict(lambda: [0, 0])
        )
        self._shared: Counter[tuple[str, str]] = Counter()
        self._tokens = Coincidences()
        self.passages = 0

    def add(self, tokens: Sequence[Range], opinions: Mapping[str, Opinion]) -> None:
        if len(opinions) < 2:
            return
        self.passages += 1
        for people in combinations(sorted(opinions), 2):
            self._shared[people] += 1
            for own, other in permutations(opinions[name] for name in people):
                self._compare(self._counts[people], own, other)
        for unit in zip(*(_token_labels(tokens, spans) for spans, _ in opinions.values()), strict=True):
            self._tokens.add(unit)

    @staticmethod
    def _compare(counts: dict[tuple[str, str], list[int]], own: Opinion, other: Opinion) -> None:
        def count(measure: str, label: str, matched: bool) -> None:
            counts[measure, label][0] += matched
            counts[measure, label][1] += 1

        for span in own[0]:
            alike = [one.range for one in other[0] if one.label == span.label]
            for label in ("", span.label or ""):
                count("f1", label, span.range in alike)
                count("partial_f1", label, any(overlaps(span.range, part) for part in alike))
        for pair in own[1] or () if other[1] is not None else ():
            count("pairs_f1", "", pair in (other[1] or ()))

    def _mean(self, measure: str, label: str = "", people: Collection[tuple[str, str]] = ()) -> float | None:
        counts = [self._counts[two][measure, label] for two in people or self._shared]
        shares = [100 * matched / total for matched, total in counts if total]
        return round(fmean(shares), 2) if shares else None

    def alpha(self) -> float | None:
        """A token's value is its label or none."""
        return self._tokens.alpha()

    def report(self) -> dict[str, Any]:
        labels = sorted({label for counts in self._counts.values() for _, label in counts if label})
        spans = "f1", "partial_f1"
        return {
            **{measure: self._mean(measure) for measure in (*spans, "pairs_f1")},
            "alpha": self.alpha(),
            "passages": self.passages,
            "labels": {label: {measure: self._mean(measure, label) for measure in spans} for label in labels},
            "people": [
                {
                    "names": list(two),
                    "passages": count,
                    **{measure: self._mean(measure, "", [two]) for measure in spans},
                }
                for two, count in sorted(self._shared.items())
            ],
        }


def _token_labels(tokens: Sequence[Range], spans: Sequence[Span]) -> list[str]:
    """Of nested spans, the outermost counts."""
    labels = [""] * len(tokens)
    for span in sorted(spans, key=lambda span: span.end - span.start):
        first, last = token_range(tokens, span.range)
        labels[first:last] = [span.label or ""] * (last - first)
    return labels
