"""Decoding a linear-chain CRF: the best path, and the probabilities of tags and of runs of them.

Shapes: B passages, N tokens, T tags. Masks are boolean and have no holes.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from models_ml.tagging.inputs import Array
from models_ml.tags import OUTSIDE, Tag, may_follow

TINY = 1e-300  # stands for a probability of 0 in a logarithm


@lru_cache(maxsize=8)
def _legal_moves(tags: tuple[Tag, ...]) -> tuple[Array, Array, Array, Array]:
    """A tag inside a span follows one of two sources. Any other is an opening one, and follows any closing one."""
    inside = [index for index, tag in enumerate(tags) if not may_follow(OUTSIDE, tag)]
    sources = [[index for index, tag in enumerate(tags) if may_follow(tag, tags[to])] for to in inside]
    opening = [index for index, tag in enumerate(tags) if may_follow(OUTSIDE, tag)]
    closing = [index for index, tag in enumerate(tags) if may_follow(tag, OUTSIDE)]
    return np.array(inside), np.array(sources).T, np.array(opening), np.array(closing)


class Chain:
    def __init__(self, tags: Sequence[Tag], transitions: Array, starts: Array, ends: Array) -> None:
        """The scores of each move, (T, T), and of each tag's being first and last, (T,)."""
        self.transitions, self.starts, self.ends = transitions, starts, ends
        self._legal = _legal_moves(tuple(tags))

    def best_paths(self, emissions: Array, mask: Array) -> Array:
        """Viterbi over the legal moves alone, with the passages innermost: (B, N), arbitrary where masked."""
        inside, sources, opening, closing = self._legal
        between = self.transitions[closing[:, None], opening, None]  # (closing, opening, 1)
        within = self.transitions[sources, inside, None]  # (2, inside, 1)
        best = emissions.transpose(1, 2, 0).copy()  # (N, T, B)
        best[0] += self.starts[:, None]
        for before, now in pairwise(best):
            now[opening] += (before[closing, None] + between).max(0)
            now[inside] += (before[sources] + within).max(0)
        lasts = mask.sum(1) - 1
        path = [(best[lasts, :, np.arange(len(lasts))] + self.ends).argmax(1)]
        into = self.transitions.T.copy()
        for step in range(mask.shape[1] - 1, 0, -1):
            previous = (into[path[-1]] + best[step - 1].T).argmax(1)
            path.append(np.where(mask[:, step], previous, path[-1]))
        return np.stack(path[::-1], 1)

    def posterior(self, emissions: Array, mask: Array, temperature: float = 1.0) -> "Posterior":
        """A temperature above 1 makes it less sure, and leaves the best path as it is."""
        scores = emissions.astype(np.float64)
        scores[:, 0] += self.starts
        scores[np.arange(len(mask)), mask.sum(1) - 1] += self.ends
        scores[~mask] = 0
        scores -= scores.max(2, keepdims=True)
        scores /= temperature
        return Posterior(np.exp(scores, out=scores), np.exp(self.transitions.astype(np.float64) / temperature), mask)


class Posterior:
    """The scaled forward-backward algorithm: the probability of a tag, or of a run of tags, given the passage."""

    def __init__(self, factors: Array, moves: Array, mask: Array) -> None:
        self.moves, self.factors = moves, factors
        self.alphas = np.empty_like(factors)  # (B, N, T), summing to 1 at each token
        for step in range(mask.shape[1]):
            alpha = (self.alphas[:, step - 1] @ moves) * factors[:, step] if step else factors[:, step]
            scale = alpha.sum(1, keepdims=True)
            self.alphas[:, step] = alpha / scale
            factors[:, step] /= scale
        self.betas = np.ones_like(factors)
        for step in range(mask.shape[1] - 1, 0, -1):
            beta = (self.betas[:, step] * factors[:, step]) @ moves.T
            self.betas[:, step - 1] = np.where(mask[:, step, None], beta, 1.0)

    def marginals(self) -> Array:
        """(B, N, T), arbitrary where masked."""
        marginals: Array = self.alphas * self.betas
        return marginals

    def runs(self, paths: Array) -> tuple[Array, Array]:
        """`opening` and `closing`, each (B, N), for legal paths (B, N).

        The log probability that tokens i to j all have the path's tags is opening[i] + closing[j].
        """
        steps = _log(along(self.factors, paths))
        steps[:, 1:] += _log(self.moves[paths[:, :-1], paths[:, 1:]])
        walked = steps.cumsum(1)
        return _log(along(self.alphas, paths)) - walked, walked + _log(along(self.betas, paths))


def along(values: Array, paths: Array) -> Array:
    """Each token's value for its tag on the path: (B, N), from (B, N, T)."""
    return np.take_along_axis(values, paths[..., None], 2)[..., 0]


def _log(probabilities: Array) -> Array:
    logarithms: Array = np.log(np.maximum(probabilities, TINY))
    return logarithms
