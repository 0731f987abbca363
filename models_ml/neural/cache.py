"""Encoder vectors on disk, bounded in size and shared by processes. Trouble with it only ever costs time."""

import math
import shutil
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

import diskcache
import torch
from torch import Tensor

DEFAULT_BYTES = 5 << 30
_TROUBLE = sqlite3.Error, OSError, diskcache.Timeout


class VectorCache:
    """With no folder it keeps nothing."""

    def __init__(self, folder: Path | None = None, max_bytes: int = DEFAULT_BYTES) -> None:
        self._store = None
        for _ in range(2) if folder else ():
            try:
                self._store = diskcache.Cache(folder, size_limit=max_bytes)  # the oldest go first
                break
            except _TROUBLE:
                shutil.rmtree(str(folder), ignore_errors=True)

    def get(self, key: str, shape: tuple[int, ...]) -> Tensor | None:
        with suppress(*_TROUBLE):
            data, check = (None, None) if self._store is None else self._store.get(key, tag=True)
            if data and len(data) == 2 * math.prod(shape) and check in (None, zlib.crc32(data)):
                return torch.frombuffer(bytearray(data), dtype=torch.float16).view(shape)
        return None

    def put(self, key: str, vectors: Tensor) -> None:
        if self._store is not None:
            with suppress(*_TROUBLE):
                self._store.set(key, data := vectors.numpy().tobytes(), tag=zlib.crc32(data))  # raw, never pickled
