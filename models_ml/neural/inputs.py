"""Passages as tensors, and batches of them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

PADDING, UNKNOWN = 0, 1
NAME = "name_"  # starts the keys of the inputs for the full names that a passage abbreviates
WORD_CHARACTERS = 20  # a longer word keeps its two ends
_DIGIT = regex.compile(r"\d")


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

    def word_ids(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([self._word_ids.get(_normal(word), UNKNOWN) for word in words])

    def character_ids(self, words: Sequence[str]) -> Tensor:
        half = WORD_CHARACTERS // 2
        clipped = (word if len(word) <= WORD_CHARACTERS else word[:half] + word[-half:] for word in words)
        rows = ([self._character_ids.get(character, UNKNOWN) for character in word] for word in clipped)
        return torch.tensor([row + [PADDING] * (WORD_CHARACTERS - len(row)) for row in rows], dtype=torch.int32)


# One passage: each tensor's first dimension is its tokens, or its pieces, or the tokens of the names that it
# abbreviates. A batch puts the passages before that, pads with zeros, and adds "mask".
Inputs = dict[str, Tensor]


def length_of(inputs: Inputs) -> int:
    return len(inputs["mentions"])


def collate(passages: Sequence[Inputs], device: torch.device) -> Inputs:
    batch = {}
    for key, sample in {key: tensor for inputs in passages for key, tensor in inputs.items()}.items():
        sizes = (0 if key.startswith(NAME) else length_of(row) for row in passages)
        rows = [
            row[key] if key in row else sample.new_zeros(size, *sample.shape[1:])
            for row, size in zip(passages, sizes, strict=True)
        ]
        batch[key] = pad_sequence(rows, batch_first=True)
    lengths = torch.tensor([length_of(inputs) for inputs in passages])
    batch["mask"] = torch.arange(int(lengths.max())) < lengths[:, None]
    return {key: tensor.to(device) for key, tensor in batch.items()}


def batches(passages: Sequence[Inputs], tokens: int, shuffle: random.Random | None = None) -> list[list[int]]:
    """Indices of passages of like length, about `tokens` to a batch once padded."""
    lengths = [length_of(inputs) for inputs in passages]
    # A little noise in the order gives each epoch other batches.
    keys = [length * shuffle.uniform(0.8, 1.25) for length in lengths] if shuffle else lengths
    groups = list(_fill(sorted(range(len(passages)), key=keys.__getitem__), lengths, tokens))
    if shuffle:
        shuffle.shuffle(groups)
    return groups


def _fill(order: list[int], lengths: list[int], tokens: int) -> Iterator[list[int]]:
    group: list[int] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if group and longest * (len(group) + 1) > tokens:
            yield group
            group, longest = [], lengths[index]
        group.append(index)
    if group:
        yield group
