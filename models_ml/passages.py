"""Cut a record into passages: the unit of queueing, review and training."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from models_ml.languages import guess_language
from models_ml.records import Pair, Range, Record, Span, merge_overlapping
from models_ml.text import is_one_sentence, sentence_ends, tokenize, trim

T = TypeVar("T")


def passages_of(record: Record, language: str | None = None, keep_whole: Iterable[Range] = ()) -> list[Range]:
    """Sentences, cut where review begins or ends, and joined where a span or token straddles two."""
    text = record.text
    if record.sentences is not None:
        cuts = {border for sentence in record.sentences for border in sentence}
    elif is_one_sentence(text):
        cuts = set()
    else:
        cuts = set(sentence_ends(text, language or guess_language(text)))
    whole = [*keep_whole, *(record.tokens or [])]
    for unknown in record.unknown_labels, record.unknown_relations, record.unknown_attributes:
        for ranges in unknown.values():
            cuts.update(*ranges)
    cuts.update(*record.reviewed or [])
    whole += _marked(record.spans, record.pairs)
    for layer in record.annotations:
        cuts.update(*layer.reviewed or [])
        whole += _marked(layer.spans, layer.pairs)
    trimmed = (trim(text, start, end) for start, end in pairwise(sorted(cuts | {0, len(text)})))
    return merge_overlapping([*((start, end) for start, end in trimmed if start < end), *whole])


def _marked(spans: list[Span] | None, pairs: list[Pair] | None) -> Iterator[Range]:
    yield from (span.range for span in spans or [])
    yield from (half for pair in pairs or [] for half in (pair.full, pair.abbreviation))


def tokens_of(record: Record, passage: Range) -> list[Range]:
    """The record's own tokens in a passage if it has any there, else ours."""
    given = record.tokens or []
    own = given[bisect_left(given, (passage[0], 0)) : bisect_left(given, (passage[1], 0))]
    return own or tokenize(record.text, *passage)


def by_passage(passages: Sequence[Range], items: Iterable[T], start: Callable[[T], int]) -> list[list[T]]:
    """For each passage, the items that start in it."""
    starts = [passage[0] for passage in passages]
    groups: list[list[T]] = [[] for _ in passages]
    for item in items if passages else ():
        groups[max(0, bisect_right(starts, start(item)) - 1)].append(item)
    return groups


def covered(passages: Sequence[Range], ranges: Iterable[Range]) -> list[bool]:
    """For each passage, whether the ranges reach into it. Passages are cut at their borders."""
    merged = merge_overlapping(ranges)
    ends = [end for _, end in merged]
    places = (bisect_right(ends, start) for start, _ in passages)
    return [at < len(merged) and merged[at][0] < end for at, (_, end) in zip(places, passages, strict=True)]
