"""Parts of the features that the heads share. None knows a language or a field."""

import math
from collections.abc import Iterable
from itertools import groupby

# Each feature's name, with its strength.
Features = dict[str, float]


def bucket(count: int) -> int:
    """Exact up to 4, and then ever coarser."""
    return count if count < 5 else 5 + int(2 * math.log2(count / 5))


def bag(kind: str, words: Iterable[str]) -> Features:
    """Together they are as strong as one plain feature, however many they are."""
    distinct = dict.fromkeys(words)
    strength = max(1, len(distinct)) ** -0.5
    return {f"{kind} {word}": strength for word in distinct}


def plain(*names: str) -> Features:
    return dict.fromkeys(names, 1.0)


def shape(word: str) -> str:
    """`IL-2` is `X-0`, and `Lima` is `Xx`."""
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word[:20])
    return "".join(kind for kind, _ in groupby(kinds))


def skeleton(words: Iterable[str]) -> list[str]:
    """The punctuation and the placeholders of spans, with `w` for each run of words between them."""
    return [kind for kind, _ in groupby("w" if word[:1].isalnum() else word for word in words)]
