"""Which passages to ask about first. Each strategy scores a pool from 0 to 1, and says why in a few words."""

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from models_ml.active.reasons import QUOTED, Reason
from models_ml.active.rounds import OPEN_DISPUTE
from models_ml.predictions import Prediction

DEFAULT_STRATEGY = "balanced"
DROPOUT_PASSES = {"bald": 8}
PASSAGE_COST = 4  # in tokens: what turning to another passage costs a reader
REPEAT_DISCOUNT = 0.4  # what is left to learn about a word between the same neighbours, once it has been chosen
PATTERN_DISCOUNT = 0.8  # the same, for passages of one shape, such as rows of a table
DISPUTE_WEIGHT = 1.0
STRUCTURE_WEIGHT = 4.0  # half of what `balanced` gives a span's doubt, since all else rests on the spans
UNSURE = 0.8  # the confidence below which a relation or an attribute is named as the reason
_NOTABLE = 0.02


@dataclass
class Pool:
    words: Sequence[Sequence[str]]  # of each passage
    predictions: Sequence[Prediction]
    label_counts: Mapping[str, int]  # spans labelled so far, in the order of the model's labels
    seed: int = 0


class Choice(NamedTuple):
    score: float
    reason: Reason


class Dispute(NamedTuple):
    """What suggesters disagree on in a passage."""

    spans: float  # each counts less as its outcome is surer
    name: str  # of the most open one


def with_dispute(choice: Choice, words: Sequence[str], dispute: Dispute) -> Choice:
    """Query by committee (Seung et al. 1992), as one more doubt beside the strategy's own."""
    doubt = -math.expm1(-DISPUTE_WEIGHT * dispute.spans / (len(words) + PASSAGE_COST))
    reason = Reason("disputed", {"name": dispute.name[:QUOTED]}) if dispute.spans > OPEN_DISPUTE else choice.reason
    return Choice(choice.score + (1 - choice.score) * doubt, reason)


def with_structure(choice: Choice, words: Sequence[str], found: Prediction) -> Choice:
    """Doubt about relations, attributes and inner spans, as one more beside the strategy's own about spans."""
    if not found.structure_doubt:
        return choice
    doubt = -math.expm1(-STRUCTURE_WEIGHT * found.structure_doubt / (len(words) + PASSAGE_COST))
    is_the_reason = found.structure_doubt > 1 - UNSURE and (doubt > choice.score or choice.reason.code == "sure")
    return Choice(choice.score + (1 - choice.score) * doubt, _least_sure(found) if is_the_reason else choice.reason)


def _least_sure(found: Prediction) -> Reason:
    guesses = [(relation.confidence or 1.0, "unsure-relation", relation.label) for relation in found.relations]
    for span in found.spans:
        guesses += [(confidence, "unsure-attribute", name) for name, confidence in span.attribute_confidences]
    if guesses and (least := min(guesses))[0] < UNSURE:
        return Reason(least[1], {"name": least[2][:QUOTED]})
    return Reason("unsure-structure")


def at_random(pool: Pool) -> list[Choice]:
    chance = random.Random(pool.seed).random
    return [Choice(chance(), Reason("random")) for _ in pool.predictions]


def least_confidence(pool: Pool) -> list[Choice]:
    """Culotta and McCallum 2005: one minus the probability of the best path."""
    return _by(pool, lambda found: found.uncertainty)


def mnlp(pool: Pool) -> list[Choice]:
    """Shen et al. 2018, maximum normalised log-probability: the same for each token."""
    return _by(pool, lambda found: -math.expm1(found.log_probability / len(found.doubts)))


def token_entropy(pool: Pool) -> list[Choice]:
    """Settles and Craven 2008: the mean entropy of the tokens' tags."""
    return _by(pool, lambda found: -math.expm1(-found.entropy / len(found.doubts)))


def bald(pool: Pool) -> list[Choice]:
    """Gal et al. 2017, as Shen et al. 2018 apply it: how often passes with dropout disagree. Doubt breaks ties."""
    return _by(pool, lambda found: found.disagreement + found.uncertainty / 10)


