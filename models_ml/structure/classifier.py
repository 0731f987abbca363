"""What every head ends in: a network of one hidden layer that answers several questions of yes or no.

Shapes: E examples, F features of an example, K known features, V values of pooled vectors, H hidden units, Q questions.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_ml.structure.features import Features
from models_ml.structure.stretches import Floats

Keys = NDArray[np.uint32]
Mask = NDArray[np.bool_]
YES, NO, UNKNOWN = 1, 0, -1  # a question's answer in the gold


class Examples(NamedTuple):
    features: list[Features]
    vectors: Floats  # (E, V)


def hashed(features: Sequence[Features]) -> tuple[Keys, Floats]:
    """Keys and strengths, each (E, F) and padded with zeros. A model keeps keys, and so none of its text's words."""
    counts = np.array([len(row) for row in features])
    filled = np.arange(counts.max()) < counts[:, None]
    keys, strengths = np.zeros(filled.shape, np.uint32), np.zeros(filled.shape, np.float32)
    keys[filled] = [zlib.crc32(name.encode(errors="replace")) for row in features for name in row]
    strengths[filled] = [strength for row in features for strength in row.values()]
    return keys, strengths


def looked_up(known: Keys, keys: Keys, strengths: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each key's place among the sorted, known ones. Any other loses its strength."""
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return places, strengths * (known[places] == keys)


@dataclass(frozen=True)
class Classifier:
    """`neural/heads/fitting.py` makes one."""

    keys: Keys  # (K,)
    by_feature: NDArray[np.float16]  # (K, H)
    by_vector: Floats  # (V, H)
    hidden_bias: Floats  # (H,)
    output: Floats  # (H, Q)
    output_bias: Floats  # (Q,)
    calibration: Floats  # a weight for each kind of `evidence`
    threshold: Floats  # (1,): the chance from which a yes is expected to raise F1

    def logits(self, examples: Examples) -> Floats:
        """Of a yes, for each example alone: (E, Q)."""
        places, strengths = looked_up(self.keys, *hashed(examples.features))
        from_features = (strengths[:, None] @ self.by_feature[places].astype(np.float32))[:, 0]
        hidden = np.maximum(0, from_features + examples.vectors @ self.by_vector + self.hidden_bias)
        logits: Floats = hidden @ self.output + self.output_bias
        return logits

    def chances(self, logits: Floats, is_asked: Mask) -> Floats:
        """Of a yes, from the logits of all the candidates in one stretch: (E, Q). What is not asked has none."""
        chances: Floats = sigmoid(evidence(logits, is_asked) @ self.calibration) * is_asked
        return chances


def evidence(logits: Floats, is_asked: Mask) -> Floats:
    """For the candidates in one stretch, (E, Q, 4): a constant, each logit, its best rival, and its share of all.

    In some corpora, one likely relation in a passage makes another less likely. Calibration finds out how far.
    """
    alone = sigmoid(logits) * is_asked
    best = alone.max(1)
    runner_up, winner = np.sort(np.append(best, 0))[-2:]
    rival = np.log(np.where(best == winner, float(runner_up), float(winner)).astype(np.float32) + 0.01)
    columns = np.ones(1), logits, rival[:, None], alone / (alone.sum() + 0.001)
    return np.stack(np.broadcast_arrays(*columns), 2, dtype=np.float32)


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances
