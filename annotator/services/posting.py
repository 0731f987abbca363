"""One attempt to hand a message to a webhook's receiver, signed as Standard Webhooks specifies. It uses no database.

`http.client` follows no redirect and knows of no proxy, and it can be given a socket. So the address that is checked is
the one that is connected to, with no second look-up in between.
"""

import base64
import hmac
import http.client
import secrets
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import certifi
from django.utils.translation import gettext_noop

from annotator.services.destinations import permitted
from annotator.shapes.webhooks import ANSWERED, NO_ANSWER, NOT_TRUSTED, REDIRECTED
from models_ml.errors import BynameError
from models_ml.web import asked_wait

SECRET_PREFIX = "whsec_"
_SECRET_BYTES = 32
_READ = 1 << 16  # bytes of a reply that are read and dropped, so that the receiver sees an orderly close


class Parcel(NamedTuple):
    url: str
    secrets: Sequence[str]  # two, for a while after one was replaced
    message_id: str
    body: str


class Outcome(NamedTuple):
    """Nothing of the reply's body is kept, so a webhook is no way to read what the server can reach."""

    seconds: float
    status: int | None = None
    error: str = ""  # empty if it was delivered
    retry_after: float | None = None


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(_SECRET_BYTES)).decode()


def signed_headers(parcel: Parcel, timestamp: int) -> dict[str, str]:
    content = f"{parcel.message_id}.{timestamp}.{parcel.body}".encode()
    keys = (base64.b64decode(secret.removeprefix(SECRET_PREFIX)) for secret in parcel.secrets)
    signatures = (base64.b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": parcel.message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


def post(parcel: Parcel, timeout: float) -> Outcome:
    """`timeout` is in seconds, for all of it."""
    started = time.monotonic()
    try:
        status, retry_after = _exchange(parcel, started + timeout)
    except (BynameError, OSError, http.client.HTTPException, UnicodeError) as error:
        seconds = time.monotonic() - started
        is_late = isinstance(error, TimeoutError) or seconds >= timeout
        return Outcome(seconds, error=NO_ANSWER.format(timeout=timeout) if is_late else _cause(error))
    return Outcome(time.monotonic() - started, status, _fault_in(status), retry_after)


def _exchange(parcel: Parcel, deadline: float) -> tuple[int, float | None]:
    url = urlsplit(parcel.url)
    host, is_encrypted = url.hostname or "", url.scheme == "https"
    port = url.port or (443 if is_encrypted else 80)
    target = quote((url.path or "/") + (url.query and f"?{url.query}"), safe="%/?:@!$&'()*+,;=[]")
    headers = {"Content-Type": "application/json", "User-Agent": "Byname-Webhooks", "Connection": "close"}
    with _connected(host, port, deadline) as plain, _cut_off(plain, deadline):
        if is_encrypted:
            connection: http.client.HTTPConnection = http.client.HTTPSConnection(host, port, context=_tls())
            connection.sock = _tls().wrap_socket(plain, server_hostname=host.removesuffix("."))
        else:
            connection = http.client.HTTPConnection(host, port)
            connection.sock = plain
        with closing(connection):
            connection.request("POST", target, parcel.body.encode(), headers | signed_headers(parcel, int(time.time())))
            with connection.getresponse() as reply, suppress(OSError, http.client.HTTPException, ValueError):
                reply.read(_READ)
            return reply.status, asked_wait(reply.headers.get("Retry-After"))


def _connected(host: str, port: int, deadline: float) -> socket.socket:
    resolved = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    places = {ip_address(place[0]): (family, place) for family, _, _, _, place in resolved}
    addresses = permitted(host, list(places))
    failure: OSError = TimeoutError()
    for index, address in enumerate(addresses):
        if (seconds_left := deadline - time.monotonic()) <= 0:
            break
        try:
            # An address that drops packets must leave time for the others.
            return _socket_to(*places[address], seconds_left / (len(addresses) - index))
        except OSError as error:
            failure = error
    raise failure


def _socket_to(family: int, place: tuple[object, ...], seconds: float) -> socket.socket:
    plain = socket.socket(family, socket.SOCK_STREAM)
    try:
        plain.settimeout(seconds)
        plain.connect(place)
    except OSError:
        plain.close()
        raise
    plain.settimeout(None)  # `_cut_off` takes over
    return plain


@contextmanager
def _cut_off(plain: socket.socket, deadline: float) -> Iterator[None]:
    """A socket's own timeout starts again with each byte, so a receiver that trickles could hold it for ever."""

    def cut() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    with plain.dup() as twin:  # TLS takes the original over
        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


@cache
def _tls() -> ssl.SSLContext:
    """It trusts the system's authorities, or those of SSL_CERT_FILE; and certifi's, as macOS gives Python none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _fault_in(status: int) -> str:
    if 200 <= status < 300:
        return ""
    if 300 <= status < 400:
        return REDIRECTED.format(status=status)
    return ANSWERED.format(status=f"{status} {http.client.responses.get(status, '')}".strip())


def _cause(error: Exception) -> str:
    match error:
        case BynameError():
            return str(error)
        case socket.gaierror() | UnicodeError():
            return gettext_noop("The host's name could not be looked up.")
        case ssl.SSLCertVerificationError():
            return NOT_TRUSTED.format(cause=error.verify_message.rstrip("."))
        case ssl.SSLError():
            return gettext_noop("No encrypted connection could be made. Does the receiver speak https?")
        case ConnectionRefusedError():
            return gettext_noop("The connection was refused.")
        case ConnectionError():
            return gettext_noop("The receiver closed the connection without an answer.")
        case http.client.HTTPException():
            return gettext_noop("The receiver's answer was not HTTP.")
    return gettext_noop("The receiver could not be reached.")
