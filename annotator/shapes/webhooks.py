"""What webhooks send, and what managers are told of them."""

import json
import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from django.utils import timezone
from django.utils.translation import gettext_noop

# Nobody asks for a delivery, so its errors are stored in English. These are recognised again when one is shown.
NO_ANSWER, REDIRECTED, ANSWERED, NOT_TRUSTED, NOT_PUBLIC, BAD_ALLOWANCE = ERRORS_WITH_VALUES = (
    gettext_noop("No answer came within {timeout:g} seconds."),
    gettext_noop("The receiver answered {status}, a redirect, which is not followed."),
    gettext_noop("The receiver answered {status}."),
    gettext_noop("The receiver's certificate is not trusted: {cause}."),
    gettext_noop("{host} is not at a public address. An administrator can allow it in BYNAME_WEBHOOK_ALLOWED_HOSTS."),
    gettext_noop("BYNAME_WEBHOOK_ALLOWED_HOSTS takes names, addresses and networks, and not {entry!r:.60}."),
)


class Message(NamedTuple):
    """An event as it is sent. Every webhook, and every attempt, gets the same id and body."""

    id: str
    event: str
    body: str
    created: datetime

    @classmethod
    def of(cls, event: str, project: int, data: Mapping[str, object]) -> "Message":
        now = timezone.now()
        payload = {"type": event, "timestamp": now.isoformat(), "data": {"project": project, **data}}
        return cls(f"msg_{secrets.token_hex(16)}", event, json.dumps(payload, separators=(",", ":")), now)


class WebhookChanges(TypedDict, total=False):
    url: str
    events: list[str]
    enabled: bool


class WebhookJson(TypedDict):
    id: int
    url: str
    events: list[str]
    enabled: bool
    why_off: str | None
    pending: int
    failed: int
    created: datetime
    secret: NotRequired[str]  # only in the reply that makes it


class DeliveryAttempt(TypedDict):
    started: str  # in ISO 8601
    seconds: float | None  # None if it has not ended: it is under way, or its worker was stopped
    status: int | None
    error: str


class DeliveryJson(TypedDict):
    id: int
    message_id: str
    event: str
    payload: dict[str, Any]
    state: Literal["pending", "delivered", "failed"]
    next_attempt: datetime | None
    attempts: list[DeliveryAttempt]
    created: datetime


class DeliveryPage(TypedDict):
    results: list[DeliveryJson]
    next: int | None


class Redelivered(TypedDict):
    deliveries: int
