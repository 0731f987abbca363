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
from models_ml.structure.classifier import UNKNOWN, YES, Classifier, Keys, looked_up
from models_ml.structure.stretches import Floats

MEMBERS, UNITS = 5, 32
MOST_FEATURES = 20_000
BATCH, EPOCHS, FEWEST_STEPS = 64, 10, 120
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.1
VECTOR_GAIN = 0.15  # the many values of the vectors would otherwise drown the features
VECTOR_DROPOUT, FEATURE_DROPOUT, UNIT_DROPOUT = 0.4, 0.2, 0.2
THRESHOLDS = 0.3, 0.5


@dataclass
class Exercises:
    keys: Keys  # (E, F)
    strengths: Floats  # (E, F)
    vectors: Tensor  # (E, V)
    answers: Tensor  # (E, Q)
    weights: Tensor  # (E,): how many candidates each stands for, if only a sample was taken
    folds: Tensor  # (E,), each under MEMBERS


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


def fit_classifier(exercises: Exercises, effort: float, on_epoch: Callable[[int, int], None]) -> Classifier:
    """`effort` is the share of the usual epochs to run."""
    known = _common_keys(exercises)
    places, strengths = map(torch.from_numpy, looked_up(known, exercises.keys, exercises.strengths))
    vectors, answers = exercises.vectors, exercises.answers
    committee = Committee(len(known), vectors.shape[1], answers.shape[1])
    is_asked, is_yes = answers != UNKNOWN, (answers == YES).float()
    with torch.no_grad():
        committee.output_bias.add_(((is_yes.sum(0) + 0.5) / (is_asked.sum(0) + 1)).logit())
    learns = exercises.folds != torch.arange(MEMBERS)[:, None]  # (M, E)
    batches = math.ceil(len(answers) / BATCH)
    epochs = math.ceil(effort * max(EPOCHS, FEWEST_STEPS / batches))
    optimizer = torch.optim.AdamW(committee.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / (epochs * batches))
    for epoch in range(epochs):
        on_epoch(epoch, epochs)
        for batch in torch.randperm(len(answers)).tensor_split(batches):
            logits = committee(places[batch], strengths[batch], vectors[batch])
            counted = (learns[:, batch, None] & is_asked[batch]).float()  # (M, E, Q)
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, is_yes[batch].expand_as(logits), counted, reduction="sum"
            )
            optimizer.zero_grad()
            (loss / len(batch)).backward()
            optimizer.step()
            schedule.step()
    with torch.no_grad():
        parts = torch.arange(len(answers)).split(2048)
        logits = torch.cat([committee.eval()(places[part], strengths[part], vectors[part]) for part in parts], 1)
    unseen = logits[exercises.folds, torch.arange(len(answers))]  # by the member that did not learn it: (E, Q)
    weights = exercises.weights[:, None].expand_as(unseen)[is_asked]
    scale, shift = _calibration(unseen[is_asked], is_yes[is_asked], weights)
    threshold = _threshold((scale * unseen[is_asked] + shift).sigmoid(), is_yes[is_asked], weights)
    return _merged(committee, known, scale, shift, threshold)


def _common_keys(exercises: Exercises) -> Keys:
    """Sorted. A feature that only one example has teaches nothing."""
    keys, counts = np.unique(exercises.keys[exercises.strengths > 0], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: max(1, min(MOST_FEATURES, int((counts > 1).sum())))]
    return np.sort(keys[commonest])


def _calibration(logits: Tensor, is_yes: Tensor, weights: Tensor) -> tuple[float, float]:
    """Platt's scale and shift (1999), by Newton's method. A prior keeps a few examples from moving them far."""
    inputs = torch.stack([logits, torch.ones_like(logits)], 1).double()
    is_yes, weights = is_yes.double(), weights.double()
    usual, firmness = torch.tensor([1.0, 0.0]).double(), torch.diag(torch.tensor([10.0, 2.0])).double()
    fitted = torch.tensor([0.0, 0.0]).double()  # from here, Newton's steps do not overshoot
    for _ in range(20):
        chances = (inputs @ fitted).sigmoid()
        slope = inputs.T @ (weights * (chances - is_yes)) + firmness @ (fitted - usual)
        curvature = inputs.T @ ((weights * chances * (1 - chances))[:, None] * inputs) + firmness
        fitted -= torch.linalg.solve(curvature, slope)
    return max(0.1, float(fitted[0])), float(fitted[1])


def _threshold(chances: Tensor, is_yes: Tensor, weights: Tensor) -> float:
    """With calibrated chances, F1 is highest at a threshold of half that F1 (Lipton et al. 2014)."""
    order = chances.argsort(descending=True)
    correct, suggested = (is_yes * weights)[order].cumsum(0), weights[order].cumsum(0)
    best_f1 = float((2 * correct / (suggested + correct[-1])).max())
    return float(np.clip(best_f1 / 2, *THRESHOLDS))


@torch.no_grad()
def _merged(committee: Committee, known: Keys, scale: float, shift: float, threshold: float) -> Classifier:
    """One network that gives the calibrated mean of the members' logits."""
    return Classifier(
        keys=known,
        by_feature=committee.by_feature.half().numpy(),
        by_vector=(VECTOR_GAIN * committee.by_vector.weight.T).contiguous().numpy(),
        hidden_bias=(VECTOR_GAIN * committee.by_vector.bias).numpy(),
        output=(committee.output.flatten(0, 1) * scale / MEMBERS).numpy(),
        output_bias=(committee.output_bias.mean((0, 1)) * scale + shift).numpy(),
        threshold=np.array([threshold], np.float32),
    )
