"""One set of suggestions from those of several sources, and how far they disagree."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from models_ml.active.strategies import Dispute
from models_ml.passages import covered
from models_ml.records import Range, Span
from models_ml.suggesters.nesting import Nest, inner_ranges
from models_ml.suggesters.trust import MODEL, Candidate, Offers, Trust, candidates_in

WORTH_SHOWING = 0.45  # under a half, since a span with a wrong border costs no more to mend than a missing one to add
MODELS_WORTH_SHOWING = 0.3  # it has already weighed its own doubts, in decoding


def combine(text: str, offset: int, offers: Offers, trust: Trust) -> list[Span]:
    """Those that are likely enough, in reading order. Where they overlap, the likeliest wins.

    A span that its source put inside another is no rival of those that it nests with.

    Each has that chance as its `confidence`, and its sources as its `suggesters`, the most trusted first. With no
    source but the model, they are the model's as they came.
    """
    if not offers.keys() - {MODEL}:
        return [replace(span, suggesters=(MODEL,)) for span in offers.get(MODEL, ())]
    weighed = [(trust.chance(candidate), candidate) for candidate in candidates_in(text, offset, offers)]
    weighed.sort(key=lambda item: (-item[0], item[1].range[0] - item[1].range[1], item[1].range, item[1].label))
    taken: list[Range] = []
    inner = {source: inner_ranges(own) for source, own in offers.items()}
    spans, nested = [], []
    for chance, candidate in weighed:
        if chance < (MODELS_WORTH_SHOWING if MODEL in candidate.offered else WORTH_SHOWING):
            continue
        if any(candidate.range in inner[source] for source in candidate.offered):
            nested.append(_span_of(candidate, chance, trust))
        elif _take(taken, candidate.range):
            spans.append(_span_of(candidate, chance, trust))
    nest = Nest(taken if nested else ())
    for span in nested:
        if nest.admits(span.range):
            nest.add(span.range)
            spans.append(span)
    return sorted(spans, key=lambda span: span.range)


def _take(taken: list[Range], wanted: Range) -> bool:
    """Add it to the sorted ranges, unless it overlaps one."""
    place = bisect_left(taken, wanted)
    if (place and taken[place - 1][1] > wanted[0]) or (place < len(taken) and taken[place][0] < wanted[1]):
        return False
    taken.insert(place, wanted)
    return True


def _span_of(candidate: Candidate, chance: float, trust: Trust) -> Span:
    def standing(source: str) -> tuple[float, str]:
        own = candidate.offered[source].confidence if source == MODEL else None
        return -(own or trust.precision(source, candidate.label)), source

    sources = sorted(candidate.offered, key=standing)
    spans = [candidate.offered[source] for source in sources]
    return replace(
        spans[0],
        role=_first(span.role for span in spans),
        concept=_first(span.concept for span in spans),
        confidence=round(chance, 3),
        suggesters=tuple(sources),
    )


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def dispute_in(text: str, offset: int, offers: Offers, trust: Trust) -> tuple[float, Range | None]:
    """How many spans the sources disagree on, and the most open of them. One counts less as its outcome is surer.

    Silence counts only from a source that has been right about the label: a list of drugs has no say on people.
    """
    total, most, place = 0.0, 0.0, None
    candidates = candidates_in(text, offset, offers)
    ranges = [candidate.range for candidate in candidates]
    claimed = {
        source: covered(ranges, (span.range for span in spans if span.label)) for source, spans in offers.items()
    }
    for index, candidate in enumerate(candidates):
        if any(one == MODEL or claimed[one][index] or trust.knows(one, candidate.label) for one in candidate.silent):
            chance = trust.chance(candidate)
            total += (openness := 4 * chance * (1 - chance))
            if openness > most:
                most, place = openness, candidate.range
    return total, place


def dispute_of(text: str, offset: int, offers: Offers, trust: Trust) -> Dispute:
    spans, place = dispute_in(text, offset, offers, trust)
    return Dispute(spans, text[place[0] - offset : place[1] - offset] if place else "")
