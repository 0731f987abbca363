"""TANER (Han et al. 2019): a deep part, a wide part and a CRF. Shapes: B passages, N tokens, T tags."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from models_ml.corpus import MENTION_SLOTS
from models_ml.neural.crf import CRF
from models_ml.neural.inputs import PADDING, UNKNOWN, Inputs, Vocabulary
from models_ml.settings import Settings
from models_ml.tags import Tag

WIDE_SIZE = 32


class Embeddings(nn.Module):
    """Trainable word embeddings, joined with a convolution over each word's characters."""

    size = 100 + 64

    def __init__(self, vocabulary: Vocabulary, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(len(vocabulary.words) + 2, 100, PADDING)
        self.characters = nn.Embedding(len(vocabulary.characters) + 2, 32, PADDING)
        self.convolution = nn.Conv1d(32, 64, 3, padding=1)
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.words.weight, std=0.1)

    def forward(self, batch: Inputs) -> Tensor:
        words, mask = batch["words"], batch["mask"]
        if self.training:  # or the vector for unknown words would never be learned
            words = words.masked_fill(torch.rand(words.shape, device=words.device) < 0.1, UNKNOWN)
        letters = self.characters(batch["characters"][mask]).transpose(1, 2)  # (tokens, 32, characters)
        features = self.convolution(letters).amax(2).tanh()
        spelling = features.new_zeros(*mask.shape, 64)
        spelling[mask] = features
        return cast(Tensor, self.dropout(torch.cat([self.words(words), spelling], 2)))  # (B, N, size)


class FrozenVectors(nn.Module):
    """A projection of the encoder's layers, which keeps the LSTM small."""

    size = 256

    def __init__(self, layers: int, width: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(layers * width, self.size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, batch: Inputs) -> Tensor:
        vectors = batch["vectors"].float()  # (B, N, layers, width)
        vectors = nn.functional.layer_norm(vectors, vectors.shape[-1:]).flatten(2)
        if self.training:  # one mask for a whole passage: far fewer random numbers than one a token
            vectors = vectors * self.dropout(torch.ones_like(vectors[:, :1]))
        return cast(Tensor, self.dropout(self.projection(vectors)))  # (B, N, size)


class BiLSTM(nn.Module):
    """Two LSTMs on padded input. It equals a packed bidirectional one, which is much slower on a CPU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden, batch_first=True)
        self.back = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        steps = torch.arange(mask.shape[1], device=mask.device)
        rows = torch.arange(mask.shape[0], device=mask.device)[:, None]
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)  # padding stays at the end
        return torch.cat([self.ahead(tokens)[0], self.back(tokens[rows, mirror])[0][rows, mirror]], 2)


class TagScores(nn.Module):
    """Equation 2. A tag's weights are the sum of its Position-Type's and its Position-Role's.

    A label is then learned from all its examples, whatever their role.
    """

    parts: Tensor

    def __init__(self, inputs: int, tags: Sequence[Tag]) -> None:
        super().__init__()
        halves = [(("type", tag.position, tag.label), ("role", tag.position, tag.role)) for tag in tags]
        names = list(dict.fromkeys(name for pair in halves for name in pair))
        self.linear = nn.Linear(inputs, len(names))
        parts = torch.tensor([[float(name in pair) for pair in halves] for name in names])  # (names, T)
        self.register_buffer("parts", parts, persistent=False)

    def forward(self, hidden: Tensor) -> Tensor:
        return cast(Tensor, self.linear(hidden) @ self.parts)


class Network(nn.Module):
    def __init__(self, settings: Settings, tags: Sequence[Tag], tokens: Embeddings | FrozenVectors) -> None:
        super().__init__()
        self.tokens = tokens
        self.lstm = BiLSTM(tokens.size, settings.hidden_size)
        self.wide = nn.Linear(len(MENTION_SLOTS), WIDE_SIZE) if settings.wide else None
        self.dropout = nn.Dropout(settings.dropout)
        self.scores = TagScores(2 * settings.hidden_size + WIDE_SIZE * settings.wide, tags)
        self.crf = CRF(tags)

    def forward(self, batch: Inputs) -> Tensor:
        """The CRF's emissions, H_in: (B, N, T)."""
        parts = [self.lstm(self.tokens(batch), batch["mask"])]  # H_deep: (B, N, 2 * hidden)
        if self.wide is not None:
            parts.append(self.wide(batch["mentions"]))  # equation 1, H_wide: (B, N, WIDE_SIZE)
        return cast(Tensor, self.scores(self.dropout(torch.cat(parts, 2))))  # equation 2
