from django.conf import settings
from django.db import models

from annotator.models.projects import MEMBER_ROLES, Project


class ApiToken(models.Model):
    """Only a hash is kept: the token itself is shown once."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class Invitation(models.Model):
    """A link that makes one person a member, with a new account if they have none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=12, choices=[(role, role) for role in MEMBER_ROLES])
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class FailedLogin(models.Model):
    key = models.CharField(max_length=64, db_index=True)  # a hash of the name and the address
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Failed login {self.pk}"
