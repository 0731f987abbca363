from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from drf_spectacular.authentication import SessionScheme, TokenScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotator.services.accounts import token_digest
from annotator.store.members import token_owner


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, checked against stored hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_owner(token_digest(key)):
            return user, None
        raise AuthenticationFailed(_("This token is not valid."))


class SessionAuthentication(authentication.SessionAuthentication):
    """A page says whose it is, so that its queued saves are not filed under the next person who logs in."""

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        found = super().authenticate(request)
        if found and request.META.get("HTTP_X_BYNAME_USER") not in (None, str(found[0].pk)):
            raise AuthenticationFailed(_("Someone else is now logged in."))
        return found


class OwnSessionScheme(SessionScheme):
    target_class = "annotator.api.authentication.SessionAuthentication"


class HashedTokenScheme(TokenScheme):
    target_class = "annotator.api.authentication.TokenAuthentication"
