"""Which tag may follow which, and the weights of those moves.

A CRF scores moves between kinds of tags. With few labels, each tag is a kind of its own. With many, a tag's kind is its
position and role, so that the work grows with the number of tags and not with its square.

Shapes: T tags, K kinds. Tags are laid out as `nern_tags` gives them: outside, and then a run for each label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_ml.tagging.inputs import Array
from models_ml.tags import OUTSIDE, Tag, may_follow


@dataclass(frozen=True)
class Layout:
    kinds: Array  # of each tag: (T,)
    runs: Array  # which run of kinds each tag is in: (T,)
    opens: Array  # whether it may follow any tag that closes: (T,)
    closes: Array  # (T,)
    sources: Array  # the two tags that each of the others may follow: (2, tags that do not open)

    @property
    def is_shared(self) -> bool:
        return bool(self.runs[-1])

    def by_kind(self, values: Array, combine: np.ufunc) -> Array:
        """(..., K) from (..., T)."""
        if not self.is_shared:
            return values
        runs = values[..., 1:].reshape(*values.shape[:-1], self.runs[-1] + 1, self.kinds[-1])
        return np.concatenate([values[..., :1], combine.reduce(runs, -2)], -1)


def layout_of(tags: Sequence[Tag], kinds: int) -> Layout:
    return _layout_of(tuple(tags), kinds)


@lru_cache(maxsize=8)
def _layout_of(tags: tuple[Tag, ...], kinds: int) -> Layout:
    numbers = {tag: number for number, tag in enumerate(tags)}
    runs, places = np.divmod(np.arange(len(tags) - 1), kinds - 1)
    opens = np.array([may_follow(OUTSIDE, tag) for tag in tags])
    closes = np.array([may_follow(tag, OUTSIDE) for tag in tags])
    inside = [tag for tag in tags if not may_follow(OUTSIDE, tag)]
    sources = np.array([[numbers[tag._replace(position=position)] for tag in inside] for position in "BI"])
    return Layout(np.append(0, places + 1), np.append(0, runs), opens, closes, sources)


class Moves:
    """Multiplies by the (T, T) matrix of the moves' weights, without ever making it."""

    def __init__(self, layout: Layout, weights: Array) -> None:
        """`weights` is (K, K), and zero for an illegal move."""
        self.layout, self.weights = layout, weights
        opens = layout.opens[: len(weights)]
        # A move to an opening tag may come from any label. Any other stays within its own.
        self._across, self._within = weights * opens, (weights * ~opens)[1:, 1:]

    def ahead(self, before: Array) -> Array:
        """(rows, T), in and out."""
        return self._times(before, self._across, self._within) if self.layout.is_shared else before @ self.weights

    def back(self, after: Array) -> Array:
        """As `ahead`, with the matrix transposed."""
        return self._times(after, self._across.T, self._within.T) if self.layout.is_shared else after @ self.weights.T

    def _times(self, values: Array, across: Array, within: Array) -> Array:
        product: Array = (self.layout.by_kind(values, np.add) @ across).take(self.layout.kinds, 1)
        product[:, 1:] += (self._by_run(values) @ within).reshape(len(values), -1)
        return product

    def _by_run(self, values: Array) -> Array:
        return values[:, 1:].reshape(-1, len(self._within))

    def between(self, before: Array, after: Array) -> Array:
        """The weights of legal moves, from two arrays of tags."""
        weights: Array = self.weights[self.layout.kinds[before], self.layout.kinds[after]]
        return weights

    def expected(self, before: Array, after: Array) -> Array:
        """How often each move is made, (K, K), from the weights of all that leads to it and follows it: (rows, T)."""
        counts: Array = self._across * (self.layout.by_kind(before, np.add).T @ self.layout.by_kind(after, np.add))
        counts[1:, 1:] += self._within * (self._by_run(before).T @ self._by_run(after))
        return counts
