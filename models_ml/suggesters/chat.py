"""A client of the chat completions protocol, which OpenAI defined and most model servers speak."""

import json
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import requests
import urllib3

from models_ml.errors import BynameError
from models_ml.suggesters.endpoint import Endpoint
from models_ml.text import UNSTORABLE
from models_ml.web import asked_wait
from models_ml.wording import gettext as _

MAX_REPLY = 1 << 20  # bytes, once unpacked
MAX_TOKENS = 4096  # of an answer, with any reasoning before it
CONNECTING = 10  # seconds
TRIES = 4  # for one question, while the server is busy or away
FIRST_WAIT, LONGEST_WAIT = 2.0, 60.0  # seconds. A longer wait would keep a worker from other jobs
# Parts of a request that some servers refuse, each with what their complaint mentions.
_OPTIONAL = {
    "response_format": re.compile(r"response.format|schema|grammar|structured|guided", re.I),
    "max_tokens": re.compile(r"max_tokens"),
    "max_completion_tokens": re.compile(r"max_completion_tokens"),
    "temperature": re.compile(r"temperature", re.I),
    "system": re.compile(r"system.{0,10}(role|message|prompt)|role.{0,40}system|roles must alternate", re.I),
}
_ABOUT_THE_TEXT = re.compile(r"context.(length|size|window)|too long|content.(filter|policy|management)", re.I)

Message = dict[str, str]


class Unavailable(BynameError):
    """No question will be answered until someone acts or, if `seconds` is given, for about that long."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class Failed(Unavailable):
    """The server is there, and fails each time. The fault may be its own, or lie with this one question."""


class Unanswered(BynameError):
    """This question got no answer, and would get none if it were asked again."""


class Completion(NamedTuple):
    text: str
    is_cut_short: bool
    tokens: int  # that the server says it read and wrote


class _Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class _Busy(Exception):
    """Worth another try. If that keeps happening, it becomes a `lasting`."""

    def __init__(self, lasting: type[Unavailable], cause: str, seconds: float | None = None) -> None:
        self.lasting, self.cause, self.seconds = lasting, cause, seconds


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Text goes to the host that people agreed to, and to no other."""


