"""Commands that turn one file into another, with no model and no database."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from models_ml.formats import jsonl
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.source import Options
from models_ml.pairs.extract import find_pairs
from models_ml.records import ABBREVIATION, FULL, Record, Span
from webapp.commands.common import FormatChoice, good_records, input_file, write_out


@click.command()
@input_file
def pairs(file: Path, format: str | None, encoding: str | None) -> None:
    """Print each record with the pairs that it defines, and an untyped span on each half."""
    write_out(jsonl.write(map(_with_pairs, good_records(file, format, encoding)), Counter()))


def _with_pairs(record: Record) -> Record:
    found = find_pairs(record.text)
    halves = {
        Span(*half, None, role)
        for pair in found
        for half, role in ((pair.full, FULL), (pair.abbreviation, ABBREVIATION))
    }
    spans = sorted(halves, key=lambda span: span.range)
    # Nothing here has been reviewed, so an import must not take the missing labels for negatives.
    return replace(record, spans=spans, pairs=found, reviewed=[], unknown_labels={}, annotations=[])


@click.command()
@input_file
@click.option("--to", required=True, type=FormatChoice(WRITERS))
@click.option("--text-column", default="", help="Of a table, or the field of a Label Studio task.")
@click.option("--id-column", default="")
@click.option("--meta-column", "meta_columns", multiple=True, help="By default, all the other columns.")
@click.option("--tag-names", default="", help="For tags that are numbers, as in O,B-PER,I-PER.")
@click.option("--empty-is-reviewed", is_flag=True, help="Take a record with no spans as checked, where it cannot say.")
def convert(
    file: Path, format: str | None, encoding: str | None, to: str, meta_columns: list[str], tag_names: str, **more: Any
) -> None:
    """Print FILE in another format. Whatever is left out is counted on standard error."""
    lost: Counter[str] = Counter()
    options = Options(meta_columns=meta_columns or None, tag_names=tag_names.replace(",", " ").split(), **more)
    write_out(WRITERS[to].write(good_records(file, format, encoding, options), lost))
    for what, count in options.notes.items():
        click.echo(f"In {file}: {what}: {count}", err=True)
    for what, count in (+lost).items():
        click.echo(f"Left out, since {to} cannot hold them: {what}: {count}", err=True)
