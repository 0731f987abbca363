"""A model whose networks torch runs, and can train."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from models_ml.corpus import Passage
from models_ml.neural.devices import best_device, in_parts
from models_ml.neural.inputs import Inputs
from models_ml.neural.network import Network
from models_ml.neural.partial import allowed_tags
from models_ml.neural.reading import Reader, on_device
from models_ml.neural.tokens import Tokens
from models_ml.settings import Settings
from models_ml.tagging.chains import Chain
from models_ml.tagging.inputs import Array, Arrays
from models_ml.tagging.model import Model, names_in
from models_ml.tags import OUTSIDE, Tag, to_nern

__all__ = ["Tagger", "names_in", "network_for"]


@dataclass
class Tagger(Model[Reader]):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reader.graph:
            self.reader.graph.check_files()
        self.device = best_device()
        self.network = network_for(self.settings, self.tags, self.reader).to(self.device)

    @torch.inference_mode()
    def emissions(self, batch: Arrays, with_dropout: bool = False) -> Array:
        def run(passages: Sequence[int]) -> list[Array]:
            part = {key: array[passages[0] : passages[-1] + 1] for key, array in batch.items()}
            return list(self.network(on_device(part, self.device)).float().cpu().numpy())

        self.network.train(with_dropout)
        emissions = np.stack(in_parts(run, range(len(batch["mask"])), "tagging"))
        self.network.eval()
        return emissions

    @torch.inference_mode()
    def _learned_vectors(self, batch: Arrays) -> Array:
        return self.network.eval().tokens.learned(on_device(batch, self.device)).float().cpu().numpy()

    def chain(self) -> Chain:
        return self.network.crf.chain()

    def add_targets(self, passages: Sequence[Passage], rows: Sequence[Inputs]) -> int:
        """Put each passage's tags into its inputs, and count the spans that flat tags cannot hold."""
        ids = {tag: index for index, tag in enumerate(self.tags)}
        partial = any(passage.is_partial or passage.unknown_labels.intersection(self.labels) for passage in passages)
        total = 0
        for passage, row in zip(passages, rows, strict=True):
            tags, left_out = to_nern(passage.tokens, passage.known_spans)
            total += left_out
            row["tags"] = torch.tensor([ids.get(tag, ids[OUTSIDE]) for tag in tags])
            if passage.is_partial:
                row["allowed"] = allowed_tags(passage, tags, self.tags)
            elif partial or "allowed" in row:
                # A token outside every span may still belong to a label that nobody looked for.
                unknown = torch.tensor([tag.label in passage.unknown_labels for tag in self.tags])
                given = torch.nn.functional.one_hot(row["tags"], len(self.tags)).bool()
                row["allowed"] = given | ((row["tags"] == ids[OUTSIDE])[:, None] & unknown)
        return total


def network_for(settings: Settings, tags: Sequence[Tag], reader: Reader) -> Network:
    projected = settings.hidden_size * 4 // 3
    vocabulary = reader.vocabulary if settings.embeddings or not settings.view else None
    tokens = Tokens(reader.encoder, vocabulary, projected, settings.dropout, settings.finetune)
    words = Tokens(None, reader.vocabulary, projected, settings.dropout, finetune=False) if settings.view else None
    relations = None if reader.graph is None else torch.tensor(reader.graph.relations)
    network = Network(settings, tags, tokens, relations, len(reader.matchers), words)
    if settings.beside_frozen:
        network.frozen = network_for(replace(settings, finetune=False, beside_frozen=False), tags, reader)
    return network
