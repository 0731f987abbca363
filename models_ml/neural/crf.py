"""pytorch-crf with legal transitions only and partly known tags. `tagging.chains` decodes it."""

from collections.abc import Sequence
from typing import cast

import torch
import torchcrf
from torch import Tensor

from models_ml.tagging.chains import Chain
from models_ml.tags import OUTSIDE, Tag, may_follow

# exp() of this is exactly 0, so an illegal transition gets no probability and no gradient, and stays put.
FORBIDDEN = -1e4


class CRF(torchcrf.CRF):  # type: ignore[misc]
    """Shapes: B passages, N tokens, T tags. Masks are boolean and have no holes."""

    def __init__(self, tags: Sequence[Tag], learned: bool = True) -> None:
        super().__init__(len(tags), batch_first=True)
        self.tags = tags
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
        scales = _scales(factors, self.transitions.double().exp(), mask)
        return ((scales.log() + shift) * mask).sum(1).to(emissions.dtype)

    def _factors(self, emissions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """exp(scores - shift), (B, N, T), with start and end transitions folded in, and the shift, (B, N)."""
        steps = torch.arange(mask.shape[1], device=mask.device)
        first, last = (steps == 0)[None, :, None], (steps == mask.sum(1, keepdim=True) - 1)[..., None]
        scores = emissions.double() + first * self.start_transitions.double() + last * self.end_transitions.double()
        shift = scores.detach().amax(2)
        return (scores - shift[..., None]).exp(), shift

    def chain(self) -> Chain:
        """Its transitions as they are now."""
        scores = self.transitions, self.start_transitions, self.end_transitions
        return Chain(self.tags, *(tensor.detach().cpu().numpy() for tensor in scores))


def _scales(factors: Tensor, moves: Tensor, mask: Tensor) -> Tensor:
    """The scaled forward algorithm, with gradients: what each token's alphas sum to, (B, N)."""
    alpha: Tensor | None = None
    scales = []
    for factor in factors.masked_fill(~mask[..., None], 1.0).unbind(1):
        unscaled = factor if alpha is None else (alpha @ moves) * factor
        scales.append(unscaled.sum(1, keepdim=True))
        alpha = unscaled / scales[-1]
    return torch.cat(scales, 1)
