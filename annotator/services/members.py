"""Who is in a project. Someone who leaves keeps their name on their work."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.backends import account_called
from annotator.models import Annotator, Document, Lease, Membership, Project
from annotator.models.projects import MANAGER, ROLE_NAMES
from annotator.queries.matches import name_for_work
from annotator.services.activity import log, log_for_document
from annotator.services.practice import welcome
from annotator.store.locks import writing
from models_ml.errors import BynameError


def annotator_of(project: Project, user: User) -> Annotator:
    """The user's layer of work, made by their first write. Work that is already under their name stays apart."""
    if project.viewer is None:
        with writing(project.pk):
            own = project.annotators.filter(user=user).first()
            if own is None:
                own, _ = project.annotators.update_or_create(name=name_for_work(project, user), defaults={"user": user})
        project.viewer = own
    project.viewer.project = project  # with the role that it carries
    return project.viewer


def add_member(*, project: Project, by: User, username: str, role: str) -> Membership:
    """Someone who is not yet one."""
    user = _account(username)
    with writing(project.pk):
        if held := project.memberships.filter(user=user).first():
            raise BynameError(
                _(
                    "{username} is already a member, as {role}. Nothing was changed. "
                    "To change their role, choose one beside their name."
                ).format(username=user.username, role=ROLE_NAMES[held.role])
            )
        return _give_role(Membership(project=project, user=user, role=role), by, role)


def change_role(*, project: Project, by: User, member: int, role: str) -> Membership:
    with writing(project.pk):
        if (membership := project.memberships.filter(pk=member).first()) is None:
            raise BynameError(_("That person is no longer a member."))
        return _give_role(membership, by, role)


def set_member(*, project: Project, by: User | None, username: str, role: str) -> Membership:
    """Add them, or change their role."""
    user = _account(username)
    with writing(project.pk):
        membership = project.memberships.filter(user=user).first() or Membership(project=project, user=user, role=role)
        return _give_role(membership, by, role)


def remove_member(*, membership: Membership, by: User) -> None:
    project, user = membership.project, membership.user
    with writing(project.pk):
        if (current := project.memberships.filter(pk=membership.pk).first()) is None:
            return
        if current.role == MANAGER:
            _step_down(current)
        Lease.objects.filter(annotator__project=project, annotator__user=user).delete()
        Document.assignees.through.objects.filter(document__project=project, user=user).delete()
        current.delete()
        log(project, by, "member-removed", {"name": user.username})


def _account(username: str) -> User:
    if (user := account_called(username)) is None or not user.is_active:
        raise BynameError(
            _("There is no account called {username}. Send them an invitation link instead.").format(username=username)
        )
    return user


def _give_role(membership: Membership, by: User | None, role: str) -> Membership:
    if membership.pk and membership.role == role:
        return membership
    if membership.role == MANAGER != role:
        _step_down(membership)
    membership.role, is_new = role, membership.pk is None
    membership.save()
    if is_new:
        welcome(membership)
    log(membership.project, by, "role-given", {"name": membership.user.username, "role": role})
    return membership


def _step_down(manager: Membership) -> None:
    """Their invitations go with their role, and so does any that may be theirs."""
    project = manager.project
    if not project.memberships.filter(role=MANAGER).exclude(pk=manager.pk).exists():
        raise BynameError(_("A project needs at least one manager."))
    project.invitations.filter(Q(made_by=manager.user) | Q(made_by=None)).delete()


def assign(*, document: Document, usernames: Sequence[str], by: User | None = None) -> None:
    """They are served its passages first, and others only where they cannot give all the opinions that are wanted.

    With no names, it is everyone's again.
    """
    with writing(document.project_id):
        users = User.objects.filter(username__in=usernames, memberships__project=document.project_id)
        if strangers := set(usernames).difference(user.username for user in users):
            raise BynameError(_("{names} is not a member of this project.").format(names=", ".join(sorted(strangers))))
        if set(users) == set(document.assignees.all()):
            return
        document.assignees.set(users)
        if usernames:
            Lease.objects.filter(passage__document=document).exclude(annotator__user__in=users).delete()
            Project.objects.filter(pk=document.project_id).update(has_assignments=True)
            log_for_document(document, by, "assigned", {"names": ", ".join(sorted(set(usernames)))})
        else:
            log_for_document(document, by, "unassigned", {})
