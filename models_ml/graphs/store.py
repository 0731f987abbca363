"""A built graph: a folder of NumPy arrays that are memory-mapped, never loaded or unpickled."""

import json
import re
from array import array
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_ml.errors import BynameError
from models_ml.graphs.collecting import Collected
from models_ml.graphs.index import Postings, name_key, word_keys

FORMAT = 1
DESCRIPTION = "graph.json"
_PARTS = ("keys", "starts", "entities")


class Concept(NamedTuple):
    id: str
    name: str
    type: str


class Graph:
    """Entities are numbered by falling degree, so a lower number is a better-known thing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.report: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
            if self.report["format"] > FORMAT:
                raise BynameError(f"{folder} was written by a newer Byname (format {self.report['format']}); upgrade")
            arrays = {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")}
            self.vectors, self.relations, self.degrees = arrays["vectors"], arrays["relations"], arrays["degrees"]
            self.words, self.names = (Postings(*(arrays[f"{kind}_{p}"] for p in _PARTS)) for kind in ("word", "name"))
            self._text, self._offsets = arrays["text"], arrays["offsets"]
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise BynameError(f"the graph in {folder} is damaged: {error!r:.200}") from error

    def concept(self, entity: int) -> Concept:
        return Concept(*json.loads(self._text[self._offsets[entity] : self._offsets[entity + 1]].tobytes()))


def write_graph(
    folder: Path, graph: Collected, vectors: NDArray[np.float32], relations: NDArray[np.float32], report: dict[str, Any]
) -> None:
    lines = [json.dumps(concept, separators=(",", ":")).encode() for concept in _concepts(graph)]
    arrays: dict[str, NDArray[Any]] = {
        "vectors": vectors.astype(np.float16),
        "relations": relations,
        "degrees": graph.degrees.astype(np.int32),
        "text": np.frombuffer(b"".join(lines), np.uint8),
        "offsets": np.cumsum([0, *map(len, lines)]),
    }
    for kind, postings in zip(("word", "name"), _index(graph), strict=True):
        arrays |= {f"{kind}_{part}": getattr(postings, part) for part in _PARTS}
    for name, values in arrays.items():
        np.save(folder / name, values)
    counts = {"entities": len(graph.ids), "triples": len(graph.triples), "relations": len(graph.relations)}
    (folder / DESCRIPTION).write_text(json.dumps({"format": FORMAT, **counts, **report}))


def _concepts(graph: Collected) -> list[Concept]:
    """An entity's shown type is its best-connected one."""
    shown = [
        names[0] if names else re.split("[:/#]", key)[-1] for key, names in zip(graph.ids, graph.names, strict=True)
    ]
    types = np.full(len(shown), len(shown))
    children, _, parents = graph.triples[graph.type_triples()].T
    np.minimum.at(types, children, parents)
    kinds = [*shown, ""]
    return [Concept(key, name, kinds[kind]) for key, name, kind in zip(graph.ids, shown, types.tolist(), strict=True)]


def _index(graph: Collected) -> tuple[Postings, Postings]:
    words, names = (array("Q"), array("i")), (array("Q"), array("i"))
    for entity, own in enumerate(graph.names):
        keys = list(filter(None, map(word_keys, own)))
        for postings, distinct in (words, {word for name in keys for word in name}), (names, set(map(name_key, keys))):
            postings[0].extend(distinct)
            postings[1].extend([entity] * len(distinct))
    return Postings.of(*map(np.asarray, words)), Postings.of(*map(np.asarray, names))
