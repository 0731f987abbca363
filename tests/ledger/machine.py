"""The state machine, which only chooses steps. It keeps to few words, labels and people, so that they collide."""

from itertools import accumulate, pairwise

from django.db import connection, transaction
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.ledger import model_verdicts
from tests.ledger.choosing import DECLARED, some_attributes, some_links, some_pairs, some_relations, some_spans
from tests.ledger.model import REVIEWERS, ROLES
from tests.ledger.model_changes import Bulk
from tests.ledger.model_documents import spans_in
from tests.ledger.model_imports import Import
from tests.ledger.model_scheme import ATTRIBUTE, CHOICES, TYPE
from tests.ledger.model_statements import NOBODY
from tests.ledger.team import Team

WORDS = ("elm", "oak", "yew")
NAMES = "ABCDE"
PEOPLE = tuple(ROLES)
MOST_DOCUMENTS = 3

chances = st.randoms(use_true_random=True)
with_documents = precondition(lambda machine: machine.model.documents)
with_declarations = precondition(lambda machine: not all(one.deleted for one in machine.model.declarations.all))
with_labels = precondition(lambda machine: machine.model.labels.live)


class LedgerMachine(RuleBasedStateMachine):
    """Each step draws from one source of chance, which spreads its choices more evenly than Hypothesis's own draws."""

    def __init__(self, outcomes):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.team = Team(outcomes=outcomes)
        self.model = self.team.model
        outcomes["seen", "a sequence"] += 1

    def teardown(self):
        note("\n".join(["As a test:", *self.team.script]))
        try:
            if not connection.needs_rollback:
                connection.check_constraints()
        finally:
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)

    def _passage(self, chance):
        return chance.choice(self.model.passages)

    def _name(self, chance):
        """Mostly that of a label in use."""
        live = list(self.model.labels.live)
        return chance.choice(live if live and chance.random() < 0.95 else NAMES)

    def _new_name(self, chance):
        """Mostly one that is free."""
        free = [name for name in NAMES if name not in self.model.labels.live]
        return chance.choice(free if free and chance.random() < 0.85 else NAMES)

    def _declared(self):
        return {kind: self.model.declarations.live(kind) for kind in DECLARED}

    def _work(self, chance, passage):
        """Something new, or what is said there already, so that people often agree."""
        pairs = some_pairs(chance, passage.words, len(passage.document.text))
        said = [one for one in passage.statements if one.status == "accepted"]
        if said and chance.random() < 0.4:
            chosen = {word: one for one in chance.sample(said, len(said)) for word in one.words}
            return sorted({span.shown for span in spans_in(chosen)}), pairs
        return some_spans(chance, passage.start, passage.end, lambda: self._name(chance)), pairs

    def _save(self, chance, people, status, final=False):
        passage = self._passage(chance)
        spans, pairs = self._work(chance, passage)
        options = {"pairs": pairs, "final": final, "old_client": chance.random() < 0.2}
        options |= some_links(chance, spans, passage.document, self._declared()) if chance.random() < 0.6 else {}
        self.team.save(chance.choice(people), _place(passage), spans, status, **_given(options))

    @initialize(chance=chances)
    def begin(self, chance):
        for _ in range(chance.choice([0, 2, 3])):
            self.declare(chance)
        self.import_a_document(chance)
        if chance.random() < 0.6:  # now, since there is soon little unreviewed text left
            self.give_verdicts(chance)

    @with_documents
    @rule(chance=chances)
    def accept(self, chance):
        self._save(chance, PEOPLE, "accepted")

    @with_documents
    @rule(chance=chances)
    def accept_as_an_annotator(self, chance):
        self._save(chance, PEOPLE[:2], "accepted")

    @with_documents
    @rule(chance=chances)
    def draft(self, chance):
        self._save(chance, PEOPLE, "draft")

    @with_documents
    @rule(chance=chances)
    def skip(self, chance):
        passage = self._passage(chance)
        for who in chance.sample(PEOPLE, 1 if chance.random() < 0.9 else len(PEOPLE)):
            self.team.save(who, _place(passage), chance.choice([[], self._work(chance, passage)[0]]), "skipped")

    @with_documents
    @rule(chance=chances)
    def adjudicate(self, chance):
        self._save(chance, REVIEWERS if chance.random() < 0.9 else PEOPLE, "accepted", final=True)

    @with_documents
    @rule(chance=chances)
    def adjudicate_from_an_old_page(self, chance):
        passage = self._passage(chance)
        first, second = chance.sample(REVIEWERS, 2)
        page = self.team.open(second, _place(passage))
        self.team.save(first, _place(passage), self._work(chance, passage)[0], final=True)
        options = {"final": chance.random() < 0.7, "old_client": chance.random() < 0.3}
        self.team.submit(page, self._work(chance, passage)[0], **_given(options))

    @with_documents
    @rule(chance=chances)
    def leave_pages_open(self, chance):
        place = _place(self._passage(chance))
        for who in chance.sample(PEOPLE, 3):
            self.team.open(who, place)

    @precondition(lambda machine: machine.team.pages)
    @rule(chance=chances)
    def save_an_old_page(self, chance):
        number = chance.choice(range(len(self.team.pages))[-6:])
        page, _ = self.team.pages[number]
        names = list(page.label_ids) or NAMES
        spans = some_spans(chance, min(page.words), max(page.words) + 1, lambda: chance.choice(names))
        status = chance.choice(["accepted", "accepted", "accepted", "draft", "skipped"])
        options = {"final": page.who in REVIEWERS and chance.random() < 0.6, "old_client": chance.random() < 0.3}
        options |= some_links(chance, spans, page.passage.document, page.declared) if chance.random() < 0.3 else {}
        for _ in range(chance.choice([1, 1, 1, 2])):
            self.team.submit(number, spans, status, **_given(options))

    @with_documents
    @rule(chance=chances)
    def give_verdicts(self, chance):
        """Mostly on text that nobody has reviewed, and often where there is a verdict already."""
        unreviewed = [one for one in self.model.passages if not one.words <= set(one.document.gold())]
        passage = chance.choice(unreviewed) if unreviewed and chance.random() < 0.9 else self._passage(chance)
        document = passage.document
        for start in chance.choices(sorted(passage.words), k=chance.randint(1, 3)):
            place = start, min(len(document.text), start + chance.choice([1, 1, 2]))
            if document.verdicts and chance.random() < 0.25:
                place = chance.choice(document.verdicts).place
            options = chance.choice([*[{"name": self._name(chance)}] * 5, {}, {}, {"withdraw": True}])
            who = chance.choice(REVIEWERS if chance.random() < 0.95 else PEOPLE)
            self.team.decide(who, document.key, place, **_given(options | {"unseen": chance.random() < 0.2}))

    @with_documents
    @rule(chance=chances)
    def restore(self, chance):
        who, place = chance.choice(PEOPLE), _place(self._passage(chance))
        if history := self.team.history(who, place):
            self.team.restore(who, place, chance.randrange(len(history)))

    @with_documents
    @rule(chance=chances)
    def join(self, chance):
        others = [passage for document in self.model.documents.values() for passage in document.passages[:-1]]
        passage = chance.choice(others) if others and chance.random() < 0.95 else self._passage(chance)
        self.team.join(_place(passage), chance.choice(PEOPLE))

    @with_documents
    @rule(chance=chances)
    def split(self, chance):
        places = [(one.document.key, word) for one in self.model.passages for word in range(one.start + 1, one.end)]
        place = chance.choice(places) if places and chance.random() < 0.95 else _place(self._passage(chance))
        self.team.split(place, chance.choice(PEOPLE))

    @rule(chance=chances)
    def import_a_document(self, chance):
        if len(self.model.documents) >= MOST_DOCUMENTS:
            return
        lengths = [chance.randint(1, 3) for _ in range(chance.randint(2, 3))]
        borders = list(pairwise(accumulate(lengths, initial=0)))
        names = chance.sample(NAMES, 2)

        def spans():
            return [span for part in borders for span in some_spans(chance, *part, lambda: chance.choice(names))]

        authors = chance.choice([[], [], [], [NOBODY], [NOBODY], ["zed"], ["ann", "zed"], [NOBODY, "bob", "zed"]])
        agreed = spans()
        work = {who: chance.choice([agreed, spans()]) for who in authors}
        known = self._declared()[ATTRIBUTE]
        types, attributes = DECLARED[TYPE][:2], {name: known.get(name) for name in DECLARED[ATTRIBUTE][:2]}
        options = {
            "work": work,
            "relations": {
                who: some_relations(chance, work[who], work[who], types) for who in work if chance.random() < 0.6
            },
            "attributes": {
                who: some_attributes(chance, work[who], attributes) for who in work if chance.random() < 0.6
            },
            "pairs": chance.choice([None, [], [(0, 1)] if lengths[0] > 1 else []]) if authors else None,
            "suggestions": spans() if chance.random() < 0.4 else None,
        }
        self.team.add(*(" ".join(chance.choices(WORDS, k=length)) for length in lengths), **_given(options))

    @rule(chance=chances)
    def label_matches(self, chance):
        terms = {"q": chance.choice(WORDS), "document": self._sometimes_a_document(chance)}
        self.team.bulk("label", self._name(chance), **_given(terms))

    @rule(chance=chances)
    def relabel(self, chance):
        self._change_spans(chance, "relabel")

    @rule(chance=chances)
    def relabel_or_delete_spans(self, chance):
        self._change_spans(chance, chance.choice(["relabel", "delete", "delete"]))

    def _change_spans(self, chance, action):
        documents = self.model.documents.values()
        gold = [(span.label.now.name, one.text[span.start]) for one in documents for span in spans_in(one.gold())]
        singles = ((one, verdict) for one in documents for verdict in model_verdicts.accepted(one))
        gold += [(verdict.label.now.name, one.text[verdict.place[0]]) for one, verdict in singles]
        label, word = chance.choice(sorted(gold)) if gold else (self._name(chance), chance.choice(WORDS))
        terms = chance.choice([{"label": label}, {"label": label}, {"label": label, "q": word}, {"q": word}])
        terms["annotator"] = chance.choice(PEOPLE) if chance.random() < 0.2 else None
        terms["document"] = self._sometimes_a_document(chance)
        self.team.bulk(action, self._name(chance) if action == "relabel" else "", **_given(terms))

    def _sometimes_a_document(self, chance):
        return chance.choice(list(self.model.documents)) if self.model.documents and chance.random() < 0.15 else None

    @rule(chance=chances)
    def add_label(self, chance):
        self.team.add_label(self._new_name(chance))

    @with_labels
    @rule(chance=chances)
    def rename(self, chance):
        self.team.rename(chance.choice(list(self.model.labels.live)), self._new_name(chance))

    @with_labels
    @rule(chance=chances)
    def merge(self, chance):
        live = list(self.model.labels.live)
        self.team.merge(*(chance.sample(live, 2) if len(live) > 1 else live * 2))

    @with_labels
    @rule(chance=chances)
    def delete(self, chance):
        self.team.delete(chance.choice(list(self.model.labels.live)))

    @rule(chance=chances)
    def declare(self, chance):
        kind = chance.choice(list(DECLARED))
        of_a_type = [{}, {"directed": False}]
        of_an_attribute = [{}, {"default": True}, {"choices": CHOICES, "default": CHOICES[1]}]
        fields = chance.choice(of_a_type if kind == TYPE else of_an_attribute)
        self.team.declare(kind, chance.choice(DECLARED[kind]), **fields)

    def _declaration(self, chance):
        return chance.choice([one for one in self.model.declarations.all if not one.deleted])

    @with_declarations
    @rule(chance=chances)
    def rename_or_delete_a_declaration(self, chance):
        one = self._declaration(chance)
        if chance.random() < 0.6:
            self.team.redeclare(one.kind, one.name, "name", chance.choice(DECLARED[one.kind]))
        else:
            self.team.undeclare(one.kind, one.name, chance.random() < 0.6)

    @with_declarations
    @rule(chance=chances)
    def change_a_direction_or_a_default(self, chance):
        one = self._declaration(chance)
        field, value = ("directed", not one.directed) if one.kind == TYPE else ("default", chance.choice(one.values))
        self.team.redeclare(one.kind, one.name, field, value)

    @with_documents
    @rule(chance=chances)
    def agree_on_the_spans(self, chance):
        """Two people, who may differ on the rest, or not look at it."""
        passage = self._passage(chance)
        spans, _ = self._work(chance, passage)
        links = some_links(chance, spans, passage.document, self._declared())
        for who in chance.sample(PEOPLE[:3], 2):
            own = chance.choice([links, links, {}, some_links(chance, spans, passage.document, self._declared())])
            self.team.save(who, _place(passage), spans, **_given(own | {"old_client": chance.random() < 0.25}))

    @with_documents
    @rule(chance=chances)
    def mend_a_span(self, chance):
        """One that is gold, and best one that a relation from another passage ends in."""
        document = self._passage(chance).document
        gold, ends = (
            spans_in(document.gold()),
            {end[:2] for one in document.statements for own in one.relations for end in own.ends},
        )
        if spans := sorted(span.shown for span in gold if span[:2] in ends) or sorted(span.shown for span in gold):
            start, end, name = old = chance.choice(spans)
            passage = document.passage_at(start)
            new = chance.choice(
                [
                    (max(passage.start, start - 1), end, name),
                    (start, min(passage.end, end + 1), name),
                    (start, start + 1, self._name(chance)),
                ]
            )
            others = {span.shown for span in gold if span.start in passage.words} - {old}
            options = {"final": chance.random() < 0.7, "old_client": chance.random() < 0.5}
            self.team.save(chance.choice(REVIEWERS), _place(passage), sorted({*others, new}), **_given(options))

    def _undo(self, chance, is_wanted):
        if numbers := [number for number, change in enumerate(self.model.changes) if is_wanted(change)]:
            # Any order, but leaning to the newest, since an old change that was refused once mostly is again.
            self.team.undo(max(chance.choices(numbers, k=2)))

    @rule(chance=chances)
    def undo(self, chance):
        self._undo(chance, lambda change: change.in_force or (chance.random() < 0.2 and not isinstance(change, Import)))

    @rule(chance=chances)
    def undo_a_bulk_change(self, chance):
        self._undo(chance, lambda change: change.in_force and isinstance(change, Bulk))

    @rule(chance=chances)
    def undo_a_change_to_a_label_or_a_declaration(self, chance):
        self._undo(chance, lambda change: change.in_force and (change.label or change.declaration))

    @with_documents
    @rule(chance=chances)
    def organise(self, chance):
        """The steps that have no bearing on the export share one rule, to leave more turns to the rest."""
        passage, draw = self._passage(chance), chance.random()
        if draw < 0.4:
            names = chance.sample(PEOPLE, chance.randint(0, 2)) if chance.random() < 0.9 else ["zed"]
            self.team.assign(passage.document.key, *names)
        elif draw < 0.8:
            self.team.overlap(chance.choice([1, 2, 2, 3, 5]), chance.choice([1, 1, 1, 0]))
        elif draw < 0.9:
            self.team.comment(chance.choice(PEOPLE), _place(passage))
        else:
            self.team.run_jobs()


def _place(passage):
    return passage.document.key, passage.start


def _given(options):
    return {name: value for name, value in options.items() if value not in (None, False, {})}
