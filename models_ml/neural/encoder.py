"""A pretrained encoder that gives each token a vector."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from models_ml.errors import BynameError
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import frozen_precision, in_parts
from models_ml.neural.encoder_loading import EncoderUnavailable as EncoderUnavailable
from models_ml.neural.encoder_loading import (
    check_together,
    check_tokenizer,
    loading,
    open_config,
    open_model,
    open_tokenizer,
    window_of,
    with_depth,
)
from models_ml.neural.int8 import SAMPLE, quantize
from models_ml.progress import Progress
from models_ml.report_keys import ENCODER_CANNOT_READ
from models_ml.tagging.blocks import Block
from models_ml.tagging.pieces import BATCH_PIECES, framed, passes, piece_ranges
from models_ml.wording import gettext, gettext_noop

_GROUP = 32  # blocks that are encoded between two progress reports
_MOST_UNKNOWN = 0.2  # of a text's pieces, before the report says so
_LARGEST_HALF = torch.finfo(torch.float16).max  # which a few of T5's values pass


class Encoder:
    def __init__(
        self,
        name: str,
        revision: str | None,
        device: torch.device,
        layers: Sequence[int] | None = None,
        precision: torch.dtype | None = None,
    ) -> None:
        """Layers count from 1, and -1 is the last. Those above the highest one named are never loaded."""
        folder = Path(name).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else name
        self.device = device
        self.untuned: Any = None  # beside a tuned model, as it was before; its layers follow that one's
        self.precision = precision or frozen_precision(device)
        with loading(name):
            self.revision = _digest(folder) if folder.is_dir() else revision or _hub_revision(name)
        if revision and revision != self.revision:
            raise EncoderUnavailable(
                gettext("the encoder in {name} has changed since the model was trained").format(name=name)
            )
        with loading(name):
            self._load(None if folder.is_dir() else self.revision, layers, is_new=revision is None)

    def _load(self, revision: str | None, layers: Sequence[int] | None, is_new: bool) -> None:
        """It reads a sample too, so that an encoder that cannot be used is refused before any training."""
        config = open_config(self.name, revision)
        self.tokenizer = open_tokenizer(self.name, revision)
        if is_new:  # a model that an earlier release trained in spite of these faults still opens
            check_tokenizer(self.tokenizer)
        # Middle and upper-middle layers carry more about entities than the last one.
        depth = config.num_hidden_layers
        self.layers = sorted({max(1, n % (depth + 1)) for n in layers or (depth // 2, depth * 5 // 6)})
        dtype = self.precision if self.precision.is_floating_point else torch.float32
        self.model = open_model(self.name, revision, with_depth(config, self.layers[-1]), dtype).to(self.device).eval()
        check_together(self.tokenizer, self.model)
        self.width: int = config.hidden_size
        self.window = window_of(config, self.tokenizer)
        if self.precision == torch.int8:
            quantize(self.model, lambda: self.encode([Block(SAMPLE, ((0, 1),))]))
        # untranslated: a trial
        self.encode([Block("Lima", ((0, 4),)), Block("Oslo is far.", ((0, 4),))])

    def add_untuned(self) -> None:
        self.untuned = Encoder(self.name, self.revision, self.device, self.layers, self.precision).model

    @property
    def models(self) -> list[Any]:
        return [self.model] if self.untuned is None else [self.model, self.untuned]

    @property
    def shape(self) -> tuple[int, int]:
        """Of a token's vectors: the layers of all its models, and their width."""
        return len(self.models) * len(self.layers), self.width

    def notes_on(self, texts: Sequence[str]) -> list[str]:
        """For a training's report: a tokenizer for another script turns most of a text into one piece."""
        cut = self.tokenizer([text[:1000] for text in texts], add_special_tokens=False)["input_ids"]
        unknown, total = sum(ids.count(self.tokenizer.unk_token_id) for ids in cut), sum(map(len, cut))
        if unknown <= total * _MOST_UNKNOWN:
            return []
        return [ENCODER_CANNOT_READ.format(name=self.name, share=unknown / total)]

    def vectors(self, blocks: Sequence[Block], cache: VectorCache, progress: Progress) -> list[Tensor]:
        """For each block, (tokens, layers, width) in half precision."""
        keys = [self._key(block) for block in blocks]
        shapes = [(len(block.tokens), *self.shape) for block in blocks]
        found = {key: v for key, shape in zip(keys, shapes, strict=True) if (v := cache.get(key, shape)) is not None}
        missing = [item for item in dict(zip(keys, blocks, strict=True)).items() if item[0] not in found]
        missing.sort(key=lambda item: len(item[1].text))
        for done in range(0, len(missing), _GROUP):
            progress(gettext_noop("Encoding"), done, len(missing))
            group = dict(missing[done : done + _GROUP])
            for key, vectors in zip(group, self.encode(list(group.values())), strict=True):
                cache.put(key, vectors)
                found[key] = vectors
        return [found[key] for key in keys]

    def _key(self, block: Block) -> str:
        parts = [self.revision, self.layers, str(self.precision), self.window, block.text, block.tokens]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    @cached_property
    def frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that go before and after a text."""
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = sample["input_ids"], sample["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(special) - special[::-1].index(0) :]

    def pieces(self, blocks: Sequence[Block]) -> list[tuple[list[int], Tensor]]:
        """Each block's piece ids, and the range of them that each token has: (tokens, 2)."""
        texts = [block.text for block in blocks]
        cut = self.tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True)
        return [
            (ids, torch.from_numpy(piece_ranges(offsets, block.tokens)))
            for block, ids, offsets in zip(blocks, cut["input_ids"], cut["offset_mapping"], strict=True)
        ]

    @torch.no_grad()
    def encode(self, blocks: Sequence[Block]) -> list[Tensor]:
        vectors = in_parts(self.read, self.pieces(blocks), gettext_noop("encoding"))
        return [of_block.clamp(-_LARGEST_HALF, _LARGEST_HALF).half().cpu() for of_block in vectors]

    def read(self, texts: Sequence[tuple[list[int], Tensor]]) -> list[Tensor]:
        """Each token's vector is the mean of its pieces', or zero if the tokenizer drops it."""
        size = self.window - sum(map(len, self.frame))
        # Row 0 stays zero, so that a running sum gives the sum over any range of pieces.
        states = [torch.zeros(len(ids) + 1, *self.shape, device=self.device) for ids, _ in texts]
        for batch in passes([len(ids) for ids, _ in texts], size, BATCH_PIECES[self.device.type]):
            rows = [texts[window.text][0][window.seen] for window in batch]
            # With gradients, every part would stay in memory anyway. The optimiser's loop divides those batches.
            hidden = self._run(rows) if torch.is_grad_enabled() else in_parts(self._run, rows, gettext_noop("encoding"))
            for window, state in zip(batch, hidden, strict=True):
                states[window.text][window.kept.start + 1 : window.kept.stop + 1] = state[window.kept_of_seen]
        return [_pool(state, ranges.to(self.device)) for state, (_, ranges) in zip(states, texts, strict=True)]

    def _run(self, rows: Sequence[list[int]]) -> Sequence[Tensor]:
        """For each row, (pieces, layers, width), without the leading special pieces."""
        ids, mask = map(torch.from_numpy, framed(rows, self.frame, self.tokenizer.pad_token_id or 0))
        states = self.states(ids.to(self.device), mask.to(self.device))
        if states.shape != (*ids.shape, *self.shape):
            raise BynameError(gettext("its layers do not give one vector for each piece of the text"))
        return states[:, len(self.frame[0]) :].unbind()

    def states(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(rows, pieces, layers, width), from piece ids and their attention mask: (rows, pieces)."""
        outputs = (model(ids, attention_mask=mask, output_hidden_states=True) for model in self.models)
        return torch.stack([output.hidden_states[layer] for output in outputs for layer in self.layers], 2)

    def save(self, folder: Path) -> None:
        """As a folder that needs no hub, at full precision."""
        whole = Encoder(self.name, self.revision, torch.device("cpu"), self.layers, torch.float32)
        whole.model.save_pretrained(folder)
        whole.tokenizer.save_pretrained(folder)


def _pool(states: Tensor, ranges: Tensor) -> Tensor:
    first, last = ranges.unbind(1)
    sums = states.cumsum(0)
    return (sums[last] - sums[first]) / (last - first).clamp_min(1)[:, None, None]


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


_loaded: list[Encoder] = []


def frozen_encoder(name: str, revision: str | None, device: torch.device, layers: Sequence[int] | None) -> Encoder:
    """The last one stays loaded between jobs, whether they name its revision and layers or leave them open."""
    for encoder in _loaded:
        if (encoder.name, encoder.revision, encoder.layers) == (name, revision, list(layers or ())):
            return encoder
    _loaded[:] = [_load(name, revision, device, tuple(layers or ()))]
    return _loaded[0]


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None, device: torch.device, layers: tuple[int, ...]) -> Encoder:
    return Encoder(name, revision, device, layers)
