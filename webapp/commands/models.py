"""Commands that train and use a model folder, with no database."""

import json
from collections import Counter
from pathlib import Path

import click

from models_ml.errors import BynameError
from models_ml.formats import jsonl
from models_ml.formats.files import read_records
from models_ml.settings import MODELS, Settings
from webapp.commands.common import (
    EXISTING,
    good_records,
    input_file,
    progress_bars,
    vector_cache,
    with_bar,
    write_out,
)


@click.command()
@input_file
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The model folder.")
@click.option("--dev", type=EXISTING, help="Keep the epoch that scores best on this file.")
@click.option("--model", type=click.Choice(MODELS), default=MODELS[0])
@click.option("--encoder", help="A hub name, a folder, or none. By default it is chosen from the text.")
@click.option("--language", help="A code such as en or zh, to choose the encoder by.")
@click.option("--no-wide", is_flag=True, help="Make no use of pairs.")
@click.option("--epochs", type=click.IntRange(1), help="By default, chosen from the amount of data.")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0)
def train(
    file: Path,
    format: str | None,
    encoding: str | None,
    out: Path,
    dev: Path | None,
    model: str,
    encoder: str | None,
    language: str | None,
    no_wide: bool,
    epochs: int | None,
    seed: int,
) -> None:
    """Train on the reviewed text in FILE, and print a report."""
    records = list(read_records(file, format, encoding))
    held_out = list(read_records(dev, format, encoding)) if dev else []
    out.mkdir(parents=True, exist_ok=True)  # fail now rather than after the training
    from models_ml.neural import folders, training

    settings = Settings(model, encoder, language, wide=not no_wide, seed=seed, epochs=epochs)
    with progress_bars() as progress:
        tagger = training.train(records, settings, dev=held_out, cache=vector_cache(), progress=progress)
    if held_out:
        tagger.report["dev"] = tagger.evaluate(held_out)
    folders.save(tagger, out)
    for note in tagger.report["notes"]:
        click.echo(note, err=True)
    click.echo(json.dumps({"encoder": tagger.settings.encoder, **tagger.report}))


@click.command()
@click.argument("folder", metavar="DIR", type=EXISTING)
@input_file
def tag(folder: Path, file: Path, format: str | None, encoding: str | None) -> None:
    """Print each record of FILE with the spans that the model in DIR finds."""
    from models_ml.neural.folders import load

    write_out(jsonl.write(load(folder, vector_cache()).tag(good_records(file, format, encoding)), Counter()))


@click.command()
@click.argument("folder", metavar="DIR", type=EXISTING)
@input_file
def evaluate(folder: Path, file: Path, format: str | None, encoding: str | None) -> None:
    """Print the precision, recall and F1 of the model in DIR on FILE, overall and by label."""
    records = list(read_records(file, format, encoding))
    if not any(record.reviewed_ranges() for record in records):
        raise BynameError(f"{file} has no reviewed text to score against")
    from models_ml.neural.folders import load

    click.echo(json.dumps(load(folder, vector_cache()).evaluate(with_bar(records))))
