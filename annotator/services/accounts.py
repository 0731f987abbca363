import hashlib
import secrets

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from annotator.models import ApiToken, Membership, Project
from models_ml.errors import BynameError


def add_user(*, name: str, password: str, admin: bool) -> User:
    return store_user(new_user(name=name, password=password, admin=admin))


def new_user(*, name: str, password: str, admin: bool, email: str = "") -> User:
    """Not yet stored. Hashing takes up to a second, which on SQLite no transaction should wait for."""
    user = User(username=name, email=email, is_staff=admin, is_superuser=admin)
    try:
        user.full_clean(exclude=["password"])
        validate_password(password, user)
    except ValidationError as error:
        raise BynameError(" ".join(error.messages)) from None
    user.set_password(password)
    return user


@transaction.atomic
def store_user(user: User) -> User:
    if User.objects.filter(username=user.username).exists():
        raise BynameError("That username has just been taken.")
    user.save()
    # The demo is made before anyone has an account.
    for project in Project.objects.filter(is_demo=True, memberships=None):
        Membership.objects.create(project=project, user=user)
    return user


def reset_path(name: str) -> str:
    """Of a link with which someone sets a new password. It works once, for three days."""
    if (user := User.objects.filter(username=name).first()) is None:
        raise BynameError(f"there is no account called {name}")
    secret = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    return reverse("password_reset_confirm", args=secret)


def setup_code() -> str | None:
    """The secret in the link that makes the first administrator. Making one uses it up."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def create_token(*, user: User) -> str:
    token = secrets.token_hex(20)
    ApiToken.objects.create(user=user, digest=token_digest(token), prefix=token[:6])
    return token


def revoke_token(*, user: User, pk: int) -> None:
    user.api_tokens.filter(pk=pk).delete()
