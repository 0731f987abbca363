"""The limits on a record in a user's file. What Byname has stored is not held to them, so that it always opens."""

import json
from itertools import chain

from models_ml.errors import BynameError
from models_ml.formats.limits import MAX_ANNOTATIONS, MAX_DOCUMENT, MAX_FULL_NAME, MAX_META
from models_ml.records import Record
from models_ml.wording import gettext as _

# A DocBin's metadata may hold what JSON cannot.
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), skipkeys=True, default=str)


def check_record(record: Record) -> None:
    if len(record.text) > MAX_DOCUMENT:
        raise BynameError(_("a document may have at most {limit:,} characters").format(limit=MAX_DOCUMENT))
    if record.meta and (size := len(_COMPACT.encode(record.meta))) > MAX_META:
        largest = max(record.meta, key=lambda key: len(_COMPACT.encode([key, record.meta[key]])))
        raise BynameError(
            _(
                "its metadata is {size:,} characters as JSON, and the limit is {limit:,}; the largest field is "
                "{largest!r:.60}"
            ).format(size=size, limit=MAX_META, largest=largest)
        )
    check_annotation_count(len(record.annotations))
    for span in chain(record.spans or (), record.suggestions or (), *[layer.spans for layer in record.annotations]):
        if span.full_name and len(span.full_name) > MAX_FULL_NAME:
            raise BynameError(
                _("the full name of span {start}-{end} is longer than {limit:,} characters").format(
                    start=span.start, end=span.end, limit=MAX_FULL_NAME
                )
            )


def check_annotation_count(count: int) -> None:
    if count > MAX_ANNOTATIONS:
        raise BynameError(
            _("it has {count:,} annotations, and a record may have at most {limit:,}").format(
                count=count, limit=MAX_ANNOTATIONS
            )
        )
