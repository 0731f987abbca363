"""Open a graph's files for their names and hierarchy, with no vectors and no torch. What is built is cached."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from models_ml.folders import written_whole
from models_ml.formats.bundles import sources_at
from models_ml.formats.source import Source
from models_ml.graphs.collecting import Collected, collect
from models_ml.graphs.files import read_facts
from models_ml.graphs.skipped import Skipped
from models_ml.graphs.starter import CREDIT, starter_facts
from models_ml.graphs.thesaurus import DESCRIPTION, FORMAT, Thesaurus, write_thesaurus
from models_ml.progress import Progress, silent
from models_ml.settings import STARTER_GRAPH
from models_ml.wording import gettext_noop

READING = 3  # raised when the same files would give another graph, so that the cache does not answer with the old one


def open_thesaurus(
    path: str | Path, cache: Path, language: str | None = None, progress: Progress = silent
) -> Thesaurus:
    """From a built graph's folder, from any graph file, folder or zip, or "starter"."""
    if str(path) == STARTER_GRAPH:
        return _cached([], cache, language, progress)
    if (Path(path) / DESCRIPTION).is_file():
        return Thesaurus(Path(path))
    with sources_at(Path(path)) as sources:
        return _cached(sources, cache, language, progress)


def _cached(sources: Sequence[Source], cache: Path, language: str | None, progress: Progress) -> Thesaurus:
    with_vectors = cache / digest_of(sources, language)
    if with_vectors.exists():
        return Thesaurus(with_vectors)
    folder = with_vectors.with_suffix(".names")
    if not folder.exists():
        graph, report = read_graph(sources, language, progress)
        progress(gettext_noop("Indexing names"), 0, 1)
        with written_whole(folder) as draft:
            write_thesaurus(draft, graph, {**report, "names_only": True})
    return Thesaurus(folder)


def digest_of(sources: Sequence[Source], language: str | None) -> str:
    """Stands for all that goes into a built graph, and names its folder."""
    parts = [str(FORMAT), language or "en", *(f"{Path(source.name).name} {source.digest()}" for source in sources)]
    # untranslated: part of a digest
    return hashlib.sha256("\n".join([*parts, f"reading {READING}"]).encode()).hexdigest()[:32]


def read_graph(sources: Sequence[Source], language: str | None, progress: Progress) -> tuple[Collected, dict[str, Any]]:
    """With no sources, the starter graph. The report has the lines that were left out."""
    if not sources:
        return collect(starter_facts(), progress), {**Skipped().report(), "credit": CREDIT}
    skipped = Skipped()
    return collect(read_facts(sources, language or "en", skipped), progress), skipped.report()
