"""An encoder's pieces: which of them each token has, and how a long text is read in windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models_ml.records import Range
from models_ml.tagging.inputs import Array

# Pieces in one pass. A processor is quickest while a layer's activations fit its cache.
BATCH_PIECES = {"cpu": 384, "cuda": 8192}


class Window(NamedTuple):
    text: int  # by its place among those that are read together
    seen: slice  # of its pieces
    kept: slice  # those that this window is trusted for: all but its margins

    @property
    def length(self) -> int:
        return int(self.seen.stop - self.seen.start)

    @property
    def kept_of_seen(self) -> slice:
        return slice(self.kept.start - self.seen.start, self.kept.stop - self.seen.start)


def piece_ranges(offsets: Sequence[Range], tokens: Sequence[Range]) -> Array:
    """The range of the pieces that each token touches: (tokens, 2). It is empty if the tokenizer drops the token."""
    pieces, words = np.array(offsets, np.int64).reshape(-1, 2), np.array(tokens)
    first = np.searchsorted(pieces[:, 1], words[:, 0], side="right")
    last = np.maximum(first, np.searchsorted(pieces[:, 0], words[:, 1], side="left"))
    return np.stack([first, last], 1)


def passes(lengths: Sequence[int], size: int, batch_pieces: int) -> Iterator[list[Window]]:
    """The windows of `size` pieces that cover texts of these lengths, in batches, the longest first."""
    windows = [window for text, length in enumerate(lengths) for window in _windows(text, length, size)]
    windows.sort(key=lambda window: -window.length)
    done = 0
    while done < len(windows):
        count = max(1, batch_pieces // windows[done].length)
        yield windows[done : done + count]
        done += count


def _windows(text: int, length: int, size: int) -> Iterator[Window]:
    done = 0
    while done < length:
        start = max(0, done - size // 8)
        stop = min(length, start + size)
        kept = stop if stop == length else stop - size // 8
        yield Window(text, slice(start, stop), slice(done, kept))
        done = kept


def framed(rows: Sequence[list[int]], frame: Sequence[list[int]], padding: int) -> tuple[Array, Array]:
    """Piece ids between the special ones that go before and after a text, and their attention mask: (rows, pieces)."""
    before, after = frame
    lengths = np.array([len(before) + len(row) + len(after) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, padding, np.int64)
    ids[mask] = [piece for row in rows for piece in (*before, *row, *after)]
    return ids, mask.astype(np.int64)
