"""What a full name's label says about the other mentions of its pair."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Mention
from models_ml.records import ABBREVIATION, Pair, Range, Span, overlaps


def full_name_spans(
    pairs: Iterable[Pair], passages: Sequence[Range], spans: Mapping[int, Sequence[Span]]
) -> dict[Range, Span | None]:
    """For each full name whose passage has known spans, the span that covers most of it, if there is one."""
    found: dict[Range, Span | None] = {}
    for pair in pairs:
        start, end = pair.full
        if (own := spans.get(bisect_right(passages, start, key=lambda part: part[0]) - 1)) is not None:
            shared = {span: min(end, span.end) - max(start, span.start) for span in own}
            best = max(shared, key=shared.__getitem__, default=None)
            found[pair.full] = best if best and 2 * shared[best] > end - start else None
    return found


def pass_labels(mentions: Sequence[Mention], spans: Sequence[Span], names: Mapping[Range, Span | None]) -> list[Span]:
    """A passage's spans, with one more on each abbreviation where the model found nothing.

    A span that the model did find stands, since a later mention often has another class than its full name.
    """
    added = [
        Span(*mention.range, full.label, ABBREVIATION, confidence=min(0.5, full.confidence or 1))
        for mention in mentions
        if mention.role == ABBREVIATION
        and (pair := mention.definition.pair)
        and not is_generic(mention.definition.short_name)
        and (full := names.get(pair.full))
        and full.range == pair.full
        and not any(overlaps(mention.range, span.range) for span in spans)
    ]
    return sorted([*spans, *added], key=lambda span: span.range)
