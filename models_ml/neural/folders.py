"""A model as a folder of JSON, safetensors and arrays, or that folder in a zip. Nothing in it is executed."""

import shutil
import tempfile
from pathlib import Path

import safetensors.torch
import torch

from models_ml.checksums import Damaged, check_folder, seal_folder
from models_ml.errors import BynameError, first_line
from models_ml.folders import unpack
from models_ml.graphs.store import Graph
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import best_device, device_errors
from models_ml.neural.encoder import Encoder, frozen_encoder
from models_ml.neural.reading import Reader
from models_ml.neural.tagger import Tagger
from models_ml.settings import NO_ENCODER
from models_ml.tagging.stored import (
    DESCRIPTION,
    ENCODER,
    FILES,
    FORMAT,
    GRAPH,
    WEIGHTS,
    StoredModel,
    copy_graph,
    files_in,
    graph_in,
    model_files,
)
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

__all__ = ["DESCRIPTION", "ENCODER", "FILES", "FORMAT", "GRAPH", "WEIGHTS", "from_files", "load", "save", "to_files"]


def to_files(tagger: Tagger) -> dict[str, bytes]:
    """The model's own files, in the order to write them."""
    weights = {name: tensor.cpu().contiguous().clone() for name, tensor in tagger.network.state_dict().items()}
    encoder = tagger.reader.encoder
    return model_files(tagger, safetensors.torch.save(weights), encoder.revision if encoder else None)


def save(tagger: Tagger, folder: str | Path, with_encoder: bool = False) -> None:
    """With its graph. With its encoder too, it loads where there is no network."""
    path, reader = Path(folder), tagger.reader
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path) as name:
        draft = Path(name)
        if reader.graph:
            copy_graph(reader.graph, draft / GRAPH)
        fault = _save_encoder(reader.encoder, draft / ENCODER) if reader.encoder and with_encoder else None
        for file, content in to_files(tagger).items():
            (draft / file).write_bytes(content)
        for part in (GRAPH, ENCODER, *FILES):
            if (path / part).is_dir() and (path / DESCRIPTION).exists():  # of the model that was here
                shutil.rmtree(path / part)
            elif part not in (WEIGHTS, DESCRIPTION) and (path / DESCRIPTION).exists():
                (path / part).unlink(missing_ok=True)
            if (draft / part).exists():
                (draft / part).replace(path / part)
    if fault:
        raise BynameError(
            _("the model was saved in {path} without its encoder, which could not be: {fault}").format(
                path=path, fault=fault
            )
        )


def _save_encoder(encoder: Encoder, folder: Path) -> str | None:
    """Gives what went wrong, which must not cost the model that was just trained."""
    try:
        encoder.save(folder)
        seal_folder(folder)
    except Exception as error:  # the file system, safetensors and transformers each have their own
        shutil.rmtree(folder, ignore_errors=True)
        return first_line(error) or type(error).__name__
    return None


def load(source: str | Path, cache: VectorCache | None = None) -> Tagger:
    """From a model's folder, or from the zip that the models page gives."""
    path = Path(source)
    if path.is_file():
        temporary = tempfile.TemporaryDirectory(prefix="byname-")
        with path.open("rb") as stream:
            unpack(stream, Path(temporary.name) / path.name)
        tagger = load(Path(temporary.name) / path.name, cache)
        vars(tagger)["_unpacked"] = temporary  # the graph is read from there for as long as the tagger lives
        return tagger
    return from_files(
        str(path), files_in(path), cache, graph_in(path), path / ENCODER if (path / ENCODER).is_dir() else None
    )


def from_files(
    name: str, files: dict[str, bytes], cache: VectorCache | None, graph: Graph | None, encoder: Path | None = None
) -> Tagger:
    stored = StoredModel(name, files)
    if graph is None and stored.settings.model == "kawr":
        raise Damaged(stored.what, _("its folder {folder} is missing").format(folder=GRAPH))
    reader = Reader(stored.settings, _encoder(stored, encoder), stored.vocabulary, graph, cache, stored.matchers())
    with device_errors(gettext_noop("loading {name}"), name):
        tagger = Tagger(reader, **stored.fields(graph))
    with stored.reading(WEIGHTS) as content:
        weights = safetensors.torch.load(content)
    shapes = {key: tensor.shape for key, tensor in tagger.network.state_dict().items()}
    if shapes != {key: tensor.shape for key, tensor in weights.items()}:
        raise Damaged(
            stored.what,
            _("{weights} does not fit the network that {description} describes").format(
                weights=WEIGHTS, description=DESCRIPTION
            ),
        )
    tagger.network.load_state_dict(weights)
    return tagger


def _encoder(stored: StoredModel, included: Path | None) -> Encoder | None:
    settings = stored.settings
    if settings.encoder in (None, NO_ENCODER):
        return None
    if included:
        check_folder(_("the encoder in {folder}").format(folder=included), included)
    name, revision = (str(included), None) if included else (str(settings.encoder), stored.encoder_revision)
    if not settings.finetune:
        return frozen_encoder(name, revision, best_device(), settings.layers)
    encoder = Encoder(name, revision, best_device(), settings.layers, torch.float32)
    if settings.beside_frozen:
        encoder.add_untuned()
    return encoder
