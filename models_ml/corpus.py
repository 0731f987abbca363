"""A record as the networks see it: passages of tokens, with mentions of pairs and what is known of the gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import Definition, Mention, MentionFinder, definitions_in, roles_from
from models_ml.passages import by_passage, covered, passages_of, tokens_of
from models_ml.records import SINGLE, Pair, Range, Record, Relation, Span
from models_ml.tags import positions, token_range

# TANER's Figure 4. It has no slot for a full name of one token, which is marked as both its ends.
MENTION_SLOTS = ("B-A", "I-A", "E-A", "S-A", "B-F", "I-F", "E-F")


@dataclass(slots=True)
class Passage:
    range: Range
    tokens: list[Range]
    mentions: list[Mention]
    gold: list[Span] | None  # None is unreviewed
    unknown_labels: frozenset[str] = frozenset()
    columns: list[list[str]] | None = None  # for each token, such as its part of speech
    # Of an unreviewed passage, single spans that people have decided on. Its other tokens are unknown.
    accepted: Sequence[Span] = ()
    rejected: Sequence[Span] = ()
    held_out: bool = False  # so not even its text may be learned from
    # As `unknown_labels`, the relation types and attributes that nobody looked for here.
    unknown_relations: frozenset[str] = frozenset()
    unknown_attributes: frozenset[str] = frozenset()

    @property
    def is_partial(self) -> bool:
        return self.gold is None and bool(self.accepted or self.rejected)

    @property
    def known_spans(self) -> Sequence[Span]:
        return self.accepted if self.gold is None else self.gold

    def mention_vectors(self) -> list[list[float]]:
        """TANER's M: seven values for each token."""
        vectors = [[0.0] * len(MENTION_SLOTS) for _ in self.tokens]
        for mention in self.mentions:
            first, last = token_range(self.tokens, mention.range)
            for index, position in zip(range(first, last), positions(last - first), strict=False):
                slot = f"{position}-{mention.role}"
                for name in ("B-F", "E-F") if slot == "S-F" else (slot,):
                    vectors[index][MENTION_SLOTS.index(name)] = 1.0
        return vectors


@dataclass(slots=True)
class Document:
    text: str
    passages: list[Passage]
    pairs: list[Pair] = field(default_factory=list)
    # None is unreviewed. Two spans are known to have no other relation only if both their passages were reviewed.
    relations: list[Relation] | None = None
    whole_relations: list[Relation] | None = None  # between entities, for the document as a whole
    unknown_relations: frozenset[str] = frozenset()  # the types that nobody looked for among those

    def words(self, passage: Passage) -> list[str]:
        return [self.text[start:end] for start, end in passage.tokens]


# A passage by its document's place in a list, and its own place in that document.
Place = tuple[int, int]


def places_in(documents: Sequence[Document], reviewed_only: bool = False) -> list[Place]:
    return [
        (at, index)
        for at, document in enumerate(documents)
        for index, passage in enumerate(document.passages)
        if passage.gold is not None or not reviewed_only
    ]


def places_to_learn(documents: Sequence[Document]) -> list[Place]:
    """The reviewed passages, and those of which single spans are known."""
    return [
        (at, index)
        for at, document in enumerate(documents)
        for index, passage in enumerate(document.passages)
        if passage.gold is not None or passage.is_partial
    ]


def prepare(
    record: Record,
    wide: bool = True,
    definitions: Sequence[Definition] | None = None,
    ranges: Sequence[Range] | None = None,
) -> Document:
    """Mentions come from the rules unless `definitions` are given: the record's own pairs would leak its gold."""
    if definitions is None or not wide:
        definitions = definitions_in(record.text, find_pairs(record.text) if wide else [])
    found = [definition.pair for definition in definitions if definition.pair]
    if ranges is None:
        halves = [half for pair in found for half in (pair.full, pair.abbreviation)]
        ranges = passages_of(record, keep_whole=[*halves, *(span.range for span in record.accepted)])
    mentions = [one for one in MentionFinder(definitions).find(record.text) if one.role != SINGLE]
    spans = [span for span in record.spans or [] if span.label]
    spans = roles_from(spans, mentions) if wide else [replace(span, role=SINGLE) for span in spans]
    reviewed = covered(ranges, record.reviewed_ranges())
    unknown_labels, unknown_relations, unknown_attributes = (
        _names_by_passage(ranges, unknown)
        for unknown in (record.unknown_labels, record.unknown_relations, record.unknown_attributes)
    )
    own_spans = by_passage(ranges, spans, lambda span: span.start)
    own_mentions = by_passage(ranges, mentions, lambda mention: mention.start)
    passages = [
        Passage(
            part,
            tokens_of(record, part) or [part],  # an imported span can be white space alone
            own_mentions[index],
            own_spans[index] if reviewed[index] else None,
            unknown_labels[index],
            unknown_relations=unknown_relations[index],
            unknown_attributes=unknown_attributes[index],
        )
        for index, part in enumerate(ranges)
    ]
    if record.accepted or record.rejected:
        decided = (by_passage(ranges, own, lambda span: span.start) for own in (record.accepted, record.rejected))
        for passage, accepted, rejected in zip(passages, *decided, strict=True):
            passage.accepted, passage.rejected = accepted, rejected
    if record.tokens and record.columns:
        columns = dict(zip(record.tokens, record.columns, strict=True))
        for passage in passages:
            passage.columns = [columns.get(token, []) for token in passage.tokens]
    document = Document(record.text, passages, found, unknown_relations=frozenset(record.unknown_relations))
    if record.relations is not None:
        document.relations = [relation for relation in record.relations if relation.ranges]
        document.whole_relations = [relation for relation in record.relations if not relation.ranges]
    return document


def _names_by_passage(passages: Sequence[Range], ranges: Mapping[str, list[Range]]) -> list[frozenset[str]]:
    """For each passage, the names whose ranges reach into it."""
    reaches = {name: covered(passages, own) for name, own in ranges.items()}
    return [frozenset(name for name, flags in reaches.items() if flags[index]) for index in range(len(passages))]
