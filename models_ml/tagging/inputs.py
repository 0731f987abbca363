"""Passages as arrays, and batches of them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from models_ml.tagging.blocks import BLOCK_TOKENS

PADDING, UNKNOWN = 0, 1
NAME = "name_"  # starts the keys of the inputs for the full names that a passage abbreviates
WORD_CHARACTERS = 20  # a longer word keeps its two ends
# What a full name's label is to the network: one of these two, or 2 and up for the labels.
UNKNOWN_LABEL, NO_LABEL = 0, 1
_DIGIT = regex.compile(r"\d")

Array = NDArray[Any]
# One passage's row: each array's first dimension is its tokens, or its pieces, or the tokens of the names that it
# abbreviates. A batch puts the passages before that, pads with zeros, and adds "mask".
Arrays = dict[str, Array]


def _normal(word: str) -> str:
    return _DIGIT.sub("0", word.lower())


@dataclass
class Vocabulary:
    words: list[str]
    characters: list[str]

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        counts = Counter(words)
        return cls(sorted(set(map(_normal, counts))), sorted(set("".join(counts))))

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, UNKNOWN + 1)}

    @cached_property
    def _character_ids(self) -> dict[str, int]:
        return {character: index for index, character in enumerate(self.characters, UNKNOWN + 1)}

    def word_ids(self, words: Sequence[str]) -> Array:
        return np.array([self._word_ids.get(_normal(word), UNKNOWN) for word in words], np.int64)

    def character_ids(self, words: Sequence[str]) -> Array:
        half = WORD_CHARACTERS // 2
        clipped = (word if len(word) <= WORD_CHARACTERS else word[:half] + word[-half:] for word in words)
        rows = ([self._character_ids.get(character, UNKNOWN) for character in word] for word in clipped)
        return np.array([row + [PADDING] * (WORD_CHARACTERS - len(row)) for row in rows], np.int32)


def length_of(row: Mapping[str, Sized]) -> int:
    return len(row["mentions"])


def collate(rows: Sequence[Arrays]) -> Arrays:
    batch = {}
    for key, sample in {key: array for row in rows for key, array in row.items()}.items():
        longest = max(len(row[key]) if key in row else 0 if key.startswith(NAME) else length_of(row) for row in rows)
        batch[key] = np.zeros((len(rows), longest, *sample.shape[1:]), sample.dtype)
        for padded, row in zip(batch[key], rows, strict=True):
            if key in row:
                padded[: len(row[key])] = row[key]
    lengths = np.array([length_of(row) for row in rows])
    batch["mask"] = np.arange(lengths.max()) < lengths[:, None]
    return batch


def batches(
    passages: Sequence[Mapping[str, Any]], tokens: int, shuffle: random.Random | None = None
) -> list[list[int]]:
    """Indices of passages of like length, about `tokens` to a batch once padded.

    Those that a tuned encoder reads as one block stay together, so that it reads the block once.
    """
    lengths = [length_of(inputs) for inputs in passages]
    units = _by_block(passages, lengths)
    if len(units) < len(passages):
        tokens *= 2  # a block's passages differ in length, so about half of its batch is padding
    # A little noise in the order gives each epoch other batches.
    units.sort(key=lambda unit: max(lengths[index] for index in unit) * (shuffle.uniform(0.8, 1.25) if shuffle else 1))
    groups = list(_fill(units, lengths, tokens))
    if shuffle:
        shuffle.shuffle(groups)
    return groups


def _by_block(passages: Sequence[Mapping[str, Any]], lengths: list[int]) -> list[list[int]]:
    """The indices of each block's passages. A text that recurs makes no larger unit than a block would."""
    units: list[list[int]] = []
    latest: dict[bytes, list[int]] = {}
    for index, inputs in enumerate(passages):
        if "pieces" not in inputs:
            units.append([index])
            continue
        key = np.asarray(inputs["pieces"]).tobytes()
        if key not in latest or sum(lengths[other] for other in latest[key]) + lengths[index] > BLOCK_TOKENS:
            latest[key] = []
            units.append(latest[key])
        latest[key].append(index)
    return units


def _fill(units: list[list[int]], lengths: list[int], tokens: int) -> Iterator[list[int]]:
    group: list[int] = []
    longest = 0
    for unit in units:
        own = max(lengths[index] for index in unit)
        longest = max(longest, own)
        if group and longest * (len(group) + len(unit)) > tokens:
            yield group
            group, longest = [], own
        group += unit
    if group:
        yield group
