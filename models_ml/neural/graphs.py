"""Build a graph from files, once: index its names and embed its entities."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models_ml.folders import written_whole
from models_ml.formats.bundles import sources_at
from models_ml.formats.source import Source
from models_ml.graphs.biggraph import read_vectors
from models_ml.graphs.collecting import Collected
from models_ml.graphs.files import vector_files
from models_ml.graphs.kinds import kind_vectors
from models_ml.graphs.opening import digest_of, read_graph
from models_ml.graphs.store import Graph, write_graph
from models_ml.graphs.thesaurus import DESCRIPTION
from models_ml.neural.transe import rank_scores, train_transe
from models_ml.progress import Progress, silent
from models_ml.settings import STARTER_GRAPH
from models_ml.wording import gettext_noop

HELD_BACK = 500  # triples, or a twentieth of a small graph


def load_graph(path: str | Path, cache: Path, language: str | None = None, progress: Progress = silent) -> Graph:
    """From a built graph's folder, from any graph file, folder or zip, or "starter"."""
    if str(path) == STARTER_GRAPH:
        return build_graph([], cache, language, progress)
    if (Path(path) / DESCRIPTION).is_file():
        return Graph(Path(path))
    with sources_at(Path(path)) as sources:
        return build_graph(sources, cache, language, progress)


def build_graph(sources: Sequence[Source], cache: Path, language: str | None, progress: Progress) -> Graph:
    """With no sources, the starter graph. Its folder in `cache` is named after what went into it."""
    started, folder = time.monotonic(), cache / digest_of(sources, language)
    if not folder.exists():
        graph, reading = read_graph(sources, language, progress)
        if given := vector_files(sources):
            entities, relations = read_vectors(given, {key: row for row, key in enumerate(graph.ids)})
            report: dict[str, Any] = {"vectors": "PyTorch-BigGraph", "without_vector": int((~entities.any(1)).sum())}
        else:
            entities, relations, report = _embed(graph, progress)
        progress(gettext_noop("Indexing names"), 0, 1)
        kinds = kind_vectors(graph)
        scale = _size(entities)
        vectors = np.concatenate([entities / scale, kinds / _size(kinds)], 1)
        relations = np.pad(relations / scale, ((0, 0), (0, kinds.shape[1])))
        report |= reading | {"seconds": round(time.monotonic() - started, 1)}
        with written_whole(folder) as draft:
            write_graph(draft, graph, vectors, relations, report)
    return Graph(folder)


def _size(vectors: NDArray[np.float32]) -> float:
    return float(np.sqrt(np.square(vectors[vectors.any(1)][:100_000]).mean())) if vectors.any() else 1.0


def _embed(graph: Collected, progress: Progress) -> tuple[NDArray[np.float32], NDArray[np.float32], dict[str, Any]]:
    order = np.random.default_rng(0).permutation(len(graph.triples))
    # A triple is held back only if both its ends have others, or nothing could be known of them.
    spare = order[graph.degrees[graph.triples[order, ::2]].min(1) > 1][: min(HELD_BACK, len(order) // 20)]
    triples = torch.from_numpy(graph.triples)
    kept = triples[np.setdiff1d(order, spare)]
    entities, relations = train_transe(kept, len(graph.ids), len(graph.relations), progress)
    scores = rank_scores(triples[spare], triples, entities, relations) if len(spare) else {}
    return entities.numpy(), -relations.numpy(), {"vectors": "TransE", **scores}  # equation 14 has the other sign
