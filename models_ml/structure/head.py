"""What the heads have in common. Shapes: C candidates, Q questions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from models_ml.corpus import Document
from models_ml.structure.classifier import Classifier, Examples
from models_ml.structure.stretches import Excerpt, Floats, Stretch

Candidate = TypeVar("Candidate")
AT_ONCE = 512  # candidates whose features are in memory together


@dataclass
class Lesson(Generic[Candidate]):
    stretch: Stretch
    candidates: Sequence[Candidate]
    answers: NDArray[np.int8]  # (C, Q): YES, NO or UNKNOWN


class Head(ABC, Generic[Candidate]):
    """It finds candidates in a stretch and describes them. Its classifier answers the same questions of each."""

    classifier: Classifier  # once it is trained

    @abstractmethod
    def lessons(self, document: Document, gold: Sequence[Excerpt]) -> Iterator[Lesson[Candidate]]:
        """From the document's reviewed passages that have spans."""

    @abstractmethod
    def describe(self, stretch: Stretch, candidates: Sequence[Candidate]) -> Examples:
        """Of at least one candidate."""

    def chances(self, stretch: Stretch, candidates: Sequence[Candidate]) -> Floats:
        """(C, Q), for at least one candidate."""
        parts = (candidates[start : start + AT_ONCE] for start in range(0, len(candidates), AT_ONCE))
        return np.concatenate([self.classifier.chances(self.describe(stretch, part)) for part in parts])

    @property
    def threshold(self) -> float:
        return float(self.classifier.threshold[0])


def rounded(chance: float) -> float:
    return round(float(chance), 4)
