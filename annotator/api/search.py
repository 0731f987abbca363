"""Search, bulk changes and their undoing."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, optional_choice, optional_text
from annotator.api.replies import validated
from annotator.models import Activity
from annotator.models.projects import MANAGER
from annotator.models.revisions import SOURCES
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.queries.search import STATUSES, Search, results
from annotator.services.bulk import ACTIONS, change_in_bulk
from annotator.services.projects import annotator_of
from annotator.services.undoing import undo_change
from models_ml.records import ROLES


class SearchSerializer(Shape):
    q = optional_text("In any script, ignoring letter case.", 500)
    whole = s.BooleanField(default=False, help_text="Whole words; or, of a span, its whole text.")
    label = optional_text()
    role = optional_choice(ROLES)
    source = optional_choice(SOURCES)
    status = optional_choice(STATUSES)
    annotator = optional_text()
    meta = optional_text("key=value, or a key alone.", 500)
    document = optional_text("Its id.")


class SearchPageSerializer(SearchSerializer, PageSerializer):
    pass


class BulkSerializer(SearchSerializer):
    action = s.ChoiceField(ACTIONS)
    to = optional_text("The label to give.")
    preview = s.BooleanField(default=False, help_text="Only count what would change.")


class ActivitySerializer(s.ModelSerializer[Activity]):
    change = s.IntegerField(source="change_set_id", allow_null=True, help_text="What `undo` takes.")

    class Meta:
        model = Activity
        fields = ["id", "who", "kind", "text", "change", "created"]


@extend_schema(parameters=[SearchPageSerializer], responses=dict)
@api_view(["GET"])
def search(request: Request, id: int) -> Response:
    """Each hit in its context, paged by key."""
    annotator = annotator_of(project_or_404(request, id), user_of(request))
    given = validated(SearchPageSerializer, request.query_params)
    after, limit = given.pop("after"), given.pop("limit")
    return Response(results(Search(annotator, **given), after, limit))


@extend_schema(request=BulkSerializer, responses=dict)
@api_view(["POST"])
def changes(request: Request, id: int) -> Response:
    """Label every match, or relabel or delete every span found. In unreviewed passages it only suggests."""
    annotator = annotator_of(project_or_404(request, id, MANAGER), user_of(request))
    given = validated(BulkSerializer, request.data)
    what = {key: given.pop(key, "") for key in ("action", "to", "preview")}
    return Response(change_in_bulk(search=Search(annotator, **given), user=user_of(request), **what))


@extend_schema(request=None, responses=dict)
@api_view(["POST"])
def undo(request: Request, id: int, change_id: int) -> Response:
    """Undo an import, a bulk change, or the renaming, merging or deleting of a label."""
    change = get_object_or_404(project_or_404(request, id, MANAGER).change_sets, pk=change_id)
    return Response(undo_change(change=change, user=user_of(request)))


@extend_schema(parameters=[PageSerializer], responses=ActivitySerializer(many=True))
@api_view(["GET"])
def activity(request: Request, id: int) -> Response:
    """Newest first. `after` is the id of the last entry that you have."""
    entries = project_or_404(request, id, MANAGER).activities.all()
    page = validated(PageSerializer, request.query_params)
    entries = entries.filter(pk__lt=page["after"]) if page["after"] else entries
    return Response(ActivitySerializer(entries[: page["limit"]], many=True).data)
