"""An exported encoder, which gives each token the vector that `neural.encoder` would."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from models_ml.packaged.sessions import Session, on_all_cores
from models_ml.tagging.blocks import Block
from models_ml.tagging.inputs import Array
from models_ml.tagging.pieces import BATCH_PIECES, Window, framed, passes, piece_ranges

ENCODER_GRAPH, TOKENIZER, SIZES = "encoder.onnx", "tokenizer.json", "encoder.json"
_LARGEST_HALF = float(np.finfo(np.float16).max)


class OnnxEncoder:
    def __init__(self, folder: Path) -> None:
        sizes = json.loads((folder / SIZES).read_bytes())
        self._frame, self._padding, self._shape = sizes["frame"], sizes["padding"], (sizes["layers"], sizes["width"])
        self._window = sizes["window"] - sum(map(len, self._frame))
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
        self._session = Session(folder / ENCODER_GRAPH)

    def encode(self, blocks: Sequence[Block]) -> list[Array]:
        """For each block, (tokens, layers, width) in half precision."""
        cuts = [self._tokenizer.encode(block.text, add_special_tokens=False) for block in blocks]
        ids = [cut.ids for cut in cuts]
        ranges = [piece_ranges(cut.offsets, block.tokens) for cut, block in zip(cuts, blocks, strict=True)]
        vectors = [np.zeros((len(block.tokens), *self._shape), np.float16) for block in blocks]
        waiting: dict[int, list[tuple[Window, Array]]] = {}  # the windows so far of each text that has more to come

        def read(batch: list[Window]) -> Array:
            rows, mask = framed([ids[window.text][window.seen] for window in batch], self._frame, self._padding)
            return self._session.run({"ids": rows, "mask": mask})[:, len(self._frame[0]) :]

        for batch, states in on_all_cores(read, passes(list(map(len, ids)), self._window, BATCH_PIECES["cpu"])):
            for window, state in zip(batch, states, strict=True):
                parts = waiting.setdefault(window.text, [])
                parts.append((window, state[window.kept_of_seen]))
                if sum(len(kept) for _, kept in parts) == len(ids[window.text]):
                    vectors[window.text][:] = _pooled(waiting.pop(window.text), ranges[window.text])
        return vectors


def _pooled(parts: list[tuple[Window, Array]], ranges: Array) -> Array:
    """The mean of each token's pieces, or zero if it has none."""
    states = np.concatenate([kept for _, kept in sorted(parts, key=lambda part: part[0].kept.start)])
    firsts, counts = ranges[:, 0], ranges[:, 1] - ranges[:, 0]
    means: Array = states[firsts.clip(max=len(states) - 1)]
    means[counts == 0] = 0
    for token in np.flatnonzero(counts > 1):  # most have one piece
        means[token] = states[slice(*ranges[token])].mean(0)
    return means.clip(-_LARGEST_HALF, _LARGEST_HALF)
