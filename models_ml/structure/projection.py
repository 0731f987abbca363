"""From an encoder's long vectors to the short ones that the heads pool."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_ml.structure.stretches import Floats


@dataclass(frozen=True)
class Projection:
    mean: Floats  # (width,)
    directions: Floats  # (width, size)

    def __call__(self, vectors: NDArray[Any]) -> NDArray[np.float16]:
        """(tokens, width) to (tokens, size)."""
        return ((vectors.astype(np.float32) - self.mean) @ self.directions).astype(np.float16)
