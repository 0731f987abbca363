"""What Byname's HTTP clients share: the language model's, the webhooks' and `byname.Client`."""

import ipaddress
import re
import time
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def has_login(url: str) -> bool:
    """Whether a name or a password stands before its host."""
    return "@" in urlsplit(url).netloc


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def asked_wait(retry_after: str | None) -> float | None:
    """In seconds. The header `Retry-After` has those, or a date (RFC 9110, section 10.2.3)."""
    asked = (retry_after or "").strip()
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", asked):
        return float(asked)
    try:
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
