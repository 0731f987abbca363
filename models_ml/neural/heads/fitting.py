"""Fit a head's classifier.

It is a committee of small networks, each of which is kept from one fold of the examples. Their answers on those folds
calibrate the committee and set its threshold, so no example has to be set aside for that. Side by side, the members are
one wider network.

Shapes: E examples, F features of an example, V values of pooled vectors, M members, H units of each, Q questions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from models_ml.neural.dropout import dropout
from models_ml.structure.classifier import UNKNOWN, YES, Classifier, Keys, evidence, looked_up
from models_ml.structure.stretches import Floats

MEMBERS, UNITS = 5, 32
MOST_FEATURES = 20_000
BATCH, EPOCHS, FEWEST_STEPS = 96, 7, 120
LEARNING_RATE, WEIGHT_DECAY = 9e-3, 0.1
VECTOR_GAIN = 0.15  # the many values of the vectors would otherwise drown the features
VECTOR_DROPOUT, FEATURE_DROPOUT, UNIT_DROPOUT = 0.4, 0.2, 0.2
# With calibrated chances, F1 is highest at a threshold of half that F1. The committee is calibrated by its single
# members and does better than they, and a lower share won on the dev splits.
THRESHOLD_SHARE, LOWEST_THRESHOLD = 0.375, 0.15
# For each kind of evidence, its weight before any example, and how firmly that is held.
USUAL_WEIGHTS, FIRMNESS = (0.0, 1.0, 0.0, 0.0), (2.0, 10.0, 10.0, 1.0)


@dataclass
class Exercises:
    keys: Keys  # (E, F)
    strengths: Floats  # (E, F)
    vectors: Tensor  # (E, V)
    answers: Tensor  # (E, Q)
    weights: Tensor  # (E,): how many candidates each stands for, if only a sample was taken
    sizes: list[int]  # of the lessons that they come from, in order
    blocks: list[int]  # for each lesson, a number for the stretch of neighbouring passages that it is from

    def folds(self) -> Tensor:
        """(E,). Examples from one block share much, so they share a fold, unless that leaves too few to deal out."""
        for groups in (torch.tensor(self.blocks), torch.arange(len(self.sizes))):
            if len(groups.unique()) >= 2 * MEMBERS:
                return groups.repeat_interleave(torch.tensor(self.sizes)) % MEMBERS
        return torch.arange(len(self.answers)) % MEMBERS


class Committee(nn.Module):
    def __init__(self, features: int, values: int, questions: int) -> None:
        super().__init__()
        self.by_feature = nn.Parameter(0.02 * torch.randn(features, MEMBERS * UNITS))
        self.by_vector = nn.Linear(values, MEMBERS * UNITS)
        self.output = nn.Parameter(torch.randn(MEMBERS, UNITS, questions) / math.sqrt(3 * UNITS))
        self.output_bias = nn.Parameter(torch.zeros(MEMBERS, 1, questions))

    def forward(self, places: Tensor, strengths: Tensor, vectors: Tensor) -> Tensor:
        """Each member's logits: (M, E, Q)."""
        strengths = dropout(strengths, FEATURE_DROPOUT, self.training)
        hidden = nn.functional.embedding_bag(places, self.by_feature, mode="sum", per_sample_weights=strengths)
        hidden = hidden + VECTOR_GAIN * self.by_vector(dropout(vectors.float(), VECTOR_DROPOUT, self.training))
        hidden = dropout(hidden.relu(), UNIT_DROPOUT, self.training)  # (E, M * H)
        by_member = hidden.view(-1, MEMBERS, UNITS).transpose(0, 1)
        return by_member @ self.output + self.output_bias


def fit_classifier(
    exercises: Exercises, in_an_epoch: int, effort: float, on_step: Callable[[int, int], None]
) -> Classifier:
    """`effort` is the share of the usual epochs to run. Each has about so many examples."""
    known, folds = _common_keys(exercises), exercises.folds()
    places, strengths = map(torch.from_numpy, looked_up(known, exercises.keys, exercises.strengths))
    vectors, answers = exercises.vectors, exercises.answers
    committee = Committee(len(known), vectors.shape[1], answers.shape[1])
    is_asked, is_yes = answers != UNKNOWN, (answers == YES).float()
    with torch.no_grad():
        committee.output_bias.add_(((is_yes.sum(0) + 0.5) / (is_asked.sum(0) + 1)).logit())
    learns = folds != torch.arange(MEMBERS)[:, None]  # (M, E)
    plan = _plan(is_yes.any(1), in_an_epoch, effort)
    optimizer = torch.optim.AdamW(committee.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / len(plan))
    for step, batch in enumerate(plan):
        on_step(step, len(plan))
        logits = committee(places[batch], strengths[batch], vectors[batch])
        counted = (learns[:, batch, None] & is_asked[batch]).float()  # (M, E, Q)
        right = is_yes[batch].expand_as(logits)
        loss = nn.functional.binary_cross_entropy_with_logits(logits, right, counted, reduction="sum")
        optimizer.zero_grad()
        (loss / len(batch)).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        parts = torch.arange(len(answers)).split(2048)
        logits = torch.cat([committee.eval()(places[part], strengths[part], vectors[part]) for part in parts], 1)
    unseen = logits[folds, torch.arange(len(answers))]  # by the member that did not learn it: (E, Q)
    return _merged(committee, known, *_calibrated(unseen, exercises))


