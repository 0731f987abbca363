"""What `byname serve-model` and a packaged model's command share."""

from collections.abc import Callable
from typing import Any

import click


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
    port = click.option("--port", default=8001, show_default=True, type=click.IntRange(0, 65535), help="0 is any.")
    return host(port(command))
