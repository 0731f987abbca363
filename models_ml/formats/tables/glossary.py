"""A glossary or a list of terms as a table: CSV, TSV or xlsx."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.limits import MAX_FULL_NAME as MAX_FULL_NAME
from models_ml.formats.source import Source
from models_ml.formats.tables.rows import Row, Table, open_table, plain_heading
from models_ml.pairs.mentions import plain
from models_ml.pairs.names import name_within
from models_ml.records import MAX_NAME
from models_ml.text import UNSTORABLE
from models_ml.wording import gettext as _
from models_ml.wording import ngettext

MAX_ROWS = 200_000
# A term may be a name or a short form, and a definition a full name or an explanation. Each row shows which.
# untranslated: words in files
_HEADINGS = {
    "abbreviation": "abbreviation abbr abbrev acronym initialism short shortform shortname sf 简称 缩写 缩略语",
    "full_name": "fullname full fullform longform longname lf expansion expandedform standsfor fullterm 全称",
    "term": "name term entity entityname preferredterm preferredname keyword phrase word 术语 名称 实体",
    "definition": "definition meaning description explanation 定义 含义 释义",
    "label": "label type category class entitytype entitylabel tag 类型 标签 类别",
    "state": "state status",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_NAMES = {"full_name", "term", "definition"}
_LONGEST_NAME = 12  # words; a longer definition is an explanation


class Term(NamedTuple):
    full_name: str
    abbreviation: str = ""
    label: str = ""
    state: str = ""


def read_terms(source: Source, labels: Collection[str] = ()) -> Iterator[Term | Problem]:
    """`labels` help to tell the columns of a table with no header. Last, a kept problem counts what was not used."""
    table = _open(source)
    rows = _rows(table)
    good = [row[1] for row in rows if not isinstance(row, Problem)]
    columns = _columns_of(table.names) if table.header else _guess_columns(source, good, labels)
    unused: Counter[int] = Counter()
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        number, cells = row
        given = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        term = _term_of(given, has_terms="term" in columns or "full_name" in columns)
        if any(cells[len(columns) :]):
            width = len(columns)
            yield source.problem(
                number,
                ngettext(
                    "{count} cells for {width:,} column; a name needs quotation marks",
                    "{count} cells for {width:,} columns; a name needs quotation marks",
                    width,
                ).format(count=len(cells), width=width),
            )
        elif not term.full_name:
            yield source.problem(number, _("the full name is empty"))
        elif len(term.full_name) > MAX_FULL_NAME or max(len(term.abbreviation), len(term.label)) > MAX_NAME:
            yield source.problem(number, _("a name is too long"))
        else:
            unused.update(at for at, cell in enumerate(cells) if cell and (not columns[at] or cell not in term))
            yield term._replace(state=term.state.lower())
    for at, count in sorted(unused.items()):
        name = "".join(table.names[at : at + 1]) or str(at + 1)
        source.leave_out(file_parts.COLUMN, name, count)
        yield source.problem(
            None,
            ngettext(
                "the column {name:.60} was not used in {count:,} row",
                "the column {name:.60} was not used in {count:,} rows",
                count,
            ).format(name=name, count=count),
            kept=True,
        )


def _open(source: Source) -> Table:
    """One known heading makes a header of the first row. Further down it takes two, or a single column."""

    def is_header(cells: list[str]) -> bool:
        known = set(_columns_of(cells)) - {None}
        return bool(known & _NAMES) and (len(known) > 1 or not any(cells[1:]))

    table = open_table(source, is_header)
    if not table.header and table.sample and _NAMES & set(_columns_of(first := table.sample[0])):
        return open_table(source, lambda cells: cells == first)
    return table


def _columns_of(header: Sequence[str]) -> list[str | None]:
    """Of two headings for one thing, the first counts."""
    columns: list[str | None] = []
    taken = set()
    for heading in map(plain_heading, header):
        column = _COLUMNS.get(heading) or _COLUMNS.get(heading.removesuffix("s"))
        columns.append(None if column in taken else column)
        taken.add(column)
    return columns


def _term_of(given: dict[str, str], has_terms: bool) -> Term:
    short, full, term, definition = (given.get(key, "") for key in ("abbreviation", "full_name", "term", "definition"))
    if full and term and not short and len(term) < len(full):
        short = term
    elif not full and not short and stands_for(term, definition):
        short, full = term, definition
    elif not full and (not has_terms or (term == short and stands_for(short, definition))):
        full = definition
    return Term(full or term, short, given.get("label", ""), given.get("state", ""))


def stands_for(term: str, definition: str) -> bool:
    """Whether the definition is the term written out, and not an explanation of it."""
    if not 0 < len(term) < len(definition) <= MAX_NAME or len(definition.split()) > _LONGEST_NAME:
        return False
    if not term.isascii() and not definition.isascii() and len(definition) < 25 and not set("，。") & set(definition):
        letters = iter(definition)
        return len(term) > 1 and term not in definition and all(letter in letters for letter in term)
    is_acronym = " " not in term and 2 * sum(map(str.isupper, term)) > max(sum(map(str.islower, term)), 2)
    # untranslated: words in files
    is_title = not definition.endswith(".") and definition.split()[0] not in ("A", "An", "a", "an")
    is_title = is_title and 2 * sum(word[0].isupper() for word in definition.split()) > len(definition.split())
    return (is_acronym and is_title) or name_within(definition, (0, len(definition)), term) is not None


def _rows(table: Table) -> list[Row | Problem]:
    rows = list(islice(table.rows(), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise table.source.unreadable(
            None, _("a glossary may have at most {limit:,} rows; split the file").format(limit=MAX_ROWS)
        )
    return [
        row if isinstance(row, Problem) else (row[0], [plain(UNSTORABLE.sub("\ufffd", cell)) for cell in row[1]])
        for row in rows
    ]


def _guess_columns(source: Source, rows: Sequence[list[str]], labels: Collection[str]) -> list[str | None]:
    width = max((max((index for index, cell in enumerate(cells, 1) if cell), default=1) for cells in rows), default=1)
    known = {label.casefold() for label in labels}
    table = [[*cells, *[""] * width][:width] for cells in rows]
    values = [{cells[index].casefold() for cells in table} - {""} for index in range(width)]
    columns: list[str | None] = ["label" if width > 1 and own <= known else None for own in values]
    left = [index for index in range(width) if not columns[index]]
    left.sort(key=lambda index: sum(len(cells[index]) for cells in table))
    # Of two columns whose cells mostly start alike, the shorter has the abbreviations.
    if len(left) == 2 and 2 * sum(row[left[0]][:1].lower() == row[left[1]][:1].lower() for row in table) > len(table):
        columns[left.pop(0)] = "abbreviation"
    if len(left) != 1:
        raise source.unreadable(
            None, _("the columns are unclear; add a header row such as abbreviation,full_name,label")
        )
    columns[left[0]] = "full_name"
    return columns
