"""The head for relations between two entities, which hold for a document as a whole."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models_ml.corpus import Document
from models_ml.records import Range, Relation
from models_ml.scheme import RelationType
from models_ml.structure.classifier import Examples
from models_ml.structure.entities import ends_of
from models_ml.structure.features import Features, bag, bucket, plain
from models_ml.structure.gold import entity_links
from models_ml.structure.head import Head, Lesson, rounded
from models_ml.structure.pair_features import words_between
from models_ml.structure.questions import Questions, is_outdone
from models_ml.structure.stretches import Excerpt, Floats, Stretch, after, before

MOST_PASSAGES = 2000  # with spans; any later ones are not read
MOST_PAIRS = 2000  # of entities in a document
LEADING = 40  # the most mentioned entities, which are paired however far apart they stand
NEAR = 10  # spans ahead, with which any other is paired
MOST_MENTIONS = 12  # of an entity, or meetings of two, whose words are read
MOST_WORDS = 150  # between the mentions of two


@dataclass(frozen=True, eq=False)
class Entity:
    end: str  # what a relation calls it
    name: str  # its concept, or else how it is first written: an `entity` means nothing in another file
    label: str  # of most of its mentions
    mentions: list[int]  # numbers in the stretch's marks
    rank: int  # among the entities with its label, from 0 for the most mentioned
    order: int  # among those, from 0 for the first to be mentioned
    rivals: int  # how many others there are


EntityPair = tuple[Entity, Entity]  # by their labels, and then as they are first mentioned


class DocumentRelations(Head[EntityPair]):
    def __init__(self, types: Sequence[RelationType]) -> None:
        self._questions = Questions(types)

    def _pairs(self, stretch: Stretch) -> list[EntityPair]:
        entities = _entities(stretch)
        owners = {number: entity for entity in entities for number in entity.mentions}
        near = [
            (owners[number], owners[other])
            for number in range(len(owners))
            for other in range(number + 1, min(len(owners), number + 1 + NEAR))
        ]
        leading = sorted(entities, key=lambda entity: -len(entity.mentions))[:LEADING]
        counts: Counter[EntityPair] = Counter()
        for pair in (*combinations(leading, 2), *near):
            first, second = sorted(pair, key=lambda entity: (entity.label, entity.order))
            if first is not second and any(self._questions.fitting(first.label, second.label)):
                counts[first, second] += 1
        return [pair for pair, _ in counts.most_common(MOST_PAIRS)]

    def lessons(self, document: Document, gold: Sequence[Excerpt]) -> Iterator[Lesson[EntityPair]]:
        if document.whole_relations is None:
            return
        stretch, links = Stretch(document, gold[:MOST_PASSAGES]), entity_links(document)
        if pairs := self._pairs(stretch):
            answers = [
                self._questions.answers(
                    (first.end, second.end), (first.label, second.label), links, document.unknown_relations
                )
                for first, second in pairs
            ]
            yield Lesson(stretch, pairs, np.array(answers, np.int8))

    def asked(self, stretch: Stretch, candidate: EntityPair) -> Sequence[bool]:
        first, second = candidate
        return self._questions.fitting(first.label, second.label)

    def describe(self, stretch: Stretch, candidates: Sequence[EntityPair]) -> Examples:
        entities = dict.fromkeys(entity for pair in candidates for entity in pair)
        vectors = {entity: _entity_vector(stretch, entity) for entity in entities}
        features, rows = [], []
        for first, second in candidates:
            meetings = _meetings(stretch, first, second)
            features.append(
                _entity_features(stretch, "first", first)
                | _entity_features(stretch, "second", second)
                | _pair_features(stretch, first, second, meetings)
            )
            rows.append(np.concatenate([vectors[first], vectors[second], _meeting_vector(stretch, meetings)]))
        return Examples(features, np.stack(rows))

    def predict(self, document: Document, excerpts: Sequence[Excerpt]) -> list[Relation]:
        stretch = Stretch(document, excerpts[:MOST_PASSAGES])
        if not (pairs := self._pairs(stretch)):
            return []
        chances, relations = self.chances(stretch, pairs), []
        for row, column in np.argwhere((chances >= self.threshold) & ~is_outdone(chances)).tolist():
            (first, second), (kind, backwards) = pairs[row], self._questions.all[column]
            is_turned = backwards if kind.directed else second.end < first.end
            head, tail = (second, first) if is_turned else (first, second)
            relations.append(Relation(head.end, tail.end, kind.name, confidence=rounded(chances[row, column])))
        return relations


def _entities(stretch: Stretch) -> list[Entity]:
    mentions: dict[str, list[int]] = defaultdict(list)
    for number, end in enumerate(ends_of(stretch.document, [mark.span for mark in stretch.marks])):
        mentions[end].append(number)
    by_label: dict[str, list[str]] = defaultdict(list)
    for end, numbers in mentions.items():
        by_label[Counter(stretch.marks[number].label for number in numbers).most_common(1)[0][0]].append(end)
    entities = []
    for label, ends in by_label.items():
        counts = sorted(-len(mentions[end]) for end in ends)
        for order, end in enumerate(ends):
            rank = bisect_left(counts, -len(mentions[end]))
            marks = [stretch.marks[number] for number in mentions[end]]
            name = end if any(mark.span.concept for mark in marks) else stretch.name(marks[0])
            entities.append(Entity(end, name, label, mentions[end], rank, order, len(ends) - 1))
    return entities


def _meetings(stretch: Stretch, first: Entity, second: Entity) -> list[tuple[int, int]]:
    """A mention of each, the nearest first: one such pair for each passage that has both, or else the nearest pair."""
    marks = stretch.marks
    pairs = []
    for number in first.mentions[:: len(first.mentions) // 200 + 1]:
        at = bisect_left(second.mentions, number)
        pairs += [(number, other) for other in second.mentions[max(0, at - 1) : at + 1]]

    def distance(pair: tuple[int, int]) -> tuple[int, int]:
        one, other = (marks[number] for number in pair)
        return abs(one.passage - other.passage), abs(one.start - other.start)

    pairs.sort(key=distance)
    shared: dict[int, tuple[int, int]] = {}
    for pair in pairs:
        if not distance(pair)[0]:
            shared.setdefault(marks[pair[0]].passage, pair)
    return list(shared.values())[:MOST_MENTIONS] or pairs[:1]


def _entity_vector(stretch: Stretch, entity: Entity) -> Floats:
    marks = [stretch.marks[number] for number in entity.mentions[:MOST_MENTIONS]]
    ranges = [[(mark.start, mark.end), (before(mark, 4)[0], after(mark, 4)[1])] for mark in marks]
    return _mean(stretch, ranges)


def _meeting_vector(stretch: Stretch, meetings: Sequence[tuple[int, int]]) -> Floats:
    ranges = []
    for left, right in ((stretch.marks[min(pair)], stretch.marks[max(pair)]) for pair in meetings):
        ranges.append([(left.end, right.start), left.bounds] if left.passage == right.passage else [(0, 0)] * 2)
    return _mean(stretch, ranges)


def _mean(stretch: Stretch, ranges: Sequence[Sequence[Range]]) -> Floats:
    mean: Floats = stretch.pooled(ranges).mean(0)
    return mean


def _entity_features(stretch: Stretch, side: str, entity: Entity) -> Features:
    marks = [stretch.marks[number] for number in entity.mentions]
    read = marks[:MOST_MENTIONS]
    to_the_end = len(stretch.document.passages) - 1 - marks[-1].passage
    features = plain(
        f"{side} is {entity.name}",
        f"{side} mentions {bucket(len(marks))}",
        f"{side} rank {bucket(entity.rank)}",
        f"{side} order {bucket(entity.order)}",
        f"{side} rivals {bucket(entity.rivals)}",
        f"{side} comes in {min(3, marks[0].passage)}",
        f"{side} goes in {min(3, to_the_end)}",
    )
    features |= bag(f"{side} follows", (stretch.word(mark.start - 1, mark.bounds) for mark in read))
    features |= bag(f"{side} precedes", (stretch.word(mark.end, mark.bounds) for mark in read))
    around = (before(mark, 4) for mark in read), (after(mark, 4) for mark in read)
    return features | bag(
        f"{side} near", (w for parts in around for part in parts for w in stretch.words[slice(*part)])
    )


def _pair_features(stretch: Stretch, first: Entity, second: Entity, meetings: Sequence[tuple[int, int]]) -> Features:
    marks = stretch.marks
    one, other = (marks[number] for number in meetings[0])
    apart = abs(one.passage - other.passage)
    opening = [marks[entity.mentions[0]].passage == 0 for entity in (first, second)]
    features = plain(
        f"pair {first.name} {second.name}",
        f"labels {first.label} {second.label}",
        f"passages apart {min(4, apart)}",
        f"passages shared {0 if apart else bucket(len(meetings))}",
        f"words apart {bucket(abs(one.start - other.start))}",
        f"open the document {opening}",
        f"ranks {min(2, first.rank)} {min(2, second.rank)} {bool(apart)}",
    )
    if apart:
        return features
    words, phrases = [], []
    for pair in meetings:
        between, way = words_between(stretch, *sorted(pair)), "on" if pair[0] < pair[1] else "back"
        words += [f"{way} {word}" for word in between]
        features[f"meeting {way} {bucket(len(between))}"] = 1.0
        if len(between) < 5:
            phrases.append(f"{way} {' '.join(between)}")
    return features | bag("between", words[:MOST_WORDS]) | bag("phrase", phrases)
