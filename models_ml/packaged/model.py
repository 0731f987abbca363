"""A model whose networks ONNX Runtime runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from models_ml.checksums import check_folder
from models_ml.packaged.encoder import ENCODER_GRAPH, OnnxEncoder
from models_ml.packaged.sessions import Session, on_all_cores
from models_ml.progress import Progress
from models_ml.tagging.blocks import Block
from models_ml.tagging.chains import Chain
from models_ml.tagging.inputs import NAME, Array, Arrays
from models_ml.tagging.model import Model
from models_ml.tagging.reading import RowReader
from models_ml.tagging.stored import WEIGHTS, StoredModel, files_in, graph_in

NETWORKS = "networks"  # the folder of the exported graphs
NETWORK_GRAPH, EMBEDDINGS_GRAPH = "network.onnx", "embeddings.onnx"
CHAIN_WEIGHTS = ("transitions", "start_transitions", "end_transitions")  # all that its file of weights holds


class OnnxReader(RowReader):
    def __init__(self, stored: StoredModel, folder: Path) -> None:
        self.settings, self.vocabulary, self.matchers = stored.settings, stored.vocabulary, stored.matchers()
        self.graph = graph_in(folder)
        if self.graph:
            self.graph.check_files()
        self.encoder = OnnxEncoder(folder / NETWORKS) if (folder / NETWORKS / ENCODER_GRAPH).exists() else None

    def _encoded(self, blocks: Sequence[Block], progress: Progress) -> list[Arrays]:
        if self.encoder is None:
            return [{} for _ in blocks]
        distinct = list(dict.fromkeys(blocks))  # many passages abbreviate the same names
        vectors = dict(zip(distinct, self.encoder.encode(distinct), strict=True))
        return [{"vectors": vectors[block]} for block in blocks]


@dataclass(kw_only=True)
class OnnxModel(Model[OnnxReader]):
    network: Session
    embeddings: Session | None
    transitions: Sequence[Array]

    def emissions(self, batch: Arrays, with_dropout: bool = False) -> Array:
        """An exported network has no dropout."""
        return self.network.run(with_meanings(batch))

    def _scored(self, collated: Iterable[Arrays]) -> Iterator[tuple[Arrays, Array]]:
        return on_all_cores(self.emissions, collated)

    def _learned_vectors(self, batch: Arrays) -> Array:
        assert self.embeddings, "a tuned encoder's vectors are in the rows, as a frozen one's are"
        return self.embeddings.run(batch)

    def chain(self) -> Chain:
        return Chain(self.tags, *self.transitions)


def with_meanings(batch: Arrays) -> Arrays:
    """A graph wants all its inputs. Where no passage abbreviates a name, these blank ones add nothing."""
    shape = batch["mask"].shape
    blank = {"meaning_labels": np.zeros(shape, np.int64), "meaning_ranges": np.zeros((*shape, 2), np.int64)}
    blank |= {NAME + key: batch[key][:, :1] for key in ("vectors", "words", "characters") if key in batch}
    return blank | batch


def open_model(folder: Path) -> OnnxModel:
    stored = StoredModel(str(folder), files_in(folder))
    check_folder(stored.what, folder / NETWORKS)
    reader = OnnxReader(stored, folder)
    with stored.reading(WEIGHTS) as content:
        weights = safetensors.numpy.load(content)
    return OnnxModel(
        reader,
        **stored.fields(reader.graph),
        network=Session(folder / NETWORKS / NETWORK_GRAPH),
        embeddings=None if reader.encoder else Session(folder / NETWORKS / EMBEDDINGS_GRAPH),
        transitions=[weights[name] for name in CHAIN_WEIGHTS],
    )
