"""Which column of a list holds what, from its headings or, if it has none, from its first rows."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from models_ml.errors import Problem
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.tables.rows import Row, Table, cell_at, open_table, plain_heading
from models_ml.pairs.words import LEGAL_FORMS
from models_ml.report_keys import COLUMN_ASPECTS
from models_ml.wording import gettext, gettext_noop

# For each column, the likeliest heading first.
# untranslated: headings in files
_HEADINGS = {
    "term": "term preferredterm preferredname preferredlabel preflabel name fullname longform entity entityname text "
    "phrase keyword word string mention 术语 名称 全称 实体 词",
    "label": "label entitylabel entitytype type category class tag 标签 类型 类别",
    "aliases": "alias aliases synonym altlabel altname alternativename alternatename othername aka alsoknownas variant "
    "entryterm abbreviation abbr acronym shortform shortname 别名 同义词 简称 缩写",
    "id": "concept conceptid id identifier kbid entityid classid cui curie code uri iri 编号 编码",
}
_PLACES = {heading: (column, rank) for column, names in _HEADINGS.items() for rank, heading in enumerate(names.split())}
_LABEL = re.compile(r"[A-Z][A-Z_]{2,}")
_LOCANT = re.compile(r"(?:\d|\b[NOS])['′]?")  # what comes before the comma in a chemical's name

Columns = dict[str, list[int]]


class NoLabels(UnreadableFile):
    pass


class Layout(NamedTuple):
    names: list[str]  # the headings, if it has any
    columns: Columns
    rows: Iterator[Row | Problem]
    has_commas_between_aliases: bool = False


def layout_of(source: Source, labels: Collection[str], label: str | None) -> Layout:
    """`labels` are the known ones, in small letters, and `label` is for rows that have none."""
    if not source.start.startswith(b"PK\x03\x04") and re.match(r'\s*\[?\s*\{\s*"|\s*\[\s*"', "".join(source.head[:2])):
        raise source.unreadable(
            None, gettext("this is JSON, and not a table or a term a line; a file of patterns can be JSON")
        )
    table = open_table(source, _is_header)
    if not table.header and (header := _likely_header(table)):
        table = open_table(source, lambda cells: cells == header)
    layout = _by_headings(table) if table.header else _by_content(table, labels, label)
    if not layout.columns["label"] and not label:
        raise NoLabels(
            source.problem(None, gettext("it has no label column; add one, or give a label for all of its terms"))
        )
    return layout


def _is_header(cells: list[str]) -> bool:
    """It takes the term's heading, and another known one unless it stands alone."""
    columns = _columns_of(cells)
    return bool(columns["term"]) and (sum(map(len, columns.values())) > 1 or not any(cells[1:]))


def _likely_header(table: Table) -> list[str] | None:
    """Such as "drug,label" or "term,notes": one known heading, in the first full row, that is no value below it."""
    header, *rows = [cells for cells in table.sample if sum(bool(cell.strip()) for cell in cells) > 1] or [[]]
    columns = _columns_of(header)
    if not rows or len(header) != max(map(len, rows)) or not (places := columns["label"] or columns["term"]):
        return None
    heading = header[places[0]]
    is_a_label = heading.isupper() and not all(map(str.isupper, header))  # Tide,CLASS
    return None if is_a_label or any(cell_at(cells, places[0]) == heading for cells in rows) else header


def _columns_of(header: Sequence[str]) -> Columns:
    """Several may hold aliases. Of several for anything else, the likeliest counts."""
    ranked: dict[str, list[tuple[int, int]]] = {column: [] for column in _HEADINGS}
    headings = [plain_heading(heading).rstrip("0123456789") for heading in header]
    for at, heading in enumerate(headings):
        if place := _PLACES.get(heading) or _PLACES.get(heading.removesuffix("s")):
            ranked[place[0]].append((place[1], at))
    is_all_known = sum(map(len, ranked.values())) == sum(map(bool, headings))
    if not ranked["term"] and ranked["id"] and "label" in headings and is_all_known:  # as an ontology calls a name
        ranked["term"].append(ranked["label"].pop(ranked["label"].index(min(ranked["label"]))))
    return {
        column: [at for _, at in sorted(places)][: None if column == "aliases" else 1]
        for column, places in ranked.items()
    }


