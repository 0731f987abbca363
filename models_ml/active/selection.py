"""Greedy selection for coverage: each chosen passage lowers the worth of those that would teach the same."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

REPEAT_DISCOUNT = 0.4  # what is left to learn about a word between the same neighbours, once it has been chosen
PATTERN_DISCOUNT = 0.8  # the same, for passages of one shape, such as rows of a table
# Where many passages share a phrase, each choice would send all the rest back to wait. One that has been sent back this
# often is taken at its next turn, for what it is worth by then.
MOST_DELAYS = 12


class Candidate(NamedTuple):
    own: float  # the surprise that no other passage shares
    shared: Sequence[tuple[int, float]]  # the numbers of its other phrases, with their shares of the surprise
    weight: float  # of a unit of surprise
    shape: str

    def value(self, worths: Sequence[float]) -> float:
        surprise = self.own
        for phrase, share in self.shared:
            surprise += share * worths[phrase]
        return surprise * self.weight


def greedy_gains(candidates: Sequence[Candidate], first_worths: Sequence[float]) -> list[float]:
    """What each adds when its turn comes, if the best is always taken next. The worths are by phrase.

    It is lazy (Minoux 1978): a value can only fall, so a candidate whose value still stands at its turn is the best.
    Candidates of one shape fall together, so they wait in a heap of their own, and only its head meets other shapes.
    """
    worths, gains, delays = list(first_worths), [0.0] * len(candidates), [0] * len(candidates)
    by_shape: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for index, candidate in enumerate(candidates):
        heapq.heappush(by_shape[candidate.shape], (-candidate.value(worths), index))
    heads = [(*alike[0], 1.0, alike) for alike in by_shape.values()]
    heapq.heapify(heads)
    while heads:
        _, index, novelty, alike = heapq.heappop(heads)
        value = candidates[index].value(worths)
        if value < -alike[0][0] and delays[index] < MOST_DELAYS:
            delays[index] += 1
            heapq.heapreplace(alike, (-value, index))
        else:
            heapq.heappop(alike)
            gains[index] = value * novelty
            novelty *= PATTERN_DISCOUNT
            for phrase, share in candidates[index].shared:
                worths[phrase] *= REPEAT_DISCOUNT ** min(1, 4 * share)
        if alike:
            heapq.heappush(heads, (alike[0][0] * novelty, alike[0][1], novelty, alike))
    return gains
