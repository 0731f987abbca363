"""A frozen pretrained encoder that gives each token a vector, in the context of its document."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from models_ml.corpus import Document
from models_ml.errors import BynameError
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import fast_precision
from models_ml.progress import Progress
from models_ml.records import Range

BLOCK_TOKENS = 160  # neighbouring passages are encoded together up to this size
CONTEXT_TOKENS = 16  # seen on each side of a block
BATCH_PIECES = 4096
_GROUP = 64  # blocks that are sorted by length and encoded between two progress reports


class EncoderUnavailable(BynameError):
    pass


@dataclass(frozen=True)
class Block:
    """Text to encode, and the tokens in it that need vectors."""

    text: str
    tokens: tuple[Range, ...]


def blocks_of(document: Document) -> Iterator[tuple[Block, dict[int, slice]]]:
    """Each block, with the rows of its vectors that belong to each of its passages."""
    tokens = [token for passage in document.passages for token in passage.tokens]
    borders = [0, *accumulate(len(passage.tokens) for passage in document.passages)]
    first = 0
    while first < len(document.passages):
        last = first + 1
        while last < len(document.passages) and borders[last + 1] - borders[first] <= BLOCK_TOKENS:
            last += 1
        low, high = borders[first], borders[last]
        start, end = (
            tokens[max(0, low - CONTEXT_TOKENS)][0],
            tokens[min(len(tokens), high + CONTEXT_TOKENS) - 1][1],
        )
        block = Block(document.text[start:end], tuple((a - start, b - start) for a, b in tokens[low:high]))
        yield (
            block,
            {index: slice(borders[index] - low, borders[index + 1] - low) for index in range(first, last)},
        )
        first = last


class Encoder:
    def __init__(self, name: str, revision: str | None, device: torch.device) -> None:
        import transformers  # slow, and not needed by a model without an encoder

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(name).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else name
        self.device = device
        self.dtype = fast_precision(device)
        try:
            self.revision = _digest(folder) if folder.is_dir() else revision or _hub_revision(name)
            source: dict[str, Any] = {
                "revision": None if folder.is_dir() else self.revision,
                "trust_remote_code": False,
            }
            config = transformers.AutoConfig.from_pretrained(self.name, **source)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, **source)
            # Middle and upper-middle layers carry more about entities than the last one.
            depth = config.num_hidden_layers
            self.layers = sorted({max(1, depth // 2), max(1, depth * 5 // 6)})
            config.num_hidden_layers = self.layers[-1]
            model = transformers.AutoModel.from_pretrained(self.name, config=config, dtype=self.dtype, **source)
        except Exception as error:  # the hub client, the file system and transformers each have their own
            reason = str(error).strip().partition("\n")[0]
            raise EncoderUnavailable(f"the encoder {name} could not be loaded: {reason}") from error
        if revision and revision != self.revision:
            raise EncoderUnavailable(f"the encoder in {name} has changed since the model was trained")
        self.model = model.to(device).eval()
        self.width: int = config.hidden_size
        self.window = min(512, self.tokenizer.model_max_length, config.max_position_embeddings - 2)

    def vectors(self, blocks: Sequence[Block], cache: VectorCache, progress: Progress) -> list[Tensor]:
        """For each block, (tokens, layers, width) in half precision."""
        keys = [self._key(block) for block in blocks]
        shapes = [(len(block.tokens), len(self.layers), self.width) for block in blocks]
        found = {key: v for key, shape in zip(keys, shapes, strict=True) if (v := cache.get(key, shape)) is not None}
        missing = [item for item in dict(zip(keys, blocks, strict=True)).items() if item[0] not in found]
        missing.sort(key=lambda item: len(item[1].text))
        for done in range(0, len(missing), _GROUP):
            progress("Encoding", done, len(missing))
            group = dict(missing[done : done + _GROUP])
            for key, vectors in zip(group, self.encode(list(group.values())), strict=True):
                cache.put(key, vectors)
                found[key] = vectors
        return [found[key] for key in keys]

    def _key(self, block: Block) -> str:
        parts = [self.revision, self.layers, str(self.dtype), self.window, block.text, block.tokens]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that go before and after a text."""
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        special = framed["special_tokens_mask"]
        return framed["input_ids"][: special.index(0)], framed["input_ids"][len(special) - special[::-1].index(0) :]

    @torch.no_grad()
    def encode(self, blocks: Sequence[Block]) -> list[Tensor]:
        """Each token's vector is the mean of its pieces', or zero if the tokenizer drops it."""
        texts = [block.text for block in blocks]
        pieces = self.tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True)
        size = self.window - sum(map(len, self._frame))
        windows = [(row, *parts) for row, ids in enumerate(pieces["input_ids"]) for parts in _windows(len(ids), size)]
        windows.sort(key=lambda window: window[1].start - window[1].stop)
        # Row 0 stays zero, so that a running sum gives the sum over any range of pieces.
        states = [torch.zeros(len(ids) + 1, len(self.layers), self.width) for ids in pieces["input_ids"]]
        while windows:
            count = max(1, BATCH_PIECES // (windows[0][1].stop - windows[0][1].start))
            batch, windows = windows[:count], windows[count:]
            hidden = self._run([pieces["input_ids"][row][seen] for row, seen, _ in batch])
            for (row, seen, kept), state in zip(batch, hidden, strict=True):
                states[row][kept.start + 1 : kept.stop + 1] = state[kept.start - seen.start : kept.stop - seen.start]
        return [_pool(*parts) for parts in zip(states, pieces["offset_mapping"], blocks, strict=True)]

    def _run(self, rows: list[list[int]]) -> Tensor:
        """(rows, pieces, layers, width), without the leading special pieces."""
        before, after = self._frame
        framed = [torch.tensor(before + row + after) for row in rows]
        pad = self.tokenizer.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(framed, batch_first=True, padding_value=pad)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in framed])[:, None]
        output = self.model(ids.to(self.device), attention_mask=mask.long().to(self.device), output_hidden_states=True)
        return torch.stack([output.hidden_states[layer] for layer in self.layers], 2)[:, len(before) :].cpu()


def _windows(length: int, size: int) -> Iterator[tuple[slice, slice]]:
    """The pieces that each pass sees, and those of them that it is trusted for: all but its margins."""
    done = 0
    while done < length:
        start = max(0, done - size // 8)
        stop = min(length, start + size)
        kept = stop if stop == length else stop - size // 8
        yield slice(start, stop), slice(done, kept)
        done = kept


def _pool(states: Tensor, offsets: list[Range], block: Block) -> Tensor:
    pieces, tokens = np.array(offsets, dtype=np.int64).reshape(-1, 2), np.array(block.tokens)
    first = torch.from_numpy(np.searchsorted(pieces[:, 1], tokens[:, 0], side="right"))
    last = torch.from_numpy(np.searchsorted(pieces[:, 0], tokens[:, 1], side="left")).maximum(first)
    sums = states.cumsum(0)
    return ((sums[last] - sums[first]) / (last - first).clamp_min(1)[:, None, None]).half()


def _hub_revision(name: str) -> str:
    """The commit that the name stands for. A copy on disk wins, so that no network is needed twice."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, "config.json")
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json")).parent.name


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.iterdir()):
        if file.suffix in (".json", ".txt", ".safetensors", ".bin", ".model"):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


@lru_cache(maxsize=1)
def load_encoder(name: str, revision: str | None, device: torch.device) -> Encoder:
    """The last encoder stays loaded between jobs."""
    return Encoder(name, revision, device)
