"""Training, model versions, predictions and the knowledge graph."""

from typing import Any, cast

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, Uploads, optional_text, row_id, whole
from annotator.api.jobs import STARTS_JOB, started
from annotator.api.replies import validated
from annotator.api.schema import reply, shaped
from annotator.models import Graph, ModelVersion
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import (
    project_or_404,
    user_of,
)
from annotator.queries.graphs import concepts_for, search_concepts
from annotator.services.graphs import detach_graph, start_graph
from annotator.services.trainings import start_mistake_search, start_prediction, start_training
from annotator.services.versions import start_archive, start_package, update_version
from annotator.shapes.concepts import Concept
from annotator.shapes.reports import GraphReport, ModelReport, Scores
from annotator.shapes.requests import ModelChoices
from models_ml.records import MAX_NAME
from models_ml.settings import BETTER_MODEL, HEADS, MODELS, Settings

MAX_TAGGED = 1_000_000  # characters in a request; they and their spans are kept in the job's row


class TrainingSerializer(Shape):
    model = s.ChoiceField(
        [*MODELS, BETTER_MODEL], required=False, help_text="With a graph attached, best keeps whichever scores better."
    )
    encoder = s.CharField(required=False, max_length=500, help_text="none; or, for administrators, a name or folder.")
    snapshot = row_id(required=False, help_text="Learn from this snapshot, not from the labels as they are now.")
    finetune = s.BooleanField(default=False)
    head = s.ChoiceField(HEADS, required=False)
    epochs = s.IntegerField(min_value=1, max_value=1000, required=False)
    seed = whole(required=False)
    wide = s.BooleanField(default=True, help_text="Make use of pairs.")
    meanings = s.BooleanField(default=True)
    entity = s.BooleanField(default=True)
    geru = s.BooleanField(default=True)
    relation = s.BooleanField(default=True)
    query = s.BooleanField(default=False, help_text="Normalise relation attention, so that its query counts.")
    matches = s.BooleanField(default=True)
    view = s.BooleanField(default=True)
    pretrain = s.BooleanField(default=True)
    layer_heads = s.BooleanField(default=False)

    def validate(self, data: dict[str, Any]) -> tuple[int | None, ModelChoices]:
        return data.pop("snapshot", None), cast(ModelChoices, data)


class GraphSerializer(s.ModelSerializer[Graph]):
    report = shaped(GraphReport)

    class Meta:
        model = Graph
        fields = ["id", "name", "report", "created"]


class VersionSerializer(s.ModelSerializer[ModelVersion]):
    active = s.SerializerMethodField()
    settings = shaped(Settings)
    report = shaped(ModelReport)
    scores = shaped(Scores | None)
    label_ids = shaped(dict[str, int])
    relation_ids = shaped(dict[str, int] | None)
    attribute_ids = shaped(dict[str, int] | None)

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "number", "active", "pinned", "pruned", "settings", "encoder_revision"),
            *("graph", "snapshot", "report", "scores", "label_ids", "relation_ids", "attribute_ids", "created"),
        ]

    def get_active(self, version: ModelVersion) -> bool:
        return version.pk == version.project.active_model_id


class VersionDetailSerializer(VersionSerializer):
    revision_ids = shaped(list[int])

    class Meta(VersionSerializer.Meta):
        fields = [*VersionSerializer.Meta.fields, "revision_ids"]


class VersionChangeSerializer(Shape):
    active = s.BooleanField(required=False, help_text="True makes it the one that suggests.")
    pinned = s.BooleanField(required=False, allow_null=True, help_text="Keep its weights.")


class ArchiveSerializer(Shape):
    with_encoder = s.BooleanField(default=False, help_text="For a machine with no network.")


class PredictionSerializer(Shape):
    text = s.CharField(required=False, trim_whitespace=False)
    texts = s.ListField(child=s.CharField(trim_whitespace=False), required=False)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not (texts := [*filter(None, [data.get("text")]), *data.get("texts", [])]):
            raise s.ValidationError({"texts": _("Give a text, or a list of them.")})
        if sum(map(len, texts)) > MAX_TAGGED:
            raise s.ValidationError({"texts": _("Send at most {most:,} characters at a time.").format(most=MAX_TAGGED)})
        return {"texts": texts}


class GraphUploadSerializer(Shape):
    file = Uploads(child=s.FileField(), required=False, help_text="With none, the starter graph of places.")
    path = optional_text("For administrators: a file or folder on the worker's machine.", 1000)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        return {"files": data.get("file", []), "path": data.get("path", "")}


