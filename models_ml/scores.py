"""Precision, recall and F1 in percent, micro-averaged over exact start, end and label."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from models_ml.passages import covered
from models_ml.records import Record, Span


def measures(correct: int, predicted: int, gold: int) -> dict[str, float]:
    def percent(part: int, whole: int) -> float:
        return round(100 * part / whole, 2) if whole else 0.0

    return {
        "precision": percent(correct, predicted),
        "recall": percent(correct, gold),
        "f1": percent(2 * correct, predicted + gold),
        "support": gold,
    }


class Scorer:
    def __init__(self) -> None:
        self.correct: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.gold: Counter[str] = Counter()

    def add(self, gold: Record, predicted: Sequence[Span]) -> None:
        """A guess counts only where the record was reviewed, and reviewed for that label."""
        ranges = [span.range for span in predicted]
        reviewed = covered(ranges, gold.reviewed_ranges())
        unknown = {label: covered(ranges, parts) for label, parts in gold.unknown_labels.items()}
        right = {(span.label, span.range) for span in gold.spans or [] if span.label}
        guessed = {
            (span.label, span.range)
            for index, span in enumerate(predicted)
            if span.label and reviewed[index] and not (span.label in unknown and unknown[span.label][index])
        }
        self.gold.update(label for label, _ in right)
        self.predicted.update(label for label, _ in guessed)
        self.correct.update(label for label, _ in right & guessed)

    def report(self) -> dict[str, Any]:
        by_label = {
            label: measures(self.correct[label], self.predicted[label], self.gold[label])
            for label in sorted(self.gold | self.predicted)
        }
        return {
            **measures(self.correct.total(), self.predicted.total(), self.gold.total()),
            "labels": by_label,
        }
