"""A model as a folder of JSON and safetensors: nothing in it is executed."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from models_ml.errors import BynameError
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import best_device
from models_ml.neural.encoder import Encoder, load_encoder
from models_ml.neural.inputs import Vocabulary
from models_ml.neural.tagger import Tagger
from models_ml.settings import Settings

FORMAT = 1  # raise it when a reader of the previous one would misread the folder, and go on reading that one
DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"


def to_files(tagger: Tagger) -> dict[str, bytes]:
    """The folder's files, in the order to write them: it is a model once the last is there."""
    reader = tagger.reader
    description = {
        "format": FORMAT,
        "settings": asdict(tagger.settings),
        "labels": tagger.labels,
        "report": tagger.report,
        **({"encoder_revision": reader.revision} if isinstance(reader, Encoder) else {"vocabulary": asdict(reader)}),
    }
    weights = {name: tensor.cpu().clone() for name, tensor in tagger.network.state_dict().items()}
    return {WEIGHTS: safetensors.torch.save(weights), DESCRIPTION: json.dumps(description).encode()}


def save(tagger: Tagger, folder: str | Path) -> None:
    path = Path(folder)
    path.mkdir(parents=True, exist_ok=True)
    files = to_files(tagger)
    for name, content in files.items():
        (path / f".{name}").write_bytes(content)
    for name in files:
        (path / f".{name}").replace(path / name)


def load(folder: str | Path, cache: VectorCache | None = None) -> Tagger:
    path = Path(folder)
    if not (path / DESCRIPTION).is_file():
        raise BynameError(f"{path} is not a model folder: it has no {DESCRIPTION}")
    try:
        description = json.loads((path / DESCRIPTION).read_bytes())
        if description["format"] > FORMAT:
            raise BynameError(f"{path} was written by a newer Byname (format {description['format']}); upgrade")
        settings = Settings(**description["settings"])
        reader = (
            Vocabulary(**description["vocabulary"])
            if "vocabulary" in description
            else load_encoder(settings.encoder, description["encoder_revision"], best_device())
        )
        tagger = Tagger(settings, description["labels"], reader, cache or VectorCache(), description["report"])
        tagger.network.load_state_dict(safetensors.torch.load((path / WEIGHTS).read_bytes()))
    except (KeyError, TypeError, ValueError, RuntimeError, OSError, SafetensorError) as error:
        raise BynameError(f"the model in {path} is damaged: {error!r:.200}") from error
    return tagger
