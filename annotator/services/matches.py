"""A manager's word on whether work that bears a member's name is theirs."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Annotator, ChangeSet, Job, Membership, Project
from annotator.queries.matches import namesakes_in
from annotator.services.activity import log
from annotator.store import changes, layers
from annotator.store.locks import writing


def decide_match(*, project: Project, by: User, username: str, annotator: str, same_person: bool) -> None:
    if same_person:
        _confirm(project, by, username, annotator)
    else:
        _decline(project, by, username, annotator)


def _decline(project: Project, by: User, username: str, annotator: str) -> None:
    with writing(project.pk):
        member, layer = _match(project, username, annotator)
        if layer.pk not in member.other_people:
            member.other_people.append(layer.pk)
            member.save(update_fields=["other_people"])
            log(project, by, "match-declined", {"name": username, "annotator": annotator})


def _confirm(project: Project, by: User, username: str, annotator: str) -> None:
    """If it is cut short, the match is still listed, and confirming it again does the rest."""
    values = {"name": username, "annotator": annotator}
    with changes.taking_turn(project, ChangeSet.Kind.MATCH, by.pk) as change:
        with writing(project.pk):
            member, layer = _match(project, username, annotator)
            if (own := project.annotators.filter(user=member.user).first()) is None:
                Annotator.objects.filter(pk=layer.pk).update(user=member.user)
                log(project, by, "match-confirmed", values)
                return
            _check_no_import(project)
        with layers.merged(change, layer, into=own):
            _check_no_import(project)
            log(project, by, "match-confirmed", values)


def _match(project: Project, username: str, annotator: str) -> tuple[Membership, Annotator]:
    for member, layer in namesakes_in(project):
        if (member.user.username, layer.name) == (username, annotator):
            return member, layer
    raise Conflict(
        _("No work under the name {annotator} is waiting to be matched with {username}.").format(
            annotator=annotator, username=username
        )
    )


def _check_no_import(project: Project) -> None:
    """It would go on writing to the layer that is merged away."""
    if project.jobs.filter(kind=Job.Kind.IMPORT, state=Job.State.RUNNING).exists():
        raise Conflict(_("An import is running. Confirm the match when it has ended."))
