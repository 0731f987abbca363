"""A packaged model's commands."""

from pathlib import Path

import click

from models_ml.commands.common import run
from models_ml.commands.reading import Reader, input_file
from models_ml.commands.serving import address_options
from models_ml.commands.tagging import given_option, print_tagged
from models_ml.errors import BynameError
from models_ml.packaged.api import load
from models_ml.packaged.installed import only_package

PACKAGE = __name__.partition(".")[0]
CARD = "README.md"  # at the top of the package
_HELP = {"help_option_names": ["-h", "--help"]}


@click.group(context_settings=_HELP)
@click.version_option(package_name=PACKAGE)
def cli() -> None:
    """Find named entities with a model that Byname trained."""


@cli.command(context_settings=_HELP)
@input_file
@given_option
def tag(file: Path, reader: Reader, given: str | None) -> None:
    """Print each record of FILE with all that the model predicts."""
    print_tagged(load(), file, reader, given)


@cli.command()
@address_options
def serve(host: str, port: int) -> None:
    """Answer POST /tag over HTTP."""
    from models_ml.serving.server import serve_model

    serve_model(load(), host, port)


@cli.command()
def card() -> None:
    """Print what the model learned from, its scores and its licences."""
    click.echo((Path(__file__).parents[1] / CARD).read_bytes(), nl=False)


def main() -> None:
    run(cli, PACKAGE.replace("_", "-"))


def tag_main() -> None:
    """`byname-tag`. Every model installs it, so the one that is here may not be the only one."""
    try:
        only_package()
    except BynameError as error:
        raise SystemExit(f"byname-tag: {error}") from None
    run(tag, "byname-tag")
