"""Examples, the accepted work that contradicts them, and the models that get them wrong."""

from typing import Any

from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, offsets, row_id, whole
from annotator.api.jobs import STARTS_JOB, started
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.api.submissions import RelationSerializer, SpanSerializer
from annotator.models import Project
from annotator.models.examples import Example
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries.access import project_of_passage, project_or_404, require, user_of
from annotator.queries.contradictions import contradictions
from annotator.queries.example_results import example_results
from annotator.queries.examples import about, example_json, example_rows, in_force, known_examples, visible_examples
from annotator.services.examples import change_example, make_example, set_exception, start_test
from annotator.services.labels import MAX_LABELS
from annotator.services.scheme_rules import MAX_DECLARATIONS
from annotator.shapes.guidelines import (
    MAX_EXAMPLE_SPANS,
    MAX_NOTE,
    Contradictions,
    ExampleResults,
    GuidelineExample,
    Labelling,
    MadeExample,
    NewExample,
)
from annotator.store.vocabulary import vocabulary_of

_MOST = {"spans": MAX_EXAMPLE_SPANS, "relations": MAX_EXAMPLE_SPANS, "label_ids": 2 * MAX_LABELS}
_MOST |= dict.fromkeys(("relation_ids", "attribute_ids"), 2 * MAX_DECLARATIONS)


class LabellingSerializer(Shape):
    spans = SpanSerializer(many=True)
    relations = RelationSerializer(many=True, required=False, allow_null=True)
    label_ids = s.DictField(child=row_id(), required=False, help_text="As in a save. It lists all that you looked for.")
    relation_ids = s.DictField(
        child=row_id(), required=False, help_text="As in a save. It lists all that you looked for."
    )
    attribute_ids = s.DictField(child=row_id(), required=False)

    def to_internal_value(self, data: Any) -> Any:
        """The lists are measured first, so that a huge one is refused before each of its items is checked."""
        for name, most in _MOST.items() if isinstance(data, dict) else ():
            if isinstance(data.get(name), list | dict) and len(data[name]) > most:
                raise s.ValidationError({name: [_("Give at most {count:,}.").format(count=most)]})
        return super().to_internal_value(data)

    def validate(self, data: dict[str, Any]) -> Any:
        return Labelling([given.span for given in data.pop("spans")], **data)


class NewExampleSerializer(LabellingSerializer):
    kind = s.ChoiceField(Example.Kind.values, default="example")
    spans = SpanSerializer(
        many=True,
        required=False,
        help_text="Of an example, all of them; leave it out to take the gold. Of a counter-example, the wrong one.",
    )
    note = s.CharField(default="", allow_blank=True, max_length=MAX_NOTE)
    start = whole(default=None, help_text="The passage's, as you saw it: 409 if it has been joined or split since.")
    end = whole(default=None)

    def validate(self, data: dict[str, Any]) -> NewExample:
        own = {name: data.pop(name) for name in ("kind", "note", "start", "end")}
        return NewExample(**own, labelling=super().validate(data) if "spans" in data else None)


class ExampleChangeSerializer(Shape):
    note = s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)
    elsewhere = s.BooleanField(required=False, help_text="Whether other passages with its words are checked.")
    removed = s.BooleanField(required=False, help_text="False brings it back, in the place of any that replaced it.")


class ExampleFilterSerializer(Shape):
    label = row_id(default=0, help_text="Only those that show the label with this id.")  # type: ignore[assignment]
    declaration = row_id(default=0, help_text="Only those that show this relation type or attribute.")


class ExceptionSerializer(Shape):
    document_id = row_id()
    place = offsets(help_text="As the contradiction gives it.")
    excepted = s.BooleanField(default=True, help_text="False takes it back.")


class ContradictionsPageSerializer(Shape):
    after = row_id(default=0, help_text="The `next` of the page before.")


def _json(project: Project, example: Example) -> GuidelineExample:
    beside = Q(document=example.document_id, start__lt=example.end, end__gt=example.start, removed=False)
    examples = known_examples(project, Example.objects.filter(Q(pk=example.pk) | beside))
    known = next(known for known in examples if known.row.pk == example.pk)
    return example_json(known, vocabulary_of(project))


def example_or_404(project: Project, pk: int) -> Example:
    return get_object_or_404(example_rows(project), pk=pk)


@extend_schema(
    operation_id="projects_examples_list", parameters=[ExampleFilterSerializer], responses=reply(list[GuidelineExample])
)
@api_view(["GET"])
def examples(request: Request, id: int) -> Response:
    """Oldest first. It leaves out those that you are still to be asked in a practice."""
    project = project_or_404(request, id)
    shown = about(visible_examples(project), **validated(ExampleFilterSerializer, request.query_params))
    return Response([example_json(known, vocabulary_of(project)) for known in shown])


@extend_schema(request=NewExampleSerializer, responses=reply(MadeExample, 201))
@api_view(["POST"])
def new_example(request: Request, id: int) -> Response:
    """Make it an example or a counter-example. This saves no work on it, and no later work changes the example."""
    project = require(project_of_passage(request, id), REVIEWER)
    wanted = validated(NewExampleSerializer, request.data)
    example, replaced, is_new = make_example(project=project, user=user_of(request), passage=id, wanted=wanted)
    return Response({**_json(project, example), "replaced": replaced and replaced.pk, "is_new": is_new}, 201)


@extend_schema(methods=["PATCH"], request=ExampleChangeSerializer, responses=reply(GuidelineExample))
@extend_schema(methods=["DELETE"], responses={204: None}, description="A PATCH can bring it back.")
@api_view(["PATCH", "DELETE"])
def example(request: Request, id: int, example_id: int) -> Response:
    project = project_or_404(request, id, REVIEWER)
    row = example_or_404(project, example_id)
    if request.method == "DELETE":
        change_example(example=row, removed=True)
        return Response(status=204)
    change_example(example=row, **validated(ExampleChangeSerializer, request.data, partial=True))
    return Response(_json(project, row))


@extend_schema(request=ExceptionSerializer, responses=reply(GuidelineExample))
@api_view(["POST"])
def exception(request: Request, id: int, example_id: int) -> Response:
    """Say that its words are rightly labelled otherwise at one place, which is then no longer listed."""
    project = project_or_404(request, id, REVIEWER)
    row, given = example_or_404(project, example_id), validated(ExceptionSerializer, request.data)
    set_exception(example=row, spot=(given["document_id"], *given["place"]), excepted=given["excepted"])
    return Response(_json(project, row))


@extend_schema(parameters=[ContradictionsPageSerializer], responses=reply(Contradictions))
@api_view(["GET"])
def contradicting(request: Request, id: int) -> Response:
    """Accepted work that contradicts an example."""
    project = project_or_404(request, id, REVIEWER)
    return Response(contradictions(project, **validated(ContradictionsPageSerializer, request.query_params)))


@extend_schema(methods=["GET"], responses=reply(ExampleResults))
@extend_schema(methods=["POST"], request=None, responses=STARTS_JOB, description="Try it on those that are `untried`.")
@api_view(["GET", "POST"])
def results(request: Request, id: int, model_id: int) -> Response:
    """Which examples a model version gets wrong."""
    project = project_or_404(request, id, REVIEWER)
    version = get_object_or_404(project.model_versions.defer("revision_ids"), pk=model_id)
    if request.method == "POST":
        require(project, MANAGER)
        return started(start_test(version=version, author=user_of(request)))
    return Response(example_results(project, version, in_force(visible_examples(project))))
