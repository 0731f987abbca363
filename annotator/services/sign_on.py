"""Which account belongs to whom the sign-on provider vouches for. Import this only where sign-on is set up."""

from typing import Any, NamedTuple

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.backends import namesakes
from annotator.services.accounts import new_user, save_new_user
from models_ml.errors import BynameError

PROVIDER = "sso"


class Identity(NamedTuple):
    """As the provider gave it. Its name and address prove nothing about an account here that has them."""

    subject: str
    name: str
    email: str
    claims: dict[str, Any]


def owner_of(identity: Identity) -> User | None:
    linked = SocialAccount.objects.filter(provider=PROVIDER, uid=identity.subject)
    return User.objects.filter(pk__in=linked.values("user")).first()


def may_have_an_account(identity: Identity) -> bool:
    has_address = bool(identity.email) and User.objects.filter(email__iexact=identity.email).exists()
    return has_address or namesakes(identity.name).exists()


def link(identity: Identity, user: User) -> None:
    linked, _is_new = SocialAccount.objects.get_or_create(
        provider=PROVIDER, uid=identity.subject, defaults={"user": user, "extra_data": identity.claims}
    )
    if linked.user_id != user.pk:
        raise BynameError(_("That sign-on already belongs to another account."))


def unlink(user: User) -> None:
    if not user.has_usable_password():
        raise BynameError(_("Your account has no password, so sign-on is your only way in."))
    SocialAccount.objects.filter(provider=PROVIDER, user=user).delete()


@transaction.atomic
def sign_up(identity: Identity, name: str) -> User:
    """An account with no password, in no project."""
    user = save_new_user(new_user(name=name, password=None, admin=False, email=identity.email))
    link(identity, user)
    return user
