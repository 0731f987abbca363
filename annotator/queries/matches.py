"""Work that bears a member's name and is not known to be theirs: it was imported, or its account was deleted."""

from collections import defaultdict
from itertools import chain, count

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q

from annotator.backends import caseless
from annotator.models import Annotator, Comment, Membership, Project, Revision, Verdict
from annotator.models.document_relations import DocumentRevision
from annotator.shapes.team import Match
from annotator.store import document_revisions

_SHOWS = Q(passage__document__change_set__complete=True)


def name_for_work(project: Project, user: User) -> str:
    """For someone who has no layer of work yet: their username, unless other work has it."""
    has_work = Exists(Revision.objects.filter(annotator=OuterRef("pk")))
    has_verdicts = Exists(Verdict.objects.filter(annotator=OuterRef("pk")))
    has_comments = Exists(Comment.objects.filter(annotator=OuterRef("pk")))
    has_relations = Exists(DocumentRevision.objects.filter(annotator=OuterRef("pk")))
    similar = project.annotators.filter(name__startswith=user.username)
    in_use = similar.filter(Q(user__isnull=False) | has_work | has_verdicts | has_comments | has_relations)
    taken = set(in_use.values_list("name", flat=True))
    endings = chain(["", " (account)"], (f" (account {number})" for number in count(2)))
    return next(user.username + ending for ending in endings if user.username + ending not in taken)


def members_without_work(project: Project) -> dict[str, int]:
    """Their accounts' ids, by username."""
    working = project.annotators.exclude(user=None).values("user")
    return dict(project.memberships.exclude(user__in=working).values_list("user__username", "user"))


def namesakes_in(project: Project) -> list[tuple[Membership, Annotator]]:
    """Each member, with each layer of nobody's work that has their name in any case."""
    layers = defaultdict(list)
    for layer in project.annotators.filter(user=None).exclude(name="").order_by("name"):
        layers[caseless(layer.name)].append(layer)
    members = project.memberships.select_related("user").order_by("user__username") if layers else ()
    return [
        (member, layer)
        for member in members
        for layer in layers[caseless(member.user.username)]
        if layer.revisions.filter(_SHOWS).exists()
        or layer.verdicts.filter(_SHOWS).exists()
        or document_revisions.visible_in(project.pk).filter(annotator=layer).exists()
    ]


def undecided(project: Project) -> list[Membership]:
    return [member for member, layer in namesakes_in(project) if layer.pk not in member.other_people]


def matches(project: Project) -> list[Match]:
    return [
        Match(
            username=member.user.username,
            annotator=layer.name,
            passages=layer.revisions.filter(_SHOWS).values("passage").distinct().count(),
            declined=layer.pk in member.other_people,
        )
        for member, layer in namesakes_in(project)
    ]
