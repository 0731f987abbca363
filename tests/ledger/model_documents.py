"""The model's documents: what people have said of each word, and what is therefore gold. Offsets count words."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from tests.ledger.model_statements import NOBODY, agree


@dataclass(eq=False)
class Passage:
    document: "Document"
    start: int
    end: int
    id: int | None = None  # the product's
    # By person, each thing that has made their open pages stale: a save of their own, or None for anything else.
    events: dict = field(default_factory=lambda: defaultdict(list))

    @property
    def words(self):
        return set(range(self.start, self.end))

    @property
    def statements(self):
        return [statement for statement in self.document.statements if statement.words & self.words]


@dataclass(eq=False)
class Document:
    key: str
    text: list  # its words
    id: int | None = None  # the product's
    passages: list = field(default_factory=list)
    statements: list = field(default_factory=list)  # oldest first, and only those that still count for something
    verdicts: list = field(default_factory=list)  # on single spans, oldest first
    assignees: set = field(default_factory=set)
    labels_ever_used: set = field(default_factory=set)  # by work, or by the suggestions that it came with
    declarations_ever_used: set = field(default_factory=set)
    is_worked_on: bool = False

    def passage_at(self, word):
        return next(passage for passage in self.passages if word in passage.words)

    def add(self, statement):
        self.statements.append(statement)
        self.labels_ever_used |= {span.label for span in statement.spans}
        self.declarations_ever_used |= statement.declarations
        self.forget_history()

    def forget_history(self):
        current = set()
        for word in range(len(self.text)):
            current |= {*self.newest(word).values(), *self.last_words(word).values(), self.ruling(word)}
        self.statements = [statement for statement in self.statements if statement in current]

    def _on(self, word):
        return [statement for statement in self.statements if word in statement.words]

    def newest(self, word):
        return {statement.who: statement for statement in self._on(word)}

    def last_words(self, word):
        return {one.who: one for one in self._on(word) if one.status != "draft" and not one.is_ruling}

    def ruling(self, word):
        return next((statement for statement in reversed(self._on(word)) if statement.is_ruling), None)

    def acceptance(self, word, who):
        last = self.last_words(word).get(who)
        return last if last and last.status == "accepted" else None

    def acceptances(self, word):
        """Of named people, oldest first."""
        return [one for one in self._on(word) if one.who != NOBODY and one is self.acceptance(word, one.who)]

    def in_use(self, words):
        """Acceptances and rulings that stand on any of these, and live drafts."""
        used = set()
        for word in words:
            used |= {*self.acceptances(word), self.acceptance(word, NOBODY), self.ruling(word)}
            used |= {statement for statement in self.newest(word).values() if statement.status == "draft"}
        return [statement for statement in self.statements if statement in used]

    def is_settled(self, word):
        return bool(self.ruling(word) or self.acceptance(word, NOBODY))

    def accepted_by(self, who):
        return {word: one for word in range(len(self.text)) if (one := self.acceptance(word, who))}

    def gold(self):
        """The statement that is gold on each word that has one."""
        gold, stretches = self._agreed()
        while cut := [word for word in gold if _is_in_a_cut_span(word, gold)]:
            withheld = next(words for words in stretches if cut[0] in words)
            gold = {word: statement for word, statement in gold.items() if word not in withheld}
        return gold

    def has_a_cut_span(self):
        return self.gold() != self._agreed()[0]

    def _agreed(self):
        """With the stretches: runs of words that have the same ruling and acceptances, and are agreed on or not."""
        gold, stretches = {}, []
        for (ruling, people), run in groupby(range(len(self.text)), lambda at: (self.ruling(at), self.acceptances(at))):
            stretches.append(words := set(run))
            if ruling:
                gold |= dict.fromkeys(words, ruling)
            elif not people:
                gold |= {word: imported for word in words if (imported := self.acceptance(word, NOBODY))}
            elif agree(people, words):
                gold |= dict.fromkeys(words, people[-1])
        return gold, stretches

    def conflicts(self):
        gold = self.gold()
        disputed = {word for word in range(len(self.text)) if word not in gold and self.acceptances(word)}
        return [passage for passage in self.passages if passage.words & disputed]


def _is_in_a_cut_span(word, gold):
    statement = gold[word]
    return any(
        gold.get(other) is not statement for span in statement.spans if word in span.words for other in span.words
    )


def spans_in(chosen):
    """`chosen` gives a statement for each of some words."""
    return {span for word, statement in chosen.items() for span in statement.spans if span.start == word}
