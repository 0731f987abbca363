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
BLOCK = 20  # neighbouring passages, which share so much that one cannot stand in for new text beside another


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

    @abstractmethod
    def asked(self, stretch: Stretch, candidate: Candidate) -> Sequence[bool]:
        """For each question, whether a yes is allowed."""

    def chances(self, stretch: Stretch, candidates: Sequence[Candidate]) -> Floats:
        """Of a yes, for all of a stretch's candidates, which must be some: (C, Q)."""
        parts = (candidates[start : start + AT_ONCE] for start in range(0, len(candidates), AT_ONCE))
        logits = np.concatenate([self.classifier.logits(self.describe(stretch, part)) for part in parts])
        return self.classifier.chances(logits, np.array([self.asked(stretch, one) for one in candidates]))

    @property
    def threshold(self) -> float:
        return float(self.classifier.threshold[0])


def rounded(chance: float) -> float:
    return round(float(chance), 4)
