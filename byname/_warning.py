"""Telling the caller of what is no error."""

import traceback
import warnings
from pathlib import Path


def warn(message: str) -> None:
    """At the caller's own line. Python shows a warning once for each line, and would hide a second import's."""
    ours = sum(Path(frame.filename).parent == Path(__file__).parent for frame in traceback.extract_stack())
    warnings.warn(message, stacklevel=ours + 1)
