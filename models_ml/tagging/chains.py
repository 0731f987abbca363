"""Decoding a linear-chain CRF: the best path, and the probabilities of tags and of runs of them.

Shapes: B passages, N tokens, T tags, K kinds of tags (see `moves`). Masks are boolean and have no holes.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import pairwise

import numpy as np
from threadpoolctl import ThreadpoolController

from models_ml.tagging.inputs import Array
from models_ml.tagging.moves import Moves, layout_of
from models_ml.tags import Tag

TINY = 1e-300  # stands for a probability of 0 in a logarithm

_thread_pools = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """NumPy's threads gain nothing on such small products, and then spin on the cores that the network needs."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


class Chain:
    def __init__(self, tags: Sequence[Tag], transitions: Array, starts: Array, ends: Array) -> None:
        """The scores of each move, (K, K), and of each kind's being first and last, (K,)."""
        self.layout = layout_of(tags, len(starts))
        self.transitions, self.starts, self.ends = transitions, starts[self.layout.kinds], ends[self.layout.kinds]

    def best_paths(self, emissions: Array, mask: Array) -> Array:
        """Viterbi: (B, N), arbitrary where masked."""
        layout, best = self.layout, self._best_scores(emissions)
        lasts = mask.sum(1) - 1
        path = [(best[lasts, :, np.arange(len(lasts))] + self.ends).argmax(1)]
        into = self.transitions.T.take(layout.kinds, 1)  # (K, T)
        for step in range(mask.shape[1] - 1, 0, -1):
            tags = path[-1]
            scores = into[layout.kinds[tags]] + best[step - 1].T  # (B, T)
            if layout.is_shared:  # a span keeps its label
                scores[~layout.opens[tags, None] & (layout.runs != layout.runs[tags, None])] = -np.inf
            path.append(np.where(mask[:, step], scores.argmax(1), tags))
        return np.stack(path[::-1], 1)

    def _best_scores(self, emissions: Array) -> Array:
        """Of a path that ends in each tag, by the legal moves alone, with the passages innermost: (N, T, B)."""
        layout, kinds = self.layout, self.layout.kinds
        opening, inside = np.flatnonzero(layout.opens), np.flatnonzero(~layout.opens)
        closing_kinds = np.unique(kinds[layout.closes])
        opening_kinds, kind_of_opening = np.unique(kinds[opening], return_inverse=True)
        between = self.transitions[closing_kinds[:, None], opening_kinds, None]  # (closing kinds, opening kinds, 1)
        within = self.transitions[kinds[layout.sources], kinds[inside], None]  # (2, inside, 1)
        best = emissions.transpose(1, 2, 0).copy()
        best[0] += self.starts[:, None]
        for before, now in pairwise(best):
            closed = layout.by_kind(before.T, np.maximum).T[closing_kinds, None]
            now[opening] += (closed + between).max(0)[kind_of_opening]
            now[inside] += (before[layout.sources] + within).max(0)
        return best

    def posterior(self, emissions: Array, mask: Array, temperature: float = 1.0) -> "Posterior":
        """A temperature above 1 makes it less sure, and leaves the best path as it is."""
        scores = emissions.astype(np.float64)
        scores[:, 0] += self.starts
        scores[np.arange(len(mask)), mask.sum(1) - 1] += self.ends
        scores[~mask] = 0
        scores /= temperature
        return Posterior(scores, Moves(self.layout, np.exp(self.transitions.astype(np.float64) / temperature)), mask)


class Posterior:
    """The scaled forward-backward algorithm: the probability of a tag, or of a run of tags, given the passage."""

    def __init__(self, scores: Array, moves: Moves, mask: Array) -> None:
        """It takes the memory of `scores`, (B, N, T)."""
        self.moves, self.mask = moves, mask
        shifts = scores.max(2, keepdims=True)
        scores -= shifts
        factors = self.factors = np.exp(scores, out=scores)
        scales = np.empty_like(shifts)
        self.alphas = np.empty_like(factors)  # (B, N, T), summing to 1 at each token
        for step in range(mask.shape[1]):
            alpha = moves.ahead(self.alphas[:, step - 1]) * factors[:, step] if step else factors[:, step]
            np.divide(alpha, alpha.sum(1, keepdims=True, out=scales[:, step]), out=self.alphas[:, step])
        factors /= scales
        self.log_partition = ((np.log(scales) + shifts)[..., 0] * mask).sum(1)  # (B,)
        self.betas = np.ones_like(factors)
        for step in range(mask.shape[1] - 1, 0, -1):
            beta = moves.back(self.betas[:, step] * factors[:, step])
            np.copyto(self.betas[:, step - 1], beta, where=mask[:, step, None])

    def expected_moves(self, weights: Array) -> Array:
        """How often each move is made, (K, K), summed over the passages with these weights, (B,)."""
        rows, steps = self.mask[:, 1:].nonzero()
        after = self.betas[rows, steps + 1] * self.factors[rows, steps + 1]
        return self.moves.expected(self.alphas[rows, steps] * weights[rows, None], after)

    def marginals(self) -> Array:
        """(B, N, T), arbitrary where masked."""
        marginals: Array = self.alphas * self.betas
        return marginals

    def runs(self, paths: Array) -> tuple[Array, Array]:
        """`opening` and `closing`, each (B, N), for legal paths (B, N).

        The log probability that tokens i to j all have the path's tags is opening[i] + closing[j].
        """
        steps = _log(along(self.factors, paths))
        steps[:, 1:] += _log(self.moves.between(paths[:, :-1], paths[:, 1:]))
        walked = steps.cumsum(1)
        return _log(along(self.alphas, paths)) - walked, walked + _log(along(self.betas, paths))


def along(values: Array, paths: Array) -> Array:
    """Each token's value for its tag on the path: (B, N), from (B, N, T)."""
    return np.take_along_axis(values, paths[..., None], 2)[..., 0]


def _log(probabilities: Array) -> Array:
    logarithms: Array = np.log(np.maximum(probabilities, TINY))
    return logarithms
