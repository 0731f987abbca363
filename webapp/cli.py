"""The `byname` command. Django and torch are imported only by the commands that need them."""

import os
import sys

import click

from models_ml.commands.common import run
from webapp.commands import deploying, entities, files, linking, matching, models, server, upkeep


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="byname")
def cli() -> None:
    """Label named entities and their abbreviations, with a model that learns as you correct it."""


for _command in (
    *(server.serve, server.web, server.worker, server.prepare),
    *(upkeep.adduser, upkeep.resetlink, upkeep.backup, upkeep.restore, upkeep.compact, upkeep.doctor),
    *(files.pairs, files.convert, matching.match, linking.link, entities.entities),
    *(models.train, models.evaluate, models.simulate),
    *(deploying.tag, deploying.package, deploying.serve_model),
):
    cli.add_command(_command)


def main() -> None:
    if os.name == "nt":
        sys.exit("Byname does not run on native Windows; install it under WSL.")
    run(cli, "byname")
