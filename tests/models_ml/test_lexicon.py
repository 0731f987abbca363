import numpy as np
import pytest

from models_ml.graphs.lexicon import MEASURES, Lexicon
from models_ml.neural.graphs import load_graph

BEGINS, INSIDE, ENDS, ALONE, WORD = range(5)
IS_THERE, EXACT, OUTERMOST = -MEASURES, -2, -1


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    (folder / "names.csv").write_text("Lima,town\nBank of Lima,firm\nLima Docks,port\nBOL,airport")
    return load_graph(folder / "names.csv", folder)


def vector_of(graph, name):
    (entity,) = (number for number in range(len(graph)) if graph.concept(number).name == name)
    return graph.vectors[entity]


def test_names_that_overlap_all_count_each_in_its_own_slot(graph):
    slots = Lexicon(graph).describe(["Bank", "of", "lima", "Docks", "shut"], {})
    there = [np.flatnonzero(token[:, IS_THERE]).tolist() for token in slots]
    assert there == [[BEGINS, WORD], [INSIDE, WORD], [BEGINS, ENDS, ALONE, WORD], [ENDS, WORD], []]
    for slot, name in ((BEGINS, "Lima Docks"), (ENDS, "Bank of Lima"), (ALONE, "Lima")):
        np.testing.assert_allclose(slots[2, slot, :-MEASURES], vector_of(graph, name), atol=1e-2)
    assert slots[2, [BEGINS, ENDS, ALONE], OUTERMOST].tolist() == [1, 1, 0]


def test_it_says_whether_the_letter_case_is_the_graphs(graph):
    assert Lexicon(graph).describe(["Lima", ",", "LIMA"], {})[:, ALONE, EXACT].tolist() == [1, 0, 0]


def test_an_abbreviation_that_the_text_defines_stands_for_its_full_name_alone(graph):
    def meaning(meanings):
        return Lexicon(graph).describe(["BOL"], meanings)[0, ALONE, :-MEASURES]

    np.testing.assert_allclose(meaning({}), vector_of(graph, "BOL"), atol=1e-2)
    np.testing.assert_allclose(meaning({(0, 1): "Bank of Lima"}), vector_of(graph, "Bank of Lima"), atol=1e-2)
    assert not meaning({(0, 1): "Board of Law"}).any()
