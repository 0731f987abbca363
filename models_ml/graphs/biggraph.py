"""Vectors exported by PyTorch-BigGraph: its one-file Wikidata layout, and the two files that it writes today."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from models_ml.errors import BynameError
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import ngettext

_WIKIDATA = "http://www.wikidata.org/entity/"


def resembles(lines: list[str]) -> bool:
    cells = lines[-1].rstrip().split("\t") if lines else []
    try:
        return len(cells) > 4 and all("." in cell and np.isfinite(float(cell)) for cell in cells[-3:])
    except ValueError:
        return False


def read_vectors(sources: Iterable[Source], rows: Mapping[str, int]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """A vector for each entity in `rows`, zero if the export lacks it, and the relations' in KAWR's sign."""
    entities: NDArray[np.float32] | None = None
    relations = []
    width = 0
    for source in sources:
        entity_rows = None  # known if the file has a header
        for number, line in source.lines():
            key, *cells = line.rstrip("\r\n").split("\t")
            if number == 1 and len(cells) == 2 and (count := key.lstrip("# ")).isdecimal():
                entity_rows = int(count)
                continue
            sided = cells[:1] in (["lhs"], ["rhs"])
            is_relation = sided or (entity_rows is not None and number > entity_rows + 1)
            key = key.strip("<>")
            row = rows.get(key, rows.get(key.removeprefix(_WIKIDATA)))
            if cells[:1] == ["lhs"] or key.endswith("_reverse_relation") or (row is None and not is_relation):
                continue
            try:
                vector = np.array(cells[4:] if sided else cells, dtype=np.float32)
            except ValueError as error:
                raise source.unreadable(number, _("expected a key and numbers: {error}").format(error=error)) from None
            width = width or len(vector)
            if len(vector) != width or not np.isfinite(vector).all():
                raise source.unreadable(
                    number,
                    ngettext(
                        "expected {width:,} finite number, as in the rows before",
                        "expected {width:,} finite numbers, as in the rows before",
                        width,
                    ).format(width=width),
                )
            if is_relation:
                relations.append(vector)
            else:
                entities = np.zeros((len(rows), width), np.float32) if entities is None else entities
                entities[row] = vector
    if entities is None:
        raise BynameError(_("none of the vectors' keys is the id of an entity in the graph"))
    return entities, np.array(relations or [np.zeros(width, np.float32)], dtype=np.float32)
