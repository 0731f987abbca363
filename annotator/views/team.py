"""A project's people, and how they compare."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotator.api.team import InvitationSerializer, MatchDecisionSerializer, MemberSerializer, RoleSerializer
from annotator.models import Project
from annotator.models.projects import ANNOTATOR, MANAGER, MEMBER_ROLES, REVIEWER, ROLE_NAMES
from annotator.queries.access import project_or_404, user_of
from annotator.queries.leases import holders
from annotator.queries.matches import matches
from annotator.queries.team import agreement, invitations_of, people, suggestion_bias, waiting
from annotator.services.invitations import invitation_with, invite, revoke_invitation
from annotator.services.matches import decide_match
from annotator.services.members import add_member, change_role, remove_member
from annotator.shapes.team import Agreement
from annotator.views.forms import checked, errors_shown, number
from annotator.views.once import forget_secret, new_form_key, redirect_with_secret, secret_just_made
from models_ml.errors import BynameError


def team(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER if request.method == "POST" else REVIEWER)
    if request.method == "POST":
        with errors_shown(request):
            if "invite" in request.POST:
                return _invite(request, project)
            messages.success(request, _change(request, project))
        return _onwards(request, project)
    code = secret_just_made(request)
    context = {
        "project": project,
        "members": project.memberships.select_related("user").order_by("user__username"),
        "roles": MEMBER_ROLES,
        "invitations": invitations_of(project),
        "link": request.build_absolute_uri(f"/invitations/{code}/") if code and invitation_with(code) else None,
        "once": new_form_key(),
        "matches": matches(project) if project.can_manage else [],
        "agreement": (figures := agreement(project)),
        "by_label": list(figures["labels"].items()),
        **_structure_tables(figures),
        "people": people(project),
        "waiting": waiting(project),
        "holders": holders(project),
        "bias": suggestion_bias(project) if project.unassisted_share else None,
    }
    return forget_secret(request, render(request, "annotator/team.html", context))


def _structure_tables(figures: Agreement) -> dict[str, object]:
    """A table of several types begins with their total, which has no name."""
    tables: dict[str, list[tuple[str, object]]] = {"by_attribute": list(figures.get("attributes", {}).items())}
    for name, total in ("by_type", figures.get("relations")), ("by_document_type", figures.get("document_relations")):
        if total:
            tables[name] = [("", total)] if len(total["types"]) > 1 else []
            tables[name] += total["types"].items()
    return {**tables, "has_structure": any(tables.values())}


def _invite(request: HttpRequest, project: Project) -> HttpResponse:
    wanted = checked(InvitationSerializer, request.POST)
    return redirect_with_secret(request, lambda code: invite(project=project, by=user_of(request), code=code, **wanted))


def _change(request: HttpRequest, project: Project) -> str:
    """Says what was done."""
    user, posted = user_of(request), request.POST
    if "remove" in posted:
        if (member := project.memberships.filter(pk=number(posted, "remove")).first()) is None:
            raise BynameError(_("That person is no longer a member."))
        remove_member(membership=member, by=user)
        return _("Removed {username}.").format(username=member.user.username)
    if "revoke" in posted:
        if (invitation := project.invitations.filter(pk=number(posted, "revoke")).first()) is None:
            raise BynameError(_("That invitation has already been used or revoked."))
        revoke_invitation(invitation=invitation, by=user)
        return _("Cleared the invitation away.") if invitation.expired else _("Revoked the invitation.")
    if "same_person" in posted:
        decision = checked(MatchDecisionSerializer, posted)
        decide_match(project=project, by=user, **decision)
        if decision["same_person"]:
            return _("The work of “{annotator}” now belongs to the member {username}.").format(
                annotator=decision["annotator"], username=decision["username"]
            )
        return _("The work of “{annotator}” stays apart from that of the member {username}.").format(
            annotator=decision["annotator"], username=decision["username"]
        )
    if "member" in posted:
        member = change_role(
            project=project, by=user, member=number(posted, "member"), **checked(RoleSerializer, posted)
        )
        return _("{username} has the role {role}.").format(username=member.user.username, role=ROLE_NAMES[member.role])
    member = add_member(project=project, by=user, **checked(MemberSerializer, posted))
    return _("Added {username} as {role}.").format(username=member.user.username, role=ROLE_NAMES[member.role])


def _onwards(request: HttpRequest, project: Project) -> HttpResponse:
    """To a page that they may still see, since the change may have been to their own role."""
    own = project.memberships.filter(user=user_of(request)).first()
    if own is None:
        return redirect("projects")
    return redirect("project" if own.role == ANNOTATOR else "team", project.pk)
