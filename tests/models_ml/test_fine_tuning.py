"""Training the encoder too."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from models_ml.corpus import places_in, prepare
from models_ml.neural import folders, training
from models_ml.neural.encoder import Encoder
from models_ml.neural.learning import keeping_gold
from models_ml.neural.network import Network
from models_ml.neural.tagger import Tagger
from models_ml.neural.training import train, train_on
from models_ml.neural.tuning import head_epochs
from models_ml.settings import Settings
from models_ml.tagging.blocks import BLOCK_TOKENS, blocks_of
from models_ml.tagging.inputs import batches
from tests.samples import corpus, marked

QUICK = Settings(epochs=1, hidden_size=24, learning_rate=0.01, dropout=0.1, finetune=True)
REPORT = marked(" ".join(f"We left [Lima|LOC] on day {day}{', at last' * (day % 3)}." for day in range(60)))
PAIRED = marked("The [Harbour Safety Office|ORG] ([HSO|ORG]) is in [Lima|LOC]. We left [HSO|ORG] today.")


@pytest.fixture
def settings(tiny_encoder):
    return replace(QUICK, encoder=tiny_encoder)


def test_fine_tuning_changes_the_encoder_and_survives_running_out_of_memory(settings, monkeypatch):
    views, refused = Network.views, []

    def cramped(network, batch):
        if network.training and len(batch["mask"]) > 3:
            refused.append(batch)
            raise torch.OutOfMemoryError
        return views(network, batch)

    monkeypatch.setattr(Network, "views", cramped)
    long = marked("We left [Lima|LOC] today " * 20)  # several of the encoder's windows
    tuned, again = (train([*corpus(4), long], replace(settings, seed=seed), dev=corpus(1)) for seed in (0, 1))
    weights = [one.network.tokens.tuned.encoder.layer[0].output.dense.weight for one in (tuned, again)]
    assert not torch.equal(*weights)
    assert refused


def test_a_few_steps_of_fine_tuning_keep_what_the_frozen_model_learns(settings):
    tuned = train(corpus(10), settings)
    assert tuned.report["epochs"] == 1
    assert tuned.evaluate(corpus(10))["f1"] > 80


def test_fine_tuning_that_only_does_harm_is_undone(settings, monkeypatch):
    monkeypatch.setattr("models_ml.neural.fitting.ENCODER_RATE", 10.0)
    assert train(corpus(10), settings, dev=corpus(5, seed=1)).evaluate(corpus(10))["f1"] > 80


def test_the_head_is_trained_only_briefly_before_the_encoder(settings, monkeypatch):
    stages, fit = [], training.fit

    def noted(tagger, *arguments, **options):
        stages.append((tagger.settings.finetune, tagger.settings.epochs))
        return fit(tagger, *arguments, **options)

    monkeypatch.setattr(training, "fit", noted)
    tuned = train([REPORT], settings)
    assert stages == [(False, None), (False, head_epochs(tuned.report["tokens"])), (True, 1)]
    assert [head_epochs(tokens) for tokens in (10, 1000, 20_000, 10**6)] == [32, 4, 1, 1]


def test_neighbouring_passages_are_read_once_and_as_the_frozen_encoder_reads_them(settings, monkeypatch):
    tuned, document = train([REPORT], settings), prepare(REPORT)
    blocks, read, given = [block for block, _ in blocks_of(document)], Encoder.read, []
    tuned.network.eval()
    expected = torch.cat(tuned.reader.encoder.encode(blocks)).flatten(1).numpy()
    monkeypatch.setattr(Encoder, "read", lambda encoder, texts: given.extend(texts) or read(encoder, texts))
    found = tuned.token_vectors(tuned.reader.rows([document], places_in([document])[::-1]))
    assert 1 < len(given) == len(blocks) < len(document.passages)
    np.testing.assert_allclose(np.concatenate(found[::-1]), expected, atol=0.01)


def test_passages_that_are_far_apart_are_read_alone_after_loading_too(settings, tmp_path):
    documents = [prepare(REPORT)]
    for name, every in ("sparse", 20), ("dense", 1):
        own = keeping_gold(documents, lambda place, every=every: place[1] % every == 0)
        folders.save(train_on(own, settings), tmp_path / name)
        rows = folders.load(tmp_path / name).reader.rows(documents, places_in(documents))
        assert (len({row["pieces"].tobytes() for row in rows}) == len(rows)) == (name == "sparse")


def test_a_text_that_recurs_does_not_make_one_huge_batch():
    rows = [{"mentions": np.zeros(20), "pieces": np.arange(25)} for _ in range(500)]
    groups = batches(rows, BLOCK_TOKENS)
    assert sorted(index for group in groups for index in group) == list(range(500))
    assert max(map(len, groups)) * 20 <= 2 * BLOCK_TOKENS


def emissions_of(tagger, record=PAIRED):
    documents = [prepare(record)]
    return tagger.emissions(tagger.reader.collated(tagger.reader.rows(documents, places_in(documents))))


@pytest.fixture
def exact(monkeypatch):
    """A frozen encoder that computes as a tuned one does."""
    monkeypatch.setattr("models_ml.neural.encoder.frozen_precision", lambda device: torch.float32)
    monkeypatch.setattr("models_ml.neural.training.frozen_encoder", Encoder)


def test_it_predicts_by_the_mean_of_the_tuned_and_the_frozen_model(settings, exact, monkeypatch, tmp_path):
    alone, combine = [], training.combine

    def noted(tuned, frozen, dev):
        alone.extend((emissions_of(one), one.chain().transitions.copy()) for one in (tuned, frozen))
        return combine(tuned, frozen, dev)

    monkeypatch.setattr(training, "combine", noted)
    monkeypatch.setattr("models_ml.neural.fitting.ENCODER_RATE", 0.01)  # so that the encoders differ
    both = train([*corpus(4), PAIRED], settings)
    folders.save(both, tmp_path, with_encoder=True)
    emissions, transitions = (np.mean(two, 0) for two in zip(*alone, strict=True))
    assert np.abs(emissions - alone[0][0]).max() > 0.5
    for tagger in both, folders.load(tmp_path):
        np.testing.assert_allclose(emissions_of(tagger), emissions, atol=0.02)
        np.testing.assert_allclose(tagger.chain().transitions, transitions)


@pytest.mark.parametrize(("scores", "kept"), [((2, 1, 3), "both"), ((2, 2, 2), "tuned"), ((1, 2, 2), "frozen")])
def test_a_dev_file_chooses_what_is_kept(settings, exact, monkeypatch, tmp_path, scores, kept):
    seen, combine, f1s = {}, training.combine, iter(zip(("tuned", "frozen", "both"), scores, strict=True))

    def scored(tagger, records):
        name, f1 = next(f1s)
        seen[name] = emissions_of(tagger), tagger.chain().transitions.copy()
        return {"f1": f1}

    def with_given_scores(*arguments):
        monkeypatch.setattr(Tagger, "evaluate", scored)
        return combine(*arguments)

    monkeypatch.setattr(training, "combine", with_given_scores)
    monkeypatch.setattr("models_ml.neural.fitting.ENCODER_RATE", 0.01)
    folders.save(train([*corpus(4), PAIRED], settings, dev=corpus(1)), tmp_path)
    loaded = folders.load(tmp_path)
    assert (loaded.report["kept"], len(loaded.reader.encoder.models)) == (kept, 1 + (kept == "both"))
    np.testing.assert_allclose(emissions_of(loaded), seen[kept][0], atol=0.02)
    np.testing.assert_allclose(loaded.chain().transitions, seen[kept][1])


def test_the_settings_of_a_tuned_model_train_another(settings):
    first = train(corpus(4), settings)
    np.testing.assert_allclose(emissions_of(train(corpus(4), first.settings)), emissions_of(first), atol=1e-4)


def test_the_bar_of_the_training_fills_only_once(settings):
    told = []
    train(corpus(4), settings, progress=lambda step, done, total: told.append((step, done / total)))
    shares = [share for step, share in told if step == "Training"]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
