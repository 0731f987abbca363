"""A project's suggesters, and their scoreboard."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from django.contrib.auth.models import User
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api import outside_requests
from annotator.api.fields import Shape, optional_choice, optional_text, whole
from annotator.api.jobs import STARTS_JOB, started
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.api.suggester_requests import (
    NewBranchesSerializer,
    NewPatternsSerializer,
    NewSuggesterSerializer,
    NewTermsSerializer,
    TrialSerializer,
)
from annotator.models import Job, Project
from annotator.models.projects import MANAGER, REVIEWER
from annotator.models.suggesters import Edition, Suggester
from annotator.queries.access import project_or_404, user_of
from annotator.queries.scoreboard import SLIPS, Board, Standing
from annotator.queries.trials import try_patterns
from annotator.queries.withheld import withheld_labels, withheld_terms
from annotator.services.outside import status_of
from annotator.services.suggesters import delete_suggester, is_behind, is_stalled, start_suggester, switch_suggester
from annotator.shapes.suggesters import Scoreboard, SuggesterJson, Trial, WrongPassages
from models_ml.suggesters.patterns import Pattern

REQUESTS: dict[str, type[NewSuggesterSerializer]] = {
    Suggester.Kind.TERMS: NewTermsSerializer,
    Suggester.Kind.PATTERNS: NewPatternsSerializer,
    Suggester.Kind.GRAPH: NewBranchesSerializer,
    **outside_requests.REQUESTS,
}


class AnySuggesterSerializer(NewSuggesterSerializer):
    """Beside `name` and `kind`, each kind has fields of its own."""

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        common, help_texts = set(fields), defaultdict(list)
        for kind, serializer in REQUESTS.items():
            for name, field in serializer().get_fields().items():
                if name not in common:
                    help_texts[name].append(f"For `{kind}`. {field.help_text or ''}".strip())
                    fields[name], field.required, field.help_text = field, False, " ".join(help_texts[name])
        return fields


class SwitchSerializer(Shape):
    enabled = s.BooleanField(help_text="One that is off keeps its scores, but offers and reads nothing.")


class WrongPassagesPageSerializer(Shape):
    of = s.CharField(max_length=20, help_text="The `key` of a row of the scoreboard.")
    label = optional_text("Only spans that were suggested or accepted as this.")
    only = optional_choice(SLIPS, "Only its wrong suggestions, or only the accepted spans that it missed.")
    offset = whole(default=0)
    limit = s.IntegerField(min_value=1, max_value=500, default=50)


def start(project: Project, author: User, fields: dict[str, Any]) -> Job:
    """From what a kind's serializer gave."""
    name, kind, add_labels, file = (fields.pop(key, None) for key in ("name", "kind", "add_labels", "file"))
    files = [file] if file else []
    return start_suggester(
        project=project, author=author, name=name, kind=kind, settings=fields, files=files, add_labels=add_labels
    )


def described(project: Project, board: Board) -> list[SuggesterJson]:
    editions = project.editions.exclude(suggester=None).select_related("suggester").order_by("suggester")
    return [_described(edition, edition.suggester, board) for edition in editions if edition.suggester]


def _described(edition: Edition, suggester: Suggester, board: Board) -> SuggesterJson:
    key = str(suggester.pk)
    standing = board.standings.get(key) or Standing(key, suggester.name, edition.kind)  # it has only just shown
    return SuggesterJson(
        id=suggester.pk,
        **standing.row(),
        enabled=suggester.enabled,
        behind=is_behind(edition) or is_stalled(edition),
        withheld_labels=withheld_labels(board.project, suggester.pk),
        settings=edition.settings,
        report=edition.report,
        status=status_of(edition),
    )


def patterns_in(listed: Iterable[Mapping[str, str]]) -> list[Pattern]:
    return [Pattern(one["label"], one["pattern"]) for one in listed]


@extend_schema(methods=["GET"], operation_id="suggesters_list", responses=reply(list[SuggesterJson]))
@extend_schema(methods=["POST"], request=AnySuggesterSerializer, responses=STARTS_JOB)
@api_view(["GET", "POST"])
def suggesters(request: Request, id: int) -> Response:
    """Those that were added, with their scores. Once a new one's job is done, its suggestions are in the queue."""
    project = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER)
    if request.method == "GET":
        return Response(described(project, Board(project)) if project.suggesters_stamp else [])
    kind = validated(NewSuggesterSerializer, request.data)["kind"]
    return started(start(project, user_of(request), validated(REQUESTS[kind], request.data)))


@extend_schema(methods=["GET", "PATCH"], request=SwitchSerializer, responses=reply(SuggesterJson))
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "PATCH", "DELETE"])
def suggester(request: Request, id: int, suggester_id: int) -> Response:
    project = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER)
    found = get_object_or_404(project.suggesters, pk=suggester_id)
    if request.method == "DELETE":
        delete_suggester(suggester=found, user=user_of(request))
        return Response(status=204)
    if request.method == "PATCH":
        # A form that lacks the field would otherwise switch it off.
        changes = validated(SwitchSerializer, request.data, partial=True)
        if "enabled" in changes:
            switch_suggester(suggester=found, user=user_of(request), enabled=changes["enabled"])
    for one in described(project, Board(project)):
        if one["id"] == suggester_id:
            return Response(one)
    raise Http404


@extend_schema(request=TrialSerializer, responses=reply(Trial))
@api_view(["POST"])
def trial(request: Request, id: int) -> Response:
    """What some patterns match, in as much of the text as can be read in half a second. Nothing is kept."""
    project = project_or_404(request, id, MANAGER)
    return Response(try_patterns(project, patterns_in(validated(TrialSerializer, request.data)["patterns"])))


@extend_schema(responses=reply(Scoreboard))
@api_view(["GET"])
def scoreboard(request: Request, id: int) -> Response:
    """The added suggesters beside the project's model, the pair rules and the glossary."""
    project = project_or_404(request, id, REVIEWER)
    board = Board(project)
    rows = [standing.row() for standing in board.standings.values()]
    return Response(Scoreboard(passages=board.passages, rows=rows, withheld=withheld_terms(project)))


def standing_or_404(project: Project, key: str) -> Standing:
    if (standing := Board(project).standings.get(key)) is None:
        raise Http404(_("The scoreboard has no such row."))
    return standing


@extend_schema(parameters=[WrongPassagesPageSerializer], responses=reply(WrongPassages))
@api_view(["GET"])
def mistakes(request: Request, id: int) -> Response:
    """The held-out passages where one of the scoreboard's rows was wrong."""
    project = project_or_404(request, id, REVIEWER)
    page = validated(WrongPassagesPageSerializer, request.query_params)
    wrong = standing_or_404(project, page["of"]).mistakes(page.get("label", ""), page.get("only", ""))
    return Response(WrongPassages(count=len(wrong), results=wrong[page["offset"] : page["offset"] + page["limit"]]))
