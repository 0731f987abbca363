"""Where a webhook may go: to public addresses, and to those others that an administrator has allowed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from annotator.models.webhooks import MAX_URL
from annotator.shapes.webhooks import BAD_ALLOWANCE, NOT_PUBLIC
from models_ml import web
from models_ml.errors import BynameError

Address = IPv4Address | IPv6Address

_LOCALHOST = (ip_address("127.0.0.1"), ip_address("::1"))
_HOST_NAME = re.compile(r"[\w-]+(\.[\w-]+)*")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")  # its last four bytes are the IPv4 address that is really reached
# Some releases of Python take these for global.
_NOT_PUBLIC = (
    ip_network("192.0.0.0/24"),  # for protocols' own use
    ip_network("168.63.129.16"),  # by which an Azure machine reaches its host
    ip_network("2001::/23"),  # for protocols' own use, such as Teredo's tunnels to any IPv4 address
    ip_network("2002::/16"),  # 6to4's tunnels, likewise
    ip_network("3fff::/20"),  # for documentation
)


def check_url(url: str) -> None:
    """All that can be told without looking its host up. What a name stands for is checked at each attempt."""
    if len(url) > MAX_URL:
        raise BynameError(_("A webhook's address may have at most {most:,} characters.").format(most=MAX_URL))
    if not url.isprintable() or " " in url or "\\" in url or not web.is_web_address(url):
        raise BynameError(_("A webhook's address starts with https:// or http://, names a host, and has no spaces."))
    if web.has_login(url):
        raise BynameError(_("A webhook's address cannot hold a name or a password. Its signature says who is sending."))
    host = urlsplit(url).hostname or ""
    try:
        permitted(host, _LOCALHOST if _plain(host) == "localhost" else [ip_address(host)])
    except ValueError:
        _check_name(host)


def _check_name(host: str) -> None:
    with suppress(UnicodeError):
        if _HOST_NAME.fullmatch(_plain(host).encode("idna").decode()):
            return
    raise BynameError(_("{host:.100} is not a host's name.").format(host=host))


def permitted(host: str, addresses: Sequence[Address]) -> list[Address]:
    """Those of a host's addresses that may be connected to. It raises if there is none."""
    reachable = [address for address in addresses if is_public(address) or _is_allowed(host, address)]
    if not reachable:
        raise BynameError(_(NOT_PUBLIC).format(host=host))
    return reachable


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _NOT_PUBLIC)


def _is_allowed(host: str, address: Address) -> bool:
    address = _unwrapped(address)
    for entry in settings.WEBHOOK_ALLOWED_HOSTS.replace(",", " ").split():
        try:
            if address in ip_network(entry.strip("[]"), strict=False):
                return True
        except ValueError:
            if not _HOST_NAME.fullmatch(name := _plain(entry)):
                raise BynameError(_(BAD_ALLOWANCE).format(entry=entry)) from None
            if name == _plain(host) or (name == "localhost" and address in _LOCALHOST):
                return True
    return False


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _plain(name: str) -> str:
    return name.lower().removesuffix(".")
