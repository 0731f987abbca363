"""What one save says in the model, and whether two of them agree. Offsets count words."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from tests.ledger.model_labels import Label
from tests.ledger.model_scheme import ATTRIBUTE, UNSAID, Declaration

NOBODY = ""  # the author of labels that were imported with no name


class Span(NamedTuple):
    start: int
    end: int
    label: Label
    attributes: frozenset = frozenset()  # each a declaration and its value

    @property
    def words(self):
        return set(range(self.start, self.end))

    @property
    def shown(self):
        return self.start, self.end, self.label.now.name


class Pair(NamedTuple):
    """Each name is one word."""

    full: int
    abbreviation: int


class End(NamedTuple):
    start: int
    end: int
    label: Label | None

    @property
    def words(self):
        return set(range(self.start, self.end))


class Relation(NamedTuple):
    head: End
    tail: End
    kind: Declaration
    identity: object  # which lasts when its ends are relabelled

    @property
    def ends(self):
        return self.head, self.tail

    def with_ends(self, change):
        return self._replace(head=change(self.head), tail=change(self.tail))


def united(spans):
    """Twins are one span, with the attributes of both. Of two values, the greater counts."""
    values = {}
    for span in spans:
        values.setdefault(span[:3], []).extend(span.attributes)
    return frozenset(Span(*place, frozenset(greatest(own).items())) for place, own in values.items())


def greatest(items):
    return dict(sorted(items, key=lambda item: repr(item[1])))


def words_of(spans):
    return {word for span in spans for word in span.words}


def within(words, spans):
    return frozenset(span for span in spans if span.words <= words)


def _moves_within(words, moves):
    return tuple(move for move in moves if move[1].words <= words)


class Edit(NamedTuple):
    """What a bulk change did to a statement."""

    change: object
    before: frozenset
    after: frozenset
    newly_reviewed: frozenset
    relations: tuple  # as they were before
    moved: tuple  # the moves before it, and after it

    @property
    def words(self):
        return words_of(self.before ^ self.after)

    def about(self, words):
        moved = tuple(_moves_within(words, moves) for moves in self.moved)
        return self._replace(before=within(words, self.before), after=within(words, self.after), moved=moved)

    def places_in(self, document):
        return {(document.key, span.start, span.end) for span in self.before ^ self.after}


@dataclass(eq=False)
class Statement:
    """What one save says of some words."""

    who: str
    status: str
    is_ruling: bool
    words: set
    spans: frozenset
    pairs: frozenset | None
    reviewed_for: frozenset
    said_at: int
    altered_at: int
    edits: tuple = ()
    relations: tuple = ()
    related: frozenset = frozenset()  # the words that were reviewed for relations
    asked: frozenset = frozenset()  # each a word, and a relation type or an attribute that it was reviewed for
    moved: tuple = ()  # each where a span was, and where it went

    def about(self, words):
        return replace(
            self,
            words=self.words & words,
            spans=within(words, self.spans),
            pairs=self.pairs and frozenset(pair for pair in self.pairs if pair.abbreviation in words),
            relations=tuple(relation for relation in self.relations if self.home_of(relation) in words),
            related=self.related & words,
            asked=frozenset(item for item in self.asked if item[0] in words),
            moved=_moves_within(words, self.moved),
            edits=tuple(edit.about(words) for edit in self.edits),
        )

    def home_of(self, relation):
        return relation.head.start if relation.head.start in self.related else relation.tail.start

    def asked_about(self, declarations):
        return replace(self, asked=frozenset((word, one) for word in self.words for one in declarations))

    def asked_at(self, word, kind):
        return {one for at, one in self.asked if at == word and one.kind == kind}

    def has_looked_for(self, relation_type, word):
        return word in self.related and (word, relation_type) in self.asked

    def known_of(self, span):
        values = dict(span.attributes)
        return {one for one in values.keys() | self.asked_at(span.start, ATTRIBUTE) if values.get(one) != UNSAID}

    def values_of(self, span):
        flags = {one: False for one in self.asked_at(span.start, ATTRIBUTE) if not one.choices}
        return {one: value for one, value in (flags | dict(span.attributes)).items() if value != UNSAID}

    def values_on(self, words, attribute):
        own = ((span.shown, self.values_of(span).get(attribute)) for span in self.spans if span.words & words)
        return greatest(item for item in own if item[1] is not None)

    def unasked(self, span, was=None):
        """A span that a bulk change puts in."""
        unknown = self.asked_at(span.start, ATTRIBUTE) - (self.known_of(was) if was else set())
        return span._replace(attributes=span.attributes | {(one, UNSAID) for one in unknown})

    @property
    def declarations(self):
        """Those that it uses."""
        attributes = {one for span in self.spans for one, value in span.attributes if value != UNSAID}
        return attributes | {relation.kind for relation in self.relations}

    def claims_on(self, words):
        return frozenset(span.shown for span in self.spans if span.words & words)


def labels_at(end, spans):
    return {span.label for span in spans if span[:2] == end[:2]}


def is_span(end, spans):
    labels = labels_at(end, spans)
    return end.label in labels if end.label else bool(labels)


def plainly(relation, spans):
    """With a label only where there is a choice."""
    return relation.with_ends(lambda end: end._replace(label=None) if len(labels_at(end, spans)) == 1 else end)


def as_merged(spans):
    return united(span._replace(label=span.label.now) for span in spans)


def shown(relations, spans, within=None):
    """By name. If the spans are only those `within` some words, any end that lies elsewhere counts."""
    spans, relations_shown = as_merged(spans), set()
    for relation in relations:
        relation = relation.with_ends(lambda end: end._replace(label=end.label and end.label.now))
        if all(is_span(end, spans) or (within and not within & end.words) for end in relation.ends):
            ends = [(end.start, end.end, end.label and end.label.name) for end in plainly(relation, spans).ends]
            if not relation.kind.directed:
                ends.sort(key=lambda end: (*end[:2], end[2] or ""))
            relations_shown.add((*ends, relation.kind))
    return relations_shown


def agree(statements, words):
    if len({statement.claims_on(words) for statement in statements}) > 1:
        return False
    return not any(_differ(one, other, words) for one, other in combinations(statements, 2))


def _differ(one, other, words):
    both = {(word, asked) for word, asked in one.asked & other.asked if word in words and not asked.deleted}
    for attribute in {asked for _, asked in both if asked.kind == ATTRIBUTE}:
        own, others = (side.values_on(words, attribute) for side in (one, other))
        if any(own[span] != others[span] for span in own.keys() & others.keys()):
            return True

    def relations_of(side):
        looked_for = {(word, asked) for word, asked in both if word in one.related & other.related}
        relations = (relation for relation in side.relations if (side.home_of(relation), relation.kind) in looked_for)
        unlabelled = (
            r.with_ends(lambda end: end if end.words & words else end._replace(label=None)) for r in relations
        )
        return shown(unlabelled, [span for span in side.spans if span.words & words], words)

    def is_alike(relation, rival):
        """An end in another passage may have been mended."""
        ends = [(End(*end), End(*rivals)) for end, rivals in zip(relation[:2], rival[:2], strict=True)]
        return relation[2] is rival[2] and all(
            end == rivals or (end.words & rivals.words and not (end.words | rivals.words) & words)
            for end, rivals in ends
        )

    own, others = relations_of(one), relations_of(other)
    return any(
        not any(is_alike(relation, rival) for rival in rivals - side)
        for side, rivals in ((own, others), (others, own))
        for relation in side - rivals
    )
