"""The library's progress, as a job's."""

from annotator.services.jobs import Attempt
from models_ml.progress import Progress

# Each step's stretch of a training's or a graph's bar.
_STEPS = {
    "Loading the encoder": (0, 5),
    "Encoding": (5, 25),
    "Pre-training GERU": (25, 30),
    "Training": (30, 62),
    "Training relations, attributes and inner spans": (62, 70),
    "Scoring": (70, 75),
    "Suggesting": (75, 100),
    "Reading the graph": (0, 20),
    "Embedding the graph": (20, 85),
    "Indexing names": (85, 100),
}


def progress_of(attempt: Attempt, start: float = 0, end: float = 100) -> Progress:
    def report(step: str, done: int, total: int) -> None:
        low, high = _STEPS[step]
        attempt.report(step, start + (end - start) * (low + (high - low) * done / max(1, total)) / 100)

    return report
