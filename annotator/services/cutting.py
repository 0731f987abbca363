"""Cutting an imported record into passages, each with its share of the record's work."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from models_ml.content import Content, Decided
from models_ml.content_checks import MAX_VERDICTS, check_limits
from models_ml.errors import BynameError
from models_ml.formats.entity_ids import count_entity_ids, with_lasting_ends
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import mentions_of
from models_ml.passages import by_passage, covered, passages_of
from models_ml.records import ACCEPTED, Layer, Pair, Range, Record, Span
from models_ml.relations import attached

LONGEST_PASSAGE = 100_000  # characters
MAX_RELATIONS_IN_RECORD = 200_000  # with those of its annotators
UNUSED_VERDICTS = gettext_noop("rejections of single spans, left out, since the file's work is only suggested")
VERDICT_DETAILS = gettext_noop("single spans whose role, concept or attributes were left out")
ENTITY_IDS = gettext_noop("entity ids, not kept, since the project groups mentions itself")
_UNFIT_RELATIONS = gettext_noop("relations that are repeated, or have no labelled span at an end, left out")
_UNFIT_ATTRIBUTES = gettext_noop("attributes that are repeated, or are on a span with no label, left out")
KNOWN_VERDICTS = gettext_noop("verdicts on single spans of a known document, not added")
_END = itemgetter(1)


class Share(NamedTuple):
    """One annotator's work on one passage. Its labels are names."""

    annotator: str  # empty for the record's own spans
    status: str
    content: Content
    has_pairs: bool  # False if the file says nothing of them


class Unknown(NamedTuple):
    """What a record's work on a passage was not reviewed for, by name."""

    labels: frozenset[str] = frozenset()
    relations: frozenset[str] | None = None  # None if it says nothing of relations at all
    attributes: frozenset[str] = frozenset()


@dataclass(slots=True)
class Cut:
    range: Range
    found: list[Pair]  # by the rules
    mentions_a_pair: bool
    shares: list[Share]  # the record's own spans come first
    suggested: Content | None
    unknown: Unknown
    decided: Sequence[Decided] = ()  # a rejection that rules out no label by name rules out all

    def labels(self) -> Iterator[str]:
        for content in filter(None, (*(share.content for share in self.shares), self.suggested)):
            yield from (span.label for span in content.spans if span.label)
        for one in self.decided:
            yield from [one.label] if one.label else sorted(one.ruled_out)
        yield from sorted(self.unknown.labels)


def cut(record: Record, language: str | None, accept: bool) -> list[Cut]:
    """Unless `accept`, its spans and pairs become suggestions. It refuses a record that is past the limits."""
    _check_lengths(record.sentences or ())
    if sum([len(work.relations or ()) for work in works_in(record)]) > MAX_RELATIONS_IN_RECORD:
        raise BynameError(_("a record may have at most {most:,} relations").format(most=MAX_RELATIONS_IN_RECORD))
    if record.accepted and not accept:
        record = replace(record, suggestions=[*record.accepted, *(record.suggestions or ())])
    decided = _decided(record) if accept else []
    pairs = find_pairs(record.text)
    if record.sentences:  # they are the user's, and no guess of the rules may join two
        pairs = [pair for pair in pairs if not _straddles(record.sentences, pair)]
    halves = [half for pair in pairs for half in (pair.full, pair.abbreviation)]
    ranges = passages_of(record, language, halves + [one.range for one in (*(record.suggestions or ()), *decided)])
    _check_lengths(ranges)
    found = by_passage(ranges, pairs, lambda pair: pair.abbreviation[0])
    mentioned = covered(ranges, [mention.range for mention in mentions_of(record.text, pairs)] if pairs else [])
    labels, types, attributes = (
        unknown_by_range(unknown, ranges)
        for unknown in (record.unknown_labels, record.unknown_relations, record.unknown_attributes)
    )
    layers = [_shares(layer, ranges) for layer in works_in(record)]
    guesses = _shares(Layer("", ACCEPTED, record.suggestions), ranges) if record.suggestions else [None] * len(ranges)
    own_decided = by_passage(ranges, decided, lambda one: one.range[0])
    if max(map(len, own_decided), default=0) > MAX_VERDICTS:
        raise BynameError(_("a passage may have verdicts on at most {most:,} spans").format(most=MAX_VERDICTS))
    cuts = []
    for index, part in enumerate(ranges):
        shares = [share for layer in layers if (share := layer[index])]
        offered = [guess] if (guess := guesses[index]) and guess.content.spans else []
        if not accept:
            shares, offered = [], shares + offered
        has_relations = any(share.content.relation_coverage for share in shares)
        unknown_here = Unknown(labels[index], types[index] if has_relations else None, attributes[index])
        cuts.append(
            Cut(part, found[index], mentioned[index], shares, _together(offered), unknown_here, own_decided[index])
        )
    return cuts


