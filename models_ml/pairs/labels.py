"""After decoding: offer a full name's label to the mentions of its abbreviation."""

from collections.abc import Sequence

from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Mention
from models_ml.records import ABBREVIATION, Span, overlaps


def pass_labels(mentions: Sequence[Sequence[Mention]], spans: Sequence[Sequence[Span]]) -> list[list[Span]]:
    """Each passage's spans, with one more on each abbreviation where the model found nothing.

    A span that the model did find stands, since a later mention often has another class than its full name.
    """
    found = {span.range: span for own in spans for span in own}
    results = []
    for own_mentions, own in zip(mentions, spans, strict=True):
        added = [
            Span(mention.start, mention.end, full.label, ABBREVIATION, confidence=full.confidence)
            for mention in own_mentions
            if mention.role == ABBREVIATION
            and mention.definition.pair
            and not is_generic(mention.definition.short_name)
            and (full := found.get(mention.definition.pair.full))
            and not any(overlaps(mention.range, span.range) for span in own)
        ]
        results.append(sorted([*own, *added], key=lambda span: span.range))
    return results
