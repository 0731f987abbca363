"""The model's relations and attributes: what a save takes over from the work before it, and what is exported."""

from dataclasses import replace
from itertools import groupby

from tests.ledger import model_moves
from tests.ledger.model_scheme import ATTRIBUTE, TYPE, UNSAID
from tests.ledger.model_statements import NOBODY, End, Relation, Span, Statement, as_merged, greatest, labels_at, united

NOTHING = Statement(NOBODY, "accepted", False, set(), frozenset(), None, frozenset(), 0, 0)


def relations_from(given, label_called, type_called):
    """Each is given as a head, a tail and a type. An end is a start, an end and a label's name or None."""
    return tuple(
        Relation(
            *(End(start, end, name and label_called(name)) for start, end, name in ends), type_called(kind), object()
        )
        for *ends, kind in given
    )


def as_stored(relation):
    is_reversed = not relation.kind.directed and relation.head[:2] > relation.tail[:2]
    return relation._replace(head=relation.tail, tail=relation.head) if is_reversed else relation


def spans_from(given, attributes, label_called, attribute_called):
    """`attributes` gives the values of some of the spans."""

    def values(span):
        return frozenset({attribute_called(name): value for name, value in attributes.get(span, {}).items()}.items())

    return united(Span(*span[:2], label_called(span[2]), values(span)) for span in given)


def attributes_shown(spans):
    named = (
        (span.shown, {one.name: value for one, value in span.attributes if value != UNSAID and not one.deleted})
        for span in as_merged(spans)
    )
    return {span: values for span, values in named if values}


def spelled_out(work):
    """With each flag that is false, though its default is true."""

    def with_flags(span):
        flags = {one: value for one, value in work.values_of(span).items() if one.default is True}
        return span._replace(attributes=span.attributes | set(flags.items()))

    return replace(work, spans=frozenset(map(with_flags, work.spans)))


def completed(statement, others, decided=None):
    """With what the others say of relations and attributes, wherever it says nothing itself. The first counts."""
    others = [one for one in others if one.related or one.declarations or _attributes_asked(one)]
    if not others:
        return statement
    relations, related, types = _with_relations(statement, others)
    attributes = set().union(*map(_attributes_asked, (statement, *others)))
    spans = (_with_attributes(span, statement, others, attributes, decided or {}) for span in statement.spans)
    whole = replace(statement, spans=frozenset(spans), relations=relations, related=related)
    return whole.asked_about(types | attributes)


def _attributes_asked(statement):
    return {one for _, one in statement.asked if one.kind == ATTRIBUTE}


def _with_relations(statement, others):
    def looked_for(work):
        return {(word, one) for word, one in work.asked if one.kind == TYPE and word in work.related}

    relations, related, settled = statement.relations, statement.related, looked_for(statement)
    for other in (one.about(statement.words) for one in others):
        taken = [one for one in other.relations if (other.home_of(one), one.kind) not in settled]
        relations += _carried_over(taken, other, statement)
        related, settled = related | other.related, settled | looked_for(other)
    types = {one for _, one in settled if all((span.start, one) in settled for span in statement.spans)}
    return relations, related, types


def _carried_over(relations, other, statement):
    moves = model_moves.moves_between(other.spans, statement.spans)
    relabelled = {model_moves.as_merged(old): new.label for old, new in moves.items() if old[:2] == new[:2]}

    def with_its_label(end):
        before = {label.now for label in labels_at(end, other.spans)}
        after = {label.now: label for label in sorted(labels_at(end, statement.spans), key=lambda one: str(one.id))}
        meant = end.label.now if end.label else before.pop() if len(before) == 1 else None
        if label := after.get(meant) or relabelled.get(end._replace(label=meant)):
            return end._replace(label=label if len(labels_at(end, statement.spans)) > 1 else None)
        return end

    mended = [(old, new) for old, new in moves.items() if old[:2] != new[:2]]
    return model_moves.followed((one.with_ends(with_its_label) for one in relations), statement.spans, mended)


