"""KAWR's equations against plain loops, and the settings that build the network."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from models_ml.corpus import places_in, prepare
from models_ml.neural import folders
from models_ml.neural.graphs import load_graph
from models_ml.neural.knowledge import GERU, IMPORTANCE_GAIN, RelationAttention
from models_ml.neural.training import train, train_on
from models_ml.records import Record
from models_ml.settings import Settings
from models_ml.text import tokenize
from tests.samples import corpus, marked

LENGTHS, SIZE = (4, 2), 6
MASK = torch.arange(4) < torch.tensor(LENGTHS)[:, None]
QUICK = Settings("kawr", "none", epochs=1, hidden_size=12, learning_rate=0.01, dropout=0.1)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    towns = [f"{a}{b}ra,town" for a in "BCDFGHKL" for b in "aeiou"]
    people = [f"{a}{b}ra,person" for a in "MNPRSTVZ" for b in "aeiou"]
    (folder / "names.csv").write_text("\n".join(["Lima,town", "Harbour Safety Office,agency", *towns, *people]))
    return load_graph(folder / "names.csv", folder)


def one_direction(geru, side, inputs, candidates):
    gates, query = geru.gates_from_state[side], geru.query_from_state[side]
    w_r, w_u, w_q = (
        torch.cat(parts) for parts in zip((*gates.chunk(2, 1), query), geru.from_input[side].chunk(3, 1), strict=True)
    )
    b_r, b_u, b_q = geru.bias[side, 0].chunk(3)
    h, outputs = torch.zeros(SIZE), []
    for m, own in zip(inputs, candidates, strict=True):
        e = torch.cat([own, geru.nothing[None]])
        r = torch.sigmoid(torch.cat([h, m]) @ w_r + b_r)  # 4, 11
        q = torch.tanh(torch.cat([r * h, m]) @ w_q + b_q)  # 2, 8
        w = torch.softmax((q @ geru.queries[side]) @ (e @ geru.keys[side]).T, 0) @ e  # 1, 3, 5, 9
        u = torch.sigmoid(torch.cat([h, m]) @ w_u + b_u)  # 7, 12
        h = u * h + (1 - u) * w  # 6, 10
        outputs.append(w)
    return torch.stack(outputs)


def test_geru_follows_equations_2_to_13():
    torch.manual_seed(0)
    geru = GERU(5, SIZE)
    for parameter in geru.parameters():
        torch.nn.init.normal_(parameter)
    inputs, entities, present = torch.randn(2, 4, 5), torch.randn(2, 4, 3, SIZE), torch.rand(2, 4, 3) > 0.3
    present[0, 1] = False  # an empty set
    found = geru(inputs, entities, present, MASK)
    for row, length in enumerate(LENGTHS):
        own, sets = inputs[row, :length], [entities[row, at][present[row, at]] for at in range(length)]
        expected = (one_direction(geru, 0, own, sets) + one_direction(geru, 1, own.flip(0), sets[::-1]).flip(0)) / 2
        torch.testing.assert_close(found[row, :length], expected)


@pytest.mark.parametrize("normalised", [False, True])
def test_relation_attention_follows_equations_15_to_20(normalised):
    torch.manual_seed(0)
    attention = RelationAttention(torch.randn(3, SIZE), heads=2, inputs=5, normalised=normalised)
    relations = torch.nn.functional.normalize(attention.relations) if normalised else attention.relations
    torch.nn.init.normal_(attention.importance)
    entities, language = torch.randn(2, 4, SIZE), torch.randn(2, 4, 2, 5)
    found = attention(entities, language, MASK)
    for row, length in enumerate(LENGTHS):
        for at in range(length):
            heads = []
            for head in range(2):
                similarities = [(entities[row, at] - key) @ relations.T for key in entities[row, :length]]  # 16, 17
                similarities = [IMPORTANCE_GAIN * one.softmax(0) if normalised else one for one in similarities]
                rel = torch.stack([one @ attention.importance[head] for one in similarities])  # 18
                heads.append(torch.softmax(rel, 0) @ (language[row, :length, head] @ attention.values[head]))  # 15, 20
            torch.testing.assert_close(found[row, at], torch.cat(heads))
    assert torch.allclose(found[0, 0], found[0, 1]) != normalised  # as published, the query cancels


@pytest.mark.parametrize(
    ("changes", "added"),
    [
        ({}, 112 + 32 + 64),
        ({"geru": False, "head": "softmax"}, 112 + 32 + 64),
        ({"relation": False, "matches": False}, 112),
        ({"entity": False, "matches": False, "query": True}, 32),
        ({"encoder": "tiny", "entity": False, "relation": False}, 64),
        ({"encoder": "tiny", "layer_heads": True, "embeddings": True}, 112 + 2 * 32 + 64),
        ({"encoder": "tiny", "finetune": True}, 112 + 32 + 64),
    ],
)
def test_each_setting_trains_is_saved_and_ignores_padding(graph, tiny_encoder, tmp_path, changes, added):
    settings = replace(QUICK, **changes | ({"encoder": tiny_encoder} if "encoder" in changes else {}))
    folders.save(trained := train(corpus(3), settings, graph=graph), tmp_path)
    tagger, documents = folders.load(tmp_path), [prepare(corpus(1)[0])]
    assert tagger.network.knowledge.size == added  # equation 21
    rows = tagger.reader.read(documents, places_in(documents))
    together = trained.network.eval()(trained.reader.batch(rows, tagger.device))
    for row, scores in zip(rows, together, strict=True):
        (alone,) = tagger.network.eval()(tagger.reader.batch([row], tagger.device))
        torch.testing.assert_close(scores[: len(alone)], alone, atol=1e-4, rtol=1e-3)


def test_the_graph_tells_apart_names_that_training_never_saw(graph):
    def sentences(towns, people):
        return [
            marked(f"We saw [{a}{b}ra|{label}] there.")
            for own, label in ((towns, "LOC"), (people, "PER"))
            for a in own
            for b in "aeiou"
        ]

    learn, new = sentences("BCDFG", "MNPRS"), sentences("HKL", "TVZ")
    assert train(learn, replace(QUICK, epochs=25), graph=graph).evaluate(new)["unseen"]["f1"] > 95
    assert train(learn, replace(QUICK, epochs=25, model="taner")).evaluate(new)["unseen"]["f1"] < 80


def test_the_papers_parts_begin_behind_closed_gates(graph):
    documents = [prepare(corpus(1)[0])]

    def scores_with_other_entities(rate):
        tagger = train(corpus(3), replace(QUICK, matches=False, learning_rate=rate), graph=graph)
        batch = tagger.reader.batch(tagger.reader.read(documents, places_in(documents)), tagger.device)
        return [tagger.network.eval()(batch | {"entities": batch["entities"] * sign}) for sign in (1, -1)]

    assert torch.equal(*scores_with_other_entities(0))
    assert not torch.equal(*scores_with_other_entities(0.01))


def test_the_second_view_learns_to_tag_by_itself_and_never_sees_the_encoder(graph, tiny_encoder):
    tagger = train(
        corpus(10), replace(QUICK, encoder=tiny_encoder, epochs=20, entity=False, relation=False), graph=graph
    )
    documents = [prepare(marked("We left [Lima|LOC] today."))]
    batch = tagger.reader.batch(tagger.reader.read(documents, [(0, 0)]), tagger.device)
    first, second = tagger.network.eval().views(batch)
    blind = tagger.network.views(batch | {"vectors": torch.zeros_like(batch["vectors"])})
    assert (torch.equal(first, blind[0]), torch.equal(second, blind[1])) == (False, True)
    assert [tagger.tags[tag].label for tag in second[0].argmax(1)] == ["", "", "LOC", "", ""]


def test_it_goes_on_from_the_last_model_only_with_the_same_graph(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("models_ml.neural.training.LARGE", 3)
    (tmp_path / "other.csv").write_text("Oslo,town")
    settings, documents = replace(QUICK, entity=False, relation=False), list(map(prepare, corpus(5)))
    first = train_on(documents[:4], settings, graph=graph)
    for own, goes_on in ((graph, True), (load_graph(tmp_path / "other.csv", tmp_path), False)):
        report = train_on(documents, settings, graph=own, previous=first).report
        assert (report["cold_tokens"] == first.report["tokens"]) == goes_on


def test_geru_is_pretrained_on_a_files_columns(graph):
    record = marked("We left [Lima|LOC] today")
    record.tokens, record.columns = tokenize(record.text), [["PRP", "B-NP"], ["VBD", "O"], ["NNP", "B-NP"], ["NN", "O"]]
    with_it, without = (train([record], replace(QUICK, pretrain=pretrain), graph=graph) for pretrain in (True, False))
    assert (with_it.report["pretraining_tasks"], "pretraining_tasks" in without.report) == (3, False)
    assert (with_it.network.knowledge.geru.nothing - without.network.knowledge.geru.nothing).abs().max() > 0.05


def test_a_full_names_label_informs_its_abbreviation():
    def document(number, label):
        short = f"{chr(65 + number % 26)}{chr(65 + number // 26)}X"
        return marked(f"The [{short[0]}a {short[1]}o Xi|{label}] ({short}) began. Then [{short}|{label}] ended.")

    # Nothing in the text tells the two labels apart.
    tagger = train(
        [document(n, ["ORG", "LAW"][n * 7 % 3 % 2]) for n in range(120)], replace(QUICK, model="taner", epochs=6)
    )
    for label in ("ORG", "LAW"):
        known = document(300, label)
        partly = prepare(replace(known, spans=known.spans[:1], reviewed=[(0, 25)]))
        assert [span.label for span in tagger.predict([partly], [(0, 1)])[0].spans] == [label]


@pytest.mark.slow
def test_a_model_with_its_encoder_loads_where_there_is_none(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path / "source")
    tagger = train(
        corpus(10), replace(QUICK, model="taner", encoder=str(tmp_path / "source"), epochs=30, hidden_size=24)
    )
    folders.save(tagger, tmp_path / "model", with_encoder=True)
    expected = next(tagger.tag([Record("We left Lima today.")])).spans
    shutil.rmtree(tmp_path / "source")
    code = "from models_ml.neural.folders import load; import sys;"
    code += "print(next(load(sys.argv[1]).tag('We left Lima today.')).spans)"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty"), "OMP_NUM_THREADS": "1"}
    result = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "model"], env=offline, capture_output=True, text=True
    )
    assert (result.stdout.strip(), bool(expected)) == (str(expected), True), result.stderr
