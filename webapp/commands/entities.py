"""The command that groups a file's mentions into entities, with no model and no database."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from models_ml.commands.common import write_out
from models_ml.commands.reading import Reader, input_file
from models_ml.entities.streams import grouped
from models_ml.formats.dialects import jsonl
from models_ml.records import Record


@click.command()
@input_file
def entities(file: Path, reader: Reader) -> None:
    """Print each record with an entity on every span, which is the same on all mentions of one thing."""
    has_spans: set[bool] = set()

    def noted() -> Iterator[Record]:
        for record in reader.good_records(file):
            has_spans.add(bool(record.spans or record.accepted or record.suggestions or record.annotations))
            yield record

    write_out(jsonl.write(grouped(noted()), Counter()))
    if has_spans == {False}:
        click.echo(f"{file} has no spans to group. Label it first, as with byname tag or byname match.", err=True)
