"""Graphs as tables: entities, triples, or a plain list of names with types."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

from models_ml.formats.source import Source
from models_ml.graphs.facts import INSTANCE_OF, Entity, Fact, Triple

# For each column, in the order that a file with no header has them, what a header may call it.
_ENTITIES = ("id",), ("name", "label"), ("aliases", "alias", "synonyms")
_TRIPLES = ("head", "subject"), ("relation", "predicate"), ("tail", "object")
_NAMES = ("name",), ("type", "label")


def _rows(source: Source, columns: Sequence[Sequence[str]]) -> Iterator[tuple[int, list[str]]]:
    """Without empty rows, the header, or a title above it. A header picks the columns, in any order."""
    sample = [line for _, line in islice(source.lines(), 200) if line.strip()]
    separator = next((mark for mark in "\t;," if 2 * sum(mark in line for line in sample) > len(sample)), "\t")
    # Published TSV dumps have no quoting, and names with a quotation mark in them. A spreadsheet quotes whole cells.
    quoted = separator != "\t" or any(line.startswith('"') and '"\t' in line for line in sample)

    def parse() -> Iterator[tuple[int, list[str]]]:
        lines = (line for _, line in source.lines())
        reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not cells[0].lower().startswith("sep="):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise source.unreadable(reader.line_num, f"this is not a table: {error}") from None

    for count, (_, cells) in enumerate(islice(parse(), 10), 1):
        headings = [cell.lower() for cell in cells]
        found = (next((headings.index(name) for name in names if name in headings), None) for names in columns)
        if len(places := [at for at in found if at is not None]) > 1:
            rest = islice(parse(), count, None)
            return ((number, [own[at] if at < len(own) else "" for at in places]) for number, own in rest)
    return parse()


def read_entities(source: Source) -> Iterator[Fact]:
    for number, cells in _rows(source, _ENTITIES):
        if not 2 <= len(cells) <= 3 or not (cells[0] and any(cells[1:])):
            raise source.unreadable(number, f"expected an id, a name and any aliases joined by |, found {cells!r:.80}")
        yield Entity(cells[0], cells[1], tuple(cells[2].split("|")) if cells[2:] else ())


def read_triples(source: Source) -> Iterator[Fact]:
    for number, cells in _rows(source, _TRIPLES):
        if len(cells) != 3 or not all(cells):
            raise source.unreadable(number, f"expected a head, a relation and a tail, found {cells!r:.80}")
        yield Triple(*cells)


def read_names(source: Source) -> Iterator[Fact]:
    for number, cells in _rows(source, _NAMES):
        if len(cells) != 2 or not all(cells):
            raise source.unreadable(number, f"expected a name and its type, found {cells!r:.80}")
        name, kind = cells
        key = f"{kind.lower()}:{name}"
        yield Entity(key, name)
        yield Triple(key, INSTANCE_OF, f"type:{kind.lower()}")
