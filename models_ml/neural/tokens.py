"""The deep part's input: a vector for each token. Shapes: B passages, N tokens, L layers of the encoder."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from models_ml.neural.dropout import dropout, passage_dropout
from models_ml.neural.encoder import Encoder
from models_ml.neural.inputs import PADDING, UNKNOWN, Inputs, Vocabulary

WORD_SIZE, SPELLING_SIZE = 100, 64
SPREAD = 0.4  # the standard deviation that each of an encoder's values is brought to


class Embeddings(nn.Module):
    """Trainable word embeddings, joined with a convolution over each word's characters."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.words = nn.Embedding(len(vocabulary.words) + 2, WORD_SIZE, PADDING)
        self.characters = nn.Embedding(len(vocabulary.characters) + 2, 32, PADDING)
        self.convolution = nn.Conv1d(32, SPELLING_SIZE, 3, padding=1)
        nn.init.normal_(self.words.weight, std=0.1)

    def forward(self, batch: Inputs) -> Tensor:
        words = batch["words"]
        real = words != PADDING
        if self.training:  # or the vector for unknown words would never be learned
            # Most abbreviations in new text are new, so the network must learn to go by their full names.
            share = 0.1 + 0.5 * batch["mentions"][..., :4].sum(2) if "mentions" in batch else 0.1
            words = words.masked_fill(torch.rand(words.shape, device=words.device) < share, UNKNOWN)
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            # ONNX has no quick way to do each spelling once.
            spelling = self._spelling(batch["characters"].flatten(0, 1)).view(*words.shape, -1) * real[..., None]
        else:
            distinct, which = _distinct(batch["characters"][real])
            features = self._spelling(distinct).index_select(0, which)
            spelling = features.new_zeros(*real.shape, SPELLING_SIZE)
            spelling[real] = features
        return torch.cat([self.words(words), spelling], 2)

    def _spelling(self, characters: Tensor) -> Tensor:
        letters = self.characters(characters).transpose(1, 2)  # (spellings, 32, characters)
        return cast(Tensor, self.convolution(letters).max(2).values.tanh())


def _distinct(rows: Tensor) -> tuple[Tensor, Tensor]:
    """As `rows.unique(dim=0, return_inverse=True)`, which is many times slower than this hash."""
    factors = torch.full((rows.shape[1],), 1_000_003, device=rows.device).cumprod(0)
    keys, which = (rows * factors).sum(1).unique(return_inverse=True)
    return rows.new_empty(len(keys), rows.shape[1]).index_copy_(0, which, rows), which


class Standard(nn.Module):
    """Centres and scales each of an encoder's values, once they have been measured.

    A few of them are far larger than the rest and alike for all tokens. Left so, they slow the LSTM's learning.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.register_buffer("mean", torch.zeros(layers, width))
        self.register_buffer("scale", torch.ones(layers, width))

    def measure(self, rows: Sequence[Inputs]) -> None:
        """On a sample of bounded size from all over the rows."""
        sample = torch.cat([row["vectors"][:50] for row in rows[:: len(rows) // 400 + 1]]).float()
        spread, mean = torch.std_mean(nn.functional.layer_norm(sample, sample.shape[-1:]), 0, correction=0)
        self.mean.copy_(mean)
        self.scale.copy_(SPREAD / spread.clamp_min(0.1))  # a few tokens may hardly differ

    def forward(self, layers: Tensor) -> Tensor:
        """(B, N, L, width), in and out."""
        return (nn.functional.layer_norm(layers, (self.width,)) - self.mean).mul_(self.scale)


class Tokens(nn.Module):
    """An encoder's layers, projected to keep the LSTM small; embeddings; or both."""

    def __init__(
        self, encoder: Encoder | None, vocabulary: Vocabulary | None, projected: int, dropout: float, finetune: bool
    ) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, dropout
        self.tuned = encoder.model if encoder and finetune else None  # as a submodule it is trained and saved
        if self.tuned is not None:  # half the weights of a small encoder, and a batch touches few of them
            self.tuned.get_input_embeddings().requires_grad_(False)
        self.standard = Standard(len(encoder.layers), encoder.width) if encoder else None
        self.projection = nn.Linear(len(encoder.layers) * encoder.width, projected) if encoder else None
        self.embeddings = Embeddings(vocabulary) if vocabulary else None
        self.size = projected * bool(encoder) + (WORD_SIZE + SPELLING_SIZE) * bool(vocabulary)

    def forward(self, batch: Inputs) -> tuple[Tensor, Tensor | None]:
        """w_language (B, N, size), and the encoder's layers (B, N, L, width)."""
        parts, layers = [], None
        if self.standard is not None and self.projection is not None:
            layers = self.standard(self.layers(batch))
            share = self.dropout if self.tuned is None else 0.0
            parts.append(self.projection(passage_dropout(layers.flatten(2), share, self.training)))
        if self.embeddings is not None:
            parts.append(self.embeddings(batch))
        return dropout(torch.cat(parts, 2), self.dropout, self.training), layers

    def layers(self, batch: Inputs) -> Tensor:
        """The encoder's, as the batch has them or as a tuned one reads them now: (B, N, L, width)."""
        return batch["vectors"].float() if "vectors" in batch else self._read(batch)

    def learned(self, batch: Inputs) -> Tensor:
        """The tuned encoder's layers side by side, or else the embeddings: (B, N, size)."""
        if self.tuned is not None:
            return self._read(batch).flatten(2)
        return cast(Embeddings, self.embeddings).forward(batch)

    def _read(self, batch: Inputs) -> Tensor:
        """(B, N, L, width). A block that several of the passages share is read once."""
        rows_of: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for number, pieces in enumerate(batch["pieces"]):
            # Piece ids come raised by one, so that padding can be told from piece 0.
            rows_of[tuple((pieces[pieces > 0] - 1).tolist())].append(number)
        ranges = batch["piece_ranges"]  # (B, N, 2)
        blocks = [(list(ids), ranges[rows].flatten(0, 1)) for ids, rows in rows_of.items()]
        layers = torch.cat(cast(Encoder, self.encoder).read(blocks)).unflatten(0, ranges.shape[:2])
        order = torch.tensor([number for rows in rows_of.values() for number in rows], device=layers.device)
        return cast(Tensor, layers[order.argsort()])
