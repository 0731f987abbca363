"""Precision, recall and F1 in percent, micro-averaged over exact start, end and label."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from models_ml.passages import covered
from models_ml.records import Range, Record, Span

NOTHING = ""  # in the confusion table: no span with these borders


def name_digest(name: str) -> str:
    """A model keeps these, not the names, to tell which entities are new to it."""
    return hashlib.blake2b(" ".join(name.casefold().split()).encode(), digest_size=5).hexdigest()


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
    def __init__(self, known: Collection[str] = ()) -> None:
        self.known = known
        self.confusion: Counter[tuple[str, str]] = Counter()  # by gold and predicted label
        self.unseen = [0, 0, 0]  # correct, predicted and gold

    def add(self, gold: Record, predicted: Sequence[Span]) -> None:
        """A guess counts only where the record was reviewed, and reviewed for that label."""
        ranges = [span.range for span in predicted]
        reviewed = covered(ranges, gold.reviewed_ranges())
        unknown = {label: covered(ranges, parts) for label, parts in gold.unknown_labels.items()}
        counted = [
            span
            for index, span in enumerate(predicted)
            if reviewed[index] and not (span.label in unknown and unknown[span.label][index])
        ]
        self.compare(gold.text, gold.spans or [], counted)

    def compare(self, text: str, gold: Sequence[Span], predicted: Sequence[Span]) -> tuple[int, int, int]:
        """Gives how many were correct, predicted and gold."""
        right, guessed = ({(span.range, span.label) for span in spans if span.label} for spans in (gold, predicted))
        both = right & guessed
        self.confusion.update((label, label) for _, label in both)
        wrong: dict[Range, list[str]] = {}
        for part, label in sorted(guessed - both):
            wrong.setdefault(part, []).append(label)
        self.confusion.update((label, (wrong.get(part) or [NOTHING]).pop()) for part, label in sorted(right - both))
        self.confusion.update((NOTHING, label) for labels in wrong.values() for label in labels)
        for index, spans in enumerate((both, guessed, right) if self.known else ()):
            self.unseen[index] += sum(name_digest(text[slice(*part)]) not in self.known for part, _ in spans)
        return len(both), len(guessed), len(right)

    def report(self) -> dict[str, Any]:
        counts: dict[str, list[int]] = {label: [0, 0, 0] for label in sorted({*sum(self.confusion, ())} | {NOTHING})}
        table: dict[str, dict[str, int]] = {}
        for (gold, guess), count in sorted(self.confusion.items()):
            counts[gold][0] += count * (gold == guess)
            counts[guess][1] += count
            counts[gold][2] += count
            table.setdefault(gold, {})[guess] = count
        del counts[NOTHING]
        return {
            **measures(*(sum(own[index] for own in counts.values()) for index in range(3))),
            "labels": {label: measures(*own) for label, own in counts.items()},
            "confusion": table,
            **({"unseen": measures(*self.unseen)} if self.known else {}),
        }
