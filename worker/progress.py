"""The library's progress, as a job's."""

from annotator.services.jobs import Attempt
from models_ml.progress import Progress
from models_ml.wording import gettext_noop

# Each step's stretch of a training's or a graph's bar.
_STEPS = {
    gettext_noop("Loading the encoder"): (0, 5),
    gettext_noop("Encoding"): (5, 25),
    gettext_noop("Learning from the lists"): (25, 28),
    gettext_noop("Pre-training GERU"): (28, 30),
    gettext_noop("Training with the encoder frozen"): (25, 30),
    gettext_noop("Training"): (30, 62),
    gettext_noop("Training relations, attributes and inner spans"): (62, 70),
    gettext_noop("Scoring"): (70, 75),
    gettext_noop("Suggesting"): (75, 100),
    gettext_noop("Reading the graph"): (0, 20),
    gettext_noop("Embedding the graph"): (20, 85),
    gettext_noop("Indexing names"): (85, 100),
}


def progress_of(attempt: Attempt, start: float = 0, end: float = 100) -> Progress:
    def report(step: str, done: int, total: int) -> None:
        low, high = _STEPS[step]
        attempt.report(step, start + (end - start) * (low + (high - low) * done / max(1, total)) / 100)

    return report


def progress_of_turn(attempt: Attempt, turn: int, turns: int) -> Progress:
    """For one of several trainings in a job, which share the stretch of the bar that comes before scoring."""
    scoring = _STEPS["Scoring"][0]
    start = scoring * turn / turns
    return progress_of(attempt, start, start + 100 / turns)