def _with_attributes(span, statement, others, asked, decided):
    place, meant = model_moves.as_merged(End(*span[:3])), decided.get(span[:3], set())
    values = {one: value for one, value in span.attributes if value != UNSAID}
    said, known = meant | statement.values_of(span).keys(), meant | statement.known_of(span)
    for other in others:
        moves = model_moves.moves_between(other.spans, statement.spans).items()
        heirs = {model_moves.as_merged(old): model_moves.as_merged(new) for old, new in moves}
        olds = [old for old in other.spans if heirs.get(was := model_moves.as_merged(End(*old[:3])), was) == place]
        for one, value in greatest(item for old in olds for item in old.attributes).items():
            if value != UNSAID and (one not in said or (value is False and one not in meant)):
                values.setdefault(one, value)
        said = said.union(*(other.values_of(old) for old in olds))
        known = known.union(*(other.known_of(old) for old in olds))
    return span._replace(attributes=frozenset((values | dict.fromkeys(asked - known, UNSAID)).items()))


def _pieces(words, choose):
    """Each run of words for which one statement is chosen, with that statement."""
    return [(one, set(run)) for one, run in groupby(sorted(words), choose) if one]


def joined(statements):
    return replace(
        NOTHING,
        words=set().union(*(one.words for one in statements)),
        spans=frozenset().union(*(one.spans for one in statements)),
        relations=tuple(relation for one in statements for relation in one.relations),
        related=frozenset().union(*(one.related for one in statements)),
        asked=frozenset().union(*(one.asked for one in statements)),
        moved=tuple(move for one in statements for move in one.moved),
    )


def pieces_in(document, chosen, with_others=False):
    """In reading order. `with_others` adds to the gold what those who agree with it have said."""
    gold, pieces = document.gold(), []
    for statement, words in _pieces(range(len(document.text)), chosen.get):
        agreed = {word for word in words if with_others and gold.get(word) is statement and not document.ruling(word)}
        others = []
        for other in reversed(document.statements):
            agreeing = {word: other for word in agreed if other in document.acceptances(word)[:-1]}
            others += [other.about(run) for _, run in _pieces(words, agreeing.get)]
        piece = statement.about(words)
        pieces.append(replace(completed(piece, others), moved=joined([piece, *others]).moved))
    return pieces


def work_in(document, chosen, with_others=False):
    """As one statement."""
    return joined(pieces_in(document, chosen, with_others))


def work_shown(project, passage, who, is_reviewer):
    document, gold = passage.document, passage.document.gold()

    def choose(word):
        own, settled = document.newest(word).get(who), gold.get(word)
        if own and own.status == "skipped" and not own.spans:
            own = None
        is_closed = document.is_settled(word) or len(document.acceptances(word)) >= project.wanted
        if settled and is_reviewer and is_closed and not (own and own.said_at > settled.said_at):
            return settled
        return own or (settled if settled and settled.who == NOBODY else None)

    chosen = {word: choose(word) for word in passage.words}
    work = work_in(document, chosen, with_others=is_reviewer and not project.places_in(passage))
    if project.wanted > 1 or all(one.words >= passage.words for one in passage.statements):
        return work
    colleagues = {word: gold.get(word) for word in passage.words if not chosen[word] and not document.ruling(word)}
    return joined([work, work_in(document, colleagues)])


def sides_of_conflict(passage, own, ruling):
    """Those that are most like the ruling come first."""
    document, gold = passage.document, passage.document.gold()
    disputed = {word for word in passage.words if word not in gold and document.acceptances(word)}
    sides = [
        work_in(document, {word: one for word in disputed if one in document.acceptances(word)})
        for one in reversed(passage.statements)
        if any(one in document.acceptances(word) for word in disputed)
    ]
    return sorted([own, *sides], key=lambda side: len(side.claims_on(disputed) ^ ruling.claims_on(disputed)))
