"""What a model says of one passage."""

import math
from dataclasses import dataclass, field

from models_ml.records import Relation, Span


@dataclass(slots=True)
class Prediction:
    spans: list[Span]
    log_probability: float  # of the best path
    doubts: list[float]  # for each token, the chance that its position or label is wrong
    entropy: float  # of the tokens' tags, summed
    label_mass: list[float]  # for each of the model's labels, the expected number of its spans
    disagreement: float = 0.0  # among passes with dropout, if they were asked for
    gold_doubts: list[float] | None = None  # for each token, the chance that its gold tag is wrong
    relations: list[Relation] = field(default_factory=list)  # between spans, of which one may be in a passage nearby
    structure_doubt: float = 0.0  # the expected number of its relations, attributes and inner spans that are wrong

    @property
    def uncertainty(self) -> float:
        return max(0.0, -math.expm1(self.log_probability))
