"""Commands that run the application."""

import gc
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from models_ml.errors import BynameError
from webapp.gpus import CPU, device_in_use, visible_gpus
from webapp.launcher import Launcher
from webapp.paths import remember_address

EVERY_INTERFACE = ("0.0.0.0", "::")


def address(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)(command)
    return click.option("--host", default="127.0.0.1", show_default=True)(command)


@contextmanager
def django_ready(migrated: bool = False) -> Iterator[None]:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    import webapp.celery  # noqa: F401

    try:
        django.setup()
        if migrated:
            from annotator.services.backups import migrate

            migrate()
        gc.set_threshold(20_000)  # imports and exports make many short-lived rows, and few cycles
        yield
    except (ImproperlyConfigured, OperationalError) as error:
        raise BynameError(f"cannot use the database: {' '.join(str(error).split())}") from error


@contextmanager
def _listening(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise BynameError(f"cannot listen on {host}:{port} ({error}); try another --port or --host") from error


@click.command()
@address
@click.option("--demo", is_flag=True, help="Add a sample project, once.")
def serve(host: str, port: int, demo: bool) -> None:
    """Migrate, then run the web server and the workers. Ctrl-C stops them all."""
    with _listening(host, port):  # say so before any worker has started
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        socket.create_server((host, port), family=family).close()
    trainers = [["worker", "--queues", "training,gpu", "--gpu", gpu, "--launched"] for gpu in visible_gpus()]
    roles = [["web", "--host", host, "--port", str(port)], ["worker", "--queues", "short", "--launched"]]
    roles += trainers or [["worker", "--queues", "training", "--launched"]]
    raise SystemExit(Launcher().run(first=["prepare", *["--demo"] * demo], then=roles))


@click.command(hidden=True)
@click.option("--demo", is_flag=True)
def prepare(demo: bool) -> None:
    """The first step of `serve`, in a process of its own so that the launcher stays small."""
    with django_ready(migrated=True):
        if demo:
            from annotator.services.demo import add_demo

            add_demo()


@click.command()
@address
def web(host: str, port: int) -> None:
    """Run the web server alone."""
    is_open = host in EVERY_INTERFACE
    name = socket.gethostname() if is_open else f"[{host}]" if ":" in host else host
    os.environ["BYNAME_ALLOWED_HOSTS"] = f"{os.environ.get('BYNAME_ALLOWED_HOSTS', '')},{name}"
    with django_ready(migrated=True):
        from django.conf import settings

        from annotator.services.accounts import setup_code
        from webapp.web_server import web_server
        from webapp.wsgi import application

        with _listening(host, port):
            server = web_server(application, host, port)
        direct = f"http://{name}:{port}"
        remember_address(direct)
        # A container's name means nothing outside it, and localhost is right wherever its port is published.
        link = settings.PUBLIC_URL.geturl().rstrip("/") or (f"http://localhost:{port}" if is_open else direct)
        elsewhere = f", and for other machines at {direct}/" if is_open and not settings.PUBLIC_URL.hostname else ""
        click.echo(f"Byname is running at {link}/{elsewhere}", err=True)
        if code := setup_code():
            click.echo(f"Make the first administrator at {link}/setup/{code}/", err=True)
    server.run()


@click.command()
@click.option("--queues", help="Separated by commas. By default short,training; and gpu too, where there is one.")
@click.option("--gpu", help="The index or UUID of the one GPU to use.")
@click.option("--launched", is_flag=True, hidden=True)
def worker(queues: str | None, gpu: str | None, launched: bool) -> None:
    """Run a worker alone. It takes one job at a time."""
    if gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    with django_ready():
        from celery.signals import worker_ready

        from annotator.models.jobs import SHORT_QUEUE
        from webapp.celery import app
        from worker.supervision import Supervisor
        from worker.sweeping import sweeping

        names, device = _queues_and_device(queues)
        warnings.filterwarnings("ignore", "You.re running the worker with superuser")  # as is usual in a container
        options = ["--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        if SHORT_QUEUE not in names:
            os.nice(5)  # training gives way to review
        if launched:  # `serve` stops it. Celery would also act on Ctrl-C, and two shutdowns trip over each other
            worker_ready.connect(lambda **_: signal.signal(signal.SIGINT, signal.SIG_IGN), weak=False)
        # Someone waits for an import. A training takes seconds to load torch anyway, so its child can start late.
        supervisor = Supervisor([sys.executable, "-P", "-m", "webapp.job_process"], ready=SHORT_QUEUE in names)
        with supervisor, sweeping(names, device):
            app.worker_main(["--quiet", "worker", f"--queues={','.join(names)}", *options])


def _queues_and_device(asked: str | None) -> tuple[list[str], str]:
    """A worker whose GPU turns out not to work leaves that queue to others, unless it has no other."""
    from annotator.models.jobs import GPU_QUEUE, QUEUES, SHORT_QUEUE

    names = asked.replace(",", " ").split() if asked else list(QUEUES)
    if not names or not set(names) <= set(QUEUES):
        raise BynameError(f"--queues takes any of {', '.join(QUEUES)}, with commas between")
    device, fault = (CPU, None) if names == [SHORT_QUEUE] else device_in_use()
    if fault:
        click.echo(f"Training on the processor, since {fault}", err=True)
    if device == CPU and (fault or not asked) and set(names) - {SHORT_QUEUE, GPU_QUEUE}:
        names = [name for name in names if name != GPU_QUEUE]
    return names, device