def unknown_by_range(unknown: Mapping[str, list[Range]], passages: Sequence[Range]) -> list[frozenset[str]]:
    """For each, the names that are unknown there."""
    if not unknown:
        return [frozenset()] * len(passages)
    flags = {name: covered(passages, parts) for name, parts in unknown.items()}
    return [frozenset(name for name, own in flags.items() if own[index]) for index in range(len(passages))]


def _decided(record: Record) -> list[Decided]:
    """One for each range."""
    rejected: dict[Range, set[str | None]] = {}
    for span in record.rejected:
        rejected.setdefault(span.range, set()).add(span.label)
    decided = {
        place: Decided(place, None, frozenset(() if None in labels else filter(None, labels)))
        for place, labels in rejected.items()
    }
    for span in record.accepted:
        if (other := decided.get(span.range)) and other.label not in (None, span.label):
            raise BynameError(
                _("the single span {start}-{end} is accepted with two labels").format(start=span.start, end=span.end)
            )
        decided[span.range] = Decided(span.range, span.label)
    return list(decided.values())


def works_in(record: Record) -> list[Layer]:
    """Its own, under no name, and then its annotators'."""
    if record.spans is None:
        return record.annotations
    return [Layer("", ACCEPTED, record.spans, record.pairs, record.reviewed, record.relations), *record.annotations]


def count_unused(record: Record, cuts: Sequence[Cut], is_new: bool) -> Mapping[str, int]:
    """The relations, attributes and verdicts that neither the cuts keep, nor the document if it `is_new`."""
    unused = _unused_links(record, cuts)
    if entity_ids := count_entity_ids(record):
        unused = {**unused, ENTITY_IDS: entity_ids}
    if not record.accepted and not record.rejected:
        return unused
    if not (decided := sum(len(one.decided) for one in cuts)):
        return +Counter({**unused, UNUSED_VERDICTS: len(record.rejected)})
    details = sum(bool(span.role or span.concept or span.attributes) for span in record.accepted)
    return +Counter({**unused, VERDICT_DETAILS: details} if is_new else {**unused, KNOWN_VERDICTS: decided})


def _unused_links(record: Record, cuts: Sequence[Cut]) -> Mapping[str, int]:
    works = works_in(record)
    attributes = sum([_count_attributes(work.spans) for work in works]) + _count_attributes(record.suggestions or ())
    relations = sum([bool(relation.ranges) for work in works for relation in work.relations or ()])
    if not (attributes or relations):
        return {}
    kept = [content for one in cuts for content in (*(share.content for share in one.shares), one.suggested) if content]
    relations -= sum(len(content.relations) for content in kept)
    attributes -= sum(_count_attributes(content.spans) for content in kept)
    counts = {
        _UNFIT_RELATIONS: relations,
        _UNFIT_ATTRIBUTES: attributes,
    }
    return +Counter(counts)


def _count_attributes(spans: Iterable[Span]) -> int:
    return sum([len(span.attributes) for span in spans])


def _check_lengths(passages: Sequence[Range]) -> None:
    for start, end in passages:
        if end - start > LONGEST_PASSAGE:
            raise BynameError(
                _(
                    "the sentence, word or span at {start}-{end} is too long: a passage may have at most "
                    "{most:,} characters"
                ).format(start=start, end=end, most=LONGEST_PASSAGE)
            )


def _straddles(sentences: Sequence[Range], pair: Pair) -> bool:
    halves = pair.full, pair.abbreviation
    return any(
        bisect_right(sentences, start, key=_END) != bisect_left(sentences, end, key=_END) for start, end in halves
    )


def _shares(layer: Layer, ranges: Sequence[Range]) -> list[Share | None]:
    """For each passage, the layer's work on it, or None if it did not review it."""
    whole = Content.of([span for span in layer.spans if span.label], layer.pairs or ())
    contents = [whole] if len(ranges) == 1 else whole.divide(ranges)
    if layer.relations is not None:
        given = with_lasting_ends(layer.relations, layer.spans)
        between_spans = [relation for relation in attached(given, whole.spans) if relation.ranges]
        relations = by_passage(ranges, between_spans, lambda relation: relation.ranges[0][0])
        contents = [one.with_relations(own, [part]) for one, own, part in zip(contents, relations, ranges, strict=True)]
    reviewed = [True] * len(ranges) if layer.reviewed is None else covered(ranges, layer.reviewed)
    for content in contents:
        check_limits(content)
    return [
        Share(layer.annotator, layer.status, content, layer.pairs is not None) if is_reviewed else None
        for content, is_reviewed in zip(contents, reviewed, strict=True)
    ]


def _together(shares: Sequence[Share]) -> Content | None:
    return as_suggestions([share.content for share in shares]) if shares else None


def as_suggestions(contents: Sequence[Content]) -> Content:
    """All that they say, once, and with no coverage."""
    joined = Content.join(contents)
    return Content.of(joined.spans, joined.pairs).with_relations(dict.fromkeys(joined.relations), ())
