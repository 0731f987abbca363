"""Commands that put a trained model to use, with no database."""

from pathlib import Path

import click

from models_ml.commands.common import EXISTING, progress_bars
from models_ml.commands.reading import Reader, input_file
from models_ml.commands.serving import address_options
from models_ml.commands.tagging import given_option, print_tagged
from models_ml.errors import BynameError
from models_ml.formats.files import read_records
from webapp.commands.common import vector_cache

_model_folder = click.argument("folder", metavar="DIR", type=EXISTING)


@click.command()
@_model_folder
@input_file
@given_option
def tag(folder: Path, file: Path, reader: Reader, given: str | None) -> None:
    """Print each record of FILE with all that the model in DIR predicts."""
    from models_ml.neural.folders import load

    print_tagged(load(folder, vector_cache()), file, reader, given)


@click.command()
@_model_folder
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The wheel's folder.")
@click.option("--name", help="The wheel is called byname-NAME. By default it is DIR's name.")
@click.option("--version", help="By default 1 and a digest of the model.")
@click.option("--test", type=EXISTING, help="Score the packaged model on this file, for its card.")
@click.option("--data", help="What it was trained on, in a few words, for its card.")
@click.option("--full-precision", is_flag=True, help="Keep the encoder in 32 bits: four times as large, and slower.")
def package(
    folder: Path,
    out: Path,
    name: str | None,
    version: str | None,
    test: Path | None,
    data: str | None,
    full_precision: bool,
) -> None:
    """Build a wheel of the model in DIR that installs and tags without torch or Django, and print its path."""
    scored = (test.name, list(read_records(test))) if test else None
    if scored and not any(record.reviewed_ranges() for record in scored[1]):
        raise BynameError(f"{test} has no reviewed text to score against")
    from models_ml.neural.folders import load
    from models_ml.neural.packaging import build_wheel

    tagger = load(folder)
    if data:
        tagger.report["data"] = data
    name = name or folder.resolve().name.removesuffix(".zip")
    with progress_bars() as progress:
        wheel = build_wheel(tagger, out, name, version, progress, quantized=not full_precision, test=scored)
    click.echo(wheel)


@click.command("serve-model")
@_model_folder
@address_options
def serve_model(folder: Path, host: str, port: int) -> None:
    """Answer POST /tag over HTTP with the model in DIR."""
    from models_ml.neural.folders import load
    from models_ml.serving import server

    server.serve_model(load(folder), host, port)  # with no cache of vectors, so that no text leaves a trace on disk
