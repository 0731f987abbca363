"""How far a score could be off, by the bootstrap (Efron 1979) over groups of held-out passages."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000


def _f1s(counts: ArrayLike) -> NDArray[np.float64]:
    """From each group's correct, predicted and gold counts. The draws are the same for the same number of groups."""
    table = np.asarray(counts, dtype=float)
    draws = np.random.default_rng(0).multinomial(len(table), np.full(len(table), 1 / len(table)), RESAMPLES)
    correct, predicted, gold = (draws @ table).T
    return np.asarray(200 * correct / (predicted + gold).clip(1))


def f1_interval(counts: ArrayLike) -> list[float]:
    """The middle 95%."""
    return [round(float(value), 1) for value in np.percentile(_f1s(counts), [2.5, 97.5])]


def clearly_worse(counts: ArrayLike, other: ArrayLike) -> bool:
    """Whether one model loses to another by over a point on the same groups, in 95% of resamples."""
    return len(np.asarray(counts)) >= 5 and bool(np.percentile(_f1s(counts) - _f1s(other), 95) < -1)


def ratio_difference(one: ArrayLike, other: ArrayLike) -> dict[str, float]:
    """Two groups of (part, whole) rows: how far the first's ratio of sums exceeds the second's, with the middle 95%."""
    random = np.random.default_rng(0)
    ratios = []
    for table in (np.asarray(one, dtype=float), np.asarray(other, dtype=float)):
        draws = random.multinomial(len(table), np.full(len(table), 1 / len(table)), RESAMPLES)
        parts, wholes = np.vstack([table.sum(0), draws @ table]).T
        ratios.append(parts / wholes.clip(1e-9))
    differences = ratios[0] - ratios[1]
    values = differences[0], *np.percentile(differences[1:], [2.5, 97.5])
    return {name: round(float(value), 2) for name, value in zip(("value", "low", "high"), values, strict=True)}
