"""Links by which people join a project. Each works once, and only while the manager who made it is still one."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.models import Invitation, Membership, Project
from annotator.queries.team import standing_invitations
from annotator.services.accounts import token_digest
from annotator.services.activity import log
from annotator.services.practice import welcome
from annotator.store.locks import writing
from models_ml.errors import BynameError


def invite(*, project: Project, by: User, role: str, days: int = 7, code: str = "") -> tuple[Invitation, str]:
    """The invitation, and the secret in its link, which is not stored."""
    code, expires = code or secrets.token_urlsafe(24), timezone.now() + timedelta(days)
    with writing(project.pk):
        log(project, by, "invited", {"role": role})
        return project.invitations.create(digest=token_digest(code), role=role, expires=expires, made_by=by), code


def revoke_invitation(*, invitation: Invitation, by: User) -> None:
    with writing(invitation.project_id):
        if Invitation.objects.filter(pk=invitation.pk).delete()[0] and not invitation.expired:
            log(invitation.project, by, "invitation-revoked", {"role": invitation.role})


def invitation_with(code: str) -> Invitation | None:
    """It may have expired."""
    return standing_invitations().filter(digest=token_digest(code), project__deleted=None).first()


def accept_invitation(*, invitation: Invitation, user: User) -> None:
    """It raises a member's role, and never lowers it. If it has nothing to give them, it is kept for someone else."""
    project = invitation.project
    with writing(project.pk):
        held = project.memberships.filter(user=user).values_list("role", flat=True).first()
        if not invitation.gives_more_than(held):
            return
        if not standing_invitations().filter(pk=invitation.pk, expires__gt=timezone.now()).delete()[0]:
            raise BynameError(_("This invitation has been used or revoked, or has expired."))
        role = {"role": invitation.role}
        membership, is_new = Membership.objects.update_or_create(project=project, user=user, defaults=role)
        if is_new:
            welcome(membership)
        log(project, user, "invitation-accepted", {"role": invitation.role})
