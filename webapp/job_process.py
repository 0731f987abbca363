"""The child in which a worker runs its jobs. Its one argument is the descriptor of its pipe to that worker."""

import signal
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]

from webapp.commands.server import django_ready


def main(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the whole group; the worker decides
    # As an exception, so that drafts are removed, and PostgreSQL is told to give up the query.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    set_pdeathsig("SIGKILL")  # on Linux. Elsewhere an orphan ends when it next uses the pipe
    pipe: Connection[Any, Any] = Connection(descriptor)
    with django_ready(), suppress(EOFError, ConnectionError):
        from django.db import connections

        from worker.tasks import run_attempt

        while True:
            attempt, tempfile.tempdir = pipe.recv()
            ending = run_attempt(attempt)
            connections.close_all()
            pipe.send((ending, _is_spent()))


def _is_spent() -> bool:
    """Only a process that has loaded torch can be."""
    devices = sys.modules.get("models_ml.neural.devices")
    return bool(devices and devices.needs_new_process())


if __name__ == "__main__":
    main(int(sys.argv[1]))
