"""What is asked of two spans or entities: for each type, whether it runs from the first to the second, and back."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from models_ml.scheme import RelationType
from models_ml.structure.classifier import NO, UNKNOWN, YES, Mask
from models_ml.structure.stretches import Floats

Link = tuple[Hashable, Hashable, str]  # a head, a tail and a type's name


class Question(NamedTuple):
    kind: RelationType
    backwards: bool


def is_outdone(chances: Floats) -> Mask:
    """(pairs, questions). Two ends get a second relation, such as the same one backwards, only if it is probable."""
    outdone: Mask = (chances < chances.max(1, keepdims=True)) & (chances < 0.5)
    return outdone


class Questions:
    def __init__(self, types: Sequence[RelationType]) -> None:
        self.all = [Question(kind, backwards) for kind in types for backwards in (False, True)[: 1 + kind.directed]]
        self._fitting: dict[tuple[str, str], list[bool]] = {}

    def fitting(self, first: str, second: str) -> list[bool]:
        """For each question, whether the scheme allows a yes between these two labels."""
        if (first, second) not in self._fitting:
            self._fitting[first, second] = [
                kind.fits(second, first) if backwards else kind.fits(first, second) for kind, backwards in self.all
            ]
        return self._fitting[first, second]

    def answers(
        self, ends: tuple[Hashable, Hashable], labels: tuple[str, str], gold: Collection[Link], unknown: Collection[str]
    ) -> list[int]:
        answers = []
        for (kind, backwards), fits in zip(self.all, self.fitting(*labels), strict=True):
            if not fits or kind.name in unknown:
                answers.append(UNKNOWN)
                continue
            head, tail = reversed(ends) if backwards else ends
            holds = (head, tail, kind.name) in gold or (not kind.directed and (tail, head, kind.name) in gold)
            answers.append(YES if holds else NO)
        return answers
