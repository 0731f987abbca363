"""Who is in a project. Someone who leaves keeps their name on their work."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.models import Document, Invitation, Lease, Membership, Project
from annotator.models.projects import MANAGER
from annotator.services.accounts import token_digest
from annotator.services.activity import log
from annotator.services.projects import lock
from models_ml.errors import BynameError


def _keep_a_manager(membership: Membership) -> None:
    if not membership.project.memberships.filter(role=MANAGER).exclude(pk=membership.pk).exists():
        raise BynameError("A project needs at least one manager.")


@transaction.atomic
def set_member(*, project: Project, by: User | None, username: str, role: str) -> Membership:
    lock(project)
    if (user := User.objects.filter(username=username, is_active=True).first()) is None:
        raise BynameError(f"There is no account called {username}. Send them an invitation link instead.")
    membership = project.memberships.filter(user=user).first() or Membership(project=project, user=user, role=role)
    if membership.role == MANAGER != role:
        _keep_a_manager(membership)
    membership.role = role
    membership.save()
    log(project, by, "membership", f"Gave {username} the role {role}")
    return membership


@transaction.atomic
def remove_member(*, membership: Membership, by: User) -> None:
    project, user = membership.project, membership.user
    lock(project)
    if membership.role == MANAGER:
        _keep_a_manager(membership)
    Lease.objects.filter(annotator__project=project, annotator__user=user).delete()
    Document.assignees.through.objects.filter(document__project=project, user=user).delete()
    membership.delete()
    log(project, by, "membership", f"Removed {user.username}")


@transaction.atomic
def assign(*, document: Document, usernames: Sequence[str]) -> None:
    """Only they are served its passages, and before any others. With no names, it is everyone's again."""
    users = User.objects.filter(username__in=usernames, memberships__project=document.project_id)
    if strangers := set(usernames).difference(user.username for user in users):
        raise BynameError(f"{', '.join(sorted(strangers))} is not a member of this project.")
    document.assignees.set(users)
    if usernames:
        Lease.objects.filter(passage__document=document).exclude(annotator__user__in=users).delete()
        Project.objects.filter(pk=document.project_id).update(has_assignments=True)


def invite(*, project: Project, by: User, role: str, days: int = 7) -> tuple[Invitation, str]:
    """The invitation, and the secret in its link, which is not stored."""
    code = secrets.token_urlsafe(24)
    log(project, by, "membership", f"Made an invitation for the role {role}")
    return project.invitations.create(
        digest=token_digest(code), role=role, expires=timezone.now() + timedelta(days)
    ), code


def open_invitation(code: str) -> Invitation | None:
    return Invitation.objects.filter(
        digest=token_digest(code), expires__gt=timezone.now(), project__deleted=None
    ).first()


@transaction.atomic
def accept_invitation(*, invitation: Invitation, user: User) -> None:
    """A link works once, and never changes the role of someone who is already a member."""
    if not invitation.project.memberships.filter(user=user).exists():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise BynameError("This invitation has been used.")
        set_member(project=invitation.project, by=user, username=user.username, role=invitation.role)
