"""pytorch-crf with legal transitions only and partly known tags. `tagging.chains` does its sums, and decodes it."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
import torchcrf
from torch import Tensor

from models_ml.tagging.chains import Chain, Posterior, one_thread
from models_ml.tagging.moves import layout_of
from models_ml.tags import OUTSIDE, Tag, may_follow

# exp() of this is exactly 0, so an illegal transition gets no probability and no gradient, and stays put.
FORBIDDEN = -1e4


class CRF(torchcrf.CRF):  # type: ignore[misc]
    """Shapes: B passages, N tokens, T tags, K kinds of tags. Masks are boolean and have no holes."""

    kinds: Tensor

    def __init__(self, tags: Sequence[Tag], learned: bool = True, shared: bool = False) -> None:
        """If `shared`, all labels have the same transitions."""
        kinds = [tag for tag in tags if not shared or tag.label in ("", tags[1].label)]
        super().__init__(len(kinds), batch_first=True)
        self.tags, self.num_tags = tags, len(tags)
        self.register_buffer("kinds", torch.tensor(layout_of(tags, len(kinds)).kinds), persistent=False)  # (T,)
        with torch.no_grad():
            for parameter in () if learned else self.parameters():
                parameter.zero_().requires_grad_(False)
            self.transitions[~torch.tensor([[may_follow(a, b) for b in kinds] for a in kinds])] = FORBIDDEN
            self.start_transitions[~torch.tensor([may_follow(OUTSIDE, tag) for tag in kinds])] = FORBIDDEN
            self.end_transitions[~torch.tensor([may_follow(tag, OUTSIDE) for tag in kinds])] = FORBIDDEN

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor, allowed: Tensor | None = None) -> Tensor:
        """TANER's equation 5, negated: (B,). With `allowed` (B, N, T), every path through it counts as right."""
        if allowed is None:
            return -cast(Tensor, self(emissions, tags, mask, reduction="none"))
        return self.log_partition(emissions, mask) - self.log_partition(
            emissions.masked_fill(~allowed, FORBIDDEN), mask
        )

    # The parent works out the next two a token at a time, and the second with a (B, T, T) tensor at each.
    # It passes them the tokens as dimension 0.

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        kinds = self.kinds[tags]
        emitted = emissions.gather(2, tags[..., None])[..., 0] * mask
        moved = self.transitions[kinds[:-1], kinds[1:]] * mask[1:]
        last = kinds.gather(0, mask.sum(0, keepdim=True) - 1)[0]
        return cast(
            Tensor, self.start_transitions[kinds[0]] + emitted.sum(0) + moved.sum(0) + self.end_transitions[last]
        )

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return self.log_partition(emissions.transpose(0, 1), mask.transpose(0, 1))

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The log of equation 4's denominator: (B,)."""
        scores = self.transitions, self.start_transitions, self.end_transitions
        logs: Tensor = _LogPartition.apply(self.chain(), mask, emissions, *scores)  # type: ignore[no-untyped-call]
        return logs

    def chain(self) -> Chain:
        """Its transitions as they are now."""
        scores = self.transitions, self.start_transitions, self.end_transitions
        return Chain(self.tags, *(tensor.detach().cpu().numpy() for tensor in scores))


class _LogPartition(torch.autograd.Function):
    """Its gradient for each score is how often a path is expected to have that, so no loop needs recording."""

    @staticmethod
    def forward(context: Any, chain: Chain, mask: Tensor, emissions: Tensor, *_scores_of_chain: Tensor) -> Tensor:
        with one_thread():
            context.posterior = chain.posterior(emissions.detach().cpu().numpy(), mask.cpu().numpy())
        return torch.from_numpy(context.posterior.log_partition).to(emissions)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        posterior: Posterior = context.posterior
        weights, mask = gradients[0].cpu().numpy(), posterior.mask
        tags = posterior.marginals()  # (B, N, T)
        tags *= (weights[:, None] * mask)[..., None]
        first, last = tags[:, 0].sum(0), tags[np.arange(len(mask)), mask.sum(1) - 1].sum(0)
        starts, ends = posterior.moves.layout.by_kind(np.stack([first, last]), np.add)
        with one_thread():
            moves = posterior.expected_moves(weights)
        return None, None, *(torch.from_numpy(counts).to(gradients[0]) for counts in (tags, moves, starts, ends))
