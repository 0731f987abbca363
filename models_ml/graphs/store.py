"""A built graph: a folder of NumPy arrays that are memory-mapped, never loaded or unpickled."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_ml.errors import BynameError
from models_ml.graphs.arrays import Arrays
from models_ml.graphs.collecting import Collected
from models_ml.graphs.thesaurus import Thesaurus, write_thesaurus
from models_ml.wording import gettext as _


class Graph(Thesaurus):
    """A thesaurus with the vectors that KAWR reads."""

    def _take(self, arrays: Arrays) -> None:
        if self.report.get("names_only"):
            raise BynameError(
                _("{folder} holds a graph's names but no vectors; give the files that it was made of").format(
                    folder=self.folder
                )
            )
        super()._take(arrays)
        self.vectors, self.relations = arrays["vectors"], arrays["relations"]


def write_graph(
    folder: Path, graph: Collected, vectors: NDArray[np.float32], relations: NDArray[np.float32], report: dict[str, Any]
) -> None:
    np.save(folder / "vectors", vectors.astype(np.float16))
    np.save(folder / "relations", relations)
    write_thesaurus(folder, graph, report)
