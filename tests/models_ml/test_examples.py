"""What an example says of the same words elsewhere."""

import pytest

from models_ml.content import Content, Reviewed
from models_ml.examples import Case, Wordings
from models_ml.records import Span
from tests.marked import marked

LABELS = frozenset(["ORG", "LOC", "PER"])


def content(written, labels=LABELS):
    record = marked(written)
    spans = [Span(*span.range, None if span.label == "-" else span.label) for span in record.spans]
    return record.text, Content.of(spans, (), [Reviewed((0, len(record.text)), labels, False)])


def faults(examples, work, labels=LABELS):
    """A counter-example begins with "!"."""
    cases = [Case(n, *content(one.lstrip("!")), one.startswith("!")) for n, one in enumerate(examples)]
    wordings, (text, given) = Wordings(cases, cases), content(work, labels)
    found = (wordings.difference_at(words, place, given) for words, place in wordings.places_in(text, 0))
    return [difference.fault for _, difference in filter(None, found)]


@pytest.mark.parametrize(
    ("examples", "work", "expected"),
    [
        (["To [York|LOC]."], "[York|ORG] won.", ["label"]),
        (["To [York|LOC]."], "York won.", ["missing"]),
        (["[Tide Bank|ORG] won."], "At Tide [Bank|ORG].", ["borders"]),
        (["去[华泰|ORG]。"], "😀华泰赢了。", ["missing"]),
        (["![the firm|ORG] won."], "At [the firm|ORG].", ["forbidden"]),
        (["![the firm|-] won."], "At [the firm|LOC].", ["forbidden"]),
        # No false alarms:
        (["To [York|LOC]."], "[New York Times|ORG], Yorkshire and york.", []),
        (["To [York|LOC].", "[York|PER] spoke."], "[York|PER] won.", []),
        (["[May|PER] spoke in May."], "It is May.", []),
        (["[May|PER] spoke.", "!In [May|-]."], "It is May, said [May|PER].", []),
        (["![York|ORG] is far.", "[York|ORG] won."], "[York|ORG] lost.", []),
        (["![York|ORG] is far."], "[York|LOC] is near.", []),
        (["[A|ORG] won."], "A day.", []),
    ],
)
def test_the_same_words_elsewhere(examples, work, expected):
    assert faults(examples, work) == expected


def test_work_says_nothing_of_a_label_that_it_was_not_reviewed_for():
    assert faults(["To [York|LOC]."], "York won.", frozenset(["ORG"])) == []
    older = Case(1, *content("To York.", frozenset(["ORG"])))
    assert older.differences(content("To [York|LOC].")[1]) == []
    assert [one.fault for one in older.differences(content("To [York|ORG].")[1])] == ["extra"]
