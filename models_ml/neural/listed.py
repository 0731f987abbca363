"""Not in the papers: what term lists and patterns match, as the network's input.

Shapes: B passages, N tokens, M matchers, L labels, T tags.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from models_ml.tagging.reading import NO_MATCH
from models_ml.tags import POSITIONS, Tag

HIDDEN_SHARE = 0.2  # of passages in training, so that the network also learns the names that no list has
SURE_BONUS = 8.0  # on a tag's score, from a matcher that has always been right
KIND_GAIN = 4.0  # a few rows that are seldom used must learn faster than the rest


class Listed(nn.Module):
    """A match reaches the LSTM as a vector, and also raises its own tags' scores directly.

    The second way needs no learning, so a model starts from its lists.
    """

    agreeing: Tensor
    first_rows: Tensor

    def __init__(self, matchers: int, labels: Sequence[str], tags: Sequence[Tag], size: int) -> None:
        super().__init__()
        kinds = [None, *((position, label) for label in (*labels, None) for position in POSITIONS)]
        agreeing = torch.tensor([[float(kind == (tag.position, tag.label)) for tag in tags] for kind in kinds])
        self.register_buffer("agreeing", agreeing, persistent=False)  # (kinds, T)
        self.register_buffer("first_rows", len(kinds) * torch.arange(matchers), persistent=False)  # (M,)
        self.vectors = nn.Parameter(torch.zeros(matchers * len(kinds), size))
        self.bonus = nn.Parameter(torch.zeros(matchers * len(kinds)))

    @torch.no_grad()
    def start_from(self, kinds: Tensor, tags: Tensor) -> None:
        """Believe each matcher as far as it is right about each label, on these tokens: (tokens, M) and (tokens,)."""
        rows = (kinds + self.first_rows.cpu()).flatten()
        is_right = self.agreeing.cpu()[kinds, tags[:, None]].flatten()

        def by_label(values: Tensor) -> Tensor:
            """Summed over the positions: (M, L + 1, 1)."""
            sums = torch.zeros(len(self.bonus)).index_add_(0, rows, values).view(len(self.first_rows), -1)
            return sums[:, 1:].reshape(len(sums), -1, len(POSITIONS)).sum(2, keepdim=True)

        precision = (by_label(is_right) + 1) / (by_label(torch.ones_like(is_right)) + 2)
        bonus = (SURE_BONUS * precision).expand(-1, -1, len(POSITIONS)).flatten(1)
        self.bonus.copy_(nn.functional.pad(bonus, (1, 0)).flatten())

    def forward(self, kinds: Tensor) -> tuple[Tensor, Tensor]:
        """From (B, N, M): what to add to the deep part's input, (B, N, size), and to the emissions, (B, N, T)."""
        if self.training:
            kinds = kinds * (torch.rand(len(kinds), 1, 1, device=kinds.device) > HIDDEN_SHARE)
        rows = kinds + self.first_rows
        deep = nn.functional.embedding(rows, self.vectors) * (kinds != NO_MATCH)[..., None]
        return KIND_GAIN * deep.sum(2), (self.bonus[rows][..., None] * self.agreeing[kinds]).sum(2)
