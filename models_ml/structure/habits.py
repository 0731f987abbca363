"""How often each name and word was a span, began one or ended one, in the text that a model learned from.

An inner span is often a name that stands alone elsewhere, and there are many more of those to learn from.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from models_ml.corpus import Document, Passage
from models_ml.structure.features import Features, plain
from models_ml.tags import token_range

SEEN, NAME, STARTS, ENDS = "seen", "name", "starts", "ends"


def _key(*parts: str) -> int:
    """A model keeps these, and so none of its text's words."""
    return zlib.crc32(" ".join(parts).encode(errors="replace"))


def count_habits(document: Document, passages: Iterable[Passage]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for passage in passages:
        words = [word.lower() for word in document.words(passage)] if passage.gold is not None else []
        counts.update(_key(SEEN, word) for word in words)
        for span in passage.gold or ():
            if name := words[slice(*token_range(passage.tokens, span.range))]:
                uses = (NAME, "".join(name)), (STARTS, name[0]), (ENDS, name[-1])
                counts.update(_key(kind, text, span.label or "") for kind, text in uses)
    return counts


@dataclass
class Habits:
    counts: Counter[int]
    labels: Sequence[str]
    # In training, those of the text at hand. It must not be told its own answers, since new text will not be.
    without: Counter[int] = field(default_factory=Counter)
    _of_words: dict[tuple[str, str], Features] = field(default_factory=dict)

    def features(self, name: Sequence[str]) -> Features:
        label, count = self._commonest(NAME, "".join(name))
        of_name = plain(f"habit name {min(3, count)}", f"habit name {label}")
        return of_name | self._of_word(STARTS, name[0]) | self._of_word(ENDS, name[-1])

    def _of_word(self, kind: str, word: str) -> Features:
        if (kind, word) not in self._of_words:
            (label, count), seen = self._commonest(kind, word), self._count(SEEN, word)
            share = f"{round(4 * count / seen)} quarters of {min(5, seen) // 2}" if seen else "new"
            self._of_words[kind, word] = plain(f"habit {kind} {share}", f"habit {kind} {label}")
        return self._of_words[kind, word]

    def _commonest(self, kind: str, text: str) -> tuple[str, int]:
        """The label, and how often it was with any."""
        counts = [self._count(kind, text, label) for label in self.labels]
        return self.labels[counts.index(max(counts))] if any(counts) else "", sum(counts)

    def _count(self, *parts: str) -> int:
        key = _key(*parts)
        return self.counts.get(key, 0) - self.without.get(key, 0)
