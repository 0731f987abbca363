import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_ml.graphs.opening import open_thesaurus
from models_ml.graphs.search import search
from models_ml.searching import common_forms, expression_for, search_key, unified
from models_ml.suggesters.folding import key_of
from models_ml.text import folded, search_pattern

ALIKE = [
    ("华泰证券", "華泰證券"),
    ("汇丰", "滙豐"),  # as Hong Kong writes it
    ("这里为", "這裡爲"),
    ("台湾", "臺灣"),
    ("ABC (601688) 5%", "ＡＢＣ　（６０１６８８）　５％"),
    ("ガス", "ｶﾞｽ"),
    ("人民", "\u2f08民"),  # a radical, as from a PDF
]
PIECES = [*"华華泰发發髮aAａＡß（(＇’-－]^\\ \u3000𠮷ｶカ", "ｶﾞ", "ガ", "\uf900", "e\u0301"]
texts = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_either_form_finds_the_other(one, other):
    assert search_key(one) == search_key(other)
    for query, text in (one, other), (other, one):
        assert search_pattern(unified(query), match_case=True).fullmatch(unified(text))


@pytest.mark.parametrize(("one", "other"), ["链炼", "华花", "①1", "。."])
def test_other_characters_stay_apart(one, other):
    assert search_key(one) != search_key(other)


def test_the_keys_of_names_keep_the_scripts_apart():
    assert (folded("華泰ＡＢ"), key_of("華泰")) == ("華泰ａｂ", "華泰")


@given(texts)
def test_offsets_hold_and_an_older_key_folds_to_the_present_one(text):
    assert len(unified(text)) == len(text)
    assert search_key(folded(text)) == search_key(text) == search_key(search_key(text))
    assert re.search(expression_for(unified(text)), text)


def test_the_table_is_the_one_that_stored_keys_were_made_with():
    """If this fails, fold the stored columns again in a migration, and only then change the digest."""
    assert hashlib.sha256(repr(sorted(common_forms().items())).encode()).hexdigest()[:16] == "e7093e46f3c973d9"


def test_a_graph_is_searched_in_either_script(tmp_path):
    (files := tmp_path / "files").mkdir()
    (files / "entities.tsv").write_text("A\t華泰證券\t\nB\t汇丰银行\t\nC\t泰山证书\t\n", encoding="utf-8")
    (files / "triples.tsv").write_text("A\tnear\tB\nB\tnear\tC\n", encoding="utf-8")
    graph = open_thesaurus(files, tmp_path / "cache")
    assert [graph.concept(search(graph, query)[0]).id for query in ("华泰证券", "华", "滙豐")] == ["A", "A", "B"]
