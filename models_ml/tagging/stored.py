"""A model's files other than its networks, written and read alike whatever runs those. Nothing in them is executed."""

import io
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError

from models_ml.checksums import CHECKSUMS, Damaged, check_files, checksums_of, seal_folder
from models_ml.errors import BynameError
from models_ml.graphs.linking import Linker
from models_ml.graphs.store import Graph
from models_ml.settings import Settings
from models_ml.structure.model import Structure
from models_ml.suggesters.matchers import Matcher
from models_ml.tagging.inputs import Vocabulary
from models_ml.tagging.model import Model
from models_ml.wording import gettext as _

# Raise it when a reader of the previous one would misread the folder, and go on reading that one.
# 2 added matchers, 3 the heads for relations, attributes and inner spans, and 4 the settings below.
FORMAT = 4
# Their values in a model that does not name them.
EARLIER_SETTINGS = dict.fromkeys(
    ("query", "view", "lexicon", "gated", "shared_moves", "tuned_in_blocks", "beside_frozen"), False
)
DESCRIPTION, WEIGHTS, MATCHERS, LINKS = "model.json", "weights.safetensors", "matchers.zip", "links.json"
STRUCTURE = "structure.safetensors"
FILES = (WEIGHTS, MATCHERS, LINKS, STRUCTURE, DESCRIPTION)  # only the first and the last are in every model
GRAPH, ENCODER = "graph", "encoder"  # folders inside


def model_files(model: Model[Any], weights: bytes, encoder_revision: str | None) -> dict[str, bytes]:
    """In the order to write them: it is a model once the last is there."""
    reader = model.reader
    files = {WEIGHTS: weights}
    if reader.matchers:
        files[MATCHERS] = _packed(reader.matchers.values())
    if model.linker:
        files[LINKS] = model.linker.to_bytes()
    if model.structure:
        files[STRUCTURE] = model.structure.to_bytes()
    settings = {
        key: value for key, value in asdict(model.settings).items() if (key, value) not in EARLIER_SETTINGS.items()
    }
    needs = {2: reader.matchers, 3: model.structure, 4: settings.keys() & EARLIER_SETTINGS}
    description = {
        "format": max((number for number, needed in needs.items() if needed), default=1),  # the oldest that holds it
        "settings": settings,
        "labels": model.labels,
        "report": model.report,
        "temperature": model.temperature,
        "encoder_revision": encoder_revision,
        "vocabulary": reader.vocabulary and asdict(reader.vocabulary),
        "known": sorted(model.known),
        **({"matchers": list(reader.matchers)} if reader.matchers else {}),
        "links": bool(model.linker),
        **({"structure": True} if model.structure else {}),
        "checksums": checksums_of(files),
    }
    return files | {DESCRIPTION: json.dumps(description).encode()}


def _packed(matchers: Iterable[Matcher]) -> bytes:
    """Numbered in their order, since their names are people's text."""
    with io.BytesIO() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for number, matcher in enumerate(matchers):
                archive.writestr(zipfile.ZipInfo(str(number)), matcher.to_bytes())
        return stream.getvalue()


class StoredModel:
    """Making one checks the files against their checksums, if they have any. A fault names its file."""

    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        self.what, self.files = _("the model in {name}").format(name=name), files
        with self.reading(DESCRIPTION) as content:
            description = self.description = json.loads(content)
            if description["format"] > FORMAT:
                raise BynameError(
                    _("{name} was written by a newer Byname (format {format}); upgrade").format(
                        name=name, format=description["format"]
                    )
                )
            check_files(self.what, files, description.get("checksums", {}))
            self.settings = Settings(**EARLIER_SETTINGS | description["settings"])
            self.vocabulary = description["vocabulary"] and Vocabulary(**description["vocabulary"])
            self.encoder_revision = description["encoder_revision"]
            self._fields = {key: description[key] for key in ("labels", "report", "temperature")}
            self._fields["known"] = frozenset(description["known"])
        with self.reading(WEIGHTS) as content:
            if "checksums" not in description:  # it shows at least whether they were cut short
                safetensors.numpy.load(content)

    @contextmanager
    def reading(self, file: str) -> Iterator[bytes]:
        """Its content. What goes wrong in making sense of it is put down to the file."""
        if file not in self.files:
            raise Damaged(self.what, _("{file} is missing").format(file=file))
        try:
            yield self.files[file]
        except (AttributeError, KeyError, TypeError, ValueError, SafetensorError, zipfile.BadZipFile) as error:
            raise Damaged(
                self.what, _("{file} cannot be read ({error!r:.200})").format(file=file, error=error)
            ) from error

    def matchers(self) -> dict[str, Matcher]:
        if "matchers" not in self.description:
            return {}
        with self.reading(MATCHERS) as content, zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = enumerate(self.description["matchers"])
            return {name: Matcher.from_bytes(archive.read(str(number))) for number, name in names}

    def fields(self, graph: Graph | None) -> dict[str, Any]:
        """Of a `Model`, other than its reader."""
        fields = dict(self._fields)
        if self.description.get("links"):
            with self.reading(LINKS) as content:
                fields["linker"] = Linker.from_bytes(content, graph)
        if self.description.get("structure"):
            with self.reading(STRUCTURE) as content:
                fields["structure"] = Structure.from_bytes(content)
        return fields


def files_in(model_folder: Path) -> dict[str, bytes]:
    if not (model_folder / DESCRIPTION).is_file():
        raise BynameError(
            _("{model_folder} is not a model folder: it has no {description}").format(
                model_folder=model_folder, description=DESCRIPTION
            )
        )
    return {name: (model_folder / name).read_bytes() for name in FILES if (model_folder / name).is_file()}


def copy_graph(graph: Graph, folder: Path) -> None:
    shutil.copytree(graph.folder, folder)
    if not (folder / CHECKSUMS).exists():  # it was built before graphs had them
        seal_folder(folder)


def graph_in(model_folder: Path) -> Graph | None:
    folder = model_folder / GRAPH
    return Graph(folder) if folder.is_dir() else None
