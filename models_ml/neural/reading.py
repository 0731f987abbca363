"""Passages turned into the network's inputs, with an encoder that torch runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from models_ml.corpus import Document, Place
from models_ml.graphs.store import Graph
from models_ml.neural.cache import VectorCache
from models_ml.neural.encoder import Encoder
from models_ml.neural.inputs import Inputs, as_arrays, as_tensors
from models_ml.progress import Progress, silent
from models_ml.settings import Settings
from models_ml.suggesters.matchers import Matcher
from models_ml.tagging.blocks import Block
from models_ml.tagging.inputs import Arrays, Vocabulary
from models_ml.tagging.reading import RowReader, tell_labels

__all__ = ["Reader", "on_device", "tell_labels"]


@dataclass
class Reader(RowReader):
    settings: Settings
    encoder: Encoder | None = None
    vocabulary: Vocabulary | None = None
    graph: Graph | None = None
    cache: VectorCache | None = None
    matchers: Mapping[str, Matcher] = field(default_factory=dict)
    labels: Sequence[str] = ()

    def read(self, documents: Sequence[Document], places: Sequence[Place], progress: Progress = silent) -> list[Inputs]:
        return [as_tensors(row) for row in self.rows(documents, places, progress)]

    def batch(self, rows: Sequence[Inputs], device: torch.device) -> Inputs:
        return on_device(self.collated([as_arrays(row) for row in rows]), device)

    def _encoded(self, blocks: Sequence[Block], progress: Progress) -> list[Arrays]:
        if self.encoder is None or not blocks:
            return [{} for _ in blocks]
        if self.settings.finetune:  # the network runs it, since it learns too
            return [
                {"pieces": np.array(ids, np.int64) + 1, "piece_ranges": ranges.numpy()}
                for ids, ranges in self.encoder.pieces(blocks)
            ]
        encoded = self.encoder.vectors(blocks, self.cache or VectorCache(), progress)
        return [{"vectors": vectors.numpy()} for vectors in encoded]


def on_device(batch: Arrays, device: torch.device) -> Inputs:
    tensors = as_tensors(batch, device)
    if "entities" in tensors:
        tensors["entities"] = tensors["entities"].float()
    return tensors
