"""Encoder vectors on disk, bounded in size and shared by processes."""

import math
from pathlib import Path

import diskcache
import torch
from torch import Tensor

DEFAULT_BYTES = 5 << 30


class VectorCache:
    """With no folder it keeps nothing."""

    def __init__(self, folder: Path | None = None, max_bytes: int = DEFAULT_BYTES) -> None:
        policy = "least-recently-used"
        self._store = None if folder is None else diskcache.Cache(folder, size_limit=max_bytes, eviction_policy=policy)

    def get(self, key: str, shape: tuple[int, ...]) -> Tensor | None:
        data = None if self._store is None else self._store.get(key)
        if data is None or len(data) != 2 * math.prod(shape):  # a file cut short is a miss
            return None
        return torch.frombuffer(bytearray(data), dtype=torch.float16).view(shape)

    def put(self, key: str, vectors: Tensor) -> None:
        if self._store is not None:
            self._store.set(key, vectors.numpy().tobytes())  # bytes are stored raw, never pickled
