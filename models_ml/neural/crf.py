"""pytorch-crf with legal transitions only, batched decoding, marginals and partly known tags."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import torch
import torchcrf
from torch import Tensor

from models_ml.tags import OUTSIDE, Tag, may_follow

# exp() of this is exactly 0, so an illegal transition gets no probability and no gradient, and stays put.
FORBIDDEN = -1e4


class CRF(torchcrf.CRF):  # type: ignore[misc]
    """Shapes: B passages, N tokens, T tags. Masks are boolean and have no holes."""

    def __init__(self, tags: Sequence[Tag], learned: bool = True) -> None:
        super().__init__(len(tags), batch_first=True)
        # Viterbi skips illegal moves. A tag inside a span follows one of two; any other follows any that ends a span.
        self.inside = [index for index, tag in enumerate(tags) if not may_follow(OUTSIDE, tag)]
        self.opening = [index for index, tag in enumerate(tags) if may_follow(OUTSIDE, tag)]
        self.closing = [index for index, tag in enumerate(tags) if may_follow(tag, OUTSIDE)]
        self.sources = [[index for index, tag in enumerate(tags) if may_follow(tag, tags[to])] for to in self.inside]
        with torch.no_grad():
            for parameter in () if learned else self.parameters():
                parameter.zero_().requires_grad_(False)
            self.transitions[~torch.tensor([[may_follow(a, b) for b in tags] for a in tags])] = FORBIDDEN
            self.start_transitions[~torch.tensor([may_follow(OUTSIDE, tag) for tag in tags])] = FORBIDDEN
            self.end_transitions[~torch.tensor([may_follow(tag, OUTSIDE) for tag in tags])] = FORBIDDEN

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor, allowed: Tensor | None = None) -> Tensor:
        """TANER's equation 5, negated: (B,). With `allowed` (B, N, T), every path through it counts as right."""
        if allowed is None:
            return -cast(Tensor, self(emissions, tags, mask, reduction="none"))
        return self.log_partition(emissions, mask) - self.log_partition(
            emissions.masked_fill(~allowed, FORBIDDEN), mask
        )

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        # The parent builds a (B, T, T) tensor at each step, which is slow with the many tags of NERN.
        return self.log_partition(emissions.transpose(0, 1), mask.transpose(0, 1))

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The log of equation 4's denominator: (B,)."""
        factors, shift = self._factors(emissions, mask)
        _, scales = _scan(factors, self.transitions.double().exp(), mask)
        return ((scales.log() + shift) * mask).sum(1).to(emissions.dtype)

    def _factors(self, emissions: Tensor, mask: Tensor, temperature: float = 1.0) -> tuple[Tensor, Tensor]:
        """exp(scores - shift), (B, N, T), with start and end transitions folded in, and the shift, (B, N)."""
        steps = torch.arange(mask.shape[1], device=mask.device)
        first, last = (steps == 0)[None, :, None], (steps == mask.sum(1, keepdim=True) - 1)[..., None]
        scores = emissions.double() + first * self.start_transitions.double() + last * self.end_transitions.double()
        scores = scores if temperature == 1 else scores / temperature
        shift = scores.detach().amax(2)
        return (scores - shift[..., None]).exp(), shift

    @torch.no_grad()
    def best_paths(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Viterbi, with the passages innermost and the whole batch backtracked at once: (B, N), arbitrary if masked."""
        inside, opening, closing, sources = (
            torch.tensor(ids, device=mask.device) for ids in (self.inside, self.opening, self.closing, self.sources)
        )
        between = self.transitions[closing[:, None], opening, None]  # (closing, opening, 1)
        within = self.transitions[sources.T, inside, None]  # (2, inside, 1)
        best = emissions.permute(1, 2, 0).clone(memory_format=torch.contiguous_format)  # (N, T, B)
        best[0] += self.start_transitions[:, None]
        for before, now in pairwise(best):
            now.index_add_(0, opening, (before.index_select(0, closing)[:, None] + between).amax(0))
            now.index_add_(0, inside, torch.maximum(*(before[sources.T] + within)))
        ends = mask.sum(1) - 1
        path = [(best[ends, :, torch.arange(len(ends), device=ends.device)] + self.end_transitions).argmax(1)]
        into = self.transitions.T.contiguous()
        for step in range(mask.shape[1] - 1, 0, -1):
            before = (into[path[-1]] + best[step - 1].T).argmax(1)
            path.append(torch.where(mask[:, step], before, path[-1]))
        return torch.stack(path[::-1], 1)

    def posterior(self, emissions: Tensor, mask: Tensor, temperature: float = 1.0) -> "Posterior":
        """A temperature above 1 makes it less sure, and leaves the best path as it is."""
        moves = (self.transitions.double() / temperature).exp()
        return Posterior(self._factors(emissions, mask, temperature)[0], moves, mask)


def _scan(factors: Tensor, moves: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The scaled forward algorithm: alphas (B, N, T) that sum to 1 at each token, and their scales (B, N)."""
    alphas: list[Tensor] = []
    scales = []
    for factor in factors.masked_fill(~mask[..., None], 1.0).unbind(1):
        alpha = (alphas[-1] @ moves) * factor if alphas else factor
        scales.append(alpha.sum(1, keepdim=True))
        alphas.append(alpha / scales[-1])
    return torch.stack(alphas, 1), torch.cat(scales, 1)


class Posterior:
    """Forward-backward: the probability of a tag, or of a run of tags, given the passage."""

    def __init__(self, factors: Tensor, moves: Tensor, mask: Tensor) -> None:
        self.alphas, scales = _scan(factors, moves, mask)
        self.moves = moves
        self.factors = factors / scales[..., None]
        self.betas = torch.ones_like(factors)  # (B, N, T)
        for step in range(mask.shape[1] - 1, 0, -1):
            beta = (self.betas[:, step] * self.factors[:, step]) @ moves.T
            self.betas[:, step - 1] = torch.where(mask[:, step, None], beta, 1.0)

    def marginals(self) -> Tensor:
        """(B, N, T), arbitrary where masked."""
        return self.alphas * self.betas

    def runs(self, paths: Tensor) -> tuple[Tensor, Tensor]:
        """`opening` and `closing`, each (B, N), for legal paths (B, N).

        The log probability that tokens i to j all have the path's tags is opening[i] + closing[j].
        """

        def along(values: Tensor) -> Tensor:
            return values.gather(2, paths[..., None])[..., 0].clamp_min(1e-300).log()

        steps = along(self.factors)
        steps[:, 1:] += self.moves[paths[:, :-1], paths[:, 1:]].clamp_min(1e-300).log()
        walked = steps.cumsum(1)
        return along(self.alphas) - walked, walked + along(self.betas)
