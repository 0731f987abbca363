"""Commands that turn one file into another, with no model and no database."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from models_ml.commands.common import FormatChoice, write_out
from models_ml.commands.reading import Reader, input_file
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.dialects import jsonl
from models_ml.pairs.extract import find_pairs
from models_ml.records import ABBREVIATION, FULL, Record, Span


@click.command()
@input_file
def pairs(file: Path, reader: Reader) -> None:
    """Print each record with the pairs that it defines, and an untyped span on each half."""
    write_out(jsonl.write(map(_with_pairs, reader.good_records(file)), Counter()))


def _with_pairs(record: Record) -> Record:
    found = find_pairs(record.text)
    halves = {
        Span(*half, None, role)
        for pair in found
        for half, role in ((pair.full, FULL), (pair.abbreviation, ABBREVIATION))
    }
    spans = sorted(halves, key=lambda span: span.range)
    # Nothing here has been reviewed, so an import must not take the missing labels for negatives.
    blank = replace(record, reviewed=[], unknown_labels={}, annotations=[], accepted=[], rejected=[])
    return replace(blank, spans=spans, pairs=found, relations=None)


@click.command()
@input_file
@click.option("--to", required=True, type=FormatChoice(WRITERS))
def convert(file: Path, reader: Reader, to: str) -> None:
    """Print FILE in another format. Standard error says how it was read, and counts whatever is left out."""
    lost: Counter[str] = Counter()
    write_out(WRITERS[to].write(reader.good_records(file), lost))
    for what, count in (+lost).items():
        click.echo(f"Left out, since {to} cannot hold them: {what}: {count}", err=True)
