"""Passages as the heads read them: words, a short vector for each, and spans by their tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_ml.corpus import Document
from models_ml.records import Range, Span
from models_ml.tags import token_range

Floats = NDArray[np.float32]
EDGE = "#"  # the word beyond either end of a passage
# A range's vector is its tokens' sum over their number to this power. Under 1, a cue is not lost in a long range.
POOLING_POWER = 0.75


class Excerpt(NamedTuple):
    """One passage of a document, with the spans that are taken to be in it."""

    number: int  # in its document
    spans: Sequence[Span]
    vectors: NDArray[np.float16]  # (tokens, size)


@dataclass(frozen=True, slots=True)
class Mark:
    """A span in a stretch. Its places count the stretch's tokens."""

    span: Span
    label: str
    start: int
    end: int
    passage: int  # its number in the document
    bounds: Range  # of that passage


class Stretch:
    """Passages of one document, end to end. They need not be neighbours."""

    def __init__(self, document: Document, excerpts: Sequence[Excerpt]) -> None:
        self.document, self.excerpts = document, excerpts
        self.written: list[str] = []
        self.tokens: list[Range] = []
        self.marks: list[Mark] = []  # in the text's order, an outer span before those inside it
        for number, spans, _ in excerpts:
            passage, offset = document.passages[number], len(self.tokens)
            bounds = offset, offset + len(passage.tokens)
            for span in sorted(spans, key=lambda span: (span.start, -span.end, span.label or "")):
                start, end = token_range(passage.tokens, span.range)
                if span.label:
                    self.marks.append(Mark(span, span.label, offset + start, offset + end, number, bounds))
            self.written += document.words(passage)
            self.tokens += passage.tokens
        self.words = [word.lower() for word in self.written]

    def word(self, place: int, bounds: Range) -> str:
        return self.words[place] if bounds[0] <= place < bounds[1] else EDGE

    def name(self, mark: Mark) -> str:
        return " ".join(self.words[mark.start : mark.end])

    @cached_property
    def _sums(self) -> Floats:
        """Row n is the sum of the first n tokens' vectors."""
        vectors = [excerpt.vectors for excerpt in self.excerpts]
        nothing = np.zeros((1, vectors[0].shape[1]), np.float32)
        return np.concatenate([nothing, *vectors], dtype=np.float32).cumsum(0)

    def pooled(self, ranges: Sequence[Sequence[Range]]) -> Floats:
        """For rows of K ranges each, (rows, K * size). An empty or reversed range gives zeros."""
        starts, ends = np.array(ranges).transpose(2, 0, 1)
        ends = np.maximum(starts, ends)
        scale = np.maximum(1, ends - starts).astype(np.float32) ** -POOLING_POWER
        pooled: Floats = (self._sums[ends] - self._sums[starts]) * scale[..., None]
        return pooled.reshape(len(ranges), -1)


def before(mark: Mark, tokens: int) -> Range:
    return max(mark.bounds[0], mark.start - tokens), mark.start


def after(mark: Mark, tokens: int) -> Range:
    return mark.end, min(mark.bounds[1], mark.end + tokens)
