"""Which of a record's spans are another tool's predictions."""

from typing import NamedTuple

from models_ml.errors import BynameError
from models_ml.passages import covered
from models_ml.records import Range, Record, Relation, Span, merge_overlapping
from models_ml.wording import gettext as _

SPANS, SUGGESTIONS = KEYS = ("spans", "suggestions")


class Predictions(NamedTuple):
    keys: list[str]  # that they were under
    read: list[Range]  # the parts of the text that the tool was given. None is blank
    spans: list[Span]


def relations_in(record: Record, keys: list[str]) -> list[Relation]:
    """Those that go with the predictions that were under these keys. Beside people's spans, they are people's."""
    if record.spans is None and len(record.annotations) == 1:
        return (record.annotations[0].relations if SPANS in keys else record.relations) or []
    return (record.relations or []) if SPANS in keys or not record.spans else []


def predictions_in(record: Record, take: str = "") -> Predictions:
    """Those under the key `take`. By default they are its suggestions if it has any, since `spans` are then people's.

    Suggestions that lie only where the record is not reviewed count together with its spans, because a reader makes
    suggestions of a passage's spans when it cannot place one of them.
    """
    whole, guesses = [(0, len(record.text))], record.suggestions
    spans, reviewed = record.spans, record.reviewed
    if spans is None and len(record.annotations) == 1:
        spans, reviewed = record.annotations[0].spans, record.annotations[0].reviewed
    if take == SUGGESTIONS:
        return Predictions([SUGGESTIONS], whole, guesses or [])
    if guesses is not None and not take:
        if spans and reviewed and guesses and not any(covered([guess.range for guess in guesses], reviewed)):
            return Predictions([SPANS, SUGGESTIONS], whole, spans + guesses)
        if guesses or not spans:
            return Predictions([SUGGESTIONS], whole, guesses)
    if spans is None:
        raise BynameError(
            _("it has the spans of several annotators, and no predictions")
            if record.annotations
            else _('it has no predictions. If the tool found nothing there, give it "spans": []')
        )
    read = whole if reviewed is None else merge_overlapping(reviewed)
    return Predictions([SPANS], [part for part in read if record.text[slice(*part)].strip()], spans)
