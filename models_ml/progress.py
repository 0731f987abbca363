"""How long work tells its caller where it is."""

from collections.abc import Callable

# Called with the step's name, units done and units in all. It may raise to stop the work.
Progress = Callable[[str, int, int], None]


def silent(step: str, done: int, total: int) -> None:
    pass
