"""Password logins, slowed after repeated failures. The site's administration goes through this too."""

import hashlib
from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from annotator.models import FailedLogin

MOST_FAILURES, WINDOW = 5, timedelta(minutes=10)


def _key(request: HttpRequest | None, name: str | None) -> str:
    address = request.META.get("REMOTE_ADDR") if request else ""
    return hashlib.sha256(f"{address} {name}".casefold().encode(errors="replace")).hexdigest()


def _failures(request: HttpRequest | None, name: str | None) -> QuerySet[FailedLogin]:
    return FailedLogin.objects.filter(key=_key(request, name), created__gt=timezone.now() - WINDOW)


def is_throttled(request: HttpRequest | None, name: str | None) -> bool:
    return _failures(request, name).count() >= MOST_FAILURES


class ThrottledBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **more: Any
    ) -> Any:
        if is_throttled(request, username):
            raise PermissionDenied
        if user := super().authenticate(request, username, password, **more):
            _failures(request, username).delete()
        elif password is not None:
            FailedLogin.objects.create(key=_key(request, username))
        return user
