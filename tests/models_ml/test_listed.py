"""Matches of term lists as the network's input, in a model's folder, and in a simulation."""

import json
from dataclasses import replace

import pytest

from models_ml.corpus import prepare
from models_ml.errors import BynameError
from models_ml.neural import folders
from models_ml.neural.learning import keeping_gold
from models_ml.neural.panel import Panel
from models_ml.neural.simulation import Simulation, corrections
from models_ml.neural.training import train, train_on
from models_ml.records import Span
from models_ml.suggesters.matchers import Matcher
from models_ml.suggesters.terms import Term
from models_ml.tagging import stored
from tests.models_ml.test_tagger import QUICK
from tests.samples import corpus, marked

LISTED, OTHERS = (
    [f"{first}{last}" for first in start for last in ("ara", "ino", "ute")] for start in ("bdfgk", "lmnpr")
)
MATCHERS = {"my list": Matcher([*(Term(word, "DRUG") for word in [*LISTED, "zelo"]), Term("took", "VERB")])}


@pytest.fixture(scope="module")
def tagger():
    """Nothing but the list tells a drug from any other word."""
    records = [marked(f"We took [{word}|DRUG] today.") for word in LISTED]
    return train([*records, *(marked(f"We took {word} today.") for word in OTHERS)], QUICK, matchers=MATCHERS)


def found(tagger):
    return [
        [span.label for span in record.spans] for record in tagger.tag(["We took zelo today.", "We took zeli today."])
    ]


def test_a_listed_name_is_found_though_it_was_never_labelled(tagger):
    assert found(tagger) == [["DRUG"], []]


def test_the_list_travels_with_the_model(tagger, tmp_path):
    folders.save(tagger, tmp_path)
    assert found(folders.load(tmp_path)) == [["DRUG"], []]
    (tmp_path / stored.MATCHERS).write_bytes(b"half")
    with pytest.raises(BynameError, match="damaged"):
        folders.load(tmp_path)


def test_a_model_with_no_list_replaces_it_whole_and_keeps_the_first_format(tagger, tmp_path):
    folders.save(tagger, tmp_path)
    folders.save(train(corpus(2), replace(QUICK, epochs=1)), tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {folders.DESCRIPTION, folders.WEIGHTS}
    assert json.loads((tmp_path / folders.DESCRIPTION).read_text())["format"] == 1


def test_a_simulation_counts_what_a_list_saves_and_keeps_its_random_order():
    places = Matcher(Term(name, "LOC") for name in ("Lima", "Oslo", "Quito", "Porto", "Arica"))
    alone, helped = (
        Simulation(corpus(20), corpus(3, 1), replace(QUICK, epochs=1), "random", panel).run(9999, passages=15)
        for panel in (None, Panel({"places": places}))
    )
    (alone,), (helped,) = alone, helped
    assert (alone["passages"], alone["tokens"], alone["spans"]) == (15, helped["tokens"], helped["spans"])
    assert 0 < helped["corrections"] < alone["corrections"] == alone["spans"]


@pytest.mark.parametrize(
    ("shown", "count"),
    [
        ([(0, 9, "A")], 0),
        ([], 1),
        ([(0, 4, "A")], 1),
        ([(0, 9, "B")], 1),
        ([(0, 4, "B")], 2),
        ([(0, 4, "A"), (5, 9, "A")], 2),
    ],
)
def test_a_mended_border_or_label_is_one_correction(shown, count):
    assert corrections([Span(*span) for span in shown], [Span(0, 9, "A")]) == count


@pytest.mark.parametrize(("listed", "held_out", "count"), [("Lima", False, 8), ("Lima", True, 0), ("We", False, 0)])
def test_it_practises_on_unreviewed_text_unless_that_is_held_out_or_the_list_is_wrong(listed, held_out, count):
    documents = keeping_gold(
        [prepare(marked("We left [Lima|LOC]. " * 3)) for _ in range(4)], lambda place: not place[1]
    )
    for passage in (passage for document in documents for passage in document.passages[1:]):
        passage.held_out = held_out
    tagger = train_on(documents, replace(QUICK, epochs=1), matchers={"list": Matcher([Term(listed, "LOC")])})
    assert tagger.report.get("practised_passages", 0) == count
