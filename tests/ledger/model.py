"""A project in memory, and what each person's act does to it. An act that is refused raises before it changes any."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from tests.ledger import model_moves, model_relations, model_verdicts
from tests.ledger.model_documents import Passage
from tests.ledger.model_labels import Labels, Refused
from tests.ledger.model_scheme import ATTRIBUTE, TYPE, UNSAID, Declarations
from tests.ledger.model_statements import Pair, Span, Statement, as_merged, is_span, plainly, shown

ROLES = {"ann": "annotator", "bob": "annotator", "rex": "reviewer", "ada": "manager"}
REVIEWERS = ("rex", "ada")


class Page(NamedTuple):
    """A passage as someone opened it."""

    who: str
    passage: Passage
    words: set
    events: int
    opened_at: int
    label_ids: dict
    declared: dict  # by kind, the relation types and the attributes under the names that they had


class Save(NamedTuple):
    status: str
    spans: list  # each a start, an end and a label's name
    pairs: list | None
    final: bool
    label_ids: dict  # none from an older client, which does not say what it reviewed for either
    names_ruling: bool
    relations: list | None  # as `relations_from` takes them
    attributes: dict  # the values of those spans that mention any
    declared: dict  # as the page had them; none from an older client
    suggested: list  # the spans that the product had suggested there


class Project:
    def __init__(self):
        self.labels, self.declarations, self.documents, self.changes = Labels(), Declarations(), {}, []
        self.wanted = 1  # annotators for each passage
        self.tick = count(1).__next__

    @property
    def passages(self):
        return [passage for document in self.documents.values() for passage in document.passages]

    def open(self, who, passage):
        label_ids = {name: label.id for name, label in self.labels.live.items()}
        declared = {kind: self.declarations.live(kind) for kind in (TYPE, ATTRIBUTE)}
        return Page(who, passage, passage.words, len(passage.events[who]), self.tick(), label_ids, declared)

    def save(self, page, save):
        """Gives the kind of save that it was."""
        who, passage, document = page.who, page.passage, page.passage.document
        if save.final and who not in REVIEWERS:
            raise Refused(403, "only reviewers rule")
        if document.key not in self.documents:
            raise Refused(404, "its import was undone")
        if passage not in document.passages:
            raise Refused(409, "it was joined away")
        if passage.words != page.words:
            raise Refused(409, "its borders have moved")
        statement = self._statement(page, save)
        since = passage.events[who][page.events :]
        if len(since) == 1 and since[0] and _repeats(since[0], self._completed(statement, save, since), save):
            return "a repeat"
        if since:
            raise Refused(409, "their own work has changed")
        rulings = [ruling for word in passage.words if (ruling := document.ruling(word))]
        statement.is_ruling = save.status == "accepted" and who in REVIEWERS and (save.final or bool(rulings))
        is_news = any(ruling.who != who and ruling.altered_at > page.opened_at for ruling in rulings)
        if statement.is_ruling and save.names_ruling and is_news:
            raise Refused(409, "another ruling stands")
        work = model_relations.work_shown(self, passage, who, who in REVIEWERS)
        earlier = [*(model_relations.sides_of_conflict(passage, work, statement) if statement.is_ruling else []), work]
        statement = self._completed(statement, save, earlier)
        if self.declarations.has_had_types:
            statement.moved = model_moves.moves_since(statement.spans, [*earlier, *_other_sources(page, save)])
        document.add(statement)
        document.is_worked_on = True
        passage.events[who].append(statement)
        if statement.is_ruling:
            return "a ruling" if save.final else "a ruling in place of one"
        return save.status if statement.words == passage.words else "skipped in part"

    def _statement(self, page, save):
        words, document = page.words, page.passage.document
        label_called = partial(self.labels.meant_by, ids=save.label_ids)
        type_called, attribute_called = (
            partial(self.declarations.meant_by, kind, known=save.declared.get(kind)) for kind in (TYPE, ATTRIBUTE)
        )
        spans = model_relations.spans_from(save.spans, save.attributes, label_called, attribute_called)
        given = (item for values in save.attributes.values() for item in values.items())
        if any(value not in attribute_called(name).values for name, value in given):
            raise Refused(400, "no such value")
        if not all(span.label for span in spans):
            raise Refused(400, "no such label")
        looked_for = {self.labels.meant_by(name, save.label_ids) for name in save.label_ids or self.labels.live}
        reviewed_for = frozenset(looked_for - {None} | {span.label for span in spans})
        pairs = None if save.pairs is None else frozenset(Pair(*pair) for pair in save.pairs)
        now = self.tick()
        statement = Statement(page.who, save.status, False, words, spans, pairs, reviewed_for, now, now)
        if save.relations is not None:
            if not all(label_called(end[2]) for *ends, _ in save.relations for end in ends if end[2]):
                raise Refused(400, "no such label")
            relations = model_relations.relations_from(save.relations, label_called, type_called)
            for near in ([end for end in relation.ends if end.words & words] for relation in relations):
                if not near or not all(is_span(end, spans) for end in near):
                    raise Refused(400, "a relation's end is not a span")
            relations = tuple(model_relations.as_stored(plainly(relation, spans)) for relation in relations)
            types = set(self.declarations.live(TYPE).values())
            if save.declared:
                types &= {*save.declared[TYPE].values(), *(relation.kind for relation in relations)}
            statement = replace(statement, relations=relations, related=frozenset(words)).asked_about(types)
        unaccepted = {word for word in words if not document.acceptance(word, page.who)}
        return statement.about(unaccepted) if save.status == "skipped" and unaccepted else statement

    def _completed(self, statement, save, earlier):
        """With what the earlier work says and the save does not mention, and then the defaults."""
        looked_at = set(self.declarations.live(ATTRIBUTE).values() if save.declared or save.attributes else ())
        looked_at &= set(save.declared[ATTRIBUTE].values()) if save.declared else looked_at
        if not looked_at:
            return model_relations.completed(statement, earlier)
        decided = {(*span[:2], self.labels.meant_by(span[2], save.label_ids)): looked_at for span in save.attributes}
        statement = model_relations.completed(statement, list(map(model_relations.spelled_out, earlier)), decided)
        if save.declared:
            lacking = {one: one.default for one in looked_at}
        else:
            lacking = {one: UNSAID for one in looked_at if one.choices}

        def with_defaults(span):
            values = {one: value for one, value in span.attributes if value != UNSAID or one not in looked_at}
            return span._replace(attributes=frozenset((lacking | values).items()))

        statement = replace(statement, spans=frozenset(map(with_defaults, statement.spans)))
        return statement.asked_about(looked_at | {one for _, one in statement.asked})

    def decide(self, document, verdict, name, withdraw, has_seen_the_last):
        """Accept it with the label of that name, or with none reject it. Gives the reason if its line is refused."""
        if verdict.who not in REVIEWERS:
            raise Refused(403, "only reviewers give verdicts")
        if not withdraw:
            verdict.label = name and self.labels.meant_by(name, {})
            verdict.ruled_out = frozenset(() if name else self.labels.live.values())
            if verdict.is_withdrawal:
                return "no such label"
        return model_verdicts.give(document, verdict, has_seen_the_last)

    def verdicts_shown(self, passage, who):
        is_blind = self.wanted > 1 and self.places_in(passage)
        here = (one for one in model_verdicts.standing(passage.document) if one.words <= passage.words)
        return [verdict for verdict in here if verdict.who == who or not is_blind]

    def join(self, passage):
        """With the next."""
        document = passage.document
        if passage is document.passages[-1]:
            raise Refused(400, "no neighbour")
        passage.end = document.passages.pop(document.passages.index(passage) + 1).end
        _make_pages_stale(passage)

    def split(self, passage, at):
        """Gives the second half."""
        document = passage.document
        if at == passage.start:
            raise Refused(400, "nothing on one side")
        if any(span.start < at < span.end for statement in passage.statements for span in statement.spans):
            raise Refused(400, "it would cut a span")
        if any(verdict.place[0] < at < verdict.place[1] for verdict in model_verdicts.accepted(document)):
            raise Refused(400, "it would cut a single span")
        _make_pages_stale(passage)
        for statement in passage.statements:
            statement.altered_at = self.tick()
        sides = set(range(at)), set(range(at, len(document.text)))
        document.statements = [one.about(side) for one in document.statements for side in sides if one.words & side]
        document.forget_history()
        second = Passage(document, at, passage.end)
        passage.end = at
        document.passages.insert(document.passages.index(passage) + 1, second)
        return second

    def assign(self, document, names):
        if not set(names) <= set(ROLES):
            raise Refused(400, "not a member")
        document.assignees = set(names)

    def places_in(self, passage):
        """How many more annotators it wants."""
        document = passage.document
        unsettled = [word for word in passage.words if not document.is_settled(word)]
        return max([0, *(self.wanted - len(document.acceptances(word)) for word in unsettled)])

    def serves(self, passage, who):
        document = passage.document
        awaited = {name for name in document.assignees if not _has_finished(passage, name)}
        kept_for_others = 0 if who in awaited else len(awaited)
        return not _has_finished(passage, who) and self.places_in(passage) > kept_for_others

    def is_left_by_everyone(self, passage):
        return bool(self.places_in(passage)) and all(_has_finished(passage, who) for who in ROLES)


def _other_sources(page, save):
    """Where else a relation may have found a span of the passage."""
    document = page.passage.document
    works = (model_relations.work_in(document, chosen) for chosen in (document.accepted_by(page.who), document.gold()))
    singles = [Span(*one.place, one.label) for one in model_verdicts.accepted(document) if one.words <= page.words]
    unreviewed = (replace(model_relations.NOTHING, spans=spans) for spans in (singles, save.suggested))
    return [*(work.about(page.words) for work in works), *unreviewed]


def _has_finished(passage, who):
    document = passage.document
    return all(document.is_settled(word) or who in document.last_words(word) for word in passage.words)


def _make_pages_stale(passage):
    for who in {statement.who for statement in passage.statements}:
        passage.events[who].append(None)


def _repeats(saved, statement, save):
    def said(one):
        extent = set(range(min(one.words), max(one.words) + 1))
        relations = shown(one.relations, one.spans, extent) if one.related else None
        return one.status, as_merged(one.spans), one.pairs or frozenset(), relations

    would_rule = save.final and save.status == "accepted"
    return said(saved) == said(statement) and (saved.is_ruling or not would_rule)
