"""Accounts, their addresses and their API tokens."""

import hashlib
import secrets

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from annotator.backends import THROTTLED, account_called, is_throttled, namesakes
from annotator.models import ApiToken, Membership, Preference, Project
from annotator.store.locks import writing_accounts
from models_ml.errors import BynameError

MAX_PASSWORD = 4096  # characters, where one is asked for to confirm a change


def add_user(*, name: str, password: str, admin: bool) -> User:
    return store_user(new_user(name=name, password=password, admin=admin))


def new_user(*, name: str, password: str | None, admin: bool, email: str = "") -> User:
    """Not yet stored. Hashing takes up to a second, which on SQLite no transaction should wait for."""
    user = User(username=name, email=email, is_staff=admin, is_superuser=admin)
    try:
        user.full_clean(exclude=["password"])
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise BynameError(" ".join(error.messages)) from None
    user.set_password(password)
    return user


def check_name_is_free(name: str, owner: User | None = None) -> None:
    if any(account != owner for account in namesakes(name)):
        raise BynameError(_("That username is taken. Names that differ only in case count as the same."))


def save_new_user(user: User) -> User:
    with writing_accounts():
        check_name_is_free(user.username)
        user.save()
    return user


@transaction.atomic
def store_user(user: User) -> User:
    save_new_user(user)
    # The demo is made before anyone has an account.
    for project in Project.objects.filter(is_demo=True, memberships=None):
        Membership.objects.create(project=project, user=user)
    return user


def set_email(request: HttpRequest, *, user: User, email: str, password: str) -> None:
    """Whoever has the address can set a new password, so changing it takes the present one."""
    if user.has_usable_password() and not authenticate(request, username=user.username, password=password):
        raise BynameError(str(THROTTLED) if is_throttled(request, user.username) else _("That is not your password."))
    user.email = User.objects.normalize_email(email)
    user.save(update_fields=["email"])


def set_language(*, user: User, language: str) -> None:
    """With none, each browser decides again."""
    if language:
        Preference.objects.update_or_create(user=user, defaults={"language": language})
    else:
        Preference.objects.filter(user=user).delete()


def reset_path(name: str) -> str:
    if (user := account_called(name)) is None:
        raise BynameError(f"there is no account called {name}")  # untranslated: for the command line
    return reset_path_of(user)


def reset_path_of(user: User) -> str:
    """Of a link with which someone sets a new password. It works once, for three days."""
    secret = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    return reverse("password_reset_confirm", args=secret)


def setup_code() -> str | None:
    """The secret in the link that makes the first administrator. Making one uses it up."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def create_token(*, user: User, token: str = "") -> str:
    token = token or secrets.token_hex(20)
    ApiToken.objects.create(user=user, digest=token_digest(token), prefix=token[:6])
    return token


def revoke_token(*, user: User, pk: int) -> None:
    user.api_tokens.filter(pk=pk).delete()
