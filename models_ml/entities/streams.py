"""Grouping the mentions of more records than fit in memory."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

from models_ml.entities.corpus import Grouping
from models_ml.records import Record


def grouped(records: Iterable[Record]) -> Iterator[Record]:
    """With an `entity` on every span. They wait on disk for the last of them, which may change the others'."""
    grouping, count = Grouping(), 0
    with TemporaryFile() as waiting:
        for record in records:
            grouping.add(record)
            pickle.dump(record, waiting)
            count += 1
        waiting.seek(0)
        yield from grouping.marked(pickle.load(waiting) for _ in range(count))
