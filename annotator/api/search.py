"""Search, bulk changes and their undoing."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, optional_choice, optional_text
from annotator.api.replies import validated
from annotator.api.schema import reply, shaped
from annotator.models import Activity
from annotator.models.projects import MANAGER
from annotator.models.revisions import SOURCES
from annotator.queries.access import project_or_404, user_of, viewer_of
from annotator.queries.search import Search, results, totals_of
from annotator.services.bulk import change_in_bulk
from annotator.services.undoing import UNDOABLE, undo_change
from annotator.shapes.activity import worded
from annotator.shapes.corpus import Changed, SearchResults, Undone
from annotator.shapes.requests import BULK_ACTIONS, SEARCH_STATUSES, BulkChange, SearchTerms
from models_ml.records import ROLES


class SearchSerializer(Shape):
    q = optional_text("In any script. Straight and curly quotes are alike, and so are hyphens.", 500)
    whole = s.BooleanField(default=False, help_text="Whole words; or, of a span, its whole text.")
    match_case = s.BooleanField(default=False, help_text="Tell WHO from who.")
    match_forms = s.BooleanField(default=False, help_text="Tell 華泰 from 华泰, and full-width from half-width.")
    label = optional_text()
    role = optional_choice(ROLES)
    relation = optional_text("A relation type. Alone it finds each relation's head; with a text or label, either end.")
    attribute = optional_text("name=value, where a flag's is true or false. A name alone is any choice, or true.", 401)
    source = optional_choice(SOURCES)
    status = optional_choice(SEARCH_STATUSES)
    annotator = optional_text()
    meta = optional_text("key=value, or a key alone.", 500)
    document = optional_text("Its id.")

    def validate(self, data: dict[str, Any]) -> Any:
        return SearchTerms(**data)


class SearchPageSerializer(SearchSerializer, PageSerializer):
    totals = s.BooleanField(default=False, help_text="Also count the hits on all the pages, which takes longer.")

    def validate(self, data: dict[str, Any]) -> tuple[int, int, bool, SearchTerms]:
        return data.pop("after"), data.pop("limit"), data.pop("totals"), SearchTerms(**data)


class BulkSerializer(SearchSerializer):
    action = s.ChoiceField(BULK_ACTIONS)
    to = optional_text("The label to give.")
    preview = s.BooleanField(default=False, help_text="Only count what would change.")

    def validate(self, data: dict[str, Any]) -> BulkChange:
        action, to, preview = data.pop("action"), data.pop("to", ""), data.pop("preview")
        return BulkChange(SearchTerms(**data), action, to, preview)


class ActivitySerializer(s.ModelSerializer[Activity]):
    change = s.IntegerField(source="change_set_id", allow_null=True, help_text="What `undo` takes.")
    text = s.SerializerMethodField(help_text="The `code` and its `values`, in words. Old entries have only this.")
    values = shaped(dict[str, Any])

    class Meta:
        model = Activity
        fields = ["id", "who", "kind", "text", "code", "values", "change", "created"]

    def get_text(self, activity: Activity) -> str:
        return worded(activity)


@extend_schema(parameters=[SearchPageSerializer], responses=reply(SearchResults))
@api_view(["GET"])
def search(request: Request, id: int) -> Response:
    """Each hit in its context, paged by key."""
    viewer = viewer_of(project_or_404(request, id), user_of(request))
    after, limit, with_totals, terms = validated(SearchPageSerializer, request.query_params)
    wanted = Search(viewer, terms)
    page = results(wanted, after, limit)
    if with_totals:
        page["totals"] = totals_of(wanted)
    return Response(page)


@extend_schema(request=BulkSerializer, responses=reply(Changed))
@api_view(["POST"])
def changes(request: Request, id: int) -> Response:
    """Label every match, or relabel or delete every span found. In unreviewed passages it only suggests."""
    viewer = viewer_of(project_or_404(request, id, MANAGER), user_of(request))
    return Response(change_in_bulk(viewer, user_of(request), validated(BulkSerializer, request.data)))


@extend_schema(request=None, responses=reply(Undone))
@api_view(["POST"])
def undo(request: Request, id: int, change_id: int) -> Response:
    """Undo an import, a bulk change, or a change to a label. 409 if later work is in the way."""
    change = get_object_or_404(project_or_404(request, id, MANAGER).change_sets, pk=change_id, kind__in=UNDOABLE)
    return Response(undo_change(change, user_of(request)))


@extend_schema(parameters=[PageSerializer], responses=ActivitySerializer(many=True))
@api_view(["GET"])
def activity(request: Request, id: int) -> Response:
    """Newest first. `after` is the id of the last entry that you have."""
    entries = project_or_404(request, id, MANAGER).activities.all()
    page = validated(PageSerializer, request.query_params)
    entries = entries.filter(pk__lt=page["after"]) if page["after"] else entries
    return Response(ActivitySerializer(entries[: page["limit"]], many=True).data)
