"""One thread tags for every request. Whatever arrives while it is busy goes into its next batch."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from http import HTTPStatus
from typing import NamedTuple

from models_ml.records import Record
from models_ml.serving.requests import MOST_REQUESTS, Refused

BATCH_CHARACTERS = 8000  # enough to keep the cores busy, and few enough that a newcomer's turn comes soon


class _Waiting(NamedTuple):
    text: str
    record: Future[Record]


class Batcher:
    def __init__(self, tag: Callable[[list[str]], Iterable[Record]]) -> None:
        self._tag = tag
        self._turns: deque[deque[_Waiting]] = deque()  # each request's texts that no batch has taken yet
        self._arrived = threading.Condition()
        self._places = threading.BoundedSemaphore(MOST_REQUESTS)
        threading.Thread(target=self._work, name="tagging", daemon=True).start()

    def tag(self, texts: Sequence[str]) -> list[Record]:
        """Waits for them, and raises what tagging one of them raised."""
        if not self._places.acquire(blocking=False):
            raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, f"{MOST_REQUESTS} requests are waiting. Try again shortly.")
        try:
            waiting = [_Waiting(text, Future()) for text in texts]
            if waiting:
                with self._arrived:
                    self._turns.append(deque(waiting))
                    self._arrived.notify()
            return [item.record.result() for item in waiting]
        finally:
            self._places.release()

    def _work(self) -> None:
        while True:
            self._answer(self._next_batch())

    def _next_batch(self) -> list[_Waiting]:
        """A text from each request in turn, so that one with many does not hold up the rest."""
        batch, size = [], 0
        with self._arrived:
            self._arrived.wait_for(lambda: self._turns)
            while self._turns and size < BATCH_CHARACTERS:
                request = self._turns.popleft()
                batch.append(request.popleft())
                size += len(batch[-1].text)
                if request:
                    self._turns.append(request)
        return batch

    def _answer(self, batch: Sequence[_Waiting]) -> None:
        try:
            answers = list(zip(batch, self._tag([item.text for item in batch]), strict=True))
        except Exception as error:  # whatever it is, it belongs to the request whose text caused it
            if len(batch) == 1:
                batch[0].record.set_exception(error)
            else:
                for item in batch:
                    self._answer([item])
        else:
            for item, record in answers:
                item.record.set_result(record)
