"""Sends webhooks' messages beside a worker, so that they wait for no job and no job waits for them."""

import logging
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import connection

from annotator.services import deliveries
from annotator.services.deliveries import Taken
from annotator.services.posting import Outcome, post
from models_ml.report_keys import UNEXPECTED_ERROR

logger = logging.getLogger(__name__)

AT_ONCE = 64  # receivers that one worker may be waiting for
BETWEEN_LOOKS = 0.5  # seconds


class Courier:
    """Each attempt has a thread that only talks to its receiver. The database is used by the caller's thread alone."""

    def __init__(self) -> None:
        self.under_way: set[int] = set()  # webhooks
        self._ended: queue.SimpleQueue[tuple[Taken, Outcome]] = queue.SimpleQueue()

    def start_what_is_due(self) -> None:
        for webhook in deliveries.waiting_webhooks(AT_ONCE - len(self.under_way), without=self.under_way):
            if taken := deliveries.take(webhook):
                threading.Thread(target=self._attempt, args=[taken], daemon=True).start()
                self.under_way.add(webhook)

    def note_outcomes(self, patience: float) -> None:
        """The first is awaited for `patience` seconds."""
        with suppress(queue.Empty):
            self._note(*self._ended.get(timeout=patience))
            while True:
                self._note(*self._ended.get_nowait())

    def _attempt(self, taken: Taken) -> None:
        try:
            outcome = post(taken.parcel, settings.WEBHOOK_TIMEOUT)
        except Exception as error:
            logger.exception("Delivery %s failed", taken.delivery)
            outcome = Outcome(0, error=UNEXPECTED_ERROR.format(error=type(error).__name__))
        self._ended.put((taken, outcome))

    def _note(self, taken: Taken, outcome: Outcome) -> None:
        """If the database fails here, the webhook's hold runs out and the message is sent again."""
        self.under_way.discard(taken.webhook)
        deliveries.note_outcome(taken, outcome)
        logger.info("Delivery %s of webhook %s: %s", taken.delivery, taken.webhook, outcome.error or "delivered")


@contextmanager
def delivering() -> Iterator[None]:
    done = threading.Event()

    def run() -> None:
        courier = Courier()
        while not done.is_set():
            try:
                courier.start_what_is_due()
                courier.note_outcomes(BETWEEN_LOOKS)
            except Exception as error:  # the database may be restarting
                logger.warning("Could not send webhooks' messages: %s", type(error).__name__)
                connection.close()
                done.wait(settings.SWEEP_SECONDS)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(2 * BETWEEN_LOOKS)