def _by_headings(table: Table) -> Layout:
    source, columns = table.source, _columns_of(table.names)
    if not columns["term"]:
        taken = {at for places in columns.values() for at in places}
        columns["term"] = [at for at, name in enumerate(table.names) if name and at not in taken][:1]
        if not columns["term"]:
            raise source.unreadable(None, gettext("it has no column of terms; give that one the heading term"))
    # With one column, a heading has no others to vouch for it, and further down it may be a term such as Word.
    if len(table.names) == 1 and table.titles and not table.names[0].lower().startswith(("term", "name")):
        return _lines(source)
    for column, places in columns.items():
        for at in places:
            source.use(COLUMN_ASPECTS[column], table.names[at])
    if len(table.names) == 1 and table.separator and not _is_quoted(source):  # so a comma is part of a term
        below = table.header[0] if table.header else 0
        return Layout(table.names, columns, _line_rows(source, below))
    has_commas = _has_commas_between_aliases(table, columns["aliases"])
    if has_commas:
        source.use(gettext_noop("between aliases"), "comma")
    return Layout(table.names, columns, table.rows(), has_commas)


def _has_commas_between_aliases(table: Table, places: Sequence[int]) -> bool:
    """Only under a plural heading, and if nothing else parts them, since "Ruiz, Ana" is one name."""
    cells = "".join(cell_at(row, at) for row in table.sample for at in places)
    is_plural = len(places) == 1 and table.names[places[0]].lower().endswith(("s", "名", "词"))
    return is_plural and bool(re.search("[,，]", cells)) and not re.search(r"[|;｜；、\r\n]|\[['\"]", cells)


def _by_content(table: Table, labels: Collection[str], label: str | None) -> Layout:
    source = table.source
    width = max((at for cells in table.sample for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
    if not width:
        raise source.unreadable(None, gettext("it has no terms"))
    if width == 2 and (at := _label_column(table, labels, label)) is not None:
        source.use(gettext_noop("label column"), str(at + 1))
        return Layout([], _placed(term=[1 - at], label=[at]), table.rows())
    if width == 1 and (
        not table.separator or source.options.separator or _is_quoted(source) or table.separator != "\t"
    ):
        return Layout([], _placed(term=[0]), table.rows())
    if width == 1 or _has_commas_in_names(table):
        return _lines(source)
    raise source.unreadable(None, gettext("the columns are unclear; add a header row such as term,label,aliases,id"))


def _placed(**places: list[int]) -> Columns:
    return {column: places.get(column, []) for column in _HEADINGS}


def _lines(source: Source) -> Layout:
    source.use(gettext_noop("layout"), gettext_noop("a term a line"))
    return Layout([], _placed(term=[0]), _line_rows(source, 0))


def _line_rows(source: Source, below: int) -> Iterator[Row | Problem]:
    for number, line in source.lines_and_gaps():
        if number > below and line.strip():
            yield number, line.strip().split("\t")


def _is_quoted(source: Source) -> bool:
    """As a spreadsheet saves the names in a single column that have a comma."""
    return any(re.fullmatch(r'"(?:[^"]|"")*"\s*', line) for line in source.head)


def _label_column(table: Table, labels: Collection[str], label: str | None) -> int | None:
    """Of two columns with no header, the one that holds known labels, or else looks like labels."""
    values = [[cell_at(cells, at).strip() for cells in table.sample] for at in (0, 1)]
    known = {*labels, (label or "").casefold()} - {""}
    for at in (1, 0):
        if 2 * sum(value.casefold() in known for value in values[at]) >= len(values[at]):
            return at
    for at in (1, 0) if not label else ():
        own, others = set(values[at]), set(values[1 - at])
        if any(value.lower().replace(".", "") in LEGAL_FORMS for value in own):
            return None
        repeats = len(own) < len(others) and 2 * len(own) <= len(values[at]) + 1
        is_in_capitals = all(map(_LABEL.fullmatch, own)) and not all(map(str.isupper, others))
        if is_in_capitals or (repeats and not _has_commas_in_names(table)):
            return at
    return None


def _has_commas_in_names(table: Table) -> bool:
    """As in a plain list of "Crocs, Inc." and "2,4-D". A table's commas have no space after them."""
    if table.separator != "," or table.source.options.separator:
        return False
    return all(
        right.startswith(" ") or (re.search(rf"{_LOCANT.pattern}\Z", left) and _LOCANT.match(right))
        for cells in table.sample
        for left, right in pairwise(cells)
    )
