"""Commands that turn one file into another, with no model and no database."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from models_ml.formats import jsonl
from models_ml.formats.files import WRITERS
from models_ml.pairs.extract import find_pairs
from models_ml.records import ABBREVIATION, FULL, Record, Span
from webapp.commands.common import good_records, input_file, write_out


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
@click.option("--to", required=True, type=click.Choice(WRITERS, case_sensitive=False))
def convert(file: Path, format: str | None, encoding: str | None, to: str) -> None:
    """Print FILE in another format. Whatever that cannot hold is counted on standard error."""
    lost: Counter[str] = Counter()
    write_out(WRITERS[to](good_records(file, format, encoding), lost))
    for what, count in (+lost).items():
        click.echo(f"Left out, since {to} cannot hold them: {what}: {count}", err=True)
