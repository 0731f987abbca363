import json
from dataclasses import replace

import pytest
import torch

from models_ml.corpus import prepare
from models_ml.errors import BynameError
from models_ml.neural import folders, training
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import frozen_precision
from models_ml.neural.encoder import Encoder
from models_ml.neural.training import train
from models_ml.pairs.labels import pass_labels
from models_ml.progress import silent
from models_ml.records import Record, Span
from models_ml.settings import Settings
from models_ml.tagging.blocks import Block, recased
from tests.samples import corpus, marked

QUICK = Settings(encoder="none", epochs=12, hidden_size=24, learning_rate=0.01, dropout=0.1)


@pytest.fixture(scope="module", params=["embeddings", "encoder"])
def tagger(request, tiny_encoder):
    return train(corpus(40), QUICK if request.param == "embeddings" else replace(QUICK, encoder=tiny_encoder))


def test_it_learns_labels_and_roles(tagger):
    assert tagger.evaluate(corpus(10, seed=1))["f1"] > 95
    (record,) = tagger.tag("The River Trade Office (RTO) opened in Lima.")
    assert [(span.role, span.full_name) for span in record.spans] == [
        ("F", None),
        ("A", "River Trade Office"),
        ("S", None),
    ]
    assert all(0.5 < span.confidence <= 1 for span in record.spans)


def test_it_is_less_certain_of_text_unlike_its_training(tagger):
    known, strange = tagger.predict([prepare(Record(text)) for text in ("We left Lima today.", "Office Zq Harbour of")])
    assert 0 <= known.uncertainty < strange.uncertainty <= 1


def test_padding_changes_nothing(tagger):
    inputs = tagger.reader.read([prepare(corpus(1)[0])], [(0, 0), (0, 1), (0, 2)])
    network = tagger.network.eval()

    def losses(rows):
        batch = tagger.reader.batch(rows, tagger.device)
        return network.crf.loss(network(batch), torch.zeros_like(batch["mask"], dtype=torch.long), batch["mask"])

    torch.testing.assert_close(losses(inputs), torch.cat([losses([row]) for row in inputs]), atol=1e-3, rtol=1e-4)


def test_names_in_a_very_long_sentence_are_found_once_each(tagger):
    text = "We left Lima today " * 500
    (record,) = tagger.tag([Record(text, sentences=[(0, len(text))])])
    assert [span.range for span in record.spans] == [(start + 8, start + 12) for start in range(0, len(text), 19)]


def test_many_labels_share_their_transitions_and_are_still_told_apart(tmp_path):
    names = [f"{first}{second}ra" for first in "BCDFGHKL" for second in "aeiou"]
    records = [marked(f"We saw [{name} Bay|{name}] there.") for name in names]
    folders.save(train(records * 4, QUICK), tmp_path)
    tagger = folders.load(tmp_path)
    assert tagger.network.crf.transitions.shape == (13, 13)
    assert json.loads((tmp_path / folders.DESCRIPTION).read_text())["format"] == 4
    assert tagger.evaluate(records)["f1"] > 90


def test_a_saved_model_predicts_the_same(tagger, tmp_path):
    folders.save(tagger, tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["model.json", "weights.safetensors"]
    before, after = (
        [(s, s.confidence) for r in one.tag(corpus(3, 2)) for s in r.spans] for one in (tagger, folders.load(tmp_path))
    )
    assert before == after != []
    (tmp_path / "weights.safetensors").write_bytes(b"short")
    with pytest.raises(BynameError, match="damaged"):
        folders.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": folders.FORMAT + 1}))
    with pytest.raises(BynameError, match="newer"):
        folders.load(tmp_path)


def test_a_token_with_no_pieces_keeps_its_place(tiny_encoder):
    encoder = Encoder(tiny_encoder, None, torch.device("cpu"))
    blocks = (
        Block("We \u200b left Lima", ((0, 2), (3, 4), (5, 9), (10, 14))),
        Block("We left Lima", ((8, 12),)),
    )
    with_gap, without = encoder.encode(blocks)
    assert len(with_gap) == 4
    assert not with_gap[1].any()
    torch.testing.assert_close(with_gap[3], without[0], atol=0.02, rtol=0)


def test_cached_vectors_are_not_encoded_again_unless_the_context_differs(tiny_encoder, tmp_path, monkeypatch):
    encoder, cache = Encoder(tiny_encoder, None, torch.device("cpu")), VectorCache(tmp_path)
    seen, other = Block("Lima left", ((0, 4),)), Block("Lima came", ((0, 4),))
    (first,) = encoder.vectors([seen], cache, silent)
    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda blocks: encoded.extend(blocks) or encode(blocks))
    assert torch.equal(encoder.vectors([seen, other], cache, silent)[0], first)
    assert encoded == [other]


def test_an_encoders_outsized_value_does_not_slow_learning(tiny_encoder, tmp_path):
    encoder = Encoder(tiny_encoder, None, torch.device("cpu"), [-1], torch.float32)
    encoder.model.encoder.layer[-1].output.LayerNorm.bias.data[0] = 50
    for part in (encoder.model, encoder.tokenizer):
        part.save_pretrained(tmp_path)
    settings = replace(QUICK, encoder=str(tmp_path), layers=[-1], wide=False, epochs=5)
    assert train(corpus(40), settings).evaluate(corpus(10, seed=1))["f1"] > 90


