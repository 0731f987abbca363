"""Names for the files of a zip that has one for each document."""

from collections import Counter

import regex

from models_ml.records import Record
from models_ml.wording import gettext_noop

_UNSAFE = regex.compile(r"[^\w#-]")


def stem_for(record: Record, taken: Counter[str], lost: Counter[str]) -> str:
    """Its id, as far as any file system takes that. `taken` counts the stems so far."""
    stem = _UNSAFE.sub("_", str("document" if record.id is None else record.id))[:60]
    taken[stem.casefold()] += 1
    stem += f"~{count}" if (count := taken[stem.casefold()]) > 1 else ""
    lost[gettext_noop("ids that had to change")] += record.id is not None and stem != str(record.id)
    return stem
