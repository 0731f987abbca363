"""Tables with a row for each document or span."""

from functools import partial

from models_ml.formats.registry import Reader, Writer
from models_ml.formats.source import Source
from models_ml.formats.tables import table, table_writing
from models_ml.wording import gettext_noop

READERS = {
    "csv": Reader("CSV", table.read),
    "tsv": Reader("TSV", table.read),
    "xlsx": Reader("Excel", table.read, binary=True),
}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
WRITERS = {
    "csv": Writer(gettext_noop("CSV, a row a span"), table_writing.write_csv, "csv", "text/csv"),
    "tsv": Writer(
        gettext_noop("TSV, a row a span"),
        partial(table_writing.write_csv, separator="\t"),
        "tsv",
        "text/tab-separated-values",
    ),
    "xlsx": Writer(gettext_noop("Excel, a row a span or relation"), table_writing.write_xlsx, "xlsx", _XLSX),
}


def recognise(source: Source) -> str | None:
    return "csv" if table.resembles(source) else None
