import io
from collections import Counter

import pytest

from models_ml.formats.fields import from_json, to_json
from models_ml.formats.files import relabelled
from models_ml.formats.links import Link, links_of, read_links
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.source import Source
from models_ml.records import Pair, Record, Relation, Span

TEXT = "Tide Board owns Arica. Arica is TB's."
SPANS = [
    {"start": 0, "end": 10, "label": "ORG"},
    {"start": 16, "end": 21, "label": "LOC", "attributes": {"port": True}},
]
OWNS = {"head": [0, 10], "tail": [16, 21], "label": "owns"}


@pytest.mark.parametrize("relations", [[], [OWNS, {"head": "Q1", "tail": "Q2", "label": "in"}]])
def test_relations_and_attributes_come_back_as_they_were(relations):
    given = {"text": TEXT, "spans": SPANS, "relations": relations, "meta": {}}
    assert to_json(from_json(given)) == given


@pytest.mark.parametrize(
    "relations", ["good", [[0, 1]], [OWNS | {"head": 0}], [OWNS | {"tail": [1, 2]}], [OWNS | {"id": 1}]]
)
def test_relations_of_another_shape_stay_in_the_metadata(relations):
    record = from_json({"text": TEXT, "spans": SPANS, "relations": relations})
    assert (record.relations, record.meta) == (None, {"relations": relations})


def test_links_become_pairs_and_relations_and_go_back():
    board, place, firm, short = spans = [
        Span(0, 10, "ORG"),
        Span(16, 21, "LOC"),
        Span(16, 21, "ORG"),
        Span(32, 34, "ORG"),
    ]
    record, source = Record(TEXT, spans=spans), Source("a", io.BytesIO())
    read_links(
        source, record, [(board, short, "Acronym"), (board, place, "owns"), (firm, None, "owns"), ("Q1", "Q2", "in")]
    )
    assert record.pairs == [Pair(board.range, short.range)]
    assert record.relations == [Relation(board.range, place.range, "owns", None, "LOC"), Relation("Q1", "Q2", "in")]
    assert source.options.notes.total() == 1
    assert links_of(record, Counter()) == [Link(3, 0, "abbreviation_of"), Link(0, 1, "owns")]


def test_a_reviewed_passage_keeps_the_relations_inside_it():
    spans = [Span(5, 9, "LOC"), Span(15, 19, "LOC")]
    relations = [Relation((5, 9), (15, 19), "near"), Relation("Q1", "Q2", "in")]
    record, lost = Record("Why? Lima beat Oslo.", spans=spans, reviewed=[(5, 20)], relations=relations), Counter()
    parts = reviewed_parts(record, lost, holds={"relations", "relations of a whole document"})
    assert [part.relations for part in parts] == [[Relation((0, 4), (10, 14), "near")]]
    assert lost["relations across passages"] == 1


def test_a_relation_follows_a_renamed_label_and_goes_with_a_dropped_one():
    spans = [Span(0, 10, "ORG"), Span(16, 21, "LOC"), Span(16, 21, "ORG")]
    record = Record(TEXT, spans=spans, relations=[Relation((0, 10), (16, 21), "owns", None, "LOC")])
    assert [one.tail_label for one in relabelled(record, {"LOC": "Place"}).relations] == ["Place"]
    assert relabelled(record, {"LOC": None}).relations == []
