"""The product's settings for a server that a test starts. Hashing one password properly takes half a second."""

import os
import socket
from ipaddress import ip_address

from webapp.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

_look_up = socket.getaddrinfo


def _look_up_this_machine(host, *arguments, **options):
    """So that a webhook with a made-up address, as a fuzzer gives them, reaches nobody."""
    try:
        is_here = host in (None, "", "localhost") or ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        is_here = False
    if not is_here:
        raise socket.gaierror(socket.EAI_NONAME, "This test server is offline")
    return _look_up(host, *arguments, **options)


if os.environ.get("HF_HUB_OFFLINE"):
    socket.getaddrinfo = _look_up_this_machine
