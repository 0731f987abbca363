"""What to tell someone whose request failed through no fault of its own."""

import logging

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext as _

from annotator.errors import DISK_FULL, Unavailable, is_disk_full

logger = logging.getLogger(__name__)
RETRY_AFTER = {"Retry-After": "2"}
# Untranslated: as either database says it.
_BUSY = ("locked", "deadlock", "lock timeout", "too many clients", "connection slots")


def outage(error: Exception) -> str | None:
    """None for any other error."""
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, OperationalError | InterfaceError | OSError) and is_disk_full(error):
        return str(DISK_FULL)
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    logger.error("The database did not answer", exc_info=error)
    if any(words in str(error) for words in _BUSY):
        return _("The database is busy.")
    return _("The database is not answering, or its disk is full.")