def _by(pool: Pool, score: Callable[[Prediction], float]) -> list[Choice]:
    return [
        Choice(score(found), _doubt(words, found)) for words, found in zip(pool.words, pool.predictions, strict=True)
    ]


def _doubt(words: Sequence[str], found: Prediction) -> Reason:
    doubt, word = max(zip(found.doubts, words, strict=True))
    return Reason("unsure", {"word": word[:QUOTED]}) if doubt > 0.1 else Reason("sure")


def balanced(pool: Pool) -> list[Choice]:
    """The model's surprise for the cost of reading, counting each doubt once.

    It is greedy submodular selection (Wei et al. 2015): a chosen passage lowers the worth of others with the same
    doubtful phrases or the same shape, so near-duplicates sink. Common words and rare labels weigh more.
    """
    doubts = [_doubtful(words, found) for words, found in zip(pool.words, pool.predictions, strict=True)]
    spread = Counter(phrase[1] for own in doubts for phrase in own)
    worth = {phrase: spread[phrase[1]] ** 0.15 for own in doubts for phrase in own}
    shapes = [
        "".join("0" if word[0].isdigit() else "A" if word[0].isupper() else "a" for word in own) for own in pool.words
    ]
    novelty: dict[str, float] = defaultdict(lambda: 1.0)
    rarities = [_rarity(found, pool.label_counts) for found in pool.predictions]

    def gain(index: int) -> float:
        surprise = sum(share * worth[phrase] for phrase, share in doubts[index].items())
        surprise += pool.predictions[index].uncertainty / 100  # orders those with no notable doubt
        return surprise * rarities[index][0] * novelty[shapes[index]] / (len(pool.words[index]) + PASSAGE_COST)

    choices = {}
    waiting = [(-gain(index), index) for index in range(len(doubts))]
    heapq.heapify(waiting)
    while waiting:  # a gain can only fall, so one that still leads after a fresh look is the best
        index = heapq.heappop(waiting)[1]
        if (now := gain(index)) < (-waiting[0][0] if waiting else 0):
            heapq.heappush(waiting, (-now, index))
            continue
        reason = rarities[index][1] or _doubt(pool.words[index], pool.predictions[index])
        choices[index] = Choice(-math.expm1(-8 * now), reason)
        novelty[shapes[index]] *= PATTERN_DISCOUNT
        for phrase, share in doubts[index].items():
            worth[phrase] *= REPEAT_DISCOUNT ** min(1, 4 * share)
    return [choices[index] for index in range(len(doubts))]


def _doubtful(words: Sequence[str], found: Prediction) -> dict[tuple[str, ...], float]:
    """Each doubtful word between its neighbours, with its share of minus the best path's log-probability."""
    padded, scale = ["", *map(str.lower, words), ""], -found.log_probability / max(1e-9, sum(found.doubts))
    return {tuple(padded[at : at + 3]): doubt * scale for at, doubt in enumerate(found.doubts) if doubt > _NOTABLE}


def _rarity(found: Prediction, counts: Mapping[str, int]) -> tuple[float, Reason | None]:
    """Above 1 if the passage seems to hold labels with few examples; and the reason, if that is the main one."""
    mean = sum(counts.values()) / len(counts)
    weights = [((mean + 1) / (count + 1)) ** 0.15 for count in counts.values()]
    weighted = [weight * mass for weight, mass in zip(weights, found.label_mass, strict=True)]
    rare = (
        label
        for label, weight, mass in zip(counts, weights, found.label_mass, strict=True)
        if weight > 1.15 and mass > 0.5
    )
    reason = next((Reason("rare-label", {"label": label}) for label in rare), None)
    return (sum(weighted) + 0.5) / (sum(found.label_mass) + 0.5), reason


STRATEGIES: dict[str, Callable[[Pool], list[Choice]]] = {
    "balanced": balanced,
    "random": at_random,
    "least-confidence": least_confidence,
    "mnlp": mnlp,
    "entropy": token_entropy,
    "bald": bald,
}
