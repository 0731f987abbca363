"""Which rows of a table belong to one document. People sort a sheet by any column, so they need not be together."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

from models_ml.errors import Problem
from models_ml.formats.tables.rows import Row, Table
from models_ml.formats.tables.table_layout import Cells, Layout

Key = tuple[str, str, str, int]  # id, offset, text, and how often the same rows came before


@dataclass
class Document:
    rows: list[Row]
    lacks_a_row: bool = False  # one that may be its own could not be read


def documents_of(table: Table, layout: Layout, counts: bool = True) -> Iterator[Document | Problem]:
    """In the order of their first rows. A first pass finds each one's last, so that it is held no longer."""
    if not layout.places.keys() & {"start", "annotator"}:
        yield from (row if isinstance(row, Problem) else Document([row]) for row in table.rows(counts))
        return
    last_lines, broken = _survey(table, layout)
    waiting: OrderedDict[Key, Document] = OrderedDict()
    for run in _runs(table, layout, counts):
        if isinstance(run, Problem):
            yield run
            continue
        key, rows = run
        waiting.setdefault(key, Document([], hash(key) in broken or hash(key[0]) in broken)).rows.extend(rows)
        while waiting and last_lines[hash(next(iter(waiting)))] <= rows[-1][0]:
            yield waiting.popitem(last=False)[1]


def _survey(table: Table, layout: Layout) -> tuple[dict[int, int], set[int]]:
    """By each key's hash, its last line; and the hashes of the ids, or else the keys, that a bad row may have."""
    last_lines: dict[int, int] = {}
    broken: set[int] = set()
    # A stray mark spoils the cells from its own on, so only an id in the first cell can be trusted.
    has_ids, before, follows_a_problem = layout.places.get("id") == 0, None, False
    for run in _runs(table, layout, counts=False):
        if not isinstance(run, Problem):
            before = hash(run[0])
            last_lines[before] = run[1][-1][0]
            if follows_a_problem:
                broken.add(before)
            follows_a_problem = False
        elif has_ids and (own_id := run.record.partition(table.separator)[0].strip('" ')):
            broken.add(hash(own_id))
        else:
            follows_a_problem = True
            broken.update([] if before is None else [before])
    return last_lines, broken


def _runs(table: Table, layout: Layout, counts: bool) -> Iterator[tuple[Key, list[Row]] | Problem]:
    """Rows in a row that share a document. With no ids, a text that comes again with the same rows is another."""
    seen: Counter[int] = Counter()

    def keyed(rows: list[Row]) -> tuple[Key, list[Row]]:
        own_id, offset, text = _identity(layout, rows[0][1])
        if own_id:
            return (own_id, offset, text, 0), rows
        seen[content := hash(tuple(cell for _, cells in rows for cell in cells))] += 1
        return (own_id, offset, text, seen[content]), rows

    run: list[Row] = []
    for row in table.rows(counts):
        if run and (isinstance(row, Problem) or not _continues(layout, run[0][1], row[1])):
            yield keyed(run)
            run = []
        if isinstance(row, Problem):
            yield row
        else:
            run.append(row)
    if run:
        yield keyed(run)


def _identity(layout: Layout, cells: Cells) -> tuple[str, str, str]:
    return layout.cell(cells, "id").strip(), layout.cell(cells, "passage_start"), layout.cell(cells, "text")


def _continues(layout: Layout, first: Cells, cells: Cells) -> bool:
    """A sheet with merged cells gives the text, and perhaps the id, only beside the first span."""
    own, its = _identity(layout, cells), _identity(layout, first)
    if own[2] or "start" not in layout.places:
        return own == its
    return own[0] in ("", its[0]) and own[1] in ("", its[1])
