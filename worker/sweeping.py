"""Runs the sweeper beside a worker, for the queues that it serves. One for short jobs also serves webhooks."""

import logging
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

import psutil
from django.conf import settings
from django.db import connection

from annotator.models.jobs import SHORT_QUEUE
from annotator.services.sweeper import Sweeper
from worker.delivering import delivering

logger = logging.getLogger(__name__)


def _megabytes() -> int:
    total = 0
    for process in (own := psutil.Process(), *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total >> 20


@contextmanager
def sweeping(queues: Sequence[str], device: str) -> Iterator[None]:
    sweeper = Sweeper(f"{socket.gethostname()}:{os.getpid()}", queues, device)
    done = threading.Event()

    def run() -> None:
        while not done.is_set():
            try:
                sweeper.sweep(_megabytes())
            except Exception as error:  # the database may be restarting; the next sweep tries again
                logger.warning("Could not look for lost jobs: %s", type(error).__name__)
                connection.close()
            done.wait(settings.SWEEP_SECONDS)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        with delivering() if SHORT_QUEUE in queues else nullcontext():
            yield
    finally:
        done.set()
        thread.join(5)
        sweeper.leave()
