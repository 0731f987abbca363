from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.db import models
from django.utils import timezone

from annotator.models.projects import MEMBER_ROLES, Project


class ApiToken(models.Model):
    """Only a hash is kept: the token itself is shown once."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class Preference(models.Model):
    """What a person has chosen for their account. Most have no row."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="preference")
    language = models.CharField(max_length=12)

    def __str__(self) -> str:
        return self.language


def chosen_language(user: AbstractBaseUser | AnonymousUser) -> str | None:
    """None if their browser decides, as it does if this release lacks the language."""
    preference: Preference | None = getattr(user, "preference", None)
    return preference.language if preference and preference.language in dict(settings.LANGUAGES) else None


class Invitation(models.Model):
    """A link that makes one person a member, with a new account if they have none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=12, choices=[(role, role) for role in MEMBER_ROLES])
    expires = models.DateTimeField()
    # None for one from the first release, if the activity log does not say.
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    @property
    def expired(self) -> bool:
        return self.expires <= timezone.now()

    def gives_more_than(self, role: str | None) -> bool:
        return role not in MEMBER_ROLES[MEMBER_ROLES.index(self.role) :]


class FailedLogin(models.Model):
    key = models.CharField(max_length=64, db_index=True)  # a hash of the address, the name and the password's hash
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Failed login {self.pk}"


class UsedForm(models.Model):
    """A form that has made something, so that sending it again makes no other."""

    digest = models.CharField(max_length=64, unique=True)
    address = models.CharField(max_length=200)  # of the page that it led to
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Used form {self.pk}"