def test_one_token_is_enough_to_train_on(tiny_encoder):
    tagger = train([marked("[Lima|LOC]")], replace(QUICK, encoder=tiny_encoder))
    assert [span.label for span in next(tagger.tag("Lima")).spans] == ["LOC"]


def test_mention_vectors_follow_figure_4():
    first, second = prepare(Record("Harbour Safety Office (HSO) opened. HSO shut.")).passages
    assert [row.index(1) if any(row) else None for row in first.mention_vectors()] == [
        4,
        5,
        6,
        None,
        3,
        None,
        None,
        None,
    ]
    assert second.mention_vectors()[0] == [0, 0, 0, 1, 0, 0, 0]


def test_no_wide_uses_no_pairs():
    tagger = train(corpus(5), replace(QUICK, wide=False, epochs=1))
    assert tagger.network.wide is None
    assert {tag.role for tag in tagger.tags} == {None, "S"}
    assert next(tagger.tag(corpus(1))).pairs == []


def test_a_full_names_label_fills_gaps_but_overrules_nothing():
    passages = prepare(Record("Harbour Safety Office (HSO) opened. HSO staff left.")).passages
    found = [[Span(0, 21, "ORG")], [Span(36, 45, "GROUP")]]
    passed = [pass_labels(one.mentions, own, {(0, 21): found[0][0]}) for one, own in zip(passages, found, strict=True)]
    assert passed == [[*found[0], Span(23, 26, "ORG", "A")], found[1]]


def test_a_headline_is_spelled_as_its_document_spells_it():
    text = "NATO SHIPS LEAVE FOR STRASSE.\n\nTwo NATO ships left the straße."
    assert recased(prepare(Record(text))).startswith("NATO ships Leave for STRASSE.")


def test_eight_bit_vectors_stay_close_to_the_exact_ones(tiny_encoder):
    if frozen_precision(cpu := torch.device("cpu")) == torch.float32:
        pytest.skip("this processor runs encoders in float32")
    block = Block("We left Lima today", ((0, 2), (3, 7), (8, 12), (13, 18)))
    fast, exact = (
        Encoder(tiny_encoder, None, cpu, precision=kind).encode([block])[0] for kind in (torch.int8, torch.float32)
    )
    assert torch.cosine_similarity(fast.float(), exact.float(), 2).min() > 0.99


def test_a_damaged_cache_only_costs_time(tmp_path):
    vectors = torch.ones(300, 100, dtype=torch.float16)
    VectorCache(tmp_path).put("key", vectors)
    assert torch.equal(VectorCache(tmp_path).get("key", vectors.shape), vectors)
    (file,) = tmp_path.rglob("*.val")
    file.write_bytes(bytes(60_000))
    assert VectorCache(tmp_path).get("key", vectors.shape) is None


@pytest.mark.parametrize(("unknown", "finds"), [(True, True), (False, False)])
def test_a_label_added_later_is_not_negative_in_earlier_passages(unknown, finds):
    text = "[Ana|PER] left Lima today."
    old = [marked(text, unknown_labels={"LOC": [(0, 20)]} if unknown else {}) for _ in range(60)]
    tagger = train([*old, *[marked("[Ana|PER] left [Lima|LOC] today.")] * 10], QUICK)
    assert ("LOC" in [span.label for span in next(tagger.tag("Ana left Lima today.")).spans]) is finds


def test_nested_spans_are_counted_and_unreviewed_text_is_not_trained_on():
    record = Record("Bank of Chile. Not seen.", spans=[Span(0, 13, "ORG"), Span(8, 13, "LOC")], reviewed=[(0, 14)])
    report = train([record, Record("Never opened.")], replace(QUICK, epochs=1)).report
    assert (report["passages"], report["nested_spans_left_out"]) == (1, 1)


def test_nothing_to_learn_from():
    with pytest.raises(BynameError, match="no passage has been reviewed"):
        train([Record("Never opened.")], QUICK)


def test_only_a_missing_default_encoder_falls_back_to_embeddings(tmp_path, monkeypatch):
    with pytest.raises(BynameError, match="could not be loaded"):
        train(corpus(1), replace(QUICK, encoder=str(tmp_path)))
    monkeypatch.setattr(training, "default_encoder", lambda *_: str(tmp_path))
    tagger = train(corpus(1), replace(QUICK, encoder=None, epochs=1))
    assert tagger.settings.encoder == "none"
    assert "embeddings alone" in tagger.report["notes"][0]


def test_token_vectors_are_the_same_for_the_rows_of_training_and_of_tagging(tagger):
    documents, places = [prepare(corpus(1)[0])], [(0, 0), (0, 1), (0, 2)]
    together = tagger.token_vectors(tagger.reader.read(documents, places))
    for vectors, passage, place in zip(together, documents[0].passages, places, strict=False):
        (alone,) = tagger.token_vectors(tagger.reader.rows(documents, [place]))
        assert len(vectors) == len(passage.tokens)
        assert vectors == pytest.approx(alone, abs=1e-2)
