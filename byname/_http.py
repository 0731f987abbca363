"""Requests to one server. Each has a timeout, follows no redirect, and fails only as a `BynameError`."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from urllib.parse import urlsplit

import requests
import urllib3

from byname._warning import warn
from models_ml import web
from models_ml.errors import BynameError

API = "/api/v1/"
READ_TRIES = 3  # a request that writes is sent once
FIRST_WAIT, LONGEST_WAIT = 0.5, 10.0  # seconds
CONNECTING = 10  # seconds
PAGE = 200  # rows
_AWAY = (502, 503, 504)
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)


class ServerError(BynameError):
    """The server refused a request, with this HTTP `status`. That is None if no whole answer came."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    @property
    def may_pass(self) -> bool:
        """Whether the server seems to be away or busy, and has nothing against the request."""
        return self.status is None or self.status in _AWAY


class Upload(NamedTuple):
    content: IO[bytes]
    media_type: str


class Connection:
    def __init__(self, url: str, token: str, timeout: float) -> None:
        if not web.is_web_address(url) or web.has_login(url):
            raise BynameError("The server's address must be like http://127.0.0.1:8000, with no name or password.")
        if not (token.isascii() and token.isprintable()):
            raise BynameError("The token holds a character that no token has.")
        if not timeout > 0:
            raise BynameError("The timeout must be a number of seconds above 0.")
        self.url = url.rstrip("/").removesuffix(API.rstrip("/"))
        self._host, self._token, self._timeout = urlsplit(url).netloc, token, timeout
        self._session = requests.Session()
        self._session.trust_env = not web.is_loopback(url)  # no proxy can reach this machine's loopback

    def close(self) -> None:
        self._session.close()

    def ask(self, method: str, path: str, body: object = None, query: Mapping[str, object] | None = None) -> Any:
        """The reply's JSON, or None if it has none. `body` is an `Upload`, or what is to be sent as JSON."""
        response = self.send(method, path, body, query)
        if response.status_code == 204:
            return None
        try:
            return response.json()
        except ValueError:
            kind = response.headers.get("Content-Type", "no type")
            message = f"{self._host} answered with {kind:.60}, not JSON. Is this the address of Byname's server?"
            raise ServerError(message, response.status_code) from None

    def pages(self, path: str, query: Mapping[str, object]) -> Iterator[dict[str, Any]]:
        """A route takes its place as `after` or as `offset`, and ignores the other."""
        query = {"limit": PAGE, **query}
        page = self.ask("GET", path, query=query)
        if isinstance(page, list):
            yield from self._plain_pages(path, query, page)
            return
        if "results" not in page:
            raise BynameError(f"{path} gives no list of results.")
        if page.get("current") is False:
            warn("The register is still catching up with people's work, so this list may be incomplete.")
        yield from page["results"]
        while (place := page.get("next")) is not None:
            page = self.ask("GET", path, query={**query, "after": place, "offset": place})
            yield from page["results"]

    def _plain_pages(self, path: str, query: Mapping[str, Any], rows: list[Any]) -> Iterator[dict[str, Any]]:
        """For a route that gives a bare list. One that has no pages gives the same list again."""
        offset, limit = int(query.get("offset", 0)), int(query["limit"])
        while True:
            yield from rows
            if len(rows) != limit:
                return
            earlier, offset = rows, offset + limit
            rows = self.ask("GET", path, query={**query, "after": rows[-1].get("id"), "offset": offset})
            if rows == earlier:
                return

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        stream_as: str | None = None,
    ) -> requests.Response:
        """With `stream_as`, the content coding to ask for, the reply's body is left for the caller to read."""
        headers = {"Accept-Encoding": stream_as} if stream_as else {}
        content: IO[bytes] | bytes | None = None
        if isinstance(body, Upload):
            content, headers["Content-Type"] = body
        elif body is not None:
            content, headers["Content-Type"] = as_json(body).encode(), "application/json"
        for tries in range(1, READ_TRIES if method == "GET" else 1):
            try:
                return self._send_once(method, path, query, headers, content, bool(stream_as))
            except ServerError as error:
                if not error.may_pass:
                    raise
                time.sleep(min(error.retry_after or FIRST_WAIT * tries, LONGEST_WAIT))
        return self._send_once(method, path, query, headers, content, bool(stream_as))

    def _send_once(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None,
        headers: Mapping[str, str],
        content: IO[bytes] | bytes | None,
        stream: bool,
    ) -> requests.Response:
        with self._network_errors(writes=method != "GET"):
            response = self._session.request(
                method,
                self.url + API + path.removeprefix(API).lstrip("/"),
                params=query,
                data=content,
                headers=headers,
                auth=self._authorised,
                timeout=(min(CONNECTING, self._timeout), self._timeout),
                allow_redirects=False,  # one would turn a POST into a GET, which then seems to have worked
                stream=stream,
            )
            if response.status_code < 300:
                return response
            with response:
                retry_after = web.asked_wait(response.headers.get("Retry-After"))
                raise ServerError(self._reason(response), response.status_code, retry_after)

    def _authorised(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, or else requests would send whatever a .netrc file holds."""
        request.headers["Authorization"] = f"Token {self._token}"
        return request

    @contextmanager
    def _network_errors(self, writes: bool) -> Iterator[None]:
        try:
            yield
        except requests.exceptions.SSLError as error:
            raise ServerError(f"No trusted, encrypted connection to {self._host} could be made.") from error
        except NETWORK_ERRORS as error:
            if _was_never_sent(error):
                raise ServerError(f"{self._host} cannot be reached. Is Byname running there?") from error
            is_slow = isinstance(error, requests.Timeout)
            fault = f"did not answer within {self._timeout:g} seconds" if is_slow else "broke off its answer"
            doubt = " The request may have been carried out, so it was not sent again." if writes else ""
            raise ServerError(f"{self._host} {fault}.{doubt}") from error

    def _reason(self, response: requests.Response) -> str:
        status = f"HTTP {response.status_code}"
        if response.is_redirect:
            place = response.headers["Location"]
            return f"{self._host} redirects to {place:.200} ({status}). Check the address, which is not followed."
        try:
            return f"{_in_words(response.json()):.2000} ({status})"
        except (ValueError, RecursionError):
            return f"{self._host} answered {status} {response.reason} for {urlsplit(response.url).path}"


def _was_never_sent(error: Exception) -> bool:
    cause = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(cause, urllib3.exceptions.ConnectTimeoutError)  # a refusal and an unknown name are kinds of it


def _in_words(fault: object) -> str:
    """The server gives a `detail`, or each field with its faults."""
    if isinstance(fault, list):
        return " ".join(filter(None, map(_in_words, fault)))
    if not isinstance(fault, dict):
        return str(fault)
    if "detail" in fault:
        return _in_words(fault["detail"])
    return " ".join(f"{field}: {_in_words(own)}".removeprefix("non_field_errors: ") for field, own in fault.items())


def as_json(value: object) -> str:
    def plain(other: Any) -> object:
        if hasattr(other, "tolist"):  # numpy's numbers, which offsets from a data frame or a model often are
            return other.tolist()
        if isinstance(other, Mapping):
            return dict(other)
        raise TypeError(f"JSON cannot hold a {type(other).__name__}")

    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise BynameError(str(error)) from error
