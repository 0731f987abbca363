"""Which passages to ask about first. Each strategy scores a pool from 0 to 1, and says why in a few words."""

import math
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter, mul
from typing import NamedTuple

from models_ml.active.reasons import QUOTED, Reason
from models_ml.active.rounds import OPEN_DISPUTE
from models_ml.active.selection import Candidate, greedy_gains
from models_ml.predictions import Prediction

DEFAULT_STRATEGY = "balanced"
DROPOUT_PASSES = {"bald": 8}
PASSAGE_COST = 4  # in tokens: what turning to another passage costs a reader
DISPUTE_WEIGHT = 1.0
STRUCTURE_WEIGHT = 4.0  # half of what `balanced` gives a span's doubt, since all else rests on the spans
UNSURE = 0.8  # the confidence below which a relation or an attribute is named as the reason
_NOTABLE = 0.02
_SURE = Reason("sure")
_MIDDLE = itemgetter(1)  # word of a phrase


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
    if (doubt := max(found.doubts)) <= 0.1:
        return _SURE
    return Reason("unsure", {"word": words[found.doubts.index(doubt)][:QUOTED]})


def balanced(pool: Pool) -> list[Choice]:
    """The model's surprise for the cost of reading, counting each doubt once.

    It is greedy submodular selection (Wei et al. 2015): a chosen passage lowers the worth of others with the same
    doubtful phrases or the same shape, so near-duplicates sink. Common words and rare labels weigh more.
    """
    doubts = list(map(_doubtful, pool.words, pool.predictions))
    passages_with = Counter(chain.from_iterable(doubts))
    word_worths = {word: count**0.15 for word, count in Counter(map(_MIDDLE, chain.from_iterable(doubts))).items()}
    shared = [phrase for phrase, count in passages_with.items() if count > 1]
    numbers = {phrase: number for number, phrase in enumerate(shared)}
    rarity, shape_of = _Rarity(pool.label_counts), {word: _shape(word) for word in set().union(*pool.words)}.__getitem__
    candidates, reasons = [], []
    for words, found, phrases in zip(pool.words, pool.predictions, doubts, strict=True):
        own, common = found.uncertainty / 100, []  # that much orders those with no notable doubt
        for phrase, share in phrases.items():
            if phrase in numbers:
                common.append((numbers[phrase], share))
            else:
                own += share * word_worths[phrase[1]]
        weight = rarity.weight(found) / (len(words) + PASSAGE_COST)
        candidates.append(Candidate(own, common, weight, "".join(map(shape_of, words))))
        reasons.append(rarity.reason(found) or _doubt(words, found))
    gains = greedy_gains(candidates, [word_worths[phrase[1]] for phrase in shared])
    return [Choice(-math.expm1(-8 * gain), reason) for gain, reason in zip(gains, reasons, strict=True)]


def _shape(word: str) -> str:
    return "0" if word[0].isdigit() else "A" if word[0].isupper() else "a"


def _doubtful(words: Sequence[str], found: Prediction) -> dict[tuple[str, str, str], float]:
    """Each doubtful word between its neighbours, with its share of minus the best path's log-probability."""
    padded, scale = ["", *words, ""], -found.log_probability / max(1e-9, sum(found.doubts))
    return {
        (padded[at].lower(), padded[at + 1].lower(), padded[at + 2].lower()): doubt * scale
        for at, doubt in enumerate(found.doubts)
        if doubt > _NOTABLE
    }


class _Rarity:
    """Of the labels that a passage seems to hold."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        mean = sum(counts.values()) / max(1, len(counts))
        self._weights = [((mean + 1) / (count + 1)) ** 0.15 for count in counts.values()]
        self._rare = [(index, label) for index, label in enumerate(counts) if self._weights[index] > 1.15]

    def weight(self, found: Prediction) -> float:
        """Above 1 if they have few examples."""
        weighted: float = sum(map(mul, self._weights, found.label_mass))
        return (weighted + 0.5) / (sum(found.label_mass) + 0.5)

    def reason(self, found: Prediction) -> Reason | None:
        for index, label in self._rare:
            if found.label_mass[index] > 0.5:
                return Reason("rare-label", {"label": label})
        return None


STRATEGIES: dict[str, Callable[[Pool], list[Choice]]] = {
    "balanced": balanced,
    "random": at_random,
    "least-confidence": least_confidence,
    "mnlp": mnlp,
    "entropy": token_entropy,
    "bald": bald,
}
