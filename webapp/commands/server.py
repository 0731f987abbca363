"""Commands that run the application."""

import os
import socket
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from models_ml.errors import BynameError
from webapp.launcher import Launcher

EVERY_INTERFACE = ("0.0.0.0", "::")


def address(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)(command)
    return click.option("--host", default="127.0.0.1", show_default=True)(command)


@contextmanager
def _django() -> Iterator[None]:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    import webapp.celery  # noqa: F401

    try:
        django.setup()
        yield
    except (ImproperlyConfigured, OperationalError) as error:
        raise BynameError(f"cannot use the database: {' '.join(str(error).split())}") from error


def _migrate() -> None:
    from django.core.management import call_command

    call_command("migrate", verbosity=0, skip_checks=True)


@click.command()
@address
@click.option("--demo", is_flag=True, help="Add a sample project, once.")
def serve(host: str, port: int, demo: bool) -> None:
    """Migrate, then run the web server and the workers. Ctrl-C stops them all."""
    roles = (
        ["web", "--host", host, "--port", str(port)],
        ["worker", "--queues", "short"],
        ["worker", "--queues", "training"],
    )
    raise SystemExit(Launcher().run(first=["prepare", *["--demo"] * demo], then=roles))


@click.command(hidden=True)
@click.option("--demo", is_flag=True)
def prepare(demo: bool) -> None:
    """The first step of `serve`, in a process of its own so that the launcher stays small."""
    with _django():
        _migrate()
        if demo:
            from annotator.services.demo import add_demo

            add_demo()


@click.command()
@address
def web(host: str, port: int) -> None:
    """Run the web server alone."""
    name = socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
    os.environ["BYNAME_ALLOWED_HOSTS"] = f"{os.environ.get('BYNAME_ALLOWED_HOSTS', '')},{name}"
    with _django():
        _migrate()
        from waitress.server import create_server

        from annotator.services.accounts import setup_code
        from webapp.wsgi import application

        try:
            server = create_server(application, host=host, port=port, threads=8, ident="Byname")
        except (OSError, ValueError) as error:
            raise BynameError(f"cannot listen on {host}:{port} ({error}); try another --port or --host") from error
        click.echo(f"Byname is running at http://{name}:{port}/", err=True)
        if code := setup_code():
            click.echo(f"Make the first administrator at http://{name}:{port}/setup/{code}/", err=True)
    server.run()


@click.command()
@click.option("--queues", default="short,training", show_default=True, help="Separated by commas.")
def worker(queues: str) -> None:
    """Run a worker alone. It takes one job at a time."""
    with _django():
        from annotator.models.jobs import QUEUES
        from webapp.celery import app
        from worker.sweeping import sweeping

        names = queues.replace(",", " ").split()
        if not names or not set(names) <= set(QUEUES):
            raise BynameError(f"--queues takes {' or '.join(QUEUES)}, or both with a comma between")
        warnings.filterwarnings("ignore", "You.re running the worker with superuser")  # as is usual in a container
        options = ["--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        with sweeping(names):
            app.worker_main(["--quiet", "worker", f"--queues={','.join(names)}", *options])


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Also give access to the site's administration.")
def adduser(name: str, admin: bool) -> None:
    """Make an account, and print its API token. The password comes from BYNAME_PASSWORD or a prompt."""
    password = os.environ.get("BYNAME_PASSWORD") or click.prompt(
        "Password", hide_input=True, confirmation_prompt=True, err=True
    )
    with _django():
        _migrate()
        from annotator.services.accounts import add_user, create_token

        token = create_token(user=add_user(name=name, password=password, admin=admin))
    click.echo(f"Made the account {name}. Its API token, shown only now:", err=True)
    click.echo(token)