def _plan(has_yes: Tensor, in_an_epoch: int, effort: float) -> list[Tensor]:
    """The batches. An epoch has every example with a yes, and a new sample of the others."""
    positives, negatives = has_yes.nonzero()[:, 0], (~has_yes).nonzero()[:, 0]
    sampled = min(len(negatives), max(len(positives), in_an_epoch - len(positives)))
    batches = math.ceil((len(positives) + sampled) / BATCH)
    plan: list[Tensor] = []
    for _ in range(math.ceil(max(effort * EPOCHS, FEWEST_STEPS / batches))):
        epoch = torch.cat([positives, negatives[torch.randperm(len(negatives))[:sampled]]])
        plan += epoch[torch.randperm(len(epoch))].tensor_split(batches)
    return plan


def _common_keys(exercises: Exercises) -> Keys:
    """Sorted. A feature that only one example has teaches nothing."""
    keys, counts = np.unique(exercises.keys[exercises.strengths > 0], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: max(1, min(MOST_FEATURES, int((counts > 1).sum())))]
    return np.sort(keys[commonest])


def _calibrated(logits: Tensor, exercises: Exercises) -> tuple[Floats, float]:
    """The weights of the evidence, and the threshold."""
    is_asked = exercises.answers != UNKNOWN
    lessons = zip(logits.split(exercises.sizes), is_asked.split(exercises.sizes), strict=True)
    inputs = torch.from_numpy(np.concatenate([evidence(own.numpy(), asked.numpy()) for own, asked in lessons]))
    inputs, is_yes = inputs[is_asked].double(), (exercises.answers[is_asked] == YES).double()
    weights = exercises.weights[:, None].expand_as(is_asked)[is_asked].double()
    fitted = _logistic_regression(inputs, is_yes, weights)
    return fitted.float().numpy(), _threshold((inputs @ fitted).sigmoid(), is_yes, weights)


def _logistic_regression(inputs: Tensor, is_yes: Tensor, weights: Tensor) -> Tensor:
    """As in Platt scaling, by Newton's method. A prior keeps a few examples from moving it far."""
    usual, firmness = torch.tensor(USUAL_WEIGHTS).double(), torch.tensor(FIRMNESS).double().diag()
    fitted = torch.zeros_like(usual)  # where the curvature is greatest, so that no step overshoots
    for _ in range(15):
        chances = (inputs @ fitted).sigmoid()
        slope = inputs.T @ (weights * (chances - is_yes)) + firmness @ (fitted - usual)
        curvature = inputs.T @ ((weights * chances * (1 - chances))[:, None] * inputs) + firmness
        fitted -= torch.linalg.solve(curvature, slope)
    # With a handful of examples, the members may all be wrong by chance. A higher logit must still be likelier.
    fitted[1].clamp_(min=0.1)
    return fitted


def _threshold(chances: Tensor, is_yes: Tensor, weights: Tensor) -> float:
    order = chances.argsort(descending=True)
    correct, suggested = (is_yes * weights)[order].cumsum(0), weights[order].cumsum(0)
    best_f1 = float((2 * correct / (suggested + correct[-1])).max())
    return max(LOWEST_THRESHOLD, THRESHOLD_SHARE * best_f1)


@torch.no_grad()
def _merged(committee: Committee, known: Keys, calibration: Floats, threshold: float) -> Classifier:
    """One network that gives the mean of the members' logits."""
    return Classifier(
        keys=known,
        by_feature=committee.by_feature.half().numpy(),
        by_vector=(VECTOR_GAIN * committee.by_vector.weight.T).contiguous().numpy(),
        hidden_bias=(VECTOR_GAIN * committee.by_vector.bias).numpy(),
        output=(committee.output.flatten(0, 1) / MEMBERS).numpy(),
        output_bias=committee.output_bias.mean((0, 1)).numpy(),
        calibration=calibration,
        threshold=np.array([threshold], np.float32),
    )