class MentionQuerySerializer(Shape):
    text = s.CharField(required=False, max_length=1000, help_text="A mention. Give this or `q`.")
    full_name = optional_text("What it abbreviates.", 1000)
    label = optional_text("Its label's name.", MAX_NAME)
    q = optional_text("A name or an id to search the graph for.", 1000)
    classes = s.BooleanField(default=False, help_text="With `q`: only concepts that have others below them.")
    prefix = optional_text("Only ids that begin with this, such as MESH:.", MAX_NAME)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if ("text" in data) == bool(data.get("q")):
            raise s.ValidationError({"text": _("Give either a mention as text, or a name or id to search for as q.")})
        return data


@extend_schema(request=TrainingSerializer, responses=STARTS_JOB)
@api_view(["POST"])
def trainings(request: Request, id: int) -> Response:
    """Train a model. When the job is done, its predictions are in the queue."""
    project = project_or_404(request, id, MANAGER)
    snapshot, choices = validated(TrainingSerializer, request.data)
    return started(start_training(project=project, author=user_of(request), choices=choices, snapshot=snapshot))


@extend_schema(operation_id="models_list", responses=VersionSerializer(many=True))
@api_view(["GET"])
def versions(request: Request, id: int) -> Response:
    """Newest first, with their held-out scores."""
    return Response(
        VersionSerializer(project_or_404(request, id, REVIEWER).model_versions.defer("revision_ids"), many=True).data
    )


@extend_schema(request=VersionChangeSerializer, responses=VersionDetailSerializer)
@api_view(["GET", "PATCH"])
def version(request: Request, id: int, model_id: int) -> Response:
    """With the revisions that it learned from."""
    project = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER)
    found = get_object_or_404(project.model_versions, pk=model_id)
    if request.method == "PATCH":
        update_version(version=found, user=user_of(request), **validated(VersionChangeSerializer, request.data))
        found.project.refresh_from_db()
    return Response(VersionDetailSerializer(found).data)


@extend_schema(request=ArchiveSerializer, responses=STARTS_JOB)
@api_view(["POST"])
def archive(request: Request, id: int, model_id: int) -> Response:
    """A job that ends in one zip, which `byname tag` loads anywhere."""
    found = get_object_or_404(project_or_404(request, id, MANAGER).model_versions, pk=model_id)
    return started(start_archive(version=found, author=user_of(request), **validated(ArchiveSerializer, request.data)))


@extend_schema(request=None, responses=STARTS_JOB)
@api_view(["POST"])
def package(request: Request, id: int, model_id: int) -> Response:
    """A job that ends in a wheel, which tags without torch or Django. Keep its file name, which pip reads."""
    found = get_object_or_404(project_or_404(request, id, MANAGER).model_versions, pk=model_id)
    return started(start_package(version=found, author=user_of(request)))


@extend_schema(request=PredictionSerializer, responses=STARTS_JOB)
@api_view(["POST"])
def predictions(request: Request, id: int) -> Response:
    """Tag new text with the active model. The job's report has the `records`."""
    project = project_or_404(request, id)
    return started(
        start_prediction(project=project, author=user_of(request), **validated(PredictionSerializer, request.data))
    )


@extend_schema(request=None, responses=STARTS_JOB)
@api_view(["POST"])
def mistakes(request: Request, id: int) -> Response:
    """Look for likely mistakes in accepted work. They are then served by `next/` with `"queue": "mistakes"`."""
    return started(start_mistake_search(project=project_or_404(request, id, MANAGER), author=user_of(request)))


@extend_schema(methods=["GET"], responses=GraphSerializer)
@extend_schema(methods=["POST"], request={"multipart/form-data": GraphUploadSerializer}, responses=STARTS_JOB)
@extend_schema(methods=["DELETE"], responses={204: None})
@api_view(["GET", "POST", "DELETE"])
def graph(request: Request, id: int) -> Response:
    """The knowledge graph. A new one replaces it only once it has been built."""
    project, user = project_or_404(request, id, REVIEWER if request.method == "GET" else MANAGER), user_of(request)
    if request.method == "POST":
        return started(start_graph(project=project, author=user, **validated(GraphUploadSerializer, request.data)))
    if project.graph is None:
        raise Http404(_("The project has no graph."))
    if request.method == "DELETE":
        detach_graph(project=project, user=user)
        return Response(status=204)
    return Response(GraphSerializer(project.graph).data)


@extend_schema(parameters=[MentionQuerySerializer], responses=reply(list[Concept]))
@api_view(["GET"])
def concepts(request: Request, id: int) -> Response:
    """The best candidates for a mention, beginning with what people have linked it to; or a search of the graph."""
    project, asked = project_or_404(request, id), validated(MentionQuerySerializer, request.query_params)
    query, classes = asked.pop("q", ""), asked.pop("classes")
    if query:
        return Response(search_concepts(project, query, classes, asked.get("prefix", "")))
    return Response(concepts_for(project, **asked))
