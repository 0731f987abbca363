"""Reading snapshots: their records, their data sheets, and how two differ."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.files.storage import default_storage

from annotator.models import Snapshot
from models_ml.formats.fields import from_json
from models_ml.passages import covered
from models_ml.records import Record

EXAMPLES = 100


def snapshot_records(snapshot: Snapshot) -> Iterator[Record]:
    with default_storage.open(snapshot.file) as stream:
        yield from (from_json(json.loads(line)) for line in stream)


def _marks(snapshot: Snapshot) -> dict[str, tuple[set[Any], set[Any]]]:
    """By document, its reviewed passages and its spans."""
    found = {}
    for record in snapshot_records(snapshot):
        parts = record.sentences or []
        reviewed = {part for part, known in zip(parts, covered(parts, record.reviewed_ranges()), strict=True) if known}
        found[str(record.id)] = (
            reviewed,
            {(*one.range, one.label, record.text[one.start : one.end]) for one in record.spans or []},
        )
    return found


def compare_snapshots(old: Snapshot, new: Snapshot) -> dict[str, Any]:
    before, after = _marks(old), _marks(new)
    counts = Counter(
        dict.fromkeys(
            (f"{what}_{how}" for what in ("documents", "passages", "spans") for how in ("added", "removed")), 0
        )
    )
    labels: dict[str, Counter[str]] = {}
    examples: list[dict[str, Any]] = []
    for key in before | after:
        for how, own, other in ("added", after, before), ("removed", before, after):
            passages, spans = (
                mine - theirs
                for mine, theirs in zip(*(one.get(key, (set(), set())) for one in (own, other)), strict=True)
            )
            counts.update(
                {f"documents_{how}": key not in other, f"passages_{how}": len(passages), f"spans_{how}": len(spans)}
            )
            for start, end, label, text in sorted(spans):
                labels.setdefault(label, Counter(added=0, removed=0))[how] += 1
                if len(examples) < EXAMPLES:
                    examples.append(
                        {"change": how, "document": key, "start": start, "end": end, "label": label, "text": text}
                    )
    return {**counts, "labels": {label: dict(own) for label, own in labels.items()}, "examples": examples}
