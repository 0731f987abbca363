"""WSGI middleware that sends each download at its client's pace, on a thread that no other request needs."""

import json
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from webapp.connections import EXCHANGE, Client, Exchange
from webapp.download_places import Places

PIECE = 1 << 16  # bytes
AT_WORK = 2  # downloads that make their next piece at one time; more would take the interpreter from other requests
Headers = list[tuple[str, str]]


class Downloads:
    """A download is a reply that is an attachment. Any other passes through as it is."""

    def __init__(self, application: WSGIApplication, outside_pool: Callable[[], AbstractContextManager[None]]) -> None:
        self._application, self._outside_pool = application, outside_pool
        self._places = Places(settings.STALL_SECONDS)
        self._at_work = threading.Semaphore(AT_WORK)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started: list[tuple[str, Headers]] = []

        def hold_back(status: str, headers: Headers, exc_info: Any = None) -> Any:
            started.append((status, headers))

        exchange = environ.pop(EXCHANGE)  # or the two would be a cycle, which keeps the request's body in memory
        body = self._application(environ, hold_back)  # Django starts its reply before it returns
        status, headers = started[-1]
        if any(name == "Content-Disposition" and value.startswith("attachment") for name, value in headers):
            return self._download(exchange, start_response, status, headers, body)
        start_response(status, headers)
        return body

    def _download(
        self, exchange: Exchange, start_response: StartResponse, status: str, headers: Headers, body: Any
    ) -> Iterator[bytes]:
        with ExitStack() as stack:
            stack.enter_context(self._outside_pool())
            stack.callback(body.close)
            release_database = stack.enter_context(_releasable_database())
            release_database()
            if not self._places.take(exchange.channel):
                exchange.hang_up_afterwards()
                yield _refuse(start_response)
                return
            stack.callback(self._places.leave, exchange.channel)
            start_response(status, headers)
            yield from self._paced(exchange.channel, _pieces(body), release_database)

    def _paced(self, client: Client, pieces: Iterator[bytes], when_slow: Callable[[], None]) -> Iterator[bytes]:
        client.queue_little()
        while True:
            with self._at_work:
                piece = next(pieces, None)
            if piece is None:
                client.reset_on_close(False)
                return
            client.reset_on_close(True)  # whatever ends it early: an error, a stall, or the death of this process
            yield piece
            client.wait_until_sent(when_slow)


def _pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Of one size, whether the chunks are lines or books."""
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        while len(pending) >= PIECE:
            yield bytes(pending[:PIECE])
            del pending[:PIECE]
    if pending:
        yield bytes(pending)


def _refuse(start_response: StartResponse) -> bytes:
    body = json.dumps({"detail": _("Too many downloads are under way. Try again in a minute.")}).encode()
    headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body))), ("Retry-After", "60")]
    start_response("503 Service Unavailable", headers)  # untranslated: part of HTTP
    return body


@contextmanager
def _releasable_database() -> Iterator[Callable[[], None]]:
    """Gives a function that closes this thread's connection unless it is in use. The next query opens another.

    PostgreSQL allows only so many, and downloads that wait must not hold those that other requests need.
    """
    cursors: weakref.WeakSet[object] = weakref.WeakSet()

    def note_cursor(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        cursors.add(context["cursor"])
        return execute(sql, params, many, context)

    def release() -> None:
        if not cursors and not connection.in_atomic_block:  # `iterator()` keeps a cursor between pieces
            connection.close()

    with connection.execute_wrapper(note_cursor):
        yield release
