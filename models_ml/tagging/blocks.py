"""What an encoder is shown: neighbouring passages together, with a little more on each side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex

from models_ml.corpus import Document, Place
from models_ml.languages import words
from models_ml.records import Range
from models_ml.text import tokenize

BLOCK_TOKENS = 160  # neighbouring passages are encoded together up to this size
SINGLE_PASSAGES = 0  # a size at which each passage is a block
CONTEXT_TOKENS = 16  # seen on each side of a block
_WORD = regex.compile(r"\p{L}+")
_LONG_WORD = regex.compile(r"\p{Lu}{4}")


@dataclass(frozen=True)
class Block:
    """Text to encode, and the tokens in it that need vectors."""

    text: str
    tokens: tuple[Range, ...]

    @classmethod
    def of(cls, text: str) -> "Block":
        return cls(text, tuple(tokenize(text, 0, len(text))))


def blocks_of(document: Document, size: int = BLOCK_TOKENS) -> Iterator[tuple[Block, dict[int, slice]]]:
    """Each block, with the rows of its vectors that belong to each of its passages."""
    text = recased(document)
    tokens = [token for passage in document.passages for token in passage.tokens]
    borders = [0, *accumulate(len(passage.tokens) for passage in document.passages)]
    first = 0
    while first < len(document.passages):
        last = first + 1
        while last < len(document.passages) and borders[last + 1] - borders[first] <= size:
            last += 1
        low, high = borders[first], borders[last]
        start = tokens[max(0, low - CONTEXT_TOKENS)][0]
        end = tokens[min(len(tokens), high + CONTEXT_TOKENS) - 1][1]
        block = Block(text[start:end], tuple((a - start, b - start) for a, b in tokens[low:high]))
        yield block, {index: slice(borders[index] - low, borders[index + 1] - low) for index in range(first, last)}
        first = last


def blocks_are_cheaper(documents: Sequence[Document], places: Sequence[Place]) -> bool:
    """Than reading each of these passages alone. They are not if the passages are few and far apart."""
    wanted = set(places)

    def tokens_read(size: int) -> int:
        return sum(
            len(block.tokens) + 2 * CONTEXT_TOKENS
            for at in {at for at, _ in wanted}
            for block, parts in blocks_of(documents[at], size)
            if any((at, index) in wanted for index in parts)
        )

    return tokens_read(BLOCK_TOKENS) <= tokens_read(SINGLE_PASSAGES)


def recased(document: Document) -> str:
    """The text with its passages in capitals, such as headlines, spelled as the rest of it spells their words.

    A cased encoder cuts such words into crumbs. Every offset stays as it was.
    """
    parts = [document.text[slice(*passage.range)] for passage in document.passages]
    shouted = [part.isupper() and bool(_LONG_WORD.search(part)) for part in parts]
    if not any(shouted):
        return document.text
    counts = Counter(
        word for part, loud in zip(parts, shouted, strict=True) if not loud for word in _WORD.findall(part)
    )
    usual = {word.upper(): word for word, _ in reversed(counts.most_common())}

    def spell(match: regex.Match[str]) -> str:
        word = match[0]
        if word.lower() in words("function", "en"):
            found = word.lower()
        else:
            found = usual.get(word) or (word.title() if len(word) > 2 else word)
        return found if len(found) == len(word) else word

    pieces, done = [], 0
    for passage, part, loud in zip(document.passages, parts, shouted, strict=True):
        if loud:
            pieces += [document.text[done : passage.range[0]], _WORD.sub(spell, part)]
            done = passage.range[1]
    return "".join([*pieces, document.text[done:]])
