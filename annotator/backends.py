"""Password logins, slowed after repeated failures. The site's administration goes through this too."""

import hashlib
import unicodedata
from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy

from annotator.models import FailedLogin

MOST_FAILURES, WINDOW = 5, timedelta(minutes=10)
THROTTLED = gettext_lazy("Too many failed logins. Try again in ten minutes, or reset your password.")


def caseless(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def namesakes(name: str) -> QuerySet[User]:
    """The accounts with this name in any case. They are compared here, because SQLite folds only ASCII."""
    wanted = caseless(name)
    return User.objects.filter(
        pk__in=[pk for pk, username in User.objects.values_list("pk", "username") if caseless(username) == wanted]
    )


def account_called(name: str) -> User | None:
    """In any case, unless that is in doubt: the first release let "Ben" and "ben" both exist."""
    if exact := User.objects.filter(username=name).first():
        return exact
    found = list(namesakes(name))
    return found[0] if len(found) == 1 else None


def _key(request: HttpRequest | None, name: str, account: User | None) -> str:
    """Failures count against one password, so setting another, in any way, ends a lockout at every address."""
    address = request.META.get("REMOTE_ADDR") if request else ""
    target = f"{address} {caseless(name)} {account.password if account else ''}"
    return hashlib.sha256(target.encode(errors="replace")).hexdigest()


def _failures(key: str) -> QuerySet[FailedLogin]:
    return FailedLogin.objects.filter(key=key, created__gt=timezone.now() - WINDOW)


def is_throttled(request: HttpRequest | None, name: str) -> bool:
    return _failures(_key(request, name, account_called(name))).count() >= MOST_FAILURES


class ThrottledBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **more: Any
    ) -> Any:
        if username is None or password is None:
            return None
        account = account_called(username)
        key = _key(request, username, account)
        if _failures(key).count() >= MOST_FAILURES:
            raise PermissionDenied
        if user := super().authenticate(request, account.username if account else username, password, **more):
            _failures(key).delete()
        else:
            FailedLogin.objects.create(key=key)
        return user

    def get_user(self, user_id: int) -> User | None:
        """With their language, which every request needs, in the same query."""
        user = User.objects.select_related("preference").filter(pk=user_id).first()
        return user if user and self.user_can_authenticate(user) else None
