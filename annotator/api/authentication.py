from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.models import ApiToken
from annotator.services.accounts import token_digest


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, checked against stored hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(digest=token_digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is not valid.")
        return token.user, token


class HashedTokenScheme(TokenScheme):
    target_class = "annotator.api.authentication.TokenAuthentication"
