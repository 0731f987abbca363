"""What `byname tag` and a packaged model's command share."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models_ml.commands.common import write_out
from models_ml.commands.reading import Reader
from models_ml.entities.streams import grouped
from models_ml.formats.dialects import jsonl

if TYPE_CHECKING:
    from models_ml.tagging.model import Model

given_option = click.option(
    "--given", type=click.Choice(["spans"]), help="Keep the file's spans, and predict their attributes and relations."
)


def print_tagged(model: "Model[Any]", file: Path, reader: Reader, given: str | None) -> None:
    if given and not (model.scheme.relation_types or model.scheme.attributes):
        click.echo("This model has learned no attributes or relations, so it has nothing to add to spans.", err=True)
    tagged = model.tag(reader.good_records(file), given_spans=bool(given))
    write_out(jsonl.write(tagged if given else grouped(tagged), Counter()))
