import hashlib
import secrets

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import salted_hmac

from annotator.models import ApiToken, Membership, Project
from models_ml.errors import BynameError


@transaction.atomic
def add_user(*, name: str, password: str, admin: bool) -> User:
    user = User(username=name, is_staff=admin, is_superuser=admin)
    try:
        user.full_clean(exclude=["password"])
        validate_password(password, user)
    except ValidationError as error:
        raise BynameError(" ".join(error.messages)) from None
    user.set_password(password)
    user.save()
    # The demo is made before anyone has an account.
    for project in Project.objects.filter(is_demo=True, memberships=None):
        Membership.objects.create(project=project, user=user)
    return user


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
