import json
import shutil

import pytest

from models_ml.errors import BynameError
from models_ml.neural import folders
from tests.models_ml.tiny_models import tiny_model

FILES = ["weights.safetensors", "matchers.zip", "links.json", "encoder/model.safetensors", "encoder/tokenizer.json"]
FILES += ["graph/vectors.npy", "graph/alias_data.npy", "model.json"]


def zeroed(file):
    content = file.read_bytes()
    file.write_bytes(content[:-16] + bytes(16) if any(content[-16:]) else content[:-16] + b"\1" * 16)


def truncated(file):
    file.write_bytes(file.read_bytes()[:-16])


@pytest.fixture(scope="module")
def saved(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked")
    folders.save(tiny_model(folder, tiny_encoder, model="kawr", terms=True), folder / "model", with_encoder=True)
    return folder / "model"


@pytest.fixture
def model(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


@pytest.mark.parametrize("damage", [zeroed, truncated, lambda file: file.unlink()])
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_refused_by_name(model, name, damage):
    damage(model / name)
    with pytest.raises(BynameError, match=(model / name).name):
        folders.load(model)


def test_a_model_that_lost_its_graph_says_so(model):
    shutil.rmtree(model / "graph")
    with pytest.raises(BynameError, match="graph is missing"):
        folders.load(model)


def test_a_folder_without_checksums_loads_and_is_still_refused_if_cut_short(saved, model):
    description = json.loads((model / "model.json").read_text())
    del description["checksums"]
    (model / "model.json").write_text(json.dumps(description))
    for part in ("graph", "encoder"):
        (model / part / "checksums.json").unlink()
    assert list(folders.load(model).tag("We left Lima.")) == list(folders.load(saved).tag("We left Lima."))
    truncated(model / "weights.safetensors")
    with pytest.raises(BynameError, match=r"weights\.safetensors cannot be read"):
        folders.load(model)


def test_a_model_is_kept_though_its_encoder_cannot_be_saved(tiny_encoder, tmp_path, monkeypatch):
    def fail(folder):
        folder.mkdir()
        raise OSError("No space left on device")

    tagger = tiny_model(tmp_path, tiny_encoder)
    monkeypatch.setattr(tagger.reader.encoder, "save", fail)
    with pytest.raises(BynameError, match=r"without its encoder.*No space"):
        folders.save(tagger, tmp_path, with_encoder=True)
    assert not (tmp_path / "encoder").exists()
    assert folders.load(tmp_path).labels == tagger.labels