class Chat:
    def __init__(
        self,
        endpoint: Endpoint,
        spend: Callable[[], None],
        wait: Callable[[float], None] = time.sleep,
        refused: Collection[str] = (),
    ) -> None:
        """`spend` is called before every request, even a repeated one. It and `wait` may raise to stop.

        `refused` is what an earlier client found that this server does not take.
        """
        self.endpoint, self.spend, self.wait, self.refused = endpoint, spend, wait, set(refused)
        self._has_answered = False

    def complete(self, messages: Sequence[Message], schema: Mapping[str, Any]) -> Completion:
        """The first message is the system's. `schema` binds the answer, on servers that can do that."""
        host, failures = self.endpoint.host, 0
        doubted: set[str] = set()  # left out on a guess, which only an answer confirms
        while True:
            self.spend()
            try:
                reply = self._post(request := self._request(messages, schema, self.refused | doubted))
                if reply.status == 200:
                    completion = self._completion(reply.body)
                    self._has_answered, self.refused = True, self.refused | doubted
                    return completion
                doubted.add(self._part_to_leave_out(reply, request))
            except _Busy as busy:
                if (failures := failures + 1) == TRIES:
                    raise busy.lasting(
                        _("{cause}, {tries} times in a row.").format(cause=busy.cause, tries=TRIES)
                    ) from None
                seconds = FIRST_WAIT * 2 ** (failures - 1) if busy.seconds is None else busy.seconds
                if seconds > LONGEST_WAIT:
                    raise Unavailable(
                        _("{host} asks for a pause of {minutes:,.0f} minutes.").format(host=host, minutes=seconds / 60),
                        seconds,
                    ) from None
                self.wait(seconds)

    def _request(self, messages: Sequence[Message], schema: Mapping[str, Any], without: set[str]) -> dict[str, Any]:
        if "system" in without:
            system, first, *rest = messages
            messages = [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        request = {
            "model": self.endpoint.model,
            "messages": messages,
            "temperature": 0,
            "max_completion_tokens" if "max_tokens" in without else "max_tokens": MAX_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "entities", "strict": True, "schema": schema},
            },
        }
        return {part: value for part, value in request.items() if part not in without}

    def _post(self, request: Mapping[str, Any]) -> _Reply:
        """No error of the libraries leaves here, since theirs quote the address and headers."""
        endpoint, deadline = self.endpoint, time.monotonic() + self.endpoint.timeout
        too_slow = _Busy(
            Failed,
            _("{host} did not answer within {seconds:g} seconds").format(host=endpoint.host, seconds=endpoint.timeout),
        )
        try:
            with _Session() as session:
                session.trust_env = not endpoint.is_loopback  # a proxy would take the text off this machine
                url, seconds = endpoint.completions_url, (min(CONNECTING, endpoint.timeout), endpoint.timeout)
                with session.post(url, json=request, auth=self._authorised, timeout=seconds, stream=True) as response:
                    body = bytearray()
                    while block := response.raw.read1(1 << 16, decode_content=True):
                        body += block
                        if len(body) > MAX_REPLY:
                            raise Unanswered(_("the reply was larger than {limit} MB").format(limit=MAX_REPLY >> 20))
                        if time.monotonic() > deadline:
                            raise too_slow
                    return _Reply(response.status_code, response.headers, bytes(body))
        except requests.exceptions.SSLError:
            raise Unavailable(
                _("No trusted, encrypted connection to {host} could be made.").format(host=endpoint.host)
            ) from None
        except requests.ConnectTimeout:
            raise _Busy(Unavailable, _("{host} could not be reached").format(host=endpoint.host)) from None
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise too_slow from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            raise _Busy(
                Unavailable, _("{host} could not be reached, or broke off its reply").format(host=endpoint.host)
            ) from None

    def _authorised(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, or else requests would send whatever a .netrc file holds."""
        if self.endpoint.key:
            request.headers["Authorization"] = f"Bearer {self.endpoint.key}"  # untranslated: a header
        return request

    def _completion(self, body: bytes) -> Completion:
        try:
            reply = json.loads(body.decode(errors="replace"))
            choice = reply["choices"][0]
            content, ending = choice["message"].get("content"), choice.get("finish_reason")
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part.get("type") == "text")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise _Busy(
                Failed, _("{host} replied with something other than a chat completion").format(host=self.endpoint.host)
            ) from None
        usage = reply.get("usage")
        tokens = usage.get("total_tokens") if isinstance(usage, dict) else 0
        return Completion(
            content if isinstance(content, str) else "",  # a refusal has none
            ending in ("length", "content_filter"),
            tokens if isinstance(tokens, int) and 0 < tokens < 10**8 else 0,
        )

    def _part_to_leave_out(self, reply: _Reply, request: Mapping[str, Any]) -> str:
        """For a request that was not taken. It raises if leaving a part out would not help."""
        host, status, complaint = self.endpoint.host, reply.status, reply.body[:4000].decode(errors="replace")
        asked_seconds = asked_wait(reply.headers.get("Retry-After"))
        if 300 <= status < 400:
            raise Unavailable(
                _("{host} redirects the request, and no redirect is followed. Check BYNAME_LLM_URL.").format(host=host)
            )
        if status in (401, 403):
            raise Unavailable(
                _("{host} refused access (HTTP {status}). Check BYNAME_LLM_KEY.").format(host=host, status=status)
            )
        if status == 402 or (status == 429 and "insufficient_quota" in complaint):
            raise Unavailable(_("The account at {host} has no credit left.").format(host=host))
        if status in (408, 409, 429):
            raise _Busy(
                Unavailable, _("{host} was too busy (HTTP {status})").format(host=host, status=status), asked_seconds
            )
        if status == 413 or _ABOUT_THE_TEXT.search(complaint):
            raise Unanswered(_("the server found the text too long, or filtered it"))
        if status in (400, 422, 500, 501) and not self._has_answered:
            sent = {*request, request["messages"][0]["role"]}
            for part, mention in _OPTIONAL.items():
                if part in sent and mention.search(complaint):
                    return part
            if "response_format" in sent and status != 500:  # the likeliest, where the server does not say
                return "response_format"
        if status >= 500:
            raise _Busy(
                Unavailable if status in (502, 503) else Failed,
                _("{host} failed (HTTP {status})").format(host=host, status=status),
                asked_seconds,
            )
        if status in (400, 422) and self._has_answered:
            raise Unanswered(_("the server refused the text (HTTP {status})").format(status=status))
        said = self.endpoint.without_secrets(_message_in(complaint))[:200]
        raise Unavailable(
            _(
                "{host} refused the request (HTTP {answer}). Check BYNAME_LLM_URL, which usually ends in /v1, and "
                "BYNAME_LLM_MODEL."
            ).format(host=host, answer=f"{status}: {said}" if said else status)
        )


def _message_in(complaint: str) -> str:
    try:
        error = json.loads(complaint)
        error = error.get("error", error)
        message = error.get("message") if isinstance(error, dict) else error
    except (ValueError, AttributeError, RecursionError):
        return ""
    return UNSTORABLE.sub("", message).rstrip(". ") if isinstance(message, str) else ""
