from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotator import sql
from annotator.services.accounts import token_digest


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, checked against stored hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        owner = "JOIN annotator_apitoken k ON k.user_id = t.id WHERE k.digest = %s AND t.is_active"
        for user in sql.select(User, owner, [token_digest(key)]):
            return user, None
        raise AuthenticationFailed("This token is not valid.")


class HashedTokenScheme(TokenScheme):
    target_class = "annotator.api.authentication.TokenAuthentication"
