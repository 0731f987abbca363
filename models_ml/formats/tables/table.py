"""Reading CSV, TSV and xlsx: a row a document, or a row a span."""

from collections.abc import Iterator
from itertools import chain

import regex

from models_ml.errors import Problem
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.tables.rows import Table, cell_at, find_column, plain_heading
from models_ml.formats.tables.table_layout import IDS, TEXTS, layout_of, looks_annotated, open_documents
from models_ml.formats.tables.table_records import records_of
from models_ml.records import Record
from models_ml.wording import gettext as _

_USUAL_HEADINGS = {*IDS, "label", "start", "end", "title", "author", "date", "year", "source", "url", "category"}
_SENTENCE_END = regex.compile(r"""[.!?…。！？]["'”’)]*\s*$""")
_MARKDOWN_RULE = regex.compile(r"[\s:]*-{3,}[\s:]*")


def columns_of(source: Source) -> list[str]:
    table = open_documents(source)
    return [cell.strip()[:80] for cell in table.names or [*table.sample, []][0] if cell.strip()]


def resembles(source: Source) -> bool:
    """For a file whose name does not say that it is a table."""
    try:
        table = open_documents(source)
    except UnreadableFile:
        return False
    names, rows = table.names, table.sample
    if len(names) < 2 or table.titles > max(len(rows), 3):
        return False
    if any(map(_MARKDOWN_RULE.fullmatch, chain(*rows[:1]))) and table.separator == "|":
        return False
    fitting = sum(len(cells) == len(names) for cells in rows)
    if 2 * fitting > len(rows) and looks_annotated([names, *rows]):
        return True
    text = find_column(names, *([source.options.text_column] if source.options.text_column else TEXTS))
    if text is None:
        return False
    if source.options.separator or source.options.text_column or _USUAL_HEADINGS & set(map(plain_heading, names)):
        is_header_plain = not table.padding or len(names) > 2 or find_column(names, *IDS, "label") is not None
        if is_header_plain and all(len(name.split()) < 5 for name in names):
            return 2 * sum(len(cells) > 1 for cells in rows) >= len(rows) and (fitting > 0 or not rows)
    return 2 * fitting > len(rows) and not _reads_as_prose(table, text)


def _reads_as_prose(table: Table, text: int) -> bool:
    """Prose has a space after each comma, or Han characters. Beside its text, a table has numbers or short values."""
    if not table.padding and (table.separator in "\t|" or not regex.match(r"\p{Han}", table.names[-1])):
        return False
    others = [[cell_at(cells, at).strip() for cells in table.sample] for at in range(len(table.names)) if at != text]
    if any(all(regex.fullmatch(r"[!-~]*\d", cell) for cell in column) for column in others):
        return False
    if any(len(cell.split()) > 3 or _SENTENCE_END.search(cell[-10:]) for cell in chain(table.names, *others)):
        return True
    if text < len(table.names) - 1 or table.source.suffix in (".csv", ".tsv"):
        return False
    answers = {"text": _("one text"), "csv": _("a table with a text in each row")}  # as in: First, we mix it.
    return table.source.ask(_("it may be prose or a table"), "format", answers, "text") == "text"


def read(source: Source) -> Iterator[Record | Problem]:
    table = open_documents(source)
    if not table.header and not source.options.text_column:
        yield from _texts_alone(table)
        return
    layout, line = layout_of(table), table.header[0] if table.header else None
    if "text" not in layout.places:
        wanted, found = source.options.text_column or "text", ", ".join(columns_of(source))
        cause = _(
            "no column is called {wanted}; add a header row, or name one of these as the text column: {found}"
        ).format(wanted=wanted, found=found)
        raise source.unreadable(line, cause)
    if layout.unread:
        cause = _("no spans were read from {names}: each needs a start, an end and a label").format(
            names=", ".join(layout.unread)[:200]
        )
        yield source.problem(line, cause, kept=True)
    yield from records_of(table, layout)


def _texts_alone(table: Table) -> Iterator[Record | Problem]:
    for row in table.rows():
        if isinstance(row, Problem):
            yield row
        else:
            yield Record((table.separator or "\t").join(filter(None, row[1])), line=row[0])
