"""Refusals that have an HTTP status of their own. Any other `BynameError` is bad input."""

import errno
import re

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy

from models_ml.errors import BynameError
from models_ml.formats.limits import MAX_FILES

DISK_FULL = gettext_lazy("The disk is full. Free some space, and try again.")
TOO_MANY_FILES = format_lazy(
    gettext_lazy("One upload may have at most {most:,} files. Put them in a zip, or send them in parts."),
    most=MAX_FILES,
)


class Conflict(BynameError):
    """The request was made against a state that has since changed."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class Unavailable(BynameError):
    """Nothing is wrong with the request, and it may succeed later."""


def is_disk_full(error: Exception) -> bool:
    """As the system, SQLite or PostgreSQL says it."""
    said = "disk is full" in str(error) or "No space left" in str(error)
    return said or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def without_quotations(message: str) -> str:
    """A job's error may quote its file, but only after its first sentence. Each language has its own full stop."""
    return re.split("[.。]", message, maxsplit=1)[0]
